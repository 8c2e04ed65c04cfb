"""Redrawing all that one founder cannot know (G26)."""

from ..compiling.bits import NONE, members
from ..compiling.jit import jit
from ..core.board import DRY_LAND, MAX_GRADE, SEATS, cells_of_grade, redraw_peaks, write_grades
from ..core.chance import luck, uniform
from .commands import seal
from .contracts import cancel_offer, stands
from .depot import depot_ask, depot_bid
from .encoding.actions import action_command
from .founders.advice import advice
from .holdings import known_fibre
from .state import Order, State
from .words import MAX_PRICE, Listing, Luck, Phase, Side

MANUAL_PROFILES = 4
LAND_HEADROOM = 300
MOST_UNITS = 8


@jit
def redeal(game: State, seat: int, seed: int) -> None:
    district, own, secrets = game.district, game.private[seat], game.secrets
    known = (
        known_fibre(district, own, 0),
        known_fibre(district, own, 1),
        known_fibre(district, own, 2),
        known_fibre(district, own, 3),
    )
    secrets.seed = seed
    secrets.peaks = redraw_peaks(luck(seed, 0, Luck.FIBRE, 0, 1), known)
    write_grades(secrets.peaks, DRY_LAND, secrets.fibre)
    for rival in range(SEATS):
        if rival != seat:
            private = game.private[rival]
            for grade in range(MAX_GRADE + 1):
                found = cells_of_grade(secrets.peaks, grade)
                private.fibre[grade] = district.founders[rival].surveyed & found
            private.listing, private.listing_parcel = Listing.CLOSED, NONE
            # What is left of an expired offer would tell whether another had replaced it.
            if private.proposal.buyer != seat or not stands(district, private.proposal):
                cancel_offer(game, rival)
            _redraw_order(game, rival)
            _forget(game.orders[rival])
    # A rival who has chosen keeps its place in the turn order, with a plausible choice instead.
    for rival in members(district.sealed):
        if rival != seat:
            private = game.private[rival]
            profile = uniform(luck(seed, 0, Luck.HIDDEN_ORDER, rival, 2), 0, MANUAL_PROFILES - 1)
            action = advice(district, private, rival, profile)
            seal(private.choice, action_command(district, private, rival, action))


@jit
def _forget(order: Order) -> None:
    """A rival who plays by orders is asked afresh."""
    order.occasion = order.moment = order.action = order.offer = order.heard = 0
    order.job = order.step = order.parcel = order.option = order.asked = 0


@jit
def _redraw_order(game: State, rival: int) -> None:
    """A target that the public quote could be on its way to."""
    district, private, seed = game.district, game.private[rival], game.secrets.seed
    founder, good = district.founders[rival], district.market.good
    if founder.side == Side.OUT:
        return
    low = high = founder.quote
    if district.phase == Phase.LAND_AUCTION:
        high = min(founder.quote + LAND_HEADROOM, MAX_PRICE)
    else:
        if founder.side == Side.BUY:
            high = max(founder.quote, depot_ask(district, good))
        else:
            low = min(founder.quote, depot_bid(district, good))
        private.quantity = uniform(luck(seed, 0, Luck.HIDDEN_ORDER, rival, 1), 1, MOST_UNITS)
        private.protect = 1 if founder.side == Side.SELL else 0
    private.target = uniform(luck(seed, 0, Luck.HIDDEN_ORDER, rival, 0), low, high)
