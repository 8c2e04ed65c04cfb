"""The compiled entry points that play many games: scripted seats, new deals and observations."""

from collections.abc import Callable
from typing import Any, Protocol

from numpy.typing import NDArray

from ..compiling.bits import NONE, bit, has, members
from ..compiling.jit import Code, jit
from ..compiling.records import Floats, Indices, Mask, Records, prefetch
from ..core.board import SEATS
from ..core.chance import mix, next_seed, uniform
from ..core.rewards import Account, PerSeat, build_accounting
from ..core.rules import Rules
from ..core.turn import FOREVER, PASS, Flag, Log, Seed
from .crew import Member, join, leave, next_game

# Pilots of a seat. A ruleset's profiles count from 0. Python plays LEARNER and all below it.
RANDOM = -1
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


def build_batch(rules: Rules, width: int, actions: int) -> list[Callable[..., Any]]:
    """`run`, `observe` and `suggest`, yet to be compiled."""
    deal, advance, take_seat = rules.deal, rules.advance, rules.take_seat
    is_legal, decode, submit = rules.is_legal, rules.decode, rules.submit
    write_observation, write_mask = rules.observe, rules.write_mask
    advise, fingerprint = rules.advise, rules.fingerprint
    open_account, settle = build_accounting(rules.write_standing)

    @jit
    def choice(game: Any, seat: int, pilot: int) -> int:
        if pilot != RANDOM:
            return advise(game, seat, pilot)
        word, tries = mix(fingerprint(game), seat), 0
        while True:
            action = uniform(mix(word, tries), 0, actions - 1)
            if is_legal(game, seat, action):
                return action
            tries += 1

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
            if game.turn.over or game.turn.deciding & learners:
                return

    @jit
    def deal_lane(game: Any, lane: Lane) -> None:
        first = lane.seed & (SEATS - 1) if lane.rotates else 0
        for place in range(SEATS):
            lane.pilots[(first + place) % SEATS], lane.illegal[place] = lane.table[place], 0
            take_seat(game, (first + place) % SEATS, lane.table[place])
        deal(game, lane.seed)
        open_account(game, lane.account)
        lane.restart = 0

    @jit
    def write_row(game: Any, seat: int, row: int, vectors: Floats, masks: Mask) -> None:
        """Fill one row of the flat buffers. A seat of NONE gets zeros."""
        vector = vectors[row * width : (row + 1) * width]
        mask = masks[row * actions : (row + 1) * actions]
        for action in range(actions):
            mask[action] = 0
        mask[PASS] = 1
        if seat == NONE:
            for value in range(width):
                vector[value] = 0
            return
        write_observation(game, seat, vector)
        if has(game.turn.deciding, seat):
            write_mask(game, seat, mask)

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
    ) -> int:
        """Step every lane, and return how many games ended. Those are copied to the finals.

        A member of a crew steps, and counts, only its share.
        """
        endings = played = 0
        join(member)
        index = next_game(member, NONE, len(games))
        while index != NONE:
            game, lane = games[index], lanes[index]
            prefetch(games, index + 1)
            prefetch(lanes, index + 1)
            ended[index] = False
            for seat in range(SEATS):
                rewards[index, seat] = 0
            if lane.account.over and autoreset == Autoreset.NEXT_STEP and not lane.restart:
                lane.seed, lane.restart = next_seed(lane.seed), 1
            while lane.restart or not lane.account.over:
                fresh = lane.restart != 0
                if fresh:
                    games[index] = template[0]
                    deal_lane(game, lane)
                run_to_learner(game, lane, logs[0], chosen[index])
                # What happens before a game's first decision is paid with its first step.
                if reward == DEFERRED or (fresh and (ended[index] or not game.turn.over)):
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
            if watch != Watch.NOBODY:
                watch_lane(game, lane, watch, index, vectors, masks)
            index, played = next_game(member, index, len(games)), played + 1
        leave(member, played, len(games))
        return endings

    def observe(games: Records, rows: Indices, vectors: Floats, masks: Mask) -> None:
        """Fill flat buffers for each row, `game * 4 + seat`. A row of NONE gets zeros."""
        for index in range(len(rows)):
            row = rows[index]
            seat = NONE if row == NONE else row % SEATS
            write_row(games[row // SEATS], seat, index, vectors, masks)

    def suggest(games: Records, rows: Indices, pilots: Indices, advice: Indices) -> None:
        for index in range(len(rows)):
            game, seat = games[rows[index] // SEATS], rows[index] % SEATS
            deciding = has(game.turn.deciding, seat)
            advice[index] = choice(game, seat, pilots[index]) if deciding else PASS

    return [run, observe, suggest]
