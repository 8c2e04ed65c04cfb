import numpy as np
import pytest

from gridfound_agents.network.player import drawn
from gridfound_agents.search.compiled import CompiledNetwork
from search.helpers import network, positions


@pytest.mark.parametrize(("width", "treaties"), [(8, False), (70, False), (8, True)])
def test_it_decides_as_the_numpy_twin_does(width, treaties):
    policy = network(width, additions=("treaties",) * treaties)
    seen = [game.observe(seat) for game, seat in positions(quarters=2, treaties=treaties)]
    observations, masks = (np.array([each[key] for each in seen]) for key in seen[0])
    odds, values = policy.explain(observations, masks)
    compiled, draws = CompiledNetwork(policy), np.random.default_rng(0).random(len(masks))
    orders, critic = compiled(observations, masks, None)
    np.testing.assert_allclose(odds[np.arange(len(odds)), orders], odds.max(axis=1), rtol=1e-3)
    np.testing.assert_allclose(critic, values, rtol=1e-3, atol=1e-3)
    assert compiled(observations, masks, draws)[0].tolist() == drawn(odds, draws).tolist()
