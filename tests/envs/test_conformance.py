"""The official checks of PettingZoo, Gymnasium and Stable-Baselines3."""

import functools

import gymnasium
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo import test as official
from pettingzoo.test.state_test import state_test

import gridfound_env
from gridfound_env.game.game import engine_of
from gridfound_env.game.rulesets import ruleset_of
from properties.helpers import VARIANTS, every_ruleset, every_variant

# The checkers advise against any observation that holds a mask.
pytestmark = pytest.mark.filterwarnings(
    "ignore:Observation is not a NumPy array",
    "ignore:Observation space for each agent probably should be",
)
every_id = pytest.mark.parametrize(
    "env_id", ["Gridfound-v0", "GridfoundClassic-v0", "GridfoundTreaties-v0", "GridfoundOrders-v0"]
)
mask_places = pytest.mark.parametrize("mask_in", ["observation", "info", "both"])


@every_variant
def test_pettingzoo_aec(variant):
    official.api_test(gridfound_env.env(**VARIANTS[variant], beat=10), num_cycles=1000)


@every_variant
def test_pettingzoo_parallel(variant):
    official.parallel_api_test(gridfound_env.parallel_env(**VARIANTS[variant], beat=10), 1000)


@pytest.mark.parametrize("settings", [{}, {"charter": "full"}, {"treaties": True}], ids=str)
def test_pettingzoo_in_orders(settings):
    aec = functools.partial(gridfound_env.env, orders=True, **settings)
    parallel = functools.partial(gridfound_env.parallel_env, orders=True, **settings)
    official.api_test(aec(), num_cycles=1000)
    official.parallel_api_test(parallel(), 1000)
    official.seed_test(aec)
    official.parallel_seed_test(parallel)
    state_test(aec(), parallel())


@pytest.mark.parametrize("mask_in", ["info", "both"])
def test_pettingzoo_with_the_mask_in_info(mask_in):
    official.api_test(gridfound_env.env(mask_in=mask_in, beat=10), num_cycles=300)
    official.parallel_api_test(gridfound_env.parallel_env(mask_in=mask_in, beat=10), 300)


@pytest.mark.parametrize("variant", ["quick", "classic-standard", "treaties"])
def test_pettingzoo_seeds_and_state(variant):
    aec = functools.partial(gridfound_env.env, **VARIANTS[variant])
    parallel = functools.partial(gridfound_env.parallel_env, **VARIANTS[variant])
    official.seed_test(aec)
    official.parallel_seed_test(parallel)
    state_test(aec(), parallel())


def test_pettingzoo_rendering(monkeypatch):
    pytest.importorskip("pygame")
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    official.render_test(gridfound_env.env)


@every_ruleset
@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="PettingZoo has no registry yet")
def test_pettingzoo_makes_it_by_name(charter):
    for kind in ("aec", "parallel"):
        env = pettingzoo.make(kind, ruleset_of(charter).env_id)
        env.reset(seed=0)
        assert engine_of(env.unwrapped.game).ruleset is ruleset_of(charter)


@every_id
@mask_places
def test_gymnasium(env_id, mask_in):
    env = gymnasium.make(env_id, mask_in=mask_in, render_mode="ansi")
    check_env(env.unwrapped, skip_render_check=True)
    assert isinstance(env.unwrapped.render(), str)


@every_id
@mask_places
def test_stable_baselines3(env_id, mask_in):
    checker = pytest.importorskip("stable_baselines3.common.env_checker")
    checker.check_env(gymnasium.make(env_id, mask_in=mask_in).unwrapped)
