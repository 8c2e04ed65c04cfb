"""The test of each pledge, and when it falls due (G28).

A pledge is `failing` while it would count as broken. The verdict is public only once it is due.
"""

from ...compiling.bits import NONE, bit, count, has, members
from ...compiling.jit import jit
from ...core.board import SEATS
from ...core.turn import Log
from ...core.yields import GOODS, Good, coolant_requirement
from ..contracts import stands
from ..depot import depot_ask
from ..encoding.actions import can_be_answered
from ..holdings import consumers, sites_of, surplus
from ..state import District, Speaker, State
from ..words import Side
from .talk import Heard, announce
from .terms import BUILD, GRID, KIND_OF, PEACE, SUPPLY, TERMS, clause

# Shifted by a term, these are its clauses for all four seats.
_EVERY_SEAT = sum(1 << seat * TERMS for seat in range(SEATS))


@jit
def open_pledges(speaker: Speaker, term: int) -> int:
    return speaker.pledged & ~speaker.judged & _EVERY_SEAT << term


@jit
def judge(game: State, log: Log, seat: int, term: int) -> None:
    """A founder's pledges of this term fall due."""
    speaker = game.talk.speakers[seat]
    for each in members(open_pledges(speaker, term)):
        broken = speaker.failing >> each & 1
        speaker.broken[KIND_OF[term]] += broken
        speaker.kept[KIND_OF[term]] += 1 - broken
        speaker.judged |= bit(each)
        if broken:
            speaker.last_broken = game.district.quarter
        announce(log, Heard.PLEDGE_DUE, seat, each, 1 - broken)


@jit
def judge_all(game: State, log: Log, term: int) -> None:
    for seat in range(SEATS):
        judge(game, log, seat, term)


@jit
def _fail(speaker: Speaker, term: int, seat: int) -> None:
    speaker.failing |= open_pledges(speaker, term) & bit(clause(term, seat))


@jit
def bidding(district: District) -> int:
    seats = 0
    for seat in range(SEATS):
        seats |= bit(seat) if district.founders[seat].side == Side.BUY else 0
    return seats


@jit
def note_entries(game: State, entrants: int, leader: int) -> None:
    """`leader` led the land auction before these founders entered it."""
    for seat in members(entrants if leader != NONE else 0):
        _fail(game.talk.speakers[seat], PEACE, leader)


@jit
def trailing(game: State) -> int:
    """The pairs, `4 * seat + rival`, in which a founder bids no more than one it pledged peace."""
    founders, pairs, bidders = game.district.founders, 0, bidding(game.district)
    for seat in members(bidders):
        speaker = game.talk.speakers[seat]
        for each in members(open_pledges(speaker, PEACE) & ~speaker.failing):
            rival = each // TERMS
            if has(bidders, rival) and founders[seat].quote <= founders[rival].quote:
                pairs |= bit(SEATS * seat + rival)
    return pairs


@jit
def note_passing(game: State, pairs: int, before: tuple[int, int, int, int]) -> None:
    """One tick after `trailing`. A rival who falls back below a standing bid was not passed."""
    founders = game.district.founders
    for pair in members(pairs):
        seat, rival = pair // SEATS, pair % SEATS
        if founders[seat].quote > max(founders[rival].quote, before[seat]):
            _fail(game.talk.speakers[seat], PEACE, rival)


@jit
def note_sites(game: State) -> None:
    for good in range(GOODS):
        game.talk.sites_before[good] = count(sites_of(game.district, game.district.active, good))


@jit
def judge_building(game: State, log: Log) -> None:
    seat = game.district.active
    for good in range(GOODS):
        if count(sites_of(game.district, seat, good)) <= game.talk.sites_before[good]:
            _fail(game.talk.speakers[seat], BUILD + good, seat)
        judge(game, log, seat, BUILD + good)


@jit
def note_shortfalls(game: State, seat: int, good: int) -> None:
    """A pledge to supply a rival who is short fails until the offer is made."""
    speaker = game.talk.speakers[seat]
    speaker.failing &= ~open_pledges(speaker, SUPPLY + good)
    for rival in range(SEATS):
        if surplus(game.district, rival, good) < 0:
            _fail(speaker, SUPPLY + good, rival)


@jit
def note_offers(game: State) -> None:
    good = game.district.market.good
    for seat in range(SEATS):
        speaker = game.talk.speakers[seat]
        for each in members(open_pledges(speaker, SUPPLY + good) & speaker.failing):
            if _offers_shortfall(game, seat, each // TERMS):
                speaker.failing &= ~bit(each)


@jit
def _offers_shortfall(game: State, seat: int, rival: int) -> bool:
    district, founder, private = game.district, game.district.founders[seat], game.private[seat]
    good, proposal = district.market.good, private.proposal
    ask, short = depot_ask(district, good), max(-surplus(district, rival, good), 1)
    if founder.side == Side.SELL and max(founder.quote, private.target) <= ask:
        stock = surplus(district, seat, good) if private.protect else founder.stock[good]
        if min(private.quantity, stock) >= short:
            return True
    return (
        stands(district, proposal)
        and can_be_answered(district)
        and proposal.buyer == rival
        and proposal.price <= ask
        and short <= proposal.quantity <= founder.stock[good]
    )


@jit
def judge_the_rest(game: State, log: Log) -> None:
    """After the last market: the grid, and any supply of a good that had no market."""
    district = game.district
    for seat in range(SEATS):
        for good in (Good.COOLANT, Good.POWER):
            note_shortfalls(game, seat, good)
            judge(game, log, seat, SUPPLY + good)
        if not _did_its_part(district, seat):
            _fail(game.talk.speakers[seat], GRID, seat)
        judge(game, log, seat, GRID)


@jit
def _did_its_part(district: District, seat: int) -> bool:
    founder = district.founders[seat]
    return (
        founder.land & district.ledger.unpowered == 0
        and founder.stock[Good.COOLANT] >= coolant_requirement(district.quarter + 1)
        and founder.stock[Good.POWER] >= count(founder.land & consumers(district))
    )
