"""Every scene, over many games and sizes: no text overlaps another, or leaves its panel."""

import dataclasses
import itertools

import pygame
import pytest

from gridfound_env import Replay
from gridfound_env.render.film import Film
from render.helpers import LONG_NAMES, TABLE, Proof, Sitting

SIZES = [(1280, 720), (800, 450), (1024, 768), (1920, 1080), (1366, 600)]
PHASES = {"grant", "handoff", "shift", "production", "declaration", "market", "account", "over"}
SHORT = {"quarters": 2}
GAMES = [
    (TABLE, {"rules": SHORT}),
    (["random"] * 4, {"rules": SHORT | {"incident_percent": 100}, "treaties": True}),
    (["veteran", "gouger"] * 2, {"charter": "full", "rules": SHORT | {"starting_cash": 90_000}}),
    (["computer", "random"] * 2, {"charter": "classic-standard"}),
]


@pytest.mark.parametrize("seed", range(8))
def test_a_film(seed):
    players, settings = GAMES[seed % len(GAMES)]
    replay = Replay.record(players, seed, **settings)
    film = Film(dataclasses.replace(replay, names=LONG_NAMES) if seed >= 4 else replay)
    sizes = itertools.islice(itertools.cycle(SIZES), seed, None)
    # A classic game is long, and its ending is checked with its own scenes.
    span = film.span((1, 1) if "classic" in settings.get("charter", "") else None)
    longest = {(cut.quarter, cut.phase): cut for cut in sorted(film.cuts, key=lambda c: c.seconds)}
    times = [cut.start + cut.seconds * share for cut in longest.values() for share in (0.1, 0.99)]
    for time in (1, *sorted(times), span[1] - 0.01):
        film.draw(proof := Proof(next(sizes)), time)
        proof.check()
    assert {phase for _, phase in longest} >= PHASES - {"over"}


@pytest.mark.parametrize("seed", range(4))
def test_the_window(tmp_path, seed):
    (_, *rivals), settings = GAMES[seed]
    s = Sitting(tmp_path / "a.json", (None, *rivals), seed + 5, seed % 2 == 0, **settings)
    sizes, seen = itertools.cycle(SIZES), set()
    while s.view["quarter"] == 1:
        s.until(lambda: s.match.playing and not s.match.timing.hurried)
        phase = s.view["phase"]
        if phase not in seen:
            seen.add(phase)
            s.wait(1.5 * (phase in ("production", "account")))
            s.press("h")
            s.read(next(sizes))
        keys = {"talk": ["x"], "grant": ["h", "space"], "shift": ["p"]}
        s.press(*keys.get(phase, ["n", "return"]))
        s.wait(0.1)
    assert seen >= PHASES - {"over", "handoff"}
    pygame.display.quit()
