"""Redrawing all that one player cannot know."""

from ..compiling.bits import NONE, has, members
from ..compiling.jit import jit
from ..core.board import (
    ALL_CELLS,
    DRY_LAND,
    MAX_GRADE,
    SEATS,
    cells_of_grade,
    redraw_peaks,
    write_grades,
)
from ..core.chance import happens, luck, mix, uniform
from .bids import bid_of
from .charts import infer, shared_chart, tell_computers
from .commands import seal
from .computer.advice import advice
from .computer.land import aim_computers, bid_limit
from .computer.orders import units_wanted
from .computer.trading import FULL_PATIENCE, lose_patience
from .encoding.actions import action_command
from .floor import is_live
from .holdings import computers, public_grades, random_mountain
from .state import State
from .store import TOP_NOTCH, price_at
from .wampus import is_leading_mule
from .words import CRATER_GRADE, MAX_PRICE, Luck, Phase, Side

LAND_HEADROOM = 300
MOST_UNITS = 8


@jit
def redeal(game: State, seat: int, seed: int) -> None:
    colony, own = game.colony, game.private[seat].plot
    game.secrets.seed = seed
    _redraw_grades(game, seat)
    _redraw_minds(game)
    if colony.phase == Phase.SHIFT and not colony.players[colony.active].computer:
        _redraw_wampus(game)
    for rival in range(SEATS):
        if rival != seat:
            _redraw_order(game, rival, luck(seed, 0, Luck.HIDDEN_ORDER, rival))
    if colony.phase == Phase.GRANT:
        aim_computers(game, computers(colony))
        game.private[seat].plot = own
    # A rival who has chosen keeps its place in the turn order, with a plausible choice instead.
    for rival in members(colony.sealed):
        if rival != seat:
            private = game.private[rival]
            action = advice(colony, private, rival)
            seal(private.choice, action_command(colony, private, rival, action))


@jit
def _redraw_grades(game: State, seat: int) -> None:
    colony, secrets, own = game.colony, game.secrets, game.private[seat].grades
    public = colony.revealed
    known = (public[0] | own[0], public[1] | own[1], public[2] | own[2], public[3] | own[3])
    tries = 0
    # A meteor never strikes the centre of a deposit.
    while tries == 0 or secrets.deposits & colony.craters:
        tries += 1
        secrets.deposits = redraw_peaks(luck(secrets.seed, 0, Luck.DEPOSITS, 0, tries), known)
    write_grades(secrets.deposits, DRY_LAND, secrets.grade)
    for grade in range(MAX_GRADE + 1):
        found = cells_of_grade(secrets.deposits, grade)
        for each in range(SEATS):
            game.private[each].grades[grade] = colony.players[each].assayed & found


@jit
def _redraw_minds(game: State) -> None:
    colony, minds, measured = game.colony, game.secrets.minds, public_grades(game.colony)
    for level in range(CRATER_GRADE + 1):
        minds.chart[level] = 0
    for seat in range(SEATS):
        measured |= colony.players[seat].assayed
    for plot in members(measured):
        tell_computers(game, plot)
    infer(minds)
    minds.stalled = minds.left = 0
    if colony.phase == Phase.MARKET:
        minds.patience = FULL_PATIENCE
        for _ in range(colony.steps - colony.market.volume):
            lose_patience(minds)


@jit
def _redraw_wampus(game: State) -> None:
    colony, shift, wampus = game.colony, game.colony.shift, game.secrets.wampus
    word = luck(game.secrets.seed, 0, Luck.WAMPUS)
    wampus.showing, wampus.lair = 0 if shift.wampus == NONE else 1, shift.wampus_seen
    if not wampus.showing and (is_leading_mule(colony) or happens(mix(word, 0), 1, 3)):
        wampus.lair = random_mountain(colony, mix(word, 1), ALL_CELLS)
    wampus.until = colony.tick + uniform(word, 1, 3 if wampus.showing else 5)


@jit
def _redraw_order(game: State, rival: int, word: int) -> None:
    """A computer's by its rule; for a person, one that its public quote could be walking to."""
    colony, player, private = game.colony, game.colony.players[rival], game.private[rival]
    private.plot = NONE
    private.moving = private.target = private.quantity = private.contest = 0
    if colony.phase == Phase.GRANT:
        waiting = not has(colony.grant.served | game.turn.deciding | colony.sealed, rival)
        if waiting and colony.grant.ahead and not player.computer:
            claim = action_command(colony, private, rival, advice(colony, private, rival))
            private.plot = claim.subject
    elif colony.phase == Phase.LAND_AUCTION:
        if player.computer:
            private.target = bid_limit(colony, shared_chart(game.secrets.minds), rival, word)
        elif player.notch >= 0:
            private.contest, bid = 1, bid_of(colony, rival)
            private.target = uniform(word, bid, min(bid + LAND_HEADROOM, MAX_PRICE))
    elif colony.phase == Phase.MARKET:
        if player.computer:
            private.quantity = units_wanted(colony, rival, player.side, word)
        elif is_live(player.notch):
            end = TOP_NOTCH if player.side == Side.BUY else 0
            notch = uniform(word, min(player.notch, end), max(player.notch, end))
            private.target = price_at(colony, notch)
            private.quantity = uniform(mix(word, 0), 1, MOST_UNITS)
