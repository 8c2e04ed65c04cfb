"""What Gymnasium, joblib and pickle do with CartPole, they do with our envs."""

import copy
import pickle
import subprocess
import sys
import threading

import gymnasium
import joblib
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import gridfound_env
from envs.helpers import AGENTS, any_legal, assert_same, last_legal
from gridfound_env import PayAtOwnSteps, PlayerError

BRIEF = {"beat": 10, "rules": {"quarters": 1}}
FLAT = BRIEF | {"mask_in": "info"}


def idle(env):
    return np.zeros(env.action_space.shape, np.int64)


def time_limit(make):
    env = make(max_episode_steps=3)
    env.reset(seed=0)
    return [env.step(0)[3] for _ in range(3)]


def seeded_generator(make):
    env = make()
    env.reset(seed=7)
    return env.np_random_seed


def unseeded_run_repeats_from_its_reported_seed(make):
    env = make()
    first, _ = env.reset()
    return np.array_equal(first, make().reset(seed=env.np_random_seed)[0])


def assigned_generator(make):
    def start(seed):
        env = make()
        env.unwrapped.np_random = np.random.default_rng(seed)
        return np.array([env.reset()[0] for _ in range(3)])

    return np.array_equal(start(1), start(1)), np.array_equal(start(1), start(2))


def spec_as_json(make):
    env = make()
    again = gymnasium.make(EnvSpec.from_json(env.spec.to_json()))
    return np.array_equal(env.reset(seed=3)[0], again.reset(seed=3)[0])


def stack_of_wrappers(make):
    env = wrappers.NormalizeReward(wrappers.NormalizeObservation(make(max_episode_steps=4)))
    env = wrappers.TimeAwareObservation(wrappers.FrameStackObservation(env, 2))
    env = wrappers.Autoreset(wrappers.RecordEpisodeStatistics(env))
    env.reset(seed=0)
    return [env.step(0)[4].get("episode", {}).get("l") for _ in range(10)]


def copies_go_on_alike(make):
    env = make()
    env.reset(seed=1)
    env.step(idle(env))
    twins = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    expected = env.step(idle(env))[0], env.reset()[0]
    return [np.array_equal((each.step(idle(env))[0], each.reset()[0]), expected) for each in twins]


def vector_time_limit(make):
    env = make(max_episode_steps=3)
    env.reset(seed=0)
    return [env.step(idle(env))[3].tolist() for _ in range(9)]


def vector_generator(make):
    env = make()
    env.reset(seed=7)
    return env.np_random_seed, isinstance(env.np_random, np.random.Generator)


def stack_of_vector_wrappers(make):
    vector = wrappers.vector
    env = vector.NormalizeReward(vector.NormalizeObservation(make(max_episode_steps=4)))
    env = vector.DictInfoToList(vector.RecordEpisodeStatistics(vector.ClipReward(env, -1, 1)))
    env.reset(seed=0)
    return [env.step(idle(env))[4][1].get("episode", {}).get("l") for _ in range(10)]


# Each use returns something that does not depend on the game, so CartPole gives the right answer.
@pytest.mark.parametrize(
    "use",
    [
        time_limit,
        seeded_generator,
        unseeded_run_repeats_from_its_reported_seed,
        assigned_generator,
        spec_as_json,
        stack_of_wrappers,
        copies_go_on_alike,
    ],
)
def test_the_single_env_does_as_cartpole_does(use):
    ours = use(lambda **more: gymnasium.make("Gridfound-v0", **FLAT, **more))
    assert ours == use(lambda **more: gymnasium.make("CartPole-v1", **more))


@pytest.mark.parametrize(
    "use", [vector_time_limit, vector_generator, stack_of_vector_wrappers, copies_go_on_alike]
)
def test_the_vector_env_does_as_cartpoles_does(use):
    ours = use(lambda **more: gymnasium.make_vec("Gridfound-v0", 2, **FLAT, **more))
    assert ours == use(lambda **more: gymnasium.make_vec("CartPole-v1", 2, **more))


def synced(count, mode=AutoresetMode.NEXT_STEP, **settings):
    settings = BRIEF | settings
    theirs = SyncVectorEnv(
        [lambda: gymnasium.make("Gridfound-v0", **settings)] * count, autoreset_mode=mode
    )
    return gymnasium.make_vec("Gridfound-v0", count, autoreset_mode=mode, **settings), theirs


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("settings", [{}, {"opponents": last_legal, "mask_in": "both"}])
def test_time_limits_and_partial_resets_are_those_of_sync_vector_env(mode, settings):
    ours, theirs = synced(3, mode, max_episode_steps=34, **settings)
    rng, endings = np.random.default_rng(0), np.zeros(2)
    assert_same(ours.reset(seed=5), theirs.reset(seed=5))
    for _ in range(130):
        actions = any_legal(ours.action_masks(), rng)
        step = ours.step(actions)
        assert_same(step, theirs.step(actions))
        endings += step[2].sum(), step[3].sum()
        if mode == AutoresetMode.DISABLED and (done := step[2] | step[3]).any():
            assert_same(*(env.reset(options={"reset_mask": done.copy()}) for env in (ours, theirs)))
    assert endings.all()


