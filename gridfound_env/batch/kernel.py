"""The compiled entry point that plays many games: scripted seats, new deals and observations."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from numpy.typing import NDArray

from ..compiling.bits import NONE, bit, has, members
from ..compiling.jit import Code, jit, kernel
from ..compiling.records import Floats, Indices, Mask, Records, prefetch
from ..core.board import SEATS
from ..core.chance import next_seed
from ..core.draws import draw_rules
from ..core.kernels import build_row_writer
from ..core.pilots import build_choice
from ..core.rewards import Account, PerSeat, build_accounting
from ..core.ruleset import Ruleset
from ..core.turn import FOREVER, PASS, Flag, Log, Seed
from .crew import Member, join, leave, next_game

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
    restart: Flag  # deal `seed` at the next run
    halted: Flag  # this run is put off for the regulator
    fresh: Flag  # and it had dealt the game


@functools.cache
def run_kernel(ruleset: Ruleset) -> Callable[..., int]:
    rules, width, actions = ruleset.rules, ruleset.observation.size, len(ruleset.action_names)
    deal, advance, take_seat = rules.deal, rules.advance, rules.take_seat
    is_legal, decode, submit = rules.is_legal, rules.decode, rules.submit
    open_account, settle = build_accounting(rules.write_standing)
    choice, write_row = build_choice(rules, actions), build_row_writer(rules, width, actions)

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

    @jit
    def deal_lane(game: Any, lane: Lane, log: Log) -> None:
        first = lane.seed & (SEATS - 1) if lane.rotates else 0
        for place in range(SEATS):
            lane.pilots[(first + place) % SEATS], lane.illegal[place] = lane.table[place], 0
            take_seat(game, (first + place) % SEATS, lane.table[place])
        deal(game, lane.seed)
        open_account(game, lane.account)
        lane.restart, lane.fresh = 0, 1
        if log.listening:
            log.length = 0

    @jit
    def watch_lane(
        game: Any, lane: Lane, watch: int, index: int, vectors: Floats, masks: Mask
    ) -> None:
        for seat in range(SEATS):
            shown = lane.pilots[seat] == LEARNER
            shown = shown and (watch != Watch.ACTING or has(game.turn.deciding, seat))
            if shown or watch != Watch.LEARNER:
                row = index if watch == Watch.LEARNER else index * SEATS + seat
                write_row(game, seat if shown else NONE, row, vectors, masks)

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
        member: Member,
        resuming: bool,
    ) -> int:
        """Step every lane, and return how many games ended. Those are copied to the finals.

        A member of a crew steps, and counts, only its share. When `resuming`, only the lanes that
        halted for a regulator go on, as if the earlier run had not stopped.
        """
        endings = played = 0
        join(member)
        index = next_game(member, NONE, len(games))
        while index != NONE:
            game, lane, log = games[index], lanes[index], logs[min(index, len(logs) - 1)]
            if resuming and not lane.halted:
                index = next_game(member, index, len(games))
                continue
            prefetch(games, index + 1)
            prefetch(lanes, index + 1)
            if not resuming:
                ended[index], lane.fresh = False, 0
                for seat in range(SEATS):
                    rewards[index, seat] = 0
            if lane.account.over and autoreset == Autoreset.NEXT_STEP and not lane.restart:
                lane.seed, lane.restart = next_seed(lane.seed), 1
            while lane.restart or not lane.account.over:
                if lane.restart:
                    games[index] = template[0]
                    draw_rules(games, index, draws, lane.seed)
                    deal_lane(game, lane, log)
                run_to_learner(game, lane, log, chosen[index])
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
                    lane.seed, lane.restart = next_seed(lane.seed), 1
            for seat in range(SEATS):
                acting[index, seat] = has(game.turn.deciding, seat)
            if watch != Watch.NOBODY and not lane.halted:
                watch_lane(game, lane, watch, index, vectors, masks)
            index, played = next_game(member, index, len(games)), played + 1
        leave(member, played, len(games))
        return endings

    own = Path(__file__), Path(__file__).with_name("crew.py")
    return kernel(run, f"{ruleset.label}.run", (*ruleset.sources, *own))
