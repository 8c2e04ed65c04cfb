"""What a network was thinking: its likeliest actions and its value."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pygame import Rect

from ..core.board import SEATS
from ..core.orders import ASK, drop_orders
from ..game.game import Game, engine_of, game_of
from ..players.asking import Question
from ..players.lookup import extras_named
from ..players.protocols import EXTRAS, Player
from ..players.table import Table
from ..plumbing.imports import blaming
from . import art
from .actions import action_words, order_words
from .board import TILES
from .canvas import Canvas, disc
from .frame import draw_panel
from .prose import first_name
from .shot import Cast
from .theme import FAINT, MUTED, RAISED, SEAT_COLOURS, TEXT

CHOICES = 5
# The whole frame shrinks to make room, so that the overlay hides none of it.
INSET = Rect(0, 0, 1008, 567)
_CHOICES, _VALUES = Rect(1010, 12, 258, 548), Rect(12, 572, 1256, 138)


class Thought(NamedTuple):
    seat: int
    choices: tuple[tuple[str, float], ...]  # each action's name, and its probability
    words: tuple[str, ...]  # for each of them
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
        self._player = player

    def think(self, taken: str) -> Thought | None:
        """None where the policy is not asked: its order stands, or it was not made for talk."""
        question = self._table.question(self.seat)
        if not len(question.rows):
            return None
        engine = engine_of(self._table.game).copy()
        engine.use_orders(self._player.orders)
        game = game_of(engine)
        with blaming(f"{self._name} cannot explain its choice"):
            probabilities, values = question.put_to(self._explain, self._extras)
            odds, value = np.asarray(probabilities, float).ravel(), np.asarray(values).item()
            names = question.interface(self._player.additions).action_names
            odds = odds.reshape(len(names))
        legal = game.legal_actions(self.seat)
        best = [each for each in np.argsort(-odds, kind="stable") if each in legal]
        choices = tuple((names[each], float(odds[each])) for each in best[:CHOICES])
        if self._player.orders:
            words = tuple(order_words(game, self.seat, name) for name, _ in choices)
            return Thought(self.seat, choices, words, self._order(question, taken), float(value))
        words = tuple(action_words(game, self.seat, name) for name, _ in choices)
        return Thought(self.seat, choices, words, taken, float(value))

    def _order(self, question: Question, taken: str) -> str:
        """A replay holds only actions. The policy's own order stands if it begins with this one."""
        orders, names = question.settings.ruleset.in_orders, question.settings.ruleset.action_names
        own = np.asarray(question.choices(), np.int64)
        action = orders.give(question.games, question.rows, own)[0][0]
        if action == ASK:
            action = self._table.ask(self.seat)
        if names[action] == taken:
            return orders.action_names[own[0]]
        drop_orders(question.settings.ruleset, question.games, (0, self.seat))
        return ""


def draw_odds(canvas: Canvas, thought: Thought) -> None:
    """On the parcels that it weighs."""
    for name, odds in thought.choices:
        tile = TILES.get(name.removeprefix("parcel:"))
        if tile is not None and odds >= 0.005:
            canvas.tag(f"{odds:.0%}", (tile.centerx, tile.bottom - 15), TEXT, size=16)


def draw_thought(canvas: Canvas, seat: int, cast: Cast, thought: Thought | None) -> None:
    canvas.layer(_CHOICES, _draw_choices, seat, cast, thought)


def _draw_choices(canvas: Canvas, seat: int, cast: Cast, thought: Thought | None) -> None:
    draw_panel(canvas, _CHOICES)
    colour, left, right = SEAT_COLOURS[seat], _CHOICES.x + 16, _CHOICES.right - 16
    canvas.sprite(art.portrait(seat), (left + 24, _CHOICES.y + 40), 48)
    name = first_name(cast.names[seat])
    canvas.text(name, (left + 58, _CHOICES.y + 29), 19, colour, bold=True, width=166)
    canvas.text("its latest choice", (left + 58, _CHOICES.y + 52), 14, MUTED)
    if thought is None:
        return
    for row, ((action, odds), words) in enumerate(zip(thought.choices, thought.words, strict=True)):
        y, taken = _CHOICES.y + 104 + 88 * row, action == thought.taken
        canvas.text(words, (left, y), 16, TEXT if taken else MUTED, bold=taken, width=right - left)
        canvas.bar(Rect(left, y + 16, right - left, 8), odds, colour if taken else MUTED, RAISED)
        likely = f"{odds:.0%} likely" + ", and taken ✓" * taken
        canvas.text(likely, (left, y + 40), 14, colour if taken else FAINT)


def draw_values(canvas: Canvas, seat: int, values: Sequence[tuple[int, float]], end: int) -> None:
    """Each moment so far and the network's value then, in a game that lasts until `end`."""
    draw_panel(canvas, _VALUES, "Its value: the training reward that it still expects")
    note = "By default 1 is 1,000 credits, before any shaping or bonus"
    canvas.text(note, (_VALUES.right - 16, _VALUES.y + 21), 13, FAINT, align="right")
    known = [each for each in values if np.isfinite(each[1])]
    if not known:
        return
    plot = Rect(_VALUES.x + 80, _VALUES.y + 46, _VALUES.w - 190, _VALUES.h - 62)
    low, high = min(0, *(each[1] for each in known)), max(0.01, *(each[1] for each in known))
    for level, y in ((high, plot.y), (low, plot.bottom)):
        canvas.fill(Rect(plot.x, y, plot.w, 1), RAISED)
        canvas.text(_number(level), (plot.x - 10, y), 13, FAINT, align="right", width=60)
    points = [
        (plot.x + plot.w * moment / end, plot.bottom - plot.h * (value - low) / (high - low))
        for moment, value in (*known[:: len(known) // 200 + 1], known[-1])
    ]
    canvas.line(points, SEAT_COLOURS[seat], 2)
    canvas.sprite(disc(SEAT_COLOURS[seat]), points[-1], 10)
    at = _VALUES.right - 16, plot.centery
    canvas.text(_number(known[-1][1]), at, 24, bold=True, align="right", width=84)


def _number(value: float) -> str:
    return f"{value:,.2f}".replace("-", "−")
