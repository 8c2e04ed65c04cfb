"""Training on orders."""

import numpy as np
import pytest

import gridfound_env
from gridfound_agents.algorithms import ppo, sb3
from gridfound_agents.arena import evaluate
from gridfound_agents.learn import Decisions
from gridfound_agents.weights import load_policy
from runs.helpers import FIXTURES, NETWORKS, checkpoint, interrupt_at, run_of, scores, train

GAME = {"orders": True, "rules": {"quarters": 1}}
KEYS = {"game": GAME, "network": f"{NETWORKS}:Plain", "games": 16, "rollout": 512, "batch": 256}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """With the whole league and a trained rival that plays actions, stopped and resumed."""
    folder = tmp_path_factory.mktemp("orders")
    keys = f"network={KEYS['network']}", "exploiters=0.2", "exploiter_steps=512", "shaping=0.8"
    given = "--orders", "--opponents", "champion", "self", "broker", "--set=league_weight=0.5"
    with pytest.MonkeyPatch.context() as patch:
        interrupt_at(patch, 2048)
        assert train(folder, *given, *(f"--set={key}" for key in keys)) == 130
    assert train(folder, "--resume") == 0
    return folder / "run"


def test_its_weights_play_orders_at_any_table(trained):
    policy = load_policy(trained, trust_code=True)
    assert (policy.orders, policy.env_id) == (True, "GridfoundOrders-v0")
    assert checkpoint(trained)[0]["league/taken"].tolist() == [4, 1]
    assert [row["table"] for row in scores(trained)] == ["champion+self+broker", "(league)"]
    assert evaluate(policy, games=4, rules=GAME["rules"], strict=True)["games"] == 4
    seen = gridfound_env.Game(**GAME).observe(0)
    probabilities, values = policy.explain(seen["observation"][None], seen["action_mask"][None])
    assert probabilities.shape == (1, 246) and np.isfinite(values).all()


def test_a_rival_in_orders_keeps_its_seats_and_is_never_learned_from(tmp_path):
    (tmp_path / "rival.py").write_text(
        "ASKED = []\n"
        "def rival(observations, masks):\n"
        "    ASKED.append(len(masks))\n"
        "    return masks.argmax(axis=1)\n"
        "rival.orders = True\n"
    )
    run = run_of(**KEYS | {"game": GAME | {"strict": True}}, opponents=f"{tmp_path}/rival.py:rival")
    experience, asked = run.experience(), run.league.fixed[0].seats[1].policy.__globals__["ASKED"]
    asked.clear()

    def is_first_place(decisions):
        ((batch, rows),) = decisions.places
        return batch.lanes["seed"][rows // 4] % 4 == rows % 4

    rollout = experience.collect(512, {"first": is_first_place, "state": Decisions.states})
    assert rollout["first"].all()
    assert 1.5 * 512 < sum(asked) < 4.5 * 512
    # The state begins with the seat's own observation.
    np.testing.assert_array_equal(rollout["state"][:, :714], rollout["observation"])


def test_self_play_learns_from_nothing(tmp_path):
    def valuation(**keys):
        given = {"self_play": 1, "opponents": "mixed", "reward": "wealth", "greedy": False}
        folder = ppo.train(KEYS | given, tmp_path, overwrite=True, evaluation_games=64, **keys)
        return float(scores(folder)[-1]["valuation"])

    assert valuation(steps=16_000, learning_rate=0.01) > valuation(steps=512, learning_rate=0) + 200


def test_a_player_of_orders_can_teach_or_be_trained_on(trained, tmp_path):
    logged, small = {}, KEYS | {"opponents": "mixed", "evaluation_games": 4, "steps": 512}
    ppo.train(small, tmp_path / "a", teacher=trained, trust_code=True, log=logged.__setitem__)
    assert logged[512]["train/teacher_loss"] > 0
    again = ppo.train(small, tmp_path / "b", init=trained, learning_rate=0)
    first, second = (load_policy(each, trust_code=True) for each in (trained, again))
    np.testing.assert_equal(first.model.tensors(), second.model.tensors())


def test_stock_maskable_ppo_trains_a_network_on_orders(tmp_path):
    keys = {"opponents": "mixed", "evaluation_games": 4, "steps": 1024, "shaping": 0.8}
    folder = sb3.train(KEYS, tmp_path, **keys)
    assert checkpoint(folder)[0]["optimiser/logits.bias/step"] == 2 * 2
    assert load_policy(folder, trust_code=True).orders


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"teacher": "veteran"}, "cannot teach orders: set teacher to none"),
        ({"teacher": "champion"}, "champion plays by actions"),
        ({"init": FIXTURES / "run-v1"}, "made for Gridfound-v0, and this game is GridfoundOrders"),
        ({"nudge": 1}, "nudge is not defined for GridfoundOrders-v0"),
    ],
)
def test_what_belongs_to_actions_is_refused(tmp_path, keys, cause):
    with pytest.raises(ValueError, match=cause):
        ppo.train(KEYS, tmp_path / "run", opponents="mixed", **keys)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("share", "more", "kept"), [("1.0", [], 0), ("1.0", ["--set=self_play=1"], 1), ("0.5", [], 0.5)]
)
def test_named_opponents_are_played_even_where_the_config_is_all_self_play(
    tmp_path, share, more, kept
):
    config = f"steps = 512\ngames = 16\nwidth = 8\nevaluation_games = 4\nself_play = {share}"
    given = "--orders", "--rule", "quarters=1", "--opponents", "broker", "broker", "broker"
    assert train(tmp_path, *given, *more, config=config) == 0
    assert checkpoint(tmp_path / "run")[1]["config"]["self_play"] == kept
