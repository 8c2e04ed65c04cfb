"""Every kind of environment behind one face, for the tests that hold of them all."""

import gymnasium
import numpy as np
import pytest

import gridfound_env
from envs.helpers import SHORT, any_legal
from properties.helpers import record


class Aec:
    make = staticmethod(gridfound_env.env)

    def __init__(self, **settings):
        self.env = self.make(**SHORT | settings)

    def reset(self, seed=0):
        self.env.reset(seed=seed)
        self.output = self.env.last()
        return self

    def step(self, action):
        """Every seat that is to act takes this action."""
        self.env.step(action)
        self.output = self.env.last()
        return self.output

    def play(self, steps):
        """Takes legal actions that depend on the position alone, and returns what it was given."""
        outputs = []
        while len(outputs) < steps and not self.game.is_over:
            masks = [self.game.observe(seat)["action_mask"] for seat in self.seats]
            rng = np.random.default_rng(self.game.moment)
            outputs.append(self.step(any_legal(np.all(masks, axis=0), rng)))
        return outputs

    @property
    def game(self):
        return self.env.unwrapped.game

    @property
    def seats(self):
        return self.game.to_act[:1]

    @property
    def record(self):
        return record(self.game)

    @property
    def illegal_actions(self):
        return sum(info["illegal_actions"] for info in self.env.infos.values())


class Parallel(Aec):
    make = staticmethod(gridfound_env.parallel_env)

    def reset(self, seed=0):
        self.output = self.env.reset(seed=seed)
        return self

    def step(self, action):
        self.output = self.env.step(dict.fromkeys(self.env.possible_agents, action))
        return self.output

    @property
    def seats(self):
        return self.game.to_act

    @property
    def illegal_actions(self):
        return sum(info["illegal_actions"] for info in self.output[-1].values())


class Single(Parallel):
    seats = (1,)

    @staticmethod
    def make(**settings):
        return gymnasium.make("Gridfound-v0", seat=1, **settings).unwrapped

    def step(self, action):
        self.output = self.env.step(action)
        return self.output

    @property
    def illegal_actions(self):
        return self.output[-1]["illegal_actions"]


class Vector(Single):
    @staticmethod
    def make(**settings):
        return gymnasium.make_vec("Gridfound-v0", 1, seat=1, **settings)

    def step(self, action):
        return super().step([action])

    @property
    def game(self):
        return self.env.game(0)


class Batch(Vector):
    @staticmethod
    def make(**settings):
        return gridfound_env.batch_env(1, ["systems", None, "random", "broker"], **settings)

    def step(self, action):
        return super().step([action] * 4)

    @property
    def illegal_actions(self):
        return self.output.illegal_actions.sum()


every_env = pytest.mark.parametrize("driver", [Aec, Parallel, Single, Vector, Batch])
