"""Edits saved games, recomputes their checksums, and plays on with whatever loads.

From tests/: `NUMBA_BOUNDSCHECK=1 python -m game.fuzz CHARTER EDITS`.
"""

import json
import random
import sys

from gridfound_env import Game
from gridfound_env.compiling.records import fields, to_data
from gridfound_env.game import saves
from gridfound_env.game.engine import Engine
from gridfound_env.game.game import engine_of, game_of
from properties.helpers import VARIANTS, faults, meddle, mixed_action


def leaves(record, path=()):
    """The path and range of every number in a record."""
    for name, spec, size in fields(record):
        for place in [(*path, name, index) for index in range(size)] or [(*path, name)]:
            yield from leaves(spec, place) if isinstance(spec, type) else [(place, spec)]


def holder(data, path):
    for key in path[:-1]:
        data = data[key]
    return data


def documents(variant, rng):
    game, found = Game(1, beat=10, **VARIANTS[variant]), []
    for _ in meddle(game, rng):
        if rng.random() < 0.1:
            engine = engine_of(game)
            document = saves.to_document(saves.Saved(engine.settings, engine.games, None))
            # With the fields that a file leaves out while they have their defaults.
            found.append(document | {"state": to_data(engine.ruleset.record, engine.games[0])})
    return found


def play_on(game, rng):
    """Every kernel runs on the game, and it stays a possible one until it ends."""
    seat = rng.randrange(4)
    game.text(rng.choice([seat, None]))
    assert 0 <= game.state().min() <= game.observe(seat)["observation"].max() < 100
    redealt = game.redeal(seat, 0)
    assert not faults(engine_of(game).settings, engine_of(redealt).games)
    for _ in range(12):
        game.tick(rng.choice([1, 5, 1000]))
        for each in game.to_act[:1]:
            action = mixed_action(game, each)
            assert action in game.legal_actions(each)
            assert game.play(each, action, skip=False)
        assert not faults(engine_of(game).settings, engine_of(game).games)
    game.rollout(["random", *engine_of(game).ruleset.default_opponents])


def fuzz(variant, edits):
    rng = random.Random(0)
    originals, by_field, loaded = documents(variant, rng), {}, 0
    for path, spec in leaves(engine_of(Game(**VARIANTS[variant])).ruleset.record):
        by_field.setdefault(tuple(key for key in path if type(key) is str), []).append((path, spec))
    for _ in range(edits):
        index, made = rng.randrange(len(originals)), []
        document = json.loads(json.dumps(originals[index]))
        for places in rng.sample(list(by_field.values()), rng.randint(1, 2)):
            path, spec = rng.choice(places)
            old = holder(document["state"], path)[path[-1]]
            other = holder(rng.choice(originals)["state"], path)[path[-1]]
            ends = [spec.low, spec.high, rng.randint(spec.low, spec.high)]
            new = rng.choice([*ends, old - 1, old + 1, old ^ 1 << rng.randrange(45), other])
            holder(document["state"], path)[path[-1]] = new
            made.append((path, old, new))
        document["checksum"] = saves.checksum(document)
        try:
            game = game_of(Engine.restored(*saves.from_document(document)))
        except ValueError:
            continue
        try:
            play_on(game, rng)
        except Exception as error:
            error.add_note(f"The last edits were {made}")
            raise
        # Edits pile up, so that later ones start from stranger positions.
        originals[index], loaded = document, loaded + 1
    return loaded


if __name__ == "__main__":
    print(fuzz(sys.argv[1], int(sys.argv[2])))
