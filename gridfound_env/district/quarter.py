"""A game from its deal to its end: the quarter, in order (§3, G4–G6, G9)."""

from ..compiling.bits import NONE, bit
from ..compiling.jit import jit
from ..core.board import (
    ALL_CELLS,
    DRY_LAND,
    PARCELS,
    SEATS,
    deal_brownfields,
    draw_peaks,
    write_grades,
)
from ..core.chance import luck, uniform
from ..core.regulation import halts_for_regulator
from ..core.turn import Log, is_running, report
from ..core.yields import GOODS, Good
from .accounts import rank_founders, record_quarter, recover_reliability, weakest
from .clocks import open_phase
from .contracts import cancel_offers
from .depot import HIGHEST_PRICE, LOWEST_PRICE, OPENING_PRICE, chassis_price, manufacture_pods
from .development import clear_shift, close_shift, open_handoff, open_shift, run_shift
from .events import Event
from .exchange import close_market, open_next_market, open_trading, run_market, unlock, withdraw
from .holdings import is_last_quarter, starting_cash
from .land import close_auction, open_next_auction, run_auction, set_lot
from .production import draw_incident, produce
from .state import District, State
from .words import MAX_RELIABILITY, Incident, Luck, Phase


@jit
def deal(game: State, seed: int) -> None:
    """Lay out the map and the opening stocks in a record that holds only the settings."""
    district, rules, secrets = game.district, game.district.rules, game.secrets
    secrets.seed = seed
    secrets.peaks = draw_peaks(luck(seed, 0, Luck.FIBRE), ALL_CELLS)
    write_grades(secrets.peaks, DRY_LAND, secrets.fibre)
    district.brownfields = deal_brownfields(luck(seed, 0, Luck.BROWNFIELDS), district.brownfield)
    district.free, district.reliability, district.pods = PARCELS, MAX_RELIABILITY, rules.depot_pods
    depot = (rules.depot_coolant, rules.depot_power, rules.depot_hardware)
    for good in range(Good.COMPUTE):
        district.depot[good] = depot[good]
    goods = (
        rules.starting_coolant,
        rules.starting_power,
        rules.starting_hardware,
        rules.starting_compute,
    )
    for seat in range(SEATS):
        district.founders[seat].cash = starting_cash(district, seat)
        for good in range(GOODS):
            district.founders[seat].stock[good] = goods[good]
        set_lot(district.listings[seat], NONE, 0, NONE)
        game.private[seat].listing_parcel = game.private[seat].choice.subject = NONE
    for good in range(Good.COMPUTE):
        district.price[good] = OPENING_PRICE[good]
    # Already quarter 1's, so that no valuation changes before the first decision.
    district.price[Good.COMPUTE] = _export_price(seed, 1)
    set_lot(district.lot, NONE, 0, NONE)
    district.ledger.burned = NONE
    unlock(district.market)
    clear_shift(district)
    open_phase(district, Phase.ACCOUNT, 0)


@jit
def advance(game: State, log: Log, moments: int) -> None:
    district = game.district
    while moments > 0 and is_running(game.turn):
        elapsed = 1
        if district.tick < district.bell:
            elapsed = run_phase(game, log, moments)
        elif district.phase == Phase.ACCOUNT:
            start_quarter(game, log)
            open_grants(game, log)
        elif next_phase(game, log):
            reach_account(game, log)
        game.turn.moment += elapsed
        moments -= elapsed


@jit
def run_phase(game: State, log: Log, ticks: int) -> int:
    """Run a phase that has a clock, for at most `ticks`. Returns those run."""
    if game.district.phase == Phase.SHIFT:
        return run_shift(game, log, ticks)
    if game.district.phase == Phase.LAND_AUCTION:
        return run_auction(game, ticks)
    return run_market(game, log, ticks)


@jit
def next_phase(game: State, log: Log) -> bool:
    """Close this phase and open the next. True if the markets are done, and none was opened."""
    district, phase = game.district, game.district.phase
    if phase == Phase.GRANT:
        _grant_or_move_on(game, log, district.turn + 1)
    elif phase == Phase.LAND_AUCTION:
        close_auction(district, log)
        _clear_orders(game)
        _grant_or_move_on(game, log, SEATS)
    elif phase == Phase.HANDOFF:
        open_shift(game, log)
    elif phase == Phase.SHIFT:
        close_shift(district, log)
        if district.turn + 1 < SEATS:
            open_handoff(game, log, district.turn + 1)
        else:
            produce(game, log, draw_incident(game))
    elif phase == Phase.DECLARATION:
        open_trading(game)
    else:
        traded = NONE
        if phase == Phase.MARKET:
            traded = district.market.good
            close_market(district, log)
            _clear_orders(game)
        return not open_next_market(game, log, traded)
    return False


@jit
def _export_price(seed: int, quarter: int) -> int:
    word = luck(seed, quarter, Luck.EXPORT_PRICE)
    return uniform(word, LOWEST_PRICE[Good.COMPUTE], HIGHEST_PRICE[Good.COMPUTE])


@jit
def start_quarter(game: State, log: Log) -> None:
    district = game.district
    district.quarter += 1
    built = manufacture_pods(district)
    district.chassis = chassis_price(district)
    export = _export_price(game.secrets.seed, district.quarter)
    district.price[Good.COMPUTE] = export
    recover_reliability(district)
    rank_founders(district)
    district.incident, district.public_lots = Incident.NONE, 0
    opening = (district.quarter, built, district.chassis, export, district.reliability)
    report(log, Event.QUARTER, opening)


@jit
def open_grants(game: State, log: Log) -> None:
    _grant_or_move_on(game, log, 0)


@jit
def _grant_or_move_on(game: State, log: Log, turn: int) -> None:
    """The next grant, or else the next land auction, or else development."""
    if turn < SEATS and game.district.free:
        _open_grant(game.district, turn)
        game.turn.deciding = bit(game.district.active)
    elif not open_next_auction(game, log):
        open_handoff(game, log, 0)


@jit
def _open_grant(district: District, turn: int) -> None:
    district.turn, district.active = turn, weakest(district, turn)
    open_phase(district, Phase.GRANT, 0)


@jit
def _clear_orders(game: State) -> None:
    for seat in range(SEATS):
        withdraw(game, seat)
    cancel_offers(game)


@jit
def reach_account(game: State, log: Log) -> None:
    if not halts_for_regulator(game.turn):
        close_quarter(game, log)


@jit
def close_quarter(game: State, log: Log) -> None:
    record_quarter(game, log)
    game.turn.over = 1 if is_last_quarter(game.district) else 0
    open_phase(game.district, Phase.OVER if game.turn.over else Phase.ACCOUNT, 0)
