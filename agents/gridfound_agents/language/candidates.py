"""The replies that are tried at a position, of which the best is kept."""

import functools
import json
from collections.abc import Iterator

import numpy as np

from gridfound_env import Prompt
from gridfound_env.core.interface import observe_rows
from gridfound_env.district.ruleset import RULESET
from gridfound_env.game.engine import ROW
from gridfound_env.game.game import engine_of
from gridfound_env.players.lookup import find_player
from gridfound_env.text.clerk import new_orders
from gridfound_env.text.orders import Given
from gridfound_env.text.scene import Scene

from .grading import GRADER, grader
from .reader import read
from .translator import WAY_HOME, Translator

ADVISERS = (GRADER, "veteran")
CLAIMS = 6
# Above a lot's reserve: the opening bid, and the limit.
BIDS = ((0, 250), (100, 400), (200, 200), (300, 300), (300, 700), (500, 500))
_SPARE_TIME = [{"job": "packet", "until": WAY_HOME}, {"job": "pitch"}]


def candidates(prompt: Prompt, scene: Scene) -> Iterator[Given]:
    """Strong players' orders, variations of them, and the prompt's example. Some may be refused."""
    advice = [json.loads(each.reply(prompt, scene)) for each in _advisers()]
    advice.append(json.loads(read(prompt)))
    varied = {"grant": _claims, "lot": _bids, "shift": _plans, "exchange": _trades}
    for orders in (*varied[str(prompt.question)](scene, advice), new_orders(scene).example(scene)):
        if "markets" in orders:
            orders["markets"] = {g: o for g, o in orders["markets"].items() if o["quantity"]}
        yield orders


@functools.cache
def _advisers() -> list[Translator]:
    return [Translator(find_player(name, RULESET)) for name in ADVISERS]


def _claims(scene: Scene, advice: list[Given]) -> Iterator[Given]:
    yield from advice
    guide, engine = grader()[0], engine_of(scene.game)
    seen = observe_rows(guide.interface(engine.settings), engine.games, ROW[scene.seat])
    priors = guide.priors(*seen)[0]
    for order in np.argsort(-priors, kind="stable")[: min(CLAIMS, np.isfinite(priors).sum())]:
        trial = scene.game.copy()
        engine_of(trial).use_orders(True)
        events = trial.listen()
        trial.play(scene.seat, order, skip=False)
        yield {"claim": next(each["parcel"] for each in events if each["event"] == "grant")}


def _bids(scene: Scene, advice: list[Given]) -> Iterator[Given]:
    yield {"limit": 0}
    yield from advice
    reserve, cash = scene.view["lot"]["reserve"], scene.me["cash"]
    for opening, limit in BIDS:
        yield {"limit": min(reserve + limit, cash), "opening": min(reserve + opening, cash)}


def _plans(scene: Scene, advice: list[Given]) -> Iterator[Given]:
    """Each adviser's, also with the packet in place of its surveys, and with other services."""
    plans = [[job for job in each["jobs"] if job["job"] != "ask"] for each in advice]
    works = [[job for job in plan if "service" in job] for plan in plans]
    plans += [work + _SPARE_TIME for work in (*works, [])]
    for job in (job for job in works[0][:1] if job["job"] == "build"):
        for service in ("power", "compute", "hardware"):
            plans.append([job | {"service": service}, *works[0][1:], *_SPARE_TIME])
    return ({"jobs": plan} for plan in plans)


def _trades(scene: Scene, advice: list[Given]) -> Iterator[Given]:
    """Each adviser's, and the first's with another's order in one market."""
    yield {"markets": {}}
    yield from advice
    own = advice[0]["markets"]
    for other in advice[1:]:
        for good in ("power", "compute"):
            rest = {each: order for each, order in own.items() if each != good}
            yield {"markets": rest | {g: o for g, o in other["markets"].items() if g == good}}
