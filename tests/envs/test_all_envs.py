"""What holds of every kind of environment."""

import copy
import pickle

import numpy as np
import pytest

from envs.drivers import Aec, Parallel, Single, every_env
from envs.helpers import assert_same
from gridfound_env import Game, IllegalMoveError

ACTIONS = Game().action_names
PITCH = ACTIONS.index("pitch")


@every_env
def test_what_it_returns_is_never_written_to_again(driver):
    env, kept, copies = driver().reset(), [], []
    for _ in range(60):
        kept.append(env.output)
        copies.append(copy.deepcopy(env.output))
        env.play(1)
    assert_same(kept, copies)


@every_env
def test_spoiling_what_it_returns_changes_nothing(driver):
    def spoil(value):
        if isinstance(value, np.ndarray):
            value[...] = 1
        for part in value.values() if isinstance(value, dict) else ():
            spoil(part)
        for part in value if isinstance(value, tuple) else ():
            spoil(part)

    spoiled, clean = driver().reset(), driver().reset()
    for _ in range(60):
        spoil(spoiled.output)
        assert_same(spoiled.play(1), clean.play(1))


@every_env
def test_a_masked_out_action_is_counted_and_taken_as_pass(driver):
    wrong, passing = driver().reset(), driver().reset()
    wrong.step(PITCH)
    passing.step(0)
    assert wrong.record == passing.record
    assert (wrong.illegal_actions, passing.illegal_actions) == (1, 0)
    wrong.reset().step(0)
    assert wrong.illegal_actions == 0


@every_env
def test_strict_mode_raises_and_changes_nothing(driver):
    strict, lenient = driver(strict=True).reset(), driver().reset()
    for _ in range(20):
        with pytest.raises(IllegalMoveError, match=r"'return' .* masked out.* legal actions are"):
            strict.step(ACTIONS.index("return"))
        assert strict.record == lenient.record
        assert_same(strict.step(0), lenient.step(0))


@every_env
@pytest.mark.parametrize("action", [-1, len(ACTIONS), 2**63, 1.0, True, [0], "fly", None])
def test_a_value_outside_the_space_always_raises(driver, action):
    env = driver().reset()
    before = env.record
    with pytest.raises(ValueError, match="action"):
        env.step(action)
    assert env.record == before


@every_env
@pytest.mark.parametrize("kind", [int, np.int16, np.uint8, np.int64, np.array])
def test_numpy_integers_are_actions(driver, kind):
    env = driver(strict=True).reset()
    seat = env.seats[0]
    env.step(kind(ACTIONS.index("parcel:E1")))
    assert env.game.view(seat)["founders"][seat]["parcels"] == ["E1"]


@every_env
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_it_can_be_copied_and_pickled_before_and_during_a_game(driver, clone):
    env = clone(driver(reward="lead")).reset(7)
    env.play(25)
    twin = clone(env)
    assert_same(twin.play(150), env.play(150))
    assert twin.reset(None).record == env.reset(None).record


@every_env
def test_it_must_be_reset_first(driver):
    with pytest.raises(RuntimeError, match=r"call reset\(\)"):
        driver().step(0)


@every_env
def test_seeds(driver):
    first, second = driver().reset(5), driver().reset(np.int64(5))
    assert first.game.seed == 5 and first.record == second.record
    # Later games follow from the seed, and stay clear of evaluation's seeds.
    assert first.reset(None).game.seed == second.reset(None).game.seed >= 2**63
    assert driver().reset(None).game.seed != driver().reset(None).game.seed
    for seed in (-1, 2**64, 0.5, "five"):
        with pytest.raises(ValueError, match="seed must be a whole number"):
            first.reset(seed)
    assert first.record == second.record


@every_env
@pytest.mark.filterwarnings("ignore:.*not in the possible render_modes")
def test_it_renders_text(driver):
    env = driver(render_mode="ansi").reset()
    assert "Quarter 1/2, spring: grant" in "".join(env.env.render())
    env.env.close()
    with pytest.raises(ValueError, match="Did you mean 'ansi'"):
        driver(render_mode="ansy")


@every_env
def test_a_bad_setting_is_refused_as_the_env_is_made(driver):
    with pytest.raises(ValueError, match="Did you mean 'charter'"):
        driver(charer="full")


@pytest.mark.parametrize("driver", [Parallel, Single])
def test_a_finished_game_is_terminated_and_takes_no_more_steps(driver):
    env = driver().reset()
    *earlier, (_, _, terminated, truncated, _) = env.play(10**4)
    assert set(terminated.values() if driver is Parallel else [terminated]) == {True}
    assert truncated == earlier[-1][2] == earlier[-1][3]
    with pytest.raises(RuntimeError, match="the game is over"):
        env.step(0)


def test_aec_steps_each_finished_agent_out():
    env = Aec().reset()
    env.play(10**4)
    for _ in env.env.agent_iter():
        assert env.env.last()[2:4] == (True, False)
        env.env.step(None)
    with pytest.raises(RuntimeError, match="the game is over"):
        env.env.step(None)


def test_aec_notices_a_game_played_behind_its_back():
    env = Aec().reset()
    env.game.play(3, "pass")
    before = env.record
    with pytest.raises(RuntimeError, match="played outside the env"):
        env.step(0)
    assert env.record == before


def test_parallel_ignores_idle_seats_and_needs_the_deciding_ones():
    env = Parallel(strict=True).reset()
    assert [seen["action_mask"].sum() for seen in env.output[0].values()] == [1, 1, 1, 45]
    with pytest.raises(ValueError, match="founder_3 is deciding"):
        env.env.step({"founder_0": 0})
    with pytest.raises(ValueError, match="unknown agent"):
        env.env.step({"founder_3": 0, "founder_4": 0})
    infos = env.env.step({"founder_0": PITCH, "founder_3": "parcel:A1"})[-1]
    assert (env.game.to_act, infos["founder_0"]) == ((2,), {"illegal_actions": 0})


def test_parallel_checks_all_the_actions_of_an_instant_before_taking_any():
    env = Parallel(strict=True).reset()
    while len(env.seats) < 4:
        env.step(0)
    before = env.record
    with pytest.raises(IllegalMoveError):
        env.env.step({"founder_0": 0, "founder_1": 0, "founder_2": 0, "founder_3": PITCH})
    assert env.record == before


@pytest.mark.parametrize("driver", [Aec, Parallel, Single])
def test_the_mask_can_go_in_info(driver):
    usual, moved = driver().reset(), driver(mask_in="info").reset()
    for ours, theirs in zip(moved.play(40), usual.play(40), strict=True):
        vector, info, seen = ours[0], ours[-1], theirs[0]
        if driver is Parallel:
            vector, info, seen = vector["founder_2"], info["founder_2"], seen["founder_2"]
        assert_same({"observation": vector, "action_mask": info["action_mask"]}, seen)
