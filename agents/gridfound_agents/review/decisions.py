"""A seat's decisions, recovered from its moves, whoever made them.

They fall where a player of orders would be asked. A job is all the driving that it took, and an
auction's decision is every move up to the next.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gridfound_env import Game
from gridfound_env.compiling.bits import NONE
from gridfound_env.compiling.records import Records, duplicate
from gridfound_env.core.board import LABELS
from gridfound_env.core.orders import ASK
from gridfound_env.core.yields import Good
from gridfound_env.district.encoding.actions import ACTION_NAMES, PROPOSE
from gridfound_env.district.orders.bids import auction_action
from gridfound_env.district.orders.giving import is_legal
from gridfound_env.district.orders.names import BID, ORDER_NAMES, ORDERS
from gridfound_env.district.orders.questions import occasion, open_offers
from gridfound_env.district.words import TICKS_PER_SECOND, Listing, Phase
from gridfound_env.game.engine import Engine
from gridfound_env.game.game import game_of
from gridfound_env.game.moves import Move
from gridfound_env.game.settings import Settings

from .steps import Step
from .words import ENDINGS, job_of, quotes_in_words

KINDS = ("grant", "lot", "shift", "market")
# A seat is taken to have been asked no more often than players of orders usually are.
USUAL_QUESTIONS = 14
# A job that took this much longer than its order would have is graded as it was driven.
SLACK = TICKS_PER_SECOND
_JOBS = ("deploy", "return", "listing", "survey")


class Decision(NamedTuple):
    """What was played is `orders` given, or `beats` played, or else has led to `outcome`."""

    position: Records
    played: str
    orders: Sequence[str] = ()
    beats: Sequence[Move] = ()  # one for each of an auction's, up to the next decision
    outcome: Records | None = None
    rest: Sequence[Move] = ()  # `beats` to the auction's end, if any follow the first
    then: Sequence[str] = ()  # to give if the seat is asked again in this shift or auction

    @property
    def kind(self) -> str:
        return KINDS[min(self.position[0].district.phase, Phase.DECLARATION)]

    @property
    def subject(self) -> str:
        """The parcel under auction, or the good of a market."""
        district = self.position[0].district
        if self.kind == "lot":
            return LABELS[district.lot.parcel]
        return Good(district.market.good).label if self.kind == "market" else ""


def decisions_of(settings: Settings, steps: Sequence[Step], is_over: bool) -> list[Decision]:
    """Talk is left out, as is an auction or a shift that the replay does not finish."""
    in_play = (step for step in steps if step.district.phase <= Phase.MARKET)
    groups = [list(each) for _, each in itertools.groupby(in_play, _occasion)]
    decisions: list[Decision] = []
    for group in groups if is_over else groups[:-1]:
        district, seat = group[0].district, group[0].move.seat
        asked = min(len(decisions), USUAL_QUESTIONS * district.quarter)
        for step in group:
            step.before["orders"]["asked"][0, seat] = step.after["orders"]["asked"][0, seat] = asked
        if district.phase == Phase.GRANT:
            parcel = next(each["parcel"] for each in group[0].events if each["event"] == "grant")
            decisions.append(Decision(group[0].before, f"Claim {parcel}", [f"parcel:{parcel}"]))
        else:
            decisions += (_shift if district.phase == Phase.SHIFT else _auction)(settings, group)
    return decisions


def _occasion(step: Step) -> int:
    return occasion(step.district, 0)


def trial_of(settings: Settings, position: Records) -> Game:
    return game_of(Engine(settings, duplicate(position)))


def _shift(settings: Settings, steps: Sequence[Step]) -> Iterator[Decision]:
    seat, job = steps[0].move.seat, list[Step]()
    for step in steps:
        is_free = step.district.rover.towing == NONE and not step.district.rover.surveying
        is_free &= step.before[0].private[seat].listing == Listing.CLOSED
        if step.is_asked and is_free and _finishing(job):
            yield _job(settings, job, int(step.before[0].turn.moment))
            job = []
        job.append(step)
    yield _job(settings, job, job[-1].move.moment + SLACK)


def _finishing(steps: Sequence[Step]) -> list[Step]:
    """Those that finish a job of their seat's."""
    return [
        step
        for step in steps
        if any(e["event"] in _JOBS and e["seat"] == step.move.seat for e in step.events)
    ]


