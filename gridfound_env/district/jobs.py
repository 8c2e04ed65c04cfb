"""What a founder can do in a shift, and when (§4, G13, G16)."""

import numpy as np

from ..compiling.bits import NONE, bit, has
from ..compiling.jit import jit
from ..core.board import CANAL, HUB
from ..core.chance import luck, uniform
from ..core.turn import Command, Log, report
from ..core.yields import OUTFIT_FEE, permitted
from .clocks import ticks_left
from .events import Event
from .holdings import installed, is_last_quarter, recount, remove_pod, scanned
from .land import set_lot
from .packet import catch_packet
from .refusals import Refusal
from .rover import at_hub, park, set_course, standing_on
from .state import District, Private, State
from .words import POD_VALUE, TICKS_PER_SECOND, Do, Listing, Luck

JOB_TICKS = 10
WAIT_TICKS = 10
SURVEY_TICKS = 15
PUNT_STAKE = 60
PUNT_PAYOUTS = np.array([0, 0, 30, 90, 180])


@jit
def pod_cost(district: District, service: int) -> int:
    """A new pod's price, or a refit's if one is in tow."""
    chassis = district.chassis if district.rover.towing == NONE else 0
    return chassis + OUTFIT_FEE[service]


@jit
def pod_refusal(district: District, service: int) -> int:
    if not at_hub(district.rover):
        return Refusal.NOT_AT_HUB
    if district.rover.towing == service:
        return Refusal.SAME_POD
    if district.rover.towing == NONE and district.pods == 0:
        return Refusal.NO_PODS
    if district.founders[district.active].cash < pod_cost(district, service):
        return Refusal.NO_CASH
    return Refusal.NONE


@jit
def site_job_refusal(district: District, kind: int) -> int:
    """For deploying, lifting and surveying."""
    towing, parcel = district.rover.towing, standing_on(district.rover)
    if kind == Do.DEPLOY and towing == NONE:
        return Refusal.NOT_TOWING
    if kind != Do.DEPLOY and towing != NONE:
        return Refusal.TOWING
    if parcel == NONE or parcel == HUB:
        return Refusal.NOT_AT_SITE
    if kind == Do.SURVEY:
        if has(CANAL, parcel):
            return Refusal.NO_FIBRE
        known = has(scanned(district, district.active), parcel)
        return Refusal.ALREADY_KNOWN if known else Refusal.NONE
    if not has(district.founders[district.active].land, parcel):
        return Refusal.NOT_YOURS
    if kind == Do.LIFT:
        return Refusal.NONE if has(installed(district), parcel) else Refusal.NOTHING_INSTALLED
    if has(installed(district), parcel):
        return Refusal.OCCUPIED
    return Refusal.NONE if permitted(parcel, towing) else Refusal.NOT_PERMITTED


@jit
def hub_job_refusal(district: District, kind: int) -> int:
    """For returning a pod, pitching and punting."""
    if not at_hub(district.rover):
        return Refusal.NOT_AT_HUB
    if kind == Do.RETURN:
        return Refusal.NOT_TOWING if district.rover.towing == NONE else Refusal.NONE
    if district.rover.towing != NONE:
        return Refusal.TOWING
    if kind == Do.PUNT and district.founders[district.active].cash < PUNT_STAKE:
        return Refusal.NO_CASH
    return Refusal.NONE


@jit
def listing_refusal(district: District) -> int:
    if is_last_quarter(district):
        return Refusal.LAST_QUARTER
    if district.listed and district.listings[district.listed - 1].seller == district.active:
        return Refusal.ALREADY_LISTED
    return Refusal.NONE if district.founders[district.active].land else Refusal.NO_LAND


@jit
def job_refusal(district: District, private: Private, job: Command) -> int:
    kind, rover = job.kind, district.rover
    if private.listing != Listing.CLOSED and kind != Do.LIST and kind != Do.PICK_LISTING:
        return Refusal.LISTING_OPEN
    if kind == Do.END_SHIFT:
        return Refusal.NONE
    if kind == Do.DRIVE:
        return Refusal.ALREADY_THERE if standing_on(rover) == job.subject else Refusal.NONE
    if district.tick < rover.busy_until or rover.surveying:
        return Refusal.BUSY
    if kind == Do.POD:
        return pod_refusal(district, job.subject)
    if Do.DEPLOY <= kind <= Do.LIFT or kind == Do.SURVEY:
        return site_job_refusal(district, kind)
    if kind == Do.RETURN or Do.PITCH <= kind <= Do.PUNT:
        return hub_job_refusal(district, kind)
    if kind == Do.PICK_LISTING and private.listing != Listing.PARCEL:
        return Refusal.NOT_NOW
    if kind != Do.START_LISTING and not has(district.founders[district.active].land, job.subject):
        return Refusal.NOT_YOURS
    return listing_refusal(district)


