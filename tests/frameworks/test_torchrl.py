"""The TorchRL env. `make test-clients` runs these too, on a later TorchRL."""

import pickle

import numpy as np
import pytest
import torch
from tensordict.nn import TensorDictModule
from torchrl.envs.libs.pettingzoo import PettingZooWrapper
from torchrl.envs.utils import check_env_specs

import gridfound_env
from gridfound_agents.integrations.torchrl import GROUP, GridfoundEnv

SHORT = {"rules": {"quarters": 1}, "strict": True}
TABLES = [[None] * 4, ["broker", None, "frontier", None], [None, "systems", "broker", "frontier"]]
# 1,250 credits, 5 coolant at 30 and 4 power at 25.
OPENING_VALUATION = 1500
each_table = pytest.mark.parametrize("seats", TABLES, ids=["four", "two", "one"])


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def seeds_of(env):
    return [env.game(index).seed for index in range(env.batch_size[0])]


def agents_seats(seats, seed):
    turn = 0 if seats == [None] * 4 else seed
    return [(turn + place) % 4 for place, player in enumerate(seats) if player is None]


@each_table
def test_it_passes_torchrls_check(seats):
    check_env_specs(GridfoundEnv(3, seats, seed=0, **SHORT))


@each_table
def test_it_plays_as_the_batch_env_does(seats):
    env = GridfoundEnv(1, seats, seed=1, reward="lead", **SHORT)
    steps = env.rollout(200)[0]
    [seed] = seeds_of(env)
    ours = agents_seats(seats, seed)
    assert (ours[0] != seats.index(None)) == (len(ours) < 4)
    table = np.roll(np.array(seats, object), ours[0] - seats.index(None)).tolist()
    batch = gridfound_env.batch_env(1, table, orders=True, autoreset=False, reward="lead", **SHORT)
    now, actions = batch.reset(seed), np.zeros((1, 4), int)
    for step in steps.unbind(0):
        assert np.array_equal(step[GROUP, "observation"], now.observations[0, ours])
        assert np.array_equal(step[GROUP, "action_mask"], now.masks[0, ours])
        assert np.array_equal(step[GROUP, "acting"][:, 0], now.acting[0, ours])
        assert np.array_equal(step["state"], batch.state(ours[0])[0])
        actions[0, ours] = step[GROUP, "action"].numpy()
        now = batch.step(actions)
        assert np.array_equal(step["next", GROUP, "reward"][:, 0], now.rewards[0, ours])
        assert step["next", "done"].item() == step["next", "terminated"].item() == now.terminated[0]
    last, result = steps["next"][-1], now.results[0]
    assert last[GROUP, "valuation"][:, 0].tolist() == [result.valuations[seat] for seat in ours]
    assert last[GROUP, "won"][:, 0].tolist() == [seat == result.winner for seat in ours]
    assert last["certified"].item() == result.certified
    assert not steps["next", GROUP, "won"][:-1].any()


@each_table
def test_rewards_add_up_to_the_gain_in_valuation(seats):
    env = GridfoundEnv(8, seats, seed=0, **SHORT)
    steps = env.rollout(200, break_when_any_done=False, break_when_all_done=True)["next"]
    # TorchRL repeats a game's last step until the others end.
    played = steps["done"].cumsum(1) <= 1
    returns = (steps[GROUP, "reward"][..., 0] * played).sum(1)
    for index, seed in enumerate(seeds_of(env)):
        valuations = np.array(env.game(index).result().valuations)[agents_seats(seats, seed)]
        assert np.allclose(returns[index].numpy() * 1000, valuations - OPENING_VALUATION, atol=0.01)


def test_shaping_moves_pay_about_and_adds_none():
    def rewards(shaping):
        torch.manual_seed(0)
        env = GridfoundEnv(4, seed=0, shaping=shaping, rules={"quarters": 2})
        steps = env.rollout(170, break_when_any_done=False)["next"]
        return steps[GROUP, "reward"], steps["done"][..., 0]

    (plain, ended), (shaped, _) = rewards(0), rewards(0.8)
    assert ended.sum(1).min() >= 2
    assert (shaped - plain).abs().max() > 0.1
    # Nobody has a pod as a game opens, so its first potential is 0.
    assert (shaped - plain).cumsum(1)[ended].abs().max() < 1e-4


