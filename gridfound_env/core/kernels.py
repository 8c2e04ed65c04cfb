"""The compiled entry points, built once for each ruleset from its rules.

They trust their arguments: callers check every seat, action and index first.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..compiling.bits import NONE, has, lowest
from ..compiling.jit import jit, kernel
from ..compiling.records import Floats, Indices, Mask, Records
from .board import SEATS
from .pilots import build_choice
from .regulation import build_regulation
from .rewards import build_accounting
from .rules import Rules
from .turn import ACCEPTED, FOREVER, PASS, command

# Flags that `play` returns beside the set of deciding seats.
OVER = 1 << SEATS
ILLEGAL = 2 << SEATS
PAID = 4 << SEATS


class Kernels(NamedTuple):
    start: Callable[..., int]
    play: Callable[..., int]
    order: Callable[..., int]
    observe: Callable[..., None]
    write_states: Callable[..., None]
    suggest: Callable[..., None]
    finish: Callable[..., None]
    redeal: Callable[..., None]
    check: Callable[..., None]
    audit: Callable[..., int]
    transfer: Callable[..., None]


def build_row_writer(rules: Rules, width: int, actions: int) -> Callable[..., None]:
    write_observation, write_mask = rules.observe, rules.write_mask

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

    return write_row


def build_kernels(
    name: str, sources: Sequence[Path], rules: Rules, width: int, state_width: int, actions: int
) -> Kernels:
    deal, advance, is_legal, decode = rules.deal, rules.advance, rules.is_legal, rules.decode
    refusal, submit, write_state = rules.refusal, rules.submit, rules.write_state
    redeal_game, fault = rules.redeal, rules.fault
    open_account, settle = build_accounting(rules.write_standing)
    choice, write_row = build_choice(rules, actions), build_row_writer(rules, width, actions)

    @jit
    def status(game: Any) -> int:
        return game.turn.deciding | (OVER if game.turn.over else 0)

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
        if game.turn.halted:
            return flags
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

    def observe(games: Records, rows: Indices, vectors: Floats, masks: Mask) -> None:
        """Fill flat buffers for each row, `game * 4 + seat`. A row of NONE gets zeros."""
        for index in range(len(rows)):
            row = rows[index]
            seat = NONE if row == NONE else row % SEATS
            write_row(games[row // SEATS], seat, index, vectors, masks)

    def write_states(games: Records, rows: Indices, vectors: Floats) -> None:
        for index in range(len(rows)):
            vector = vectors[index * state_width : (index + 1) * state_width]
            write_state(games[rows[index] // SEATS], rows[index] % SEATS, vector)

    def suggest(games: Records, rows: Indices, pilots: Indices, advice: Indices) -> None:
        for index in range(len(rows)):
            game, seat = games[rows[index] // SEATS], rows[index] % SEATS
            deciding = has(game.turn.deciding, seat)
            advice[index] = choice(game, seat, pilots[index]) if deciding else PASS

    def finish(games: Records, accounts: Records, logs: Records, pilots: Indices) -> None:
        """Let scripted pilots, `[game, seat]`, play until each game is over or halts."""
        for index in range(len(games)):
            game = games[index]
            while not (game.turn.over or game.turn.halted):
                while game.turn.deciding:
                    seat = lowest(game.turn.deciding)
                    action = choice(game, seat, pilots[index, seat])
                    submit(game, logs[0], seat, decode(game, seat, action))
                advance(game, logs[0], FOREVER)
            open_account(game, accounts[index])

    def redeal(games: Records, seat: int, seeds: Indices) -> None:
        for index in range(len(games)):
            redeal_game(games[index], seat, seeds[index])

    def check(games: Records, faults: Indices) -> None:
        for index in range(len(games)):
            faults[index] = fault(games[index])

    entry_points: list[Any] = [start, play, order, observe, write_states, suggest, finish]
    entry_points += [redeal, check]
    entry_points += build_regulation(rules.write_facts, rules.pay, rules.take_account)
    return Kernels(
        **{each.__name__: kernel(each, f"{name}.{each.__name__}", sources) for each in entry_points}
    )
