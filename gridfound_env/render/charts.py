"""The accounts: valuations over time, what they are made of, and the final podium."""

import math
from collections.abc import Mapping, Sequence

from pygame import Rect

from . import art
from .canvas import Canvas, disc
from .frame import draw_panel
from .shot import Cast
from .theme import (
    FAINT,
    GOOD,
    INK,
    MUTED,
    PANEL,
    RAISED,
    SEAT_COLOURS,
    STAGE,
    TEXT,
    WARNING,
    Point,
    between,
    ease,
    mix,
    signed,
)

_PLACES = ("1st", "2nd", "3rd", "4th")
# From the strongest shade of a founder's colour to the weakest.
_PART_SHADES = (0, 0.3, 0.52, 0.7)


def draw_valuations(
    canvas: Canvas,
    rect: Rect,
    title: str,
    history: Sequence[Sequence[int]],
    periods: int,
    grown: float = 1,
) -> None:
    """A line for each founder, from period 1. The last stretch is drawn only `grown` of its way."""
    draw_panel(canvas, rect, title)
    large = rect.w > 500
    plot = Rect(rect.x + 72, rect.y + 52, rect.w - (212 if large else 96), rect.h - 90)
    step = _round_step(max(max(row) for row in history) / (5 if large else 3))
    top = step * (max(max(row) for row in history) // step + 1)

    def at(period: float, value: float) -> Point:
        x = plot.x + plot.w * (period + 0.3) / (periods - 0.7)
        return x, plot.bottom - plot.h * value / top

    for value in range(0, top + 1, step):
        y = at(0, value)[1]
        canvas.fill(Rect(plot.x, y, plot.w, 1), RAISED)
        label = f"{value:,}" if step < 50_000 else f"{value // 1000:,}k"
        canvas.text(label, (plot.x - 10, y), 13, FAINT, align="right", width=56)
    for period in range(0, periods, math.ceil(periods * 24 / plot.w)):
        colour = MUTED if period < len(history) else FAINT
        canvas.text(
            str(period + 1), (at(period, 0)[0], plot.bottom + 18), 13, colour, align="centre"
        )
    last, ends = len(history) - 1, []
    for seat, colour in enumerate(SEAT_COLOURS):
        points = [at(period, row[seat]) for period, row in enumerate(history[:-1])]
        worth = between(history[last - 1][seat] if last else 0, history[last][seat], grown)
        points.append(at(last - (1 - grown) * bool(last), worth))
        canvas.line(points, colour, 4 if large else 3)
        for point in points:
            canvas.sprite(art.emblem(seat), point, 14 if large else 9)
        ends.append((points[-1][1], seat, points[-1][0], round(worth)))
    # The labels keep their order, and are pushed apart within the plot.
    floor = plot.bottom + 16.0
    for above, (y, seat, x, worth) in zip((3, 2, 1, 0), sorted(ends, reverse=True), strict=True):
        if not large:
            break
        floor = min(max(y, plot.y + 4 + 30 * above), floor - 30)
        canvas.sprite(art.portrait(seat), (x + 30, floor), 28)
        canvas.text(f"{worth:,}", (x + 50, floor), 16, SEAT_COLOURS[seat], bold=True, width=86)


def _round_step(rough: float) -> int:
    power = 10 ** math.floor(math.log10(max(rough, 1)))
    return next(int(power * each) for each in (1, 2, 5, 10) if power * each >= rough)


def draw_parts(canvas: Canvas, rect: Rect, parts: Sequence[Mapping[str, int]]) -> None:
    """A table of each founder's valuation by its parts."""
    draw_panel(canvas, rect, "What valuations are made of")
    largest = max(sum(each.values()) for each in parts) or 1
    left, width = rect.x + 44, rect.w - 60
    for column, name in enumerate(parts[0]):
        right = left + width * (column + 1) / len(parts[0])
        canvas.text(name, (right, rect.y + 46), 13, FAINT, align="right")
    for seat, colour in enumerate(SEAT_COLOURS):
        y, x = rect.y + 68 + 36 * seat, float(left)
        canvas.sprite(art.emblem(seat), (rect.x + 24, y + 5), 16)
        for column, value in enumerate(parts[seat].values()):
            right, length = left + width * (column + 1) / len(parts[0]), width * value / largest
            canvas.text(f"{value:,}", (right, y), 15, align="right", width=74)
            if length > 2:
                canvas.fill(
                    Rect(x, y + 12, length - 1, 6), mix(colour, PANEL, _PART_SHADES[column])
                )
            x += length


def draw_reasons(
    canvas: Canvas, rect: Rect, labels: Sequence[str], changes: Sequence[Sequence[int]]
) -> None:
    """A column for each founder: the amounts by which its valuation moved, and their sum."""
    draw_panel(canvas, rect, "Why valuations moved")
    canvas.fill(Rect(rect.x + 16, rect.bottom - 43, rect.w - 32, 1), RAISED)
    heights = [*(rect.y + 78 + 29 * row for row in range(len(labels))), rect.bottom - 23]
    for name, y in zip((*labels, "In all"), heights, strict=True):
        canvas.text(name, (rect.x + 16, y), 13, MUTED, width=108)
    for seat, amounts in enumerate(changes):
        right = rect.right - 14 - 58 * (3 - seat)
        canvas.sprite(art.emblem(seat), (right - 10, rect.y + 50), 15)
        for amount, y in zip((*amounts, sum(amounts)), heights, strict=True):
            ink = GOOD if amount > 0 else WARNING if amount else FAINT
            text = f"{signed(round(amount / 1000))}k" if abs(amount) > 9999 else signed(amount)
            bold = y == heights[-1]
            canvas.text(
                text if amount else "0", (right, y), 14, ink, bold=bold, align="right", width=54
            )


def draw_podium(
    canvas: Canvas, cast: Cast, valuations: Sequence[int], winner: int, age: float
) -> None:
    draw_panel(canvas, STAGE)
    order = sorted(range(4), key=lambda seat: (seat != winner, -valuations[seat], seat))
    _draw_confetti(canvas, age)
    for rank, seat in enumerate(order):
        # The leader starts first, so that the counts are in order all the way.
        grown, colour = ease(age / 1.4 - 0.12 * rank), SEAT_COLOURS[seat]
        height = round(92 + 170 * grown * valuations[seat] / max(*valuations, 1))
        block = Rect(STAGE.x + 42 + 200 * rank, STAGE.bottom - 24 - height, 180, height)
        x, size, first = block.centerx, 128 if rank == 0 else 96, rank == 0
        canvas.box(block, colour if first else mix(PANEL, colour, 0.2), 12)
        canvas.sprite(disc(colour), (x, block.y - 12 - size / 2), size + 8)
        canvas.sprite(art.portrait(seat), (x, block.y - 12 - size / 2), size)
        if first:
            canvas.sprite(art.crown(), (x, block.y - size - 34), 44)
        name, value = cast.names[seat], f"{round(valuations[seat] * grown):,}"
        ink, tint = (INK, INK) if first else (TEXT, colour)
        canvas.text(value, (x, block.y + 28), 30, ink, bold=True, align="centre", width=164)
        canvas.text(name, (x, block.y + 57), 17, tint, bold=True, align="centre", width=164)
        place = "  ·  ".join(filter(None, (_PLACES[rank], cast.players[seat])))
        canvas.text(place, (x, block.bottom - 15), 14, tint, align="centre", width=164)


def _draw_confetti(canvas: Canvas, age: float) -> None:
    for piece in range(48):
        # Irrational steps scatter the pieces without a random generator.
        across, delay, speed = piece * 0.618 % 1, piece * 0.414 % 1, 130 + 90 * (piece * 0.732 % 1)
        y = STAGE.y + (age - 1 - 1.5 * delay) * speed
        if STAGE.y + 10 < y < STAGE.bottom - 10:
            x = STAGE.x + 30 + across * (STAGE.w - 60) + 14 * math.sin(age * 3 + piece)
            canvas.sprite(art.emblem(piece % 4), (x, y), 8 + piece % 3 * 3)
