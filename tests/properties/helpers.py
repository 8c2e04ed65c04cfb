"""Seeded games of random and scripted play, one at a time or in batches."""

import functools
import os
import subprocess
import sys

import numpy as np
import pytest

from gridfound_env.batch.arrays import GameArrays
from gridfound_env.batch.kernel import DEFERRED, Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.compiling.records import duplicate
from gridfound_env.core.pilots import RANDOM
from gridfound_env.game.engine import Engine
from gridfound_env.game.game import engine_of, game_of
from gridfound_env.game.rulesets import CHARTERS, ruleset_of
from gridfound_env.game.settings import Settings

every_charter = pytest.mark.parametrize("charter", CHARTERS)
# The first charter of each ruleset.
ONE_EACH = list({ruleset_of(charter): charter for charter in reversed(CHARTERS)}.values())[::-1]
# Each charter, and pledges: all the ways in which play differs.
VARIANTS = {charter: {"charter": charter} for charter in CHARTERS} | {
    "treaties": {"treaties": True}
}
every_variant = pytest.mark.parametrize("variant", VARIANTS)
every_ruleset = pytest.mark.parametrize("charter", ONE_EACH)


def python(*arguments, **variables):
    """Runs another interpreter, with these environment variables."""
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), **variables}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, env=variables, capture_output=True, encoding="utf-8", timeout=1800
    )


def faults(settings, games):
    """The invariants that any of these records break."""
    codes = np.zeros(len(games), np.int64)
    settings.ruleset.kernels.check(games, codes)
    return {settings.ruleset.faults[code] for code in np.unique(codes) if code}


def take(games, indices):
    """A copy of some records that keeps their padding, so that bytes can be compared."""
    return raw(games)[indices].copy().view(games.dtype).ravel()


def raw(games):
    return games.view(np.uint8).reshape(len(games), -1)


def record(game):
    return engine_of(game).games.tobytes()


def walk(settings, count):
    """Yields a batch and its deciding rows at every instant, until all its games have ended.

    A fifth of the games are scripted throughout, a fifth are random, and the rest mix the two.
    """
    rng = np.random.default_rng(0)
    tables = SeatedBatch(settings, count, [None] * 4)
    tables.reset(range(count))
    profiles = rng.integers(len(settings.ruleset.profiles), size=count * 4)
    chaos = np.resize([0, 0.03, 0.1, 0.4, 1], count)
    for _ in range(20_000):
        rows = np.flatnonzero(tables.deciding)
        if not len(rows):
            assert tables.games["turn"]["over"].all()
            return
        yield tables, rows
        pilots = np.where(rng.random(len(rows)) < chaos[rows // 4], RANDOM, profiles[rows])
        tables.chosen.ravel()[rows] = tables.suggest(rows, pilots)
        tables.run(DEFERRED, Autoreset.OFF.value)
        assert not tables.lanes["illegal"].any()
    raise AssertionError("a game did not end")


@functools.cache
def _positions(variant):
    rng, settings, found = np.random.default_rng(1), Settings(**VARIANTS[variant]), []
    for tables, rows in walk(settings, 200):
        lanes = np.unique(rows // 4)
        found.append(raw(tables.games)[lanes[rng.random(len(lanes)) < 0.08]])
    games = rng.permutation(np.concatenate(found)).view(settings.template.dtype).ravel()
    # In half of them, the first of several deciding seats has sealed a random choice.
    lanes = GameArrays(settings, len(games), games)
    lanes.lanes["pilots"] = tables.lanes["pilots"][0]
    rows = deciding_rows(games)
    first = rows[:-1][(rows[:-1] // 4 == rows[1:] // 4) & (np.diff(rows // 4, prepend=-1)[:-1] > 0)]
    first = first[first // 4 % 2 == 0]
    lanes.chosen.ravel()[first] = lanes.suggest(first, RANDOM)
    lanes.run(DEFERRED, Autoreset.OFF.value)
    return settings, games


def positions(variant, count):
    """A batch of positions at which somebody must decide, from all stages of many games."""
    settings, games = _positions(variant)
    assert len(games) >= count
    return GameArrays(settings, count, duplicate(games[:count]))


def deciding_rows(games):
    return np.flatnonzero(games["turn"]["deciding"][:, None] >> np.arange(4) & 1)


def game_at(lanes, index):
    return game_of(Engine(lanes.settings, duplicate(lanes.games[index : index + 1])))


def mixed_action(game, seat):
    """Scripted play with a random action now and then. It depends on the position alone."""
    profiles = engine_of(game).ruleset.profiles
    wild = (game.moment * 2_654_435_761 + seat * 40_503) % 1009 % 5 == 0
    return game.suggest(seat, "random" if wild else profiles[(game.seed + seat) % len(profiles)])


def play_on(game, decisions=10**6):
    """Returns the `(seat, action)` pairs that it played."""
    moves = []
    while not game.is_over and len(moves) < decisions:
        seat = game.to_act[0]
        moves.append((seat, mixed_action(game, seat)))
        assert game.play(*moves[-1])
    return moves


def random_command(game, rng):
    """Any exact command, with arguments that are in range and mostly modest."""
    commands = engine_of(game).ruleset.commands
    name = rng.choice(list(commands))
    arguments = {}
    for key, argument in commands[name].arguments.items():
        high = min(argument.high, argument.low + rng.choice([3, 60, 600, 10**6]))
        arguments[key] = rng.choice(argument.choices or range(argument.low, high + 1))
    return name, arguments


def meddle(game, rng):
    """Play as impatient people would: yields after each action, exact command or pause."""
    while not game.is_over:
        seat = rng.choice(game.to_act or range(4))
        name, arguments = random_command(game, rng)
        if rng.random() < 0.4 and game.refusal(seat, name, **arguments) is None:
            game.command(seat, name, **arguments)
        elif game.to_act:
            game.play(seat, mixed_action(game, seat), skip=False)
        else:
            game.tick(rng.choice([1, 3, 10, 40]))
        yield
