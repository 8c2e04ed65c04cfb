"""`GridfoundVecEnv` against the `DummyVecEnv` of monitored envs that `make_vec_env` builds."""

import copy
import pickle

import joblib
import numpy as np
import pytest

from envs.helpers import any_legal, assert_same

pytest.importorskip("stable_baselines3")

from stable_baselines3.common import vec_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.monitor import Monitor

from gridfound_agents.vec_env import GridfoundVecEnv

BRIEF = {"beat": 10, "rules": {"quarters": 1}}


def both(**settings):
    settings = BRIEF | {"mask_in": "info", "render_mode": "ansi"} | settings
    ours = GridfoundVecEnv(2, **settings)
    theirs = make_vec_env("Gridfound-v0", 2, env_kwargs=settings)
    theirs.seed(ours.seed(1)[0])
    return ours, theirs


def comparable(step):
    """Without the time of day, the rounding of `Monitor`, and our one extra key."""
    for info in step[3]:
        info.pop("is_success", None)
        if "episode" in info:
            info["episode"] = round(float(info["episode"]["r"]), 4), int(info["episode"]["l"])
    return step


@pytest.mark.parametrize(
    ("wrap", "settings"),
    [
        (lambda env: env, {}),
        (lambda env: env, {"mask_in": "both", "max_episode_steps": 34}),
        (lambda env: vec_env.VecNormalize(vec_env.VecFrameStack(env, 2)), {}),
        (lambda env: vec_env.VecExtractDictObs(env, "observation"), {"mask_in": "observation"}),
    ],
)
def test_it_equals_dummy_vec_env_step_for_step(wrap, settings):
    ours, theirs = map(wrap, both(**settings))
    assert ours.observation_space == theirs.observation_space
    assert_same(ours.reset(), theirs.reset())
    rng, endings = np.random.default_rng(0), 0
    while endings < 4:
        masks = ours.env_method("action_masks")
        assert_same(masks, theirs.env_method("action_masks"))
        actions = any_legal(np.array(masks), rng)
        step = ours.step(actions)
        assert_same(comparable(step), comparable(theirs.step(actions)))
        assert_same(ours.unwrapped.reset_infos, theirs.unwrapped.reset_infos)
        endings += step[2].sum()


@pytest.mark.filterwarnings("ignore:.*(render|images)")
@pytest.mark.parametrize(
    "use",
    [
        lambda env: env.get_attr("seat"),
        lambda env: env.get_attr("render_mode", 1),
        lambda env: env.get_attr("np_random_seed"),
        lambda env: (env.set_attr("label", 7, [1]), env.get_attr("label", 1)),
        lambda env: (env.has_attr("action_masks"), env.has_attr("nothing")),
        lambda env: env.env_method("render", indices=[1]),
        lambda env: env.env_method("reset", seed=4, indices=0),
        lambda env: env.env_method("get_wrapper_attr", "seat"),
        lambda env: (env.env_is_wrapped(Monitor), env.get_images(), env.metadata),
        lambda env: (env.set_options({"unknown": 1}), env.reset()),
        lambda env: copy.deepcopy(env).reset(),
        lambda env: pickle.loads(pickle.dumps(env)).step(np.zeros(2, int)),
    ],
)
def test_it_answers_as_dummy_vec_env_does(use):
    ours, theirs = both()
    ours.reset(), theirs.reset()
    assert_same(use(ours), use(theirs))


def test_it_plays_on_from_the_read_only_arrays_that_joblib_sends(tmp_path):
    env, actions = both()[0], np.zeros(2, int)
    env.reset()
    joblib.dump(env, tmp_path / "env")
    assert_same(joblib.load(tmp_path / "env", mmap_mode="r").step(actions), env.step(actions))


@pytest.mark.parametrize("mode", ["human", "rgb_array"])
def test_it_renders_as_dummy_vec_env_does(mode, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    frames = []
    for env in both(render_mode=mode):
        env.reset()
        frames.append(env.render())
        env.close()
    assert_same(*frames)
    assert (frames[0] is None) == (mode == "human")
