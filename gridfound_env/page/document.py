"""The HTML file: the game as data, the fonts, and the few scripts that show it."""

import base64
import gzip
import hashlib
import html
import json
from collections import deque
from collections.abc import Iterable, Mapping
from importlib import resources
from string import Template
from typing import Any

from ..game.moves import seat_number
from ..game.settings import Settings
from ..plumbing.files import PathLike, check_writable, write_atomically
from ..render import art, theme
from ..render.prose import changed_rules, first_name
from ..render.shot import scenes_of
from ..replays.replay import Replay
from .cuts import cuts_of
from .frames import Reel
from .log import MARKS, Log
from .prompts import Prompted
from .recorder import css, plain
from .reviewed import Reviewed
from .timeline import Standings

_SCRIPTS = ("elements.js", "paint.js", "timeline.js", "log.js", "player.js")
_COLOURS = (
    "BACKDROP",
    "PANEL",
    "RAISED",
    "RULE",
    "INK",
    "TEXT",
    "MUTED",
    "FAINT",
    "GOLD",
    "GOOD",
    "WARNING",
)


def write_page(
    replay: Replay,
    path: PathLike,
    *,
    seat: int | None = None,
    prompts: Iterable[Prompted] = (),
    review: Mapping[str, Any] | None = None,
) -> None:
    """Write a replay as one HTML file. With `seat`, the file holds only what that seat knows."""
    check_writable(path)
    if not isinstance(replay, Replay):
        raise ValueError("a page is made from a Replay: see Replay.record, .of and .load")
    write_atomically(path, html_of(story_of(replay, seat, prompts, review)))


def story_of(
    replay: Replay,
    seat: int | None,
    prompts: Iterable[Prompted],
    review: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """All that the browser is told."""
    seat = None if seat is None else seat_number(seat)
    scenes = scenes_of(Settings(**replay.settings).ruleset.name)
    # A seat knows neither who plays its rivals nor the seed.
    players = [each if seat in (None, at) else "" for at, each in enumerate(replay.players)]
    cast = scenes.cast(replay.names, players)
    views = [None, *range(len(players))] if seat is None else [seat]
    own = (each for each in prompts if seat in (None, each.seat))
    waiting = deque(sorted(own, key=lambda each: (each.quarter, each.moment or 0)))
    reel, log, standings = Reel(scenes, cast, views), Log(scenes, cast.names), Standings()
    reviewed = None if review is None else Reviewed(review, replay, seat, cast.names)
    moments = [*(each.moment or 0 for each in waiting), *(reviewed.moments if reviewed else ())]
    for cut in cuts_of(replay, seat, moments):
        reel.add(cut, is_calm=reviewed is not None and reviewed.has_mistake(cut.view["moment"]))
        frame, now = len(reel.frames) - 1, (cut.view["quarter"], cut.view["moment"])
        standings.note(frame, cut.view)
        log.hear(frame, cut.view, cut.events)
        while waiting and (waiting[0].quarter, waiting[0].moment or 0) <= now:
            log.add_prompt(frame, waiting.popleft())
        if reviewed:
            reviewed.note(frame, cut.view["moment"], log, reel.recorder)
    reel.close(None if review is None else review["seat"])
    charts = [reviewed.chart(), *standings.charts()] if reviewed else standings.charts()
    number = reel.recorder.art_number
    charter = replay.settings["charter"].replace("-", " ").capitalize()
    whose = f"seed {replay.seed}" if seat is None else f"seat {seat}'s view"
    return {
        "title": f"{charter} charter · {whose}",
        "rules": changed_rules(replay.settings),
        "period": scenes.period.capitalize(),
        "founders": [
            {"name": first_name(plain(name)), "icon": number(art.emblem(at))}
            for at, name in enumerate(cast.names)
        ],
        "logo": number(art.logo()),
        "views": views,
        "frames": [frame._asdict() for frame in reel.frames],
        "log": [vars(line) | {"icon": number(line.icon)} for line in log.lines],
        "lanes": MARKS,
        "charts": [chart._asdict() for chart in charts],
        "review": reviewed.summary() if reviewed else None,
        "strips": [chart._asdict() for chart in standings.strips()],
        "strokes": list(reel.recorder.strokes),
        "arts": reel.recorder.arts,
    }


def html_of(story: dict[str, Any]) -> str:
    """The story goes in as base64, so no text of a user's is ever read as markup."""
    browser, fonts = (
        resources.files(__package__) / "browser",
        resources.files("gridfound_env.render") / "fonts",
    )
    script = "".join((browser / name).read_text("utf-8") for name in _SCRIPTS)
    data = json.dumps(story, separators=(",", ":")).encode()
    return Template((browser / "page.html").read_text("utf-8")).substitute(
        title=html.escape(story["title"]),
        colours="".join(f"--{name.lower()}:{css(getattr(theme, name))};" for name in _COLOURS),
        medium=_base64((fonts / "Inter-Medium.otf").read_bytes()),
        bold=_base64((fonts / "Inter-Bold.otf").read_bytes()),
        style=(browser / "page.css").read_text("utf-8"),
        story=_base64(gzip.compress(data, 6, mtime=0)),
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
    )


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