def test_each_games_attributes_are_reached_as_in_sync_vector_env():
    found = []
    for env in synced(2, render_mode="ansi"):
        env.reset(seed=2)
        env.set_attr("label", ["a", "b"])
        names = "label", "seat", "render_mode"
        found.append([*map(env.get_attr, names), env.call("action_masks"), env.render()])
    assert_same(*found)


def test_pygame_is_not_imported_until_a_frame_is_drawn():
    program = (
        "import sys, gymnasium; sys.modules['pygame'] = None\n"
        "gymnasium.make('gridfound_env:Gridfound-v0', render_mode='rgb_array').close()"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def vector_env(**settings):
    env = gymnasium.make_vec("Gridfound-v0", 2, **BRIEF | settings)
    return env, lambda env: env.step(idle(env))


def batch(opponents="broker", **settings):
    env = gridfound_env.batch_env(2, [None, *[opponents] * 3], **BRIEF | settings)
    return env, lambda env: env.step(np.zeros((2, 4), int))


def single(**settings):
    return gymnasium.make("Gridfound-v0", **BRIEF | settings).unwrapped, lambda env: env.step(0)


def aec(**settings):
    return gridfound_env.env(**BRIEF | settings), lambda env: (env.step(0), env.last())


def parallel(**settings):
    env = gridfound_env.parallel_env(**BRIEF | settings)
    return env, lambda env: env.step(dict.fromkeys(AGENTS, 0))


@pytest.mark.parametrize("make", [vector_env, batch, single, aec, parallel])
@pytest.mark.parametrize("additions", [{}, {"treaties": True}])
def test_an_env_plays_on_from_the_read_only_arrays_that_joblib_sends(make, additions, tmp_path):
    env, step = make(**additions)
    env.reset(seed=0)
    joblib.dump(env, tmp_path / "env")
    sent = joblib.load(tmp_path / "env", mmap_mode="r")
    for _ in range(5):
        assert_same(step(sent), step(env))
    assert_same(sent.reset(), env.reset())


@pytest.mark.parametrize("make", [vector_env, batch, single, aec, parallel])
def test_a_second_thread_is_refused_while_the_first_steps(make):
    inside, may_finish = threading.Event(), threading.Event()

    def waits(features):
        inside.set()
        may_finish.wait(60)
        return features.valuation_change

    env, step = make(reward=waits)
    env.reset(seed=0)
    first = threading.Thread(target=step, args=[env])
    first.start()
    assert inside.wait(60)
    for second in (step, lambda env: env.reset()):
        with pytest.raises(RuntimeError, match="another thread is stepping"):
            second(env)
    may_finish.set()
    first.join()
    step(env)


@pytest.mark.parametrize("make", [vector_env, batch, single])
def test_a_step_after_a_players_error_asks_for_a_reset(make):
    failing = []

    def rival(observations, masks):
        if failing:
            raise KeyError("no such layer")
        return masks.argmax(axis=1)

    env, step = make(opponents=rival)
    env.reset(seed=0)
    failing.append(True)
    with pytest.raises(PlayerError):
        for _ in range(9):
            step(env)
    with pytest.raises(RuntimeError, match=r"call reset\(\).*no such layer"):
        step(env)
    failing.clear()
    env.reset(seed=0)
    step(env)


@pytest.mark.parametrize("wrap", [lambda env: env, PayAtOwnSteps])
def test_an_aec_env_asks_for_a_reset_first(wrap):
    env = wrap(gridfound_env.env())
    for use in (env.agent_iter, env.last, lambda: env.step(0), lambda: env.observe(AGENTS[0])):
        with pytest.raises(RuntimeError, match=r"call reset\(\)"):
            use()


@pytest.mark.parametrize("make", [vector_env, batch])
@pytest.mark.parametrize("index", [9, -3, None, 0.5])
def test_a_game_that_the_batch_lacks_is_a_value_error(make, index):
    env, _ = make()
    env.reset(seed=0)
    with pytest.raises(ValueError, match="index must be a whole number from -2 to 1"):
        env.game(index)


def test_pay_at_own_steps_gives_each_seat_its_whole_return_at_steps_that_it_takes():
    env = PayAtOwnSteps(gridfound_env.env(strict=True, **BRIEF))
    env.reset(seed=3)
    after, at_turn = np.zeros(4), np.zeros(4)
    for agent in env.agent_iter():
        seat, game = AGENTS.index(agent), env.unwrapped.game
        _, reward, terminated, _, _ = env.last()
        at_turn[seat] += reward
        env.step(None if terminated else game.suggest(seat, "broker"))
        after[seat] += 0 if terminated else env.rewards[agent]
    gains = (np.array(game.result().valuations) - 1500) / 1000
    assert after == pytest.approx(gains, abs=1e-5) and at_turn == pytest.approx(gains, abs=1e-5)
