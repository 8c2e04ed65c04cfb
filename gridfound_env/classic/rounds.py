"""A game from its deal to its end: the round, in order."""

import numpy as np

from ..compiling.bits import NONE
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
from ..core.chance import luck
from ..core.regulation import halts_for_regulator
from ..core.turn import Log, is_running, report
from ..core.yields import GOODS
from .accounts import summarise
from .charts import infer
from .clocks import open_phase, rounds_left
from .events import Event
from .grant import close_grant, open_grant, step_grant
from .land import close_lot, open_next_lot, step_land
from .market import (
    close_market,
    open_next_market,
    open_trading,
    run_declaration,
    step_market,
    unlock,
)
from .production import produce
from .round_events import COPIES
from .state import DECK, State
from .store import BEGINNER_MULES, FULL_CORRAL, OPENING_PRICE, build_mules, mule_price
from .turns import close_turn, open_handoff, open_turn, run_turn
from .words import Good, Level, Luck, Phase, Side

# By level.
PLAYER_GOODS = np.array([[8, 4, 0, 0], [4, 2, 0, 0], [4, 2, 0, 0]])
STORE_GOODS = np.array([[16, 16, 0, 0], [8, 8, 8, 0], [8, 8, 8, 0]])
COMPUTER_CASH = np.array([1000, 1000, 1200])
# By species.
CASH = np.array([1000, 1600, 600])


@jit
def deal(game: State, seed: int) -> None:
    """Lay out the map and the opening stocks in a record that holds only the settings."""
    colony, secrets, level = game.colony, game.secrets, game.colony.level
    secrets.seed = seed
    secrets.deposits = draw_peaks(luck(seed, 0, Luck.DEPOSITS), ALL_CELLS)
    write_grades(secrets.deposits, DRY_LAND, secrets.grade)
    colony.mountainous = deal_brownfields(luck(seed, 0, Luck.MOUNTAINS), colony.mountains)
    colony.free = PARCELS
    for good in range(GOODS):
        colony.price[good], colony.store[good] = OPENING_PRICE[good], STORE_GOODS[level, good]
    colony.mules = BEGINNER_MULES if level == Level.BEGINNER else FULL_CORRAL
    colony.mule_price = mule_price(colony.price[Good.SMITHORE])
    for card in range(DECK):
        colony.deck[card] = COPIES[card]
    for seat in range(SEATS):
        player = colony.players[seat]
        player.rank = colony.by_rank[seat] = seat
        player.cash = COMPUTER_CASH[level] if player.computer else CASH[player.species]
        for good in range(GOODS):
            player.stock[good] = PLAYER_GOODS[level, good]
        game.private[seat].plot = game.private[seat].choice.subject = NONE
    colony.lot.plot = colony.lot.seller = colony.lot.leader = NONE
    colony.ledger.card = colony.ledger.struck = colony.ledger.moved_to = NONE
    unlock(colony.market)
    close_turn(game)
    open_phase(colony, Phase.ACCOUNT, 0)


@jit
def advance(game: State, log: Log, moments: int) -> None:
    """A moment is a CTU of the grant, a PTU of a turn, an auction step or a change of phase."""
    colony = game.colony
    while moments > 0 and is_running(game.turn):
        elapsed = 1
        if colony.tick == colony.bell:
            next_phase(game, log)
        elif colony.phase == Phase.MARKET:
            step_market(game, log)
        elif colony.phase == Phase.LAND_AUCTION:
            step_land(game)
        elif colony.phase == Phase.GRANT:
            step_grant(game, log)
        elif colony.phase == Phase.SHIFT:
            elapsed = run_turn(game, log, moments)
        else:
            elapsed = run_declaration(colony, moments)
        game.turn.moment += elapsed
        moments -= elapsed


@jit
def next_phase(game: State, log: Log) -> None:
    colony, phase = game.colony, game.colony.phase
    if phase == Phase.ACCOUNT:
        start_round(game, log)
    if phase == Phase.ACCOUNT and colony.free:
        open_grant(game)
    elif phase == Phase.ACCOUNT or phase <= Phase.LAND_AUCTION:
        resale = colony.lot.seller != NONE
        more = phase != Phase.LAND_AUCTION or close_lot(colony, log)
        close_grant(colony)
        _clear_floor(game)
        if not (more and open_next_lot(game, log, resale)):
            open_handoff(game, log, 0)
    elif phase == Phase.HANDOFF:
        open_turn(game, log)
    elif phase == Phase.SHIFT:
        close_turn(game)
        if colony.turn + 1 < SEATS:
            open_handoff(game, log, colony.turn + 1)
        else:
            produce(game, log)
    elif phase != Phase.DECLARATION or not open_trading(game):
        traded = NONE
        if phase != Phase.PRODUCTION:
            traded = colony.market.good
            close_market(colony, log)
            _clear_floor(game)
        if not open_next_market(game, log, traded):
            build_mules(colony, log)
            if not halts_for_regulator(game.turn):
                close_round(game, log)


@jit
def start_round(game: State, log: Log) -> None:
    colony = game.colony
    if colony.round_number == 0:
        summarise(game, log)
    colony.round_number += 1
    infer(game.secrets.minds)
    if colony.level == Level.BEGINNER:
        colony.store[Good.SMITHORE], colony.mules = 0, BEGINNER_MULES
    colony.lot.offered, colony.ledger.card = 0, NONE
    report(log, Event.QUARTER, (colony.round_number,))


@jit
def _clear_floor(game: State) -> None:
    minds = game.secrets.minds
    minds.patience = minds.stalled = minds.left = 0
    for seat in range(SEATS):
        player, private = game.colony.players[seat], game.private[seat]
        player.side, player.notch, player.stride = Side.OUT, 0, 0
        private.plot = NONE
        private.target = private.quantity = private.contest = 0


@jit
def close_round(game: State, log: Log) -> None:
    colony = game.colony
    summarise(game, log)
    game.turn.over = 1 if colony.failed or rounds_left(colony) == 0 else 0
    open_phase(colony, Phase.OVER if game.turn.over else Phase.ACCOUNT, 0)
