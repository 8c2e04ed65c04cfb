"""The compiled entry points, built once for each ruleset from its rules.

They trust their arguments: callers check every seat, action and index first.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from .bits import NONE, bit, has, members
from .board import SEATS
from .chance import mix, next_seed, uniform
from .jit import Code, jit, kernel
from .records import Floats, Mask, Records, prefetch
from .rewards import Account, PerSeat, Standing, close_step, open_step
from .turn import ACCEPTED, FOREVER, PASS, Command, Flag, Log, Seed, command

Indices = NDArray[Any]

# Pilots of a seat. A ruleset's profiles count from 0. Python plays LEARNER and all below it.
RANDOM = -1
LEARNER = -2
# An action that leaves the seat undecided.
HOLD = -1
# A reward that puts off payment, and the end of the game, to a later run.
DEFERRED = -1
# Flags that `play` returns beside the set of deciding seats.
OVER = 1 << SEATS
ILLEGAL = 2 << SEATS
PAID = 4 << SEATS


@jit
def _seat_anyone(game: Any, seat: int, pilot: int) -> None:
    """Most rules do not care who plays."""


class Rules(NamedTuple):
    """A ruleset's compiled functions. The first argument of each is one game's record."""

    # Start a game from a configured record. Time has yet to run to the first decision.
    deal: Callable[[Any, int], None]
    # Let at most this many moments pass, stopping when a seat must decide or the game ends.
    advance: Callable[[Any, Log, int], None]
    # Whether a deciding seat may take an action. `write_mask` is its fast twin for all actions.
    is_legal: Callable[[Any, int, int], bool]
    write_mask: Callable[[Any, int, Mask], None]
    # The command that a legal action stands for.
    decode: Callable[[Any, int, int], Command]
    # Why a seat may not give a command now, or ACCEPTED.
    refusal: Callable[[Any, int, Command], int]
    # Take an accepted command. A deciding seat's stays sealed until the last one has chosen.
    submit: Callable[[Any, Log, int, Command], None]
    observe: Callable[[Any, int, Floats], None]
    write_state: Callable[[Any, Floats], None]
    write_standing: Callable[[Any, Standing], None]
    # (game, deciding seat, profile) -> a legal action
    advise: Callable[[Any, int, int], int]
    # A hash of public facts that differs between games and instants.
    fingerprint: Callable[[Any], int]
    # (game, seat, seed): redraw all that the seat cannot know.
    redeal: Callable[[Any, int, int], None]
    # The first invariant that the record breaks, or 0.
    fault: Callable[[Any], int]
    # (game, seat, pilot), just before a batch deals. `Ruleset.seated` does the same for a `Game`.
    take_seat: Callable[[Any, int, int], None] = _seat_anyone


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


class Kernels(NamedTuple):
    start: Callable[..., int]
    play: Callable[..., int]
    order: Callable[..., int]
    run: Callable[..., int]
    observe: Callable[..., None]
    write_states: Callable[..., None]
    suggest: Callable[..., None]
    redeal: Callable[..., None]
    check: Callable[..., None]


def build_kernels(
    name: str, sources: Sequence[Path], rules: Rules, width: int, state_width: int, actions: int
) -> Kernels:
    deal, advance, is_legal, write_mask, decode, refusal, submit = rules[:7]
    write_observation, write_state, write_standing, advise, fingerprint = rules[7:12]
    redeal_game, fault, take_seat = rules[12:]

    @jit
    def status(game: Any) -> int:
        return game.turn.deciding | (OVER if game.turn.over else 0)

    @jit
    def settle(game: Any, account: Account, reward: int) -> None:
        open_step(account)
        write_standing(game, account.standing)
        close_step(account, game.turn.over, reward)

    @jit
    def open_account(game: Any, account: Account) -> None:
        write_standing(game, account.standing)
        account.over = game.turn.over
        settle(game, account, 0)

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

    def start(games: Records, accounts: Records, seed: int, fresh: bool) -> int:
        """Deal a game if `fresh`, and open its account."""
        if fresh:
            deal(games[0], seed)
        open_account(games[0], accounts[0])
        return status(games[0])

    def play(
        games: Records,
        accounts: Records,
        logs: Records,
        seat: int,
        action: int,
        moments: int,
        reward: int,
        strict: bool,
    ) -> int:
        """Take a deciding seat's action, unless the seat is NONE, then let time pass."""
        game, account, flags = games[0], accounts[0], 0
        if seat != NONE:
            if not is_legal(game, seat, action):
                if strict:
                    return status(game) | ILLEGAL
                action, flags = PASS, ILLEGAL
            submit(game, logs[0], seat, decode(game, seat, action))
        advance(game, logs[0], moments)
        settle(game, account, reward)
        for each in range(SEATS):
            if account.reward[each] != 0:
                flags |= PAID
        return status(game) | flags

    def order(games: Records, logs: Records, seat: int, fields: tuple[int, ...], give: bool) -> int:
        """Why an exact command is refused, or ACCEPTED, in which case `give` submits it."""
        exact = command(fields[0], fields[1], fields[2], fields[3], fields[4])
        reason = refusal(games[0], seat, exact)
        if give and reason == ACCEPTED:
            submit(games[0], logs[0], seat, exact)
        return reason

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
    ) -> int:
        """Step every lane, and return how many games ended. Those are copied to the finals."""
        endings = 0
        for index in range(len(games)):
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
        return endings

    def observe(games: Records, rows: Indices, vectors: Floats, masks: Mask) -> None:
        """Fill flat buffers for each row, `game * 4 + seat`. A row of NONE gets zeros."""
        for index in range(len(rows)):
            row = rows[index]
            seat = NONE if row == NONE else row % SEATS
            write_row(games[row // SEATS], seat, index, vectors, masks)

    def write_states(games: Records, vectors: Floats) -> None:
        for index in range(len(games)):
            write_state(games[index], vectors[index * state_width : (index + 1) * state_width])

    def suggest(games: Records, rows: Indices, pilots: Indices, advice: Indices) -> None:
        for index in range(len(rows)):
            game, seat = games[rows[index] // SEATS], rows[index] % SEATS
            deciding = has(game.turn.deciding, seat)
            advice[index] = choice(game, seat, pilots[index]) if deciding else PASS

    def redeal(games: Records, seat: int, seeds: Indices) -> None:
        for index in range(len(games)):
            redeal_game(games[index], seat, seeds[index])

    def check(games: Records, faults: Indices) -> None:
        for index in range(len(games)):
            faults[index] = fault(games[index])

    entry_points: list[Any] = [
        start,
        play,
        order,
        run,
        observe,
        write_states,
        suggest,
        redeal,
        check,
    ]
    return Kernels(*(kernel(each, f"{name}.{each.__name__}", sources) for each in entry_points))
