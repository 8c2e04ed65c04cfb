"""Small networks for orders, and positions to think about."""

import numpy as np

from gridfound_agents.network.made_for import MadeFor
from gridfound_agents.network.orders_numpy import shapes
from gridfound_agents.network.player import TrainedPolicy
from gridfound_agents.weights import Weights, write_weights
from gridfound_env import Game


def network(width=8, greedy=True, additions=(), pay=None, critic=True):
    """Random weights. Without a `critic`, it values a position at what has been paid so far."""
    rng, made_for = np.random.default_rng(0), MadeFor("quick", additions, True)
    tensors = {n: rng.normal(0, 0.3, s) for n, s in shapes(made_for, width).items()}
    for name in () if critic else ("value.weight", "value.bias"):
        tensors[name] *= 0
    return TrainedPolicy(made_for, tensors, width, greedy, None, pay)


def saved(path, policy):
    parts = policy.made_for, policy.tensors, policy.width, policy.greedy
    write_weights(path, Weights(*parts, pay=policy.pay))
    return path


def positions(seed=0, quarters=1, **settings):
    """Each question of a game of random orders, in which the last seat to act goes first."""
    game = Game(seed, orders=True, rules={"quarters": quarters}, **settings)
    while not game.is_over:
        yield game.copy(), (seat := game.to_act[-1])
        game.play(seat, game.suggest(seat, "random"))
