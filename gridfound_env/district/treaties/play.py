"""The plain game, with talk and the tests of pledges fitted between its steps."""

from ...compiling.bits import NONE, has, members
from ...compiling.jit import jit
from ...core.board import SEATS
from ...core.turn import Command, Log, is_running
from ...core.yields import Good
from .. import commands, invariants, quarter
from ..land import highest_bidder, run_auction
from ..redeal import redeal as redeal_plain
from ..refusals import Refusal
from ..state import State
from ..words import Phase
from . import keeping
from .talk import SILENT, Say, open_talk, speak, speech_refusal
from .terms import PEACE, SUPPLY

FAULT = 100
FAULTS = {FAULT: "the talk or a pledge is impossible"}


@jit
def advance(game: State, log: Log, moments: int) -> None:
    """Talk takes no moment, so with everyone silent the clock is the plain game's too."""
    district = game.district
    while moments > 0 and is_running(game.turn):
        pairs = keeping.trailing(game) if district.phase == Phase.LAND_AUCTION else 0
        if district.tick == district.bell:
            _next_phase(game, log)
            elapsed = 1
        elif pairs:
            founders = district.founders
            bids = founders[0].quote, founders[1].quote, founders[2].quote, founders[3].quote
            elapsed = run_auction(game, 1)
            keeping.note_passing(game, pairs, bids)
        else:
            elapsed = quarter.run_phase(game, log, _stride(game, moments))
        game.turn.moment += elapsed
        moments -= elapsed


@jit
def _stride(game: State, moments: int) -> int:
    """One who leads now may trail later in the beat, and then pass."""
    if game.district.phase == Phase.LAND_AUCTION:
        for seat in members(keeping.bidding(game.district)):
            speaker = game.talk.speakers[seat]
            if keeping.open_pledges(speaker, PEACE) & ~speaker.failing:
                return 1
    return moments


@jit
def _next_phase(game: State, log: Log) -> None:
    district, phase = game.district, game.district.phase
    if phase == Phase.ACCOUNT:
        quarter.start_quarter(game, log)
        open_talk(game)
        return
    if phase == Phase.HANDOFF:
        keeping.judge_all(game, log, PEACE)
        keeping.note_sites(game)
    elif phase == Phase.SHIFT:
        keeping.judge_building(game, log)
    elif phase == Phase.DECLARATION and district.market.good <= Good.POWER:
        for seat in range(SEATS):
            keeping.note_shortfalls(game, seat, district.market.good)
    elif phase == Phase.MARKET and district.market.good <= Good.POWER:
        keeping.judge_all(game, log, SUPPLY + district.market.good)
    if quarter.next_phase(game, log):
        keeping.judge_the_rest(game, log)
        quarter.reach_account(game, log)


@jit
def refusal(game: State, seat: int, order: Command) -> int:
    if not game.talk.this_round:
        return Refusal.NOT_NOW if order.kind >= Say.PLEDGE else commands.refusal(game, seat, order)
    if not has(game.turn.deciding, seat):
        return Refusal.OTHERS_DECIDING
    return speech_refusal(game, seat, order)


@jit
def submit(game: State, log: Log, seat: int, order: Command) -> None:
    district, leader, bidders = game.district, NONE, 0
    if game.talk.this_round:
        speak(game, log, seat, order)
        return
    if district.phase == Phase.LAND_AUCTION:
        leader, bidders = highest_bidder(district, NONE), keeping.bidding(district)
    commands.submit(game, log, seat, order)
    if district.phase == Phase.LAND_AUCTION:
        keeping.note_entries(game, keeping.bidding(district) & ~bidders, leader)
    elif _is_utility_market(game) and not game.turn.deciding:
        keeping.note_offers(game)


@jit
def _is_utility_market(game: State) -> bool:
    return game.district.phase == Phase.MARKET and game.district.market.good <= Good.POWER


@jit
def redeal(game: State, seat: int, seed: int) -> None:
    """Rivals' sealed words become silence, and whether they have made their offers is forgotten."""
    redeal_plain(game, seat, seed)
    for rival in range(SEATS):
        if rival != seat:
            game.talk.speakers[rival].said = SILENT
            if _is_utility_market(game):
                keeping.note_shortfalls(game, rival, game.district.market.good)


@jit
def fault(game: State) -> int:
    district, talking, deciding = game.district, game.talk.this_round != 0, game.turn.deciding
    for seat in range(SEATS):
        speaker = game.talk.speakers[seat]
        if (speaker.judged | speaker.failing) & ~speaker.pledged:
            return FAULT
        if speaker.said != SILENT and (has(deciding, seat) or not talking):
            return FAULT
    if talking and (district.phase != Phase.ACCOUNT or not deciding):
        return FAULT
    # To the plain game, talk is like any other pause in which nobody decides.
    if talking:
        district.phase, game.turn.deciding = Phase.PRODUCTION, 0
    found = invariants.fault(game)
    if talking:
        district.phase, game.turn.deciding = Phase.ACCOUNT, deciding
    return found
