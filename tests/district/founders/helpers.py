"""Tables of compiled players, and the checks that each of them must pass."""

import numpy as np

from gridfound_env.batch.arrays import GameArrays
from gridfound_env.batch.kernel import Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.game.rollouts import pilot_of
from gridfound_env.game.settings import Settings
from properties.helpers import deciding_rows, faults, raw, walk


def played(seats, games=200, **settings):
    """The first of `seats` takes seat `seed % 4`."""
    tables = SeatedBatch(Settings(**settings), games, seats, rotate=True)
    tables.reset(range(games))
    tables.step(Autoreset.OFF.value)
    return tables


def wins(tables):
    leaders = tables.lanes["account"]["standing"]["leader"]
    return (leaders == np.arange(len(leaders)) % 4).mean()


def assert_advice_is_legal(settings, names):
    for tables, rows in walk(settings, 10):
        masks = tables.observe(rows)[1]
        for name in names:
            advice = tables.suggest(rows, pilot_of(settings.ruleset, name))
            assert masks[np.arange(len(rows)), advice].all()
    tables = played(("random", *names, *names)[:4], 20, **settings.of_play())
    assert not faults(settings, tables.games)


def own_positions(settings, seats):
    """Every position of a few games among these players."""
    tables, found = SeatedBatch(settings, 4, [None] * 4), []
    pilots = np.array([pilot_of(settings.ruleset, name) for name in seats])
    tables.reset(range(4))
    while len(rows := np.flatnonzero(tables.deciding)):
        found.append(raw(tables.games)[np.unique(rows // 4)])
        tables.chosen.ravel()[rows] = tables.suggest(rows, pilots[rows % 4])
        tables.step(Autoreset.OFF.value)
    games = np.concatenate(found).view(settings.template.dtype).ravel()
    return GameArrays(settings, len(games), games)


def assert_advice_is_fair(lanes, names):
    rows, truth = deciding_rows(lanes.games), raw(lanes.games).copy()
    pilots = [pilot_of(lanes.settings.ruleset, name) for name in names]
    expected = np.array([lanes.suggest(rows, pilot) for pilot in pilots])
    for seat in range(4):
        raw(lanes.games)[:] = truth
        lanes.kernels.redeal(lanes.games, seat, 10**6 + np.arange(len(truth)))
        assert (raw(lanes.games) != truth).any(axis=1).all()
        own = rows % 4 == seat
        assert ([lanes.suggest(rows[own], pilot) for pilot in pilots] == expected[:, own]).all()