@jit
def do_job(game: State, log: Log, job: Command) -> None:
    district, rover, kind = game.district, game.district.rover, job.kind
    private = game.private[district.active]
    if kind == Do.START_LISTING or kind == Do.PICK_LISTING:
        # The founder goes straight on to the listing's next step.
        private.listing += 1
        private.listing_parcel = job.subject
        game.turn.deciding = bit(district.active)
    elif kind == Do.PASS and private.listing == Listing.CLOSED:
        if rover.destination == NONE:
            rover.decide_at = district.tick + WAIT_TICKS
    elif kind == Do.DRIVE:
        set_course(rover, job.subject)
        rover.surveying = rover.decide_at = 0
    elif kind == Do.SURVEY:
        park(rover)
        rover.surveying, rover.decide_at = 1, district.tick + SURVEY_TICKS
    elif Do.PITCH <= kind <= Do.END_SHIFT:
        _end_shift(game, log, kind)
    else:
        _handle_pod_or_listing(district, log, job)
        private.listing, private.listing_parcel = Listing.CLOSED, NONE
        park(rover)
        rover.busy_until = rover.decide_at = district.tick + JOB_TICKS
        # Deploying empties the hitch, perhaps on the packet's last tick.
        catch_packet(game, log)


@jit
def _handle_pod_or_listing(district: District, log: Log, job: Command) -> None:
    seat, rover = district.active, district.rover
    founder, parcel = district.founders[seat], standing_on(rover)
    if job.kind == Do.POD:
        cost, new = pod_cost(district, job.subject), rover.towing == NONE
        founder.cash -= cost
        if new:
            district.pods -= 1
            rover.refund = district.chassis
        rover.towing = job.subject
        report(log, Event.BUY_POD if new else Event.REFIT, (seat, job.subject, -cost))
    elif job.kind == Do.DEPLOY:
        district.sites[rover.towing] |= bit(parcel)
        recount(district, seat, rover.towing)
        report(log, Event.DEPLOY, (seat, parcel, rover.towing))
        rover.towing, rover.refund = NONE, 0
    elif job.kind == Do.LIFT:
        rover.towing, rover.refund = remove_pod(district, seat, parcel), POD_VALUE
        report(log, Event.LIFT, (seat, parcel, rover.towing))
    elif job.kind == Do.RETURN:
        founder.cash += rover.refund
        district.pods += 1
        report(log, Event.RETURN, (seat, rover.refund))
        rover.towing, rover.refund = NONE, 0
    elif job.kind == Do.LIST:
        set_lot(district.listings[district.listed], job.subject, job.price, seat)
        district.listed += 1
        report(log, Event.LISTING, (seat, job.subject, job.price))


@jit
def _end_shift(game: State, log: Log, kind: int) -> None:
    district, seat, seed = game.district, game.district.active, game.secrets.seed
    if kind == Do.PITCH:
        seconds = ticks_left(district) // TICKS_PER_SECOND
        credits = 2 * seconds + uniform(luck(seed, district.quarter, Luck.PITCH, seat), 20, 50)
        district.founders[seat].cash += credits
        report(log, Event.PITCH, (seat, credits))
    elif kind == Do.PUNT:
        outcome = uniform(luck(seed, district.quarter, Luck.PUNT, seat), 0, len(PUNT_PAYOUTS) - 1)
        credits = PUNT_PAYOUTS[outcome] - PUNT_STAKE
        district.founders[seat].cash += credits
        report(log, Event.PUNT, (seat, credits))
    district.bell = district.tick


@jit
def finish_survey(game: State, log: Log) -> None:
    district, seat = game.district, game.district.active
    parcel = standing_on(district.rover)
    grade = game.secrets.fibre[parcel]
    district.rover.surveying = 0
    district.founders[seat].surveyed |= bit(parcel)
    game.private[seat].fibre[grade] |= bit(parcel)
    report(log, Event.SURVEY, (seat, parcel))
    report(log, Event.FINDING, (seat, parcel, grade))
