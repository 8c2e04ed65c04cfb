"""What a network was thinking: its likeliest actions, and its chance of winning or its value."""

from collections import defaultdict
from collections.abc import Sequence
from importlib.metadata import entry_points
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
from .theme import FAINT, MUTED, RAISED, SEAT_COLOURS, TEXT, Colour

CHOICES = 5
# The whole frame shrinks to make room, so that the overlay hides none of it.
INSET = Rect(0, 0, 1008, 567)
_CHOICES, _VALUES = Rect(1010, 12, 258, 548), Rect(12, 572, 1256, 138)
_PLOT = Rect(_VALUES.x + 80, _VALUES.y + 46, _VALUES.w - 190, _VALUES.h - 62)
_Choice = tuple[str, float]  # an action's name, and its probability


class Thought(NamedTuple):
    seat: int
    choices: tuple[_Choice, ...]
    words: tuple[str, ...]  # for each of them
    taken: str
    value: float
    chances: tuple[float, ...] = ()  # each founder's, of winning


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
        self._player, self._chances = player, None
        # They come from a network that plays orders, in a package that this one may not import.
        if engine_of(game).ruleset.orders is not None:
            for entry in entry_points(group="gridfound.loaders", name="chances"):
                self._chances = entry.load()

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
        chances = tuple(self._chances([game], self.seat)[0].tolist()) if self._chances else ()
        taken = self._order(question, taken) if self._player.orders else taken
        in_words, alike = order_words if self._player.orders else action_words, dict[str, _Choice]()
        # Several names may come to the same here, such as selling 4, and selling all of 4.
        for each in best[: 2 * CHOICES]:
            name, share = alike.get(
                words := in_words(game, self.seat, names[each]), (names[each], 0)
            )
            alike[words] = taken if names[each] == taken else name, share + float(odds[each])
        shown = sorted(alike, key=lambda words: -alike[words][1])[:CHOICES]
        choices = tuple(alike[words] for words in shown)
        return Thought(self.seat, choices, tuple(shown), taken, float(value), chances)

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
    parcels = defaultdict[str, float](float)
    for (name, odds), words in zip(thought.choices, thought.words, strict=True):
        # An order such as `claim:power` names its parcel only in words.
        parcels[
            words.split()[1] if name.startswith("claim:") else name.removeprefix("parcel:")
        ] += odds
    for label, odds in parcels.items():
        if (tile := TILES.get(label)) is not None and odds >= 0.005:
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
        y, taken = _CHOICES.y + 100 + 84 * row, action == thought.taken
        canvas.text(words, (left, y), 16, TEXT if taken else MUTED, bold=taken, width=right - left)
        canvas.bar(Rect(left, y + 16, right - left, 8), odds, colour if taken else MUTED, RAISED)
        likely = f"{odds:.0%} likely" + ", and taken ✓" * taken
        canvas.text(likely, (left, y + 40), 14, colour if taken else FAINT)
    if thought.chances:
        value = f"Its critic's value: {_number(thought.value)}"
        canvas.text(value, (left, _CHOICES.bottom - 20), 14, MUTED, width=right - left)


def draw_outlook(
    canvas: Canvas, cast: Cast, thoughts: Sequence[tuple[int, Thought]], end: int
) -> None:
    """Each moment so far and the thought then, in a game that lasts until `end`."""
    if not thoughts:
        draw_panel(canvas, _VALUES)
    elif thoughts[-1][1].chances:
        _draw_chances(canvas, cast, thoughts, end)
    else:
        values = [(moment, thought.value) for moment, thought in thoughts]
        _draw_values(canvas, thoughts[0][1].seat, values, end)


def _draw_chances(
    canvas: Canvas, cast: Cast, thoughts: Sequence[tuple[int, Thought]], end: int
) -> None:
    own, latest = thoughts[-1][1].seat, thoughts[-1][1].chances
    draw_panel(canvas, _VALUES, "The chance of winning")
    note = f"As pioneer judges it, from what {first_name(cast.names[own])} knows"
    canvas.text(note, (_PLOT.right, _VALUES.y + 21), 13, FAINT, align="right", width=700)
    _draw_levels(canvas, "100%", "0%")
    for seat in sorted(range(SEATS), key=lambda seat: seat == own):
        colour, y = SEAT_COLOURS[seat], _VALUES.y + 26 + 29 * seat
        shares = [(moment / end, thought.chances[seat]) for moment, thought in thoughts]
        _draw_curve(canvas, shares, colour, 3 if seat == own else 1.5)
        canvas.sprite(art.emblem(seat), (_VALUES.right - 78, y), 14)
        at, size = (_VALUES.right - 16, y), 20 if seat == own else 15
        canvas.text(f"{latest[seat]:.0%}", at, size, colour, bold=seat == own, align="right")


def _draw_values(canvas: Canvas, seat: int, values: Sequence[tuple[int, float]], end: int) -> None:
    draw_panel(canvas, _VALUES, "Its value: the training reward that it still expects")
    note = "By default 1 is 1,000 credits, before any shaping or bonus"
    canvas.text(note, (_VALUES.right - 16, _VALUES.y + 21), 13, FAINT, align="right")
    known = [each for each in values if np.isfinite(each[1])]
    if not known:
        return
    low, high = min(0, *(each[1] for each in known)), max(0.01, *(each[1] for each in known))
    _draw_levels(canvas, _number(high), _number(low))
    shares = [(moment / end, (value - low) / (high - low)) for moment, value in known]
    _draw_curve(canvas, shares, SEAT_COLOURS[seat], 2)
    at = _VALUES.right - 16, _PLOT.centery
    canvas.text(_number(known[-1][1]), at, 24, bold=True, align="right", width=84)


def _draw_levels(canvas: Canvas, top: str, bottom: str) -> None:
    for level, y in ((top, _PLOT.y), (bottom, _PLOT.bottom)):
        canvas.fill(Rect(_PLOT.x, y, _PLOT.w, 1), RAISED)
        canvas.text(level, (_PLOT.x - 10, y), 13, FAINT, align="right", width=60)


def _draw_curve(
    canvas: Canvas, shares: Sequence[tuple[float, float]], colour: Colour, width: float
) -> None:
    """Each point is given as shares of the plot's width and height."""
    thinned = (*shares[:: len(shares) // 200 + 1], shares[-1])
    points = [(_PLOT.x + _PLOT.w * x, _PLOT.bottom - _PLOT.h * y) for x, y in thinned]
    canvas.line(points, colour, width)
    canvas.sprite(disc(colour), points[-1], 4 + 3 * width)


def _number(value: float) -> str:
    return f"{value:,.2f}".replace("-", "−")
