"""The closing card: where the winner's margin over its rivals came from."""

from collections.abc import Sequence
from statistics import fmean

from pygame import Rect

from ..core.board import SEATS
from ..session.books import idle_sites, source_titles, sources_of
from . import art
from .canvas import Canvas, disc
from .charts import draw_valuations
from .frame import draw_panel
from .prose import first_name
from .shot import Scenes, Shot
from .standing import history_of
from .theme import FAINT, GOOD, HEADER, MUTED, RAISED, SEAT_COLOURS, TEXT, WARNING, signed

_TABLE = Rect(16, 68, 780, 606)
_VALUATIONS, _RELIABILITY = Rect(808, 68, 456, 330), Rect(808, 438, 456, 236)
_LEGEND = Rect(808, 388, 456, 40)
_COLUMNS = (_TABLE.x + 330, _TABLE.x + 430, _TABLE.x + 530)
_BARS = Rect(_TABLE.x + 550, 0, 210, 16)


def draw_margin(canvas: Canvas, scenes: Scenes, shot: Shot, loser: int | None = None) -> None:
    """For a finished game, whose events are all in the shot. `loser` stands in for all rivals."""
    canvas.clear()
    whole = Rect(HEADER.topleft, (HEADER.w, _TABLE.bottom - HEADER.y))
    # Nothing on it moves, and it takes a pass over every event.
    settled = Shot(shot.view, shot.view, shot.cast, shot.events)
    canvas.layer(whole, _draw, scenes, settled, loser)


def _draw(canvas: Canvas, scenes: Scenes, shot: Shot, loser: int | None) -> None:
    view, winner = shot.view, shot.view["result"]["winner"]
    rivals = [seat for seat in range(SEATS) if seat != winner and loser in (None, seat)]
    sources = [sources_of(view, shot.events, seat) for seat in range(SEATS)]
    rows = [
        (label, sources[winner][key], round(fmean(sources[seat][key] for seat in rivals)))
        for key, label in source_titles(scenes.goods, scenes.pods).items()
    ]
    name, colour = first_name(shot.cast.names[winner]), SEAT_COLOURS[winner]
    best = max(rows, key=lambda row: row[1] - row[2])[0].partition(",")[0].lower()
    canvas.sprite(art.portrait(winner), (HEADER.x + 26, HEADER.centery), 48)
    other = "Rivals' mean" if loser is None else first_name(shot.cast.names[loser])
    heading = f"Why {name} {'won' if loser is None else f'beat {other}'}: most of all, {best}"
    canvas.text(heading, (HEADER.x + 64, HEADER.centery), 27, colour, bold=True, width=1100)
    worths = view["result"]["valuations"]
    total = "Valuation", worths[winner], round(fmean(worths[seat] for seat in rivals))
    _draw_table(canvas, (name, other), rows, total)
    idle = [idle_sites(shot.events, seat) for seat in range(SEATS)]
    lost = f"{idle[winner]}", f"{round(fmean(idle[seat] for seat in rivals), 1):g}"
    _draw_row(canvas, _TABLE.bottom - 30, "Times a site stood unpowered", lost)
    title = f"Valuation by {scenes.period}"
    draw_panel(canvas, _VALUATIONS.union(_LEGEND))
    draw_valuations(canvas, _VALUATIONS, title, history_of(view), view["quarters"])
    _draw_legend(canvas, shot.cast.names)
    levels = [account["reliability"] for account in view["history"]]
    _draw_reliability(canvas, levels, view["certification"].get("reliability"))


def _draw_legend(canvas: Canvas, names: Sequence[str]) -> None:
    for seat, name in enumerate(names):
        x, y = _LEGEND.x + 24 + 108 * seat, _LEGEND.centery
        canvas.sprite(art.emblem(seat), (x, y), 14)
        canvas.text(first_name(name), (x + 13, y), 14, SEAT_COLOURS[seat], bold=True, width=84)


def _draw_table(
    canvas: Canvas,
    sides: tuple[str, str],
    rows: Sequence[tuple[str, int, int]],
    total: tuple[str, int, int],
) -> None:
    draw_panel(canvas, _TABLE, "In credits")
    for x, heading in zip(_COLUMNS, (*sides, "Margin"), strict=True):
        canvas.text(heading, (x, _TABLE.y + 46), 14, MUTED, align="right", width=94)
    margins = [own - theirs for _, own, theirs in rows]
    low, high = min(*margins, 0), max(*margins, 1)
    zero = _BARS.x + _BARS.w * -low / (high - low)
    canvas.fill(Rect(zero, _TABLE.y + 62, 1, 49 * len(rows)), RAISED)
    for place, (label, own, theirs) in enumerate((*rows, total)):
        y, margin = _TABLE.y + 86 + 49 * place, own - theirs
        colour = GOOD if margin > 0 else WARNING if margin else FAINT
        _draw_row(canvas, y, label, [f"{each:,}".replace("-", "−") for each in (own, theirs)])
        canvas.text(
            signed(margin), (_COLUMNS[2], y), 17, colour, bold=True, align="right", width=94
        )
        if place < len(rows):
            length = _BARS.w * abs(margin) / (high - low)
            canvas.fill(Rect(zero - length * (margin < 0), y - 8, length + 1, _BARS.h), colour)
    canvas.fill(Rect(_TABLE.x + 16, _TABLE.y + 62 + 49 * len(rows), _TABLE.w - 32, 1), MUTED)


def _draw_row(canvas: Canvas, y: float, label: str, values: Sequence[str]) -> None:
    canvas.text(label, (_TABLE.x + 16, y), 15, width=226)
    for x, value in zip(_COLUMNS, values, strict=False):
        canvas.text(value, (x, y), 16, TEXT, align="right", width=84)


def _draw_reliability(canvas: Canvas, levels: Sequence[int], needed: int | None) -> None:
    title = "Reliability" + f" (certification needs {needed}%)" * (needed is not None)
    draw_panel(canvas, _RELIABILITY, title)
    plot = Rect(_RELIABILITY.x + 72, _RELIABILITY.y + 52, _RELIABILITY.w - 96, _RELIABILITY.h - 76)
    for level in (0, 50, 100):
        y = plot.bottom - plot.h * level / 100
        canvas.fill(Rect(plot.x, y, plot.w, 1), RAISED)
        canvas.text(f"{level}%", (plot.x - 10, y), 13, FAINT, align="right")
    if needed is not None:
        canvas.fill(Rect(plot.x, plot.bottom - plot.h * needed / 100, plot.w, 1), WARNING)
    points = [
        (plot.x + plot.w * (period + 0.3) / (len(levels) - 0.7), plot.bottom - plot.h * level / 100)
        for period, level in enumerate(levels)
    ]
    canvas.line(points, GOOD, 3)
    for point in points:
        canvas.sprite(disc(GOOD), point, 9)