def _job(settings: Settings, steps: Sequence[Step], end: int) -> Decision:
    """As an order where that does the same. Chance in it is then dealt afresh."""
    position, seat, finishing = steps[0].before, steps[0].move.seat, _finishing(steps)
    events = [event for step in steps for event in step.events if event.get("seat") == seat]
    words, orders = job_of(events)

    def ticks_saved(orders: Sequence[str]) -> int | None:
        """None if these orders cannot be given."""
        trial = trial_of(settings, position)
        if orders and all(order in ORDER_NAMES and trial.play(seat, order) for order in orders):
            return end - trial.moment
        return None

    saved = ticks_saved(orders)
    has_waited = orders == ["pitch"] and saved is not None and saved > 3 * SLACK
    if has_waited and ticks_saved(["packet"]) is not None:
        words, orders = ENDINGS["packet"], ["packet"]
    if saved is not None and (saved <= SLACK or not finishing or orders[0] == "survey:at"):
        return Decision(position, words, orders)
    if saved is not None:
        words += f", in {saved / TICKS_PER_SECOND:.0f} seconds more than it needs"
    outcome = duplicate((finishing or steps)[-1].after)
    if not finishing:
        outcome["district"]["bell"] = outcome["district"]["tick"]
    return Decision(position, words, outcome=outcome)


def _auction(settings: Settings, steps: Sequence[Step]) -> Iterator[Decision]:
    """A command that comes between two beats counts as the earlier one's move."""
    seat, beats = steps[0].move.seat, list[tuple[Step, Step]]()
    for step in steps:
        if step.is_asked:
            beats.append((step, step))
        elif beats:
            beats[-1] = beats[-1][0], step
    spans: list[list[tuple[Step, Step]]] = []
    heard = offer = 0
    for beat, chosen in beats:
        game = beat.before[0]
        if spans:
            stand(beat.before, seat, heard, offer)
        is_asked = settings.ruleset.in_orders.follow(beat.before, np.array([seat]))[0] == ASK
        if (is_asked and (game.district.tick or not spans)) or "accept" in chosen.move.name:
            spans.append([])
            heard |= open_offers(game.district, game.private[seat], seat)
        spans[-1].append((beat, chosen))
        offer = PROPOSE if "propose" in chosen.move.name else offer
    rest = [chosen.move for _, chosen in beats]
    for span in spans:
        position, moves = span[0][0].before, [chosen.move for _, chosen in span]
        words = quotes_in_words([(chosen.before, chosen.move) for _, chosen in span])
        orders, whole = _order_for(position, moves), rest if len(rest) > 1 else ()
        yield Decision(position, words, orders, () if orders else moves, rest=whole)
        rest = rest[len(span) :]


def stand(positions: Records, seat: int, heard: int = 0, offer: int = 0) -> None:
    """Give the seat an order for the auction under way, so that it is asked only when due."""
    orders = positions["orders"][:, seat]
    orders["occasion"] = occasion(positions[0].district, 0)
    orders["heard"], orders["offer"] = heard, offer


def _order_for(position: Records, moves: Sequence[Move]) -> list[str]:
    """The one order that makes just these moves, if there is one."""
    made = [(at, move) for at, move in enumerate(moves) if move.name != "pass"]
    if not made:
        return ["pass"]
    (at, move), *more = made
    is_declaring = position[0].district.phase == Phase.DECLARATION
    if more or move.arguments is not None or at != (is_declaring and "propose" in move.name):
        return []
    # Orders leave out a few moves, such as accepting a ruinous offer.
    game, seat, action = position[0], move.seat, ACTION_NAMES.index(move.name)
    return [
        ORDER_NAMES[number]
        for number in range(BID, ORDERS)
        if auction_action(game.district, seat, number) == action
        and is_legal(game.district, game.private[seat], game.orders[seat], seat, number)
    ][:1]