def test_a_partial_reset_deals_only_the_chosen_games():
    env = GridfoundEnv(3, seed=0, **SHORT)
    before = env.rollout(5)["next"][:, -1].exclude((GROUP, "reward"))
    seeds = seeds_of(env)
    after = env.reset(before.clone().set("_reset", torch.tensor([[False], [True], [False]])))
    assert [new == old for new, old in zip(seeds_of(env), seeds, strict=True)] == [1, 0, 1]
    assert (after[::2] == before[::2]).all()
    new = gridfound_env.Game(seeds_of(env)[1], orders=True, **SHORT)
    assert np.array_equal(after["state"][1], new.state(0))
    assert np.array_equal(after["state"][0], env.game(0).state(0))


def test_a_partial_step_moves_only_the_chosen_games():
    env = GridfoundEnv(2, seed=0, **SHORT)
    step = env.step(env.rand_action(env.reset()).set("_step", torch.tensor([True, False])))
    assert (step["next", "state"] != step["state"]).any(1).tolist() == [True, False]


def test_no_tensor_is_written_to_again():
    env = GridfoundEnv(4, seed=0, shaping=0.8, **SHORT)
    now, kept = env.reset(), []
    for _ in range(60):
        step, now = env.step_and_maybe_reset(env.rand_action(now))
        kept.append((step, step.clone()))
    assert any(step["next", "done"].any() for step, _ in kept)
    assert all((step == copy).all() for step, copy in kept)


def test_a_seed_decides_the_games_and_shares_none_with_another_or_with_evaluation():
    def dealt(env):
        return [seed for _ in range(3) if env.reset() is not None for seed in seeds_of(env)]

    env = GridfoundEnv(16, seed=0)
    first, other = dealt(env), dealt(GridfoundEnv(16, seed=1))
    assert len({*first, *other, *dealt(GridfoundEnv(16)), *dealt(GridfoundEnv(16))}) == 4 * 48
    assert min(first + other) >= 2**63
    env.set_seed(0)
    assert dealt(env) == first


def test_a_pickled_env_goes_on_as_the_first_does():
    env = GridfoundEnv(2, TABLES[1], seed=0, shaping=0.8, **SHORT)
    now = env.rollout(3)["next"][:, -1].exclude((GROUP, "reward"))

    def later(env):
        torch.manual_seed(0)
        return env.rollout(60, auto_reset=False, tensordict=now.clone(), break_when_any_done=False)

    assert (later(pickle.loads(pickle.dumps(env))) == later(env)).all()


def test_it_can_be_played_in_actions():
    env = GridfoundEnv(2, orders=False, seed=0, strict=True)
    masks = env.rollout(3)[GROUP, "action_mask"]
    assert masks.shape == (2, 3, 4, len(gridfound_env.Game().action_names))


@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")
def test_torchrls_own_wrapper_finds_the_parallel_envs_masks_and_rewards():
    plain = gridfound_env.parallel_env(orders=True, **SHORT)
    mask, action = (GROUP, "action_mask"), (GROUP, "action")
    first_legal = TensorDictModule(lambda masks: masks.byte().argmax(-1), [mask], [action])
    steps = PettingZooWrapper(plain, seed=0).rollout(200, first_legal)
    gains = np.array(plain.game.result().valuations) - OPENING_VALUATION
    assert np.allclose(steps["next", GROUP, "reward"].sum(0)[:, 0].numpy() * 1000, gains, atol=0.01)


def test_bad_input_is_refused_and_changes_nothing():
    with pytest.raises(ValueError, match="None for each one that learns"):
        GridfoundEnv(1, ["broker"] * 4)
    with pytest.raises(ValueError, match="shaped reward 'win'"):
        GridfoundEnv(1, reward="win", shaping=0.8)
    env = GridfoundEnv(1, seed=0, **SHORT)
    with pytest.raises(RuntimeError, match="call reset"):
        env.step(env.full_action_spec.zero())
    now, names = env.reset(), env.game(0).action_names
    with pytest.raises(gridfound_env.IllegalMoveError, match="punt"):
        env.step(now.set((GROUP, "action"), torch.full((1, 4), names.index("punt"))))
    with pytest.raises(ValueError, match="from 0 to 245"):
        env.step(now.set((GROUP, "action"), torch.full((1, 4), -1)))
    assert np.array_equal(now["state"][0], env.game(0).state(0))
