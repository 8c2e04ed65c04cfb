"""What may befall a founder before a shift (§5, G18)."""

from ..compiling.jit import jit
from ..core.board import SEATS
from ..core.chance import happens, luck, uniform
from ..core.turn import Log, report
from ..core.yields import Good
from .events import Event
from .state import District, State
from .words import Luck, PersonalEvent


@jit
def draw_personal_event(game: State, seat: int) -> int:
    district, seed, quarter = game.district, game.secrets.seed, game.district.quarter
    gate = luck(seed, quarter, Luck.PERSONAL_EVENT, seat, 0)
    if quarter == 1 or not happens(gate, district.rules.event_percent, 100):
        return PersonalEvent.NONE
    rank = district.founders[seat].rank
    coin = happens(luck(seed, quarter, Luck.PERSONAL_EVENT, seat, 1), 1, 2)
    favourable = rank == SEATS - 1 or (rank != 0 and coin)
    first = PersonalEvent.CIVIC_GRANT if favourable else PersonalEvent.PERMITTING_COST
    return first + uniform(luck(seed, quarter, Luck.PERSONAL_EVENT, seat, 2), 0, 3)


@jit
def apply_personal_event(district: District, log: Log, seat: int, event: int) -> None:
    district.personal_event = event
    if event == PersonalEvent.NONE:
        return
    founder = district.founders[seat]
    amount = 50 + 10 * district.quarter
    credits = coolant = power = hardware = 0
    if event == PersonalEvent.CIVIC_GRANT:
        credits = 2 * amount
    elif event == PersonalEvent.REBATE:
        credits = amount
    elif event == PersonalEvent.SUPPLY_GIFT:
        coolant, power = 3, 2
    elif event == PersonalEvent.SALVAGE_GIFT:
        hardware = 2
    elif event == PersonalEvent.PERMITTING_COST:
        credits = -min(2 * amount, founder.cash)
    elif event == PersonalEvent.INSPECTION_FEE:
        credits = -min(amount, founder.cash)
    elif event == PersonalEvent.COOLANT_FAULT:
        coolant = -(founder.stock[Good.COOLANT] // 2)
    else:
        power = -(founder.stock[Good.POWER] // 2)
    founder.cash += credits
    founder.stock[Good.COOLANT] += coolant
    founder.stock[Good.POWER] += power
    founder.stock[Good.HARDWARE] += hardware
    report(log, Event.PERSONAL_EVENT, (seat, event, credits, coolant, power, hardware))
