"""The compiled entry point that plays many games: scripted seats, new deals and observations."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Protocol

from numpy.typing import NDArray

from ..compiling.bits import NONE, bit, has, members
from ..compiling.jit import Code, jit, kernel
from ..compiling.records import Floats, Indices, Mask, Records, Whole, prefetch
from ..core.board import SEATS
from ..core.chance import next_seed
from ..core.draws import draw_rules
from ..core.kernels import build_row_writer
from ..core.orders import ASK, Orders
from ..core.pilots import build_choice
from ..core.rewards import Account, PerSeat, build_accounting
from ..core.ruleset import Ruleset
from ..core.turn import FOREVER, PASS, Flag, Log, Seed
from .threads import Share, join, leave, next_game

# Python plays this pilot and all below it. Those above are compiled: see `core/pilots.py`.
LEARNER = -2
# An action that leaves the seat undecided.
HOLD = -1
# A reward that puts off payment, and the end of the game, to a later run.
DEFERRED = -1


class Autoreset(Code):
    OFF = 0
    SAME_STEP = 1
    NEXT_STEP = 2


class Restart(Code):
    """How a lane's next run begins."""

    GOES_ON = 0
    DEALS = 1  # the lane's `seed`
    TAKES_OVER = 2  # a game that has been put in its place


class Watch(Code):
    """Which seats `run` observes, while each game is still in the processor's cache."""

    NOBODY = 0
    LEARNER = 1  # one row a game
    OWN_SEATS = 2  # four rows a game, with zeros for other players' seats
    ACTING = 3  # the same, with zeros for idle seats too


class Lane(Protocol):
    """One game's place in a batch."""

    account: Account
    table: PerSeat  # the pilots for the next deal
    pilots: PerSeat
    illegal: PerSeat  # masked-out actions sent in this game
    seed: Seed
    rotates: Flag  # the table's first pilot takes seat `seed % 4`, and the rest follow
    restart: Annotated[int, Whole(0, len(Restart) - 1)]
    halted: Flag  # this run is put off for the regulator
    fresh: Flag  # and it had dealt the game


def _build_stepping(ruleset: Ruleset) -> Callable[..., None]:
    rules, choice = ruleset.rules, build_choice(ruleset.rules, len(ruleset.action_names))
    advance, is_legal, decode, submit = rules.advance, rules.is_legal, rules.decode, rules.submit

    @jit
    def run_to_learner(game: Any, lane: Lane, log: Log, chosen: Indices) -> None:
        """Take the learners' actions, then play on until one of them must decide."""
        learners, waiting = 0, game.turn.deciding
        for seat in range(SEATS):
            if lane.pilots[seat] <= LEARNER:
                learners |= bit(seat)
        while True:
            for seat in members(game.turn.deciding & (waiting | ~learners)):
                if not has(learners, seat):
                    action = choice(game, seat, lane.pilots[seat])
                else:
                    action = chosen[seat]
                    if action == HOLD:
                        continue
                    if not is_legal(game, seat, action):
                        lane.illegal[seat] += 1
                        action = PASS
                submit(game, log, seat, decode(game, seat, action))
            waiting = 0
            advance(game, log, FOREVER)
            if game.turn.over or game.turn.halted or game.turn.deciding & learners:
                return

    return run_to_learner


def _build_ordering(ruleset: Ruleset, orders: Orders) -> Callable[..., None]:
    rules, choice = ruleset.rules, build_choice(ruleset.rules, len(ruleset.action_names))
    advance, is_legal, decode, submit = rules.advance, rules.is_legal, rules.decode, rules.submit
    is_order, give, follow = (
        getattr(orders.order_rules, x) for x in ("is_legal", "give", "follow")
    )

    @jit
    def run_to_question(game: Any, lane: Lane, log: Log, chosen: Indices) -> None:
        """Take the caller's orders and Python players' actions, and play on to a question."""
        for seat in members(game.turn.deciding):
            action, is_caller = chosen[seat], lane.pilots[seat] == LEARNER
            if action == HOLD or lane.pilots[seat] > LEARNER:
                continue
            if not (is_order(game, seat, action) if is_caller else is_legal(game, seat, action)):
                lane.illegal[seat] += 1
                action = PASS
            if is_caller:
                give(game, seat, action)
            else:
                submit(game, log, seat, decode(game, seat, action))
        while not (game.turn.over or game.turn.halted):
            # Python's players go first, or one could tell which rivals had been asked.
            waits = asked = False
            for seat in members(game.turn.deciding):
                waits = waits or (lane.pilots[seat] < LEARNER and follow(game, seat) == ASK)
            for seat in members(game.turn.deciding):
                if lane.pilots[seat] > LEARNER:
                    action = choice(game, seat, lane.pilots[seat])
                else:
                    action = ASK if waits else follow(game, seat)
                if action == ASK:
                    asked = True
                else:
                    submit(game, log, seat, decode(game, seat, action))
            if asked:
                return
            advance(game, log, FOREVER)

    return run_to_question


