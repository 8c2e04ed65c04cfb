"""Short games, small players, and a comparison of nested results."""

import numpy as np

from gridfound_env.game.game import engine_of

SHORT = {"beat": 10, "rules": {"quarters": 2}}
AGENTS = [f"founder_{seat}" for seat in range(4)]


def last_legal(observations, masks):
    return masks.shape[-1] - 1 - masks[..., ::-1].argmax(axis=-1)


def seeded(observations, masks, seeds):
    """A stochastic policy that is repeatable."""
    places = seeds % masks.sum(axis=1)
    return (masks.cumsum(axis=1) > places[:, None]).argmax(axis=1)


class Adviser:
    def act(self, game, seat):
        return game.suggest(seat, engine_of(game).ruleset.profiles[0])


def any_legal(masks, rng):
    return (rng.random(masks.shape) * masks).argmax(axis=-1)


def assert_same(ours, theirs):
    """Equal in structure, values and array types."""
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        for key in theirs:
            assert_same(ours[key], theirs[key])
    elif isinstance(theirs, tuple | list) or getattr(theirs, "dtype", None) == np.dtype(object):
        for our, their in zip(ours, theirs, strict=True):
            assert_same(our, their)
    elif isinstance(theirs, np.ndarray):
        assert ours.dtype == theirs.dtype and np.array_equal(ours, theirs)
    else:
        assert ours == theirs
