"""What a network was thinking: its likeliest actions and its value."""

from typing import NamedTuple

import numpy as np
from pygame import Rect

from ..core.board import SEATS
from ..game.game import Game, engine_of
from ..players.lookup import extras_named
from ..players.protocols import EXTRAS, Player
from ..players.table import Table
from ..plumbing.imports import blaming
from . import art
from .board import TILES
from .canvas import Canvas
from .frame import draw_panel
from .theme import DESK, MUTED, RAISED, SEAT_COLOURS, TEXT

CHOICES = 5


class Thought(NamedTuple):
    seat: int
    choices: tuple[tuple[str, float], ...]
    taken: str
    value: float


class Thinker:
    """Asks one seat's policy to `explain` each of a game's decisions, in order."""

    def __init__(self, player: Player, game: Game, seat: int) -> None:
        explain = getattr(player.policy or player.agent, "explain", None)
        if explain is None:
            raise ValueError(
                f"{player.name} has no choices to show. An overlay needs a trained policy, or any "
                "policy with a method explain(observations, masks) -> (probabilities, values)"
            )
        self._explain, self._extras = explain, extras_named(explain, EXTRAS)
        self.seat, self._name, self._table = seat, player.name, Table(game, [player] * SEATS)

    def think(self, taken: str) -> Thought:
        game, question = self._table.game, self._table.question(self.seat)
        with blaming(f"{self._name} cannot explain its choice"):
            probabilities, values = question.put_to(self._explain, self._extras)
            odds, value = np.asarray(probabilities, float).ravel(), np.asarray(values).item()
            names = engine_of(game).ruleset.with_additions(question.player.additions).action_names
            odds = odds.reshape(len(names))
        legal = game.legal_actions(self.seat)
        best = [each for each in np.argsort(-odds, kind="stable") if each in legal]
        choices = tuple((names[each], float(odds[each])) for each in best[:CHOICES])
        return Thought(self.seat, choices, taken, float(value))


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
