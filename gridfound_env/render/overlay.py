"""What a network was thinking: its likeliest actions and its value."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from pygame import Rect

from ..game.game import Game
from ..players.protocols import Player
from . import art
from .board import TILES
from .canvas import Canvas
from .frame import draw_panel
from .theme import DESK, MUTED, RAISED, SEAT_COLOURS, TEXT

CHOICES = 5
# (observations, masks) -> (probabilities, values)
Explain = Callable[[Any, Any], tuple[Any, Any]]


class Thought(NamedTuple):
    seat: int
    choices: tuple[tuple[str, float], ...]
    taken: str
    value: float


def explainer(player: Player) -> Explain:
    explain: Explain | None = getattr(player.policy or player.agent, "explain", None)
    if explain is None:
        raise ValueError(
            f"{player.name} has no choices to show. An overlay needs a trained policy, or any "
            "policy with a method explain(observations, masks) -> (probabilities, values)"
        )
    return explain


def think(explain: Explain, game: Game, seat: int, taken: str) -> Thought:
    seen = game.observe(seat)
    probabilities, values = explain(seen["observation"][None], seen["action_mask"][None])
    odds = np.asarray(probabilities, float).reshape(len(game.action_names))
    best = [each for each in np.argsort(-odds, kind="stable") if seen["action_mask"][each]]
    choices = tuple((game.action_names[each], float(odds[each])) for each in best[:CHOICES])
    return Thought(seat, choices, taken, float(np.asarray(values).item()))


def draw_thought(canvas: Canvas, thought: Thought, fresh: bool) -> None:
    """On the desk, and while it is `fresh` on the parcels that it weighed."""
    canvas.layer(DESK, _draw_choices, thought)
    for name, odds in thought.choices if fresh else ():
        tile = TILES.get(name.removeprefix("parcel:"))
        if tile is not None and odds >= 0.005:
            canvas.tag(f"{odds:.0%}", (tile.centerx, tile.bottom - 15), TEXT, size=14)


def _draw_choices(canvas: Canvas, thought: Thought) -> None:
    draw_panel(canvas, DESK, "The network's latest choice")
    colour, left, right = SEAT_COLOURS[thought.seat], DESK.x + 16, DESK.right - 16
    canvas.sprite(art.emblem(thought.seat), (right - 8, DESK.y + 21), 16)
    for row, (name, odds) in enumerate(thought.choices):
        y, taken = DESK.y + 50 + 34 * row, name == thought.taken
        words = name.replace(":", " · ").replace("_", " ") + ("  ✓" if taken else "")
        canvas.text(words, (left, y), 15, TEXT if taken else MUTED, bold=taken, width=280)
        canvas.text(f"{odds:.0%}", (right, y), 15, bold=True, align="right")
        canvas.bar(Rect(left, y + 12, right - left, 6), odds, colour if taken else MUTED, RAISED)
    canvas.text("Value estimate", (left, DESK.bottom - 24), 15, MUTED)
    value = f"{thought.value:+.2f}".replace("-", "−")
    canvas.text(value, (right, DESK.bottom - 24), 20, bold=True, align="right", width=200)
