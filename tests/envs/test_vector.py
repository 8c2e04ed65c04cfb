"""The single-seat environments, and the native vector one against Gymnasium's own."""

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from envs.helpers import Adviser, any_legal, assert_same, last_legal, seeded
from gridfound_env.envs.vector import GridfoundVectorEnv
from gridfound_env.game.rulesets import ruleset_of
from properties.helpers import ONE_EACH

BRIEF = {"beat": 10, "rules": {"quarters": 1}}


def shaped(features):
    return features.valuation_change / 100 + features.won - features.shortages


def native(count, **settings):
    return gymnasium.make_vec("Gridfound-v0", count, **BRIEF | settings)


def assert_in_step(ours, theirs, games):
    """Steps both with the same actions, a few of them masked out, across `games` endings."""
    rng, count = np.random.default_rng(0), ours.num_envs
    assert_same(ours.reset(seed=41), theirs.reset(seed=41))
    while games > 0:
        masks = ours.action_masks()
        assert_same(masks, np.array([env.unwrapped.action_masks() for env in theirs.envs]))
        actions = np.where(rng.random(count) < 0.1, 7, any_legal(masks, rng))
        step = ours.step(actions)
        assert_same(step, theirs.step(actions))
        games -= step[2].sum()
        if step[2].any() and ours.metadata["autoreset_mode"] == AutoresetMode.DISABLED:
            seen, _ = ours.reset(options={"reset_mask": step[2].copy()})
            assert_same(seen, theirs.reset(options={"reset_mask": step[2].copy()})[0])


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    "settings",
    [
        BRIEF,
        BRIEF | {"seat": 2, "mask_in": "info", "reward": "win"},
        BRIEF | {"opponents": [seeded, "random", Adviser()], "mask_in": "both"},
        BRIEF | {"reward": shaped},
        BRIEF | {"opponents": last_legal, "reward": shaped, "seat": 0},
        *({"charter": charter, "beat": 10} for charter in ONE_EACH[1:]),
    ],
)
def test_it_equals_sync_vector_env_step_for_step(mode, settings):
    env_id = ruleset_of(settings.get("charter", "quick")).env_id
    ours = gymnasium.make_vec(env_id, 3, autoreset_mode=mode, **settings)
    theirs = SyncVectorEnv([lambda: gymnasium.make(env_id, **settings)] * 3, autoreset_mode=mode)
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    assert_in_step(ours, theirs, games=7 if "rules" in settings else 4)


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_results_do_not_depend_on_the_thread_count(mode):
    envs = [native(7, threads=threads, autoreset_mode=mode) for threads in (1, 3, 20)]
    rng, endings = np.random.default_rng(0), 0
    for env in envs:
        env.reset(seed=0)
    while endings < 14:
        actions = any_legal(envs[0].action_masks(), rng)
        first, *others = (env.step(actions) for env in envs)
        assert_same(others, [first, first])
        endings += first[2].sum()
    for env in envs:
        env.close()


def test_seeds_follow_the_lane_or_a_list():
    env = native(3)
    for given, seeds in [(10, [10, 11, 12]), ([5, 2**64 - 1, 5], [5, 2**64 - 1, 5])]:
        env.reset(seed=given)
        assert [env.game(lane).seed for lane in range(3)] == seeds
    with pytest.raises(ValueError, match="a list of 3, not of 2"):
        env.reset(seed=[1, 2])


def test_the_learners_seat_rotates_from_game_to_game():
    env = gymnasium.make("Gridfound-v0")
    assert [env.reset(seed=seed)[1]["seat"] for seed in range(5)] == [0, 1, 2, 3, 0]
    assert [env.reset()[1]["seat"] for _ in range(5)] == [1, 2, 3, 0, 1]


@pytest.mark.parametrize(("seat", "seed"), [(None, 2), (2, 0)])
def test_opponents_sit_in_order_after_the_learner(seat, seed):
    class Claims:
        def __init__(self, label):
            self.action = f"parcel:{label}"

        def act(self, game, seat):
            return self.action

    opponents = [Claims("A1"), Claims("A2"), Claims("A3")]
    env = gymnasium.make("Gridfound-v0", opponents=opponents, seat=seat).unwrapped
    env.reset(seed=seed)
    env.step("parcel:E9")
    land = [founder["parcels"] for founder in env.game.view(2)["founders"]]
    assert land == [["A2"], ["A3"], ["E9"], ["A1"]]


def test_the_single_env_renders_only_what_the_learner_knows():
    env = gymnasium.make("Gridfound-v0", render_mode="ansi", seat=1)
    env.reset(seed=0)
    assert env.render() == env.unwrapped.game.text(1) != env.unwrapped.game.text(None)


def test_gymnasiums_vector_wrappers_work_on_it():
    env, total = RecordEpisodeStatistics(native(2, seat=0)), np.zeros(2)
    env.reset(seed=0)
    info = {}
    while "episode" not in info:
        _, rewards, ended, _, info = env.step(np.zeros(2, int))
        total += rewards
    assert info["episode"]["r"][ended] == pytest.approx(total[ended])
    assert total[ended] == pytest.approx((info["valuation"][ended] - 1500) / 1000, abs=1e-5)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"seat": 4}, "seat must be a whole number from 0 to 3"),
        ({"opponents": ["broker", "systems"]}, "one player or a list of three"),
        ({"opponents": ["broker", None, "broker"]}, "one player or a list of three"),
        ({"opponents": "brokr"}, "Did you mean 'broker'"),
        ({"threads": 0}, "threads must be"),
        ({"autoreset_mode": "later"}, "unknown autoreset_mode"),
        ({"mask_in": "pocket"}, "Choose from: observation, info, both"),
    ],
)
def test_bad_arguments(settings, cause):
    with pytest.raises(ValueError, match=cause):
        native(2, **settings)
    env = GridfoundVectorEnv.__new__(GridfoundVectorEnv)
    with pytest.raises(ValueError, match=cause):
        env.__init__(2, **settings)
    # Gymnasium 1.2 does this as the half-made env is collected.
    env.close()