@functools.cache
def run_kernel(ruleset: Ruleset, by_orders: bool = False) -> Callable[..., int]:
    """With `by_orders`, the caller's seats are observed and played by orders."""
    shown = ruleset.in_orders if by_orders else ruleset
    deal, take_seat = ruleset.rules.deal, ruleset.rules.take_seat
    open_account, settle = build_accounting(ruleset.rules.write_standing)
    write_row = build_row_writer(shown.rules, shown.observation.size, len(shown.action_names))
    play_on = _build_ordering(ruleset, ruleset.in_orders) if by_orders else _build_stepping(ruleset)

    @jit
    def start_lane(game: Any, lane: Lane, log: Log) -> None:
        first = lane.seed & (SEATS - 1) if lane.rotates else 0
        for place in range(SEATS):
            lane.pilots[(first + place) % SEATS], lane.illegal[place] = lane.table[place], 0
        if lane.restart == Restart.DEALS:
            for seat in range(SEATS):
                take_seat(game, seat, lane.pilots[seat])
            deal(game, lane.seed)
        open_account(game, lane.account)
        lane.restart, lane.fresh = Restart.GOES_ON, 1
        if log.listening:
            log.length = 0

    @jit
    def watch_lane(
        game: Any, lane: Lane, watch: int, index: int, vectors: Floats, masks: Mask
    ) -> None:
        for seat in range(SEATS):
            is_own = lane.pilots[seat] == LEARNER
            is_shown = is_own and (watch != Watch.ACTING or has(game.turn.deciding, seat))
            if is_shown or watch != Watch.LEARNER:
                row = index if watch == Watch.LEARNER else index * SEATS + seat
                write_row(game, seat if is_shown else NONE, row, vectors, masks)

    def run(
        games: Records,
        lanes: Records,
        logs: Records,
        template: Records,
        draws: Indices,
        chosen: Indices,
        reward: int,
        autoreset: int,
        rewards: Floats,
        ended: NDArray[Any],
        acting: NDArray[Any],
        final_games: Records,
        final_lanes: Records,
        watch: int,
        vectors: Floats,
        masks: Mask,
        share: Share,
        resuming: bool,
    ) -> int:
        """Step every lane, and return how many games ended. Those are copied to the finals.

        A thread of a pool steps, and counts, only its share. When `resuming`, only the lanes that
        halted for a regulator go on, as if the earlier run had not stopped.
        """
        endings = played = 0
        join(share)
        index = next_game(share, NONE, len(games))
        while index != NONE:
            game, lane, log = games[index], lanes[index], logs[min(index, len(logs) - 1)]
            if resuming and not lane.halted:
                index = next_game(share, index, len(games))
                continue
            prefetch(games, index + 1)
            prefetch(lanes, index + 1)
            if not resuming:
                ended[index], lane.fresh = False, 0
                for seat in range(SEATS):
                    rewards[index, seat] = 0
            if lane.account.over and autoreset == Autoreset.NEXT_STEP and not lane.restart:
                lane.seed, lane.restart = next_seed(lane.seed), Restart.DEALS
            while lane.restart or not lane.account.over:
                if lane.restart == Restart.DEALS:
                    games[index] = template[0]
                    draw_rules(games, index, draws, lane.seed)
                if lane.restart:
                    start_lane(game, lane, log)
                play_on(game, lane, log, chosen[index])
                lane.halted = game.turn.halted
                # What happens before a game's first decision is paid with its first step.
                unpaid = lane.fresh and (ended[index] or not game.turn.over)
                if reward == DEFERRED or unpaid or lane.halted:
                    break
                settle(game, lane.account, reward)
                for seat in range(SEATS):
                    rewards[index, seat] = lane.account.reward[seat]
                if not game.turn.over:
                    break
                ended[index] = True
                endings += 1
                final_games[index], final_lanes[index] = games[index], lanes[index]
                if autoreset == Autoreset.SAME_STEP:
                    lane.seed, lane.restart = next_seed(lane.seed), Restart.DEALS
            for seat in range(SEATS):
                acting[index, seat] = has(game.turn.deciding, seat)
            if watch != Watch.NOBODY and not lane.halted:
                watch_lane(game, lane, watch, index, vectors, masks)
            index, played = next_game(share, index, len(games)), played + 1
        leave(share, played, len(games))
        return endings

    own = Path(__file__), Path(__file__).with_name("threads.py")
    sources = dict.fromkeys((*ruleset.sources, *shown.sources, *own))
    return kernel(run, f"{ruleset.label}{'.orders' * by_orders}.run", tuple(sources))
