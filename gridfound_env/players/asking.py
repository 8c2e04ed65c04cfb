"""Asking a player for its answers, and blaming it by name when that goes wrong."""

import functools
import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiling.records import Indices, Mask, Records
from ..core.board import SEATS
from ..core.interface import Interface, observe_rows
from ..core.orders import ASK
from ..game.chat import Chat
from ..game.engine import Engine, require_legal
from ..game.game import Game, game_of
from ..game.moves import Answer, Event, action_number, checked_answer
from ..game.rollouts import suggest
from ..game.settings import Settings
from .protocols import Player


class PlayerError(RuntimeError):
    """A policy or agent raised, or returned something that is not an action."""


class Question(NamedTuple):
    """Decisions for one player. A row is one seat of one game, numbered `game * 4 + seat`."""

    player: Player
    settings: Settings
    games: Records
    rows: Indices
    game_ids: Indices
    starts: NDArray[np.bool_]
    events: Sequence[list[Event]]  # empty, unless the player names them
    chats: Mapping[int, Chat]  # by game
    # For all the rows that were to decide: the action that is settled without asking, or ASK for
    # those in `rows`. None asks them all.
    settled: Indices | None = None

    def ask(self, illegal: list[int] | None = None) -> Indices | list[Answer]:
        """An action for each row that was to decide. An agent's come as a list, with commands.

        Orders are kept in `games`, and the rows that gave a masked-out one are added to `illegal`.
        """
        if self.settled is None:
            return self.choices()
        actions = self.settled.copy()
        if len(self.rows):
            answers = _carry_out(self, illegal) if self.player.orders else self.choices()
            actions[actions == ASK] = answers
        return actions

    def choices(self) -> Indices | list[Answer]:
        """What the player itself says at each of `rows`, whether actions or orders."""
        if self.player.pilot is not None:
            return suggest(self.settings, self.games, self.rows, self.player.pilot)
        return _ask_policy(self) if self.player.agent is None else _ask_agent(self)

    def interface(self, additions: Iterable[str]) -> Interface:
        ruleset = self.settings.ruleset.with_additions(additions)
        return ruleset.in_orders if self.player.orders else ruleset

    def put_to(self, function: Callable[..., Any], extras: Collection[str]) -> Any:
        """Call a policy, or its `explain`, with what the player may see and the named extras."""
        vectors, masks = observe_rows(self.interface(self.player.additions), self.games, self.rows)
        given = {"game_ids": self.game_ids.copy(), "episode_starts": self.starts.copy()}
        if "seeds" in extras:
            given["seeds"] = self.seeds(masks)
        return function(vectors, masks, **{name: given[name] for name in extras})

    def seeds(self, masks: Mask | None = None) -> NDArray[np.int64]:
        seeds = row_seeds(self.games, self.rows, masks)
        # An addition's own decisions, such as rounds of talk, share a moment with the next one.
        steps = list(own_decisions(self.settings, self.games, self.rows).values())
        if self.player.orders:
            # So do the steps of one order.
            steps.append(self.settings.ruleset.in_orders.held(self.games)["asked"].take(self.rows))
        for step in steps:
            seeds = np.where(step, mixed((seeds + step).astype(np.uint64)) >> np.uint64(12), seeds)
        return seeds.astype(np.int64, copy=False)

    def part(self, which: Any) -> "Question":
        return self._replace(
            rows=self.rows[which], game_ids=self.game_ids[which], starts=self.starts[which]
        )

    def blame(self, index: int, error: BaseException) -> PlayerError:
        lane, seat = divmod(int(self.rows[index]), SEATS)
        seed = int(self.games["secrets"]["seed"][lane]) % 2**64
        return PlayerError(
            f"{self.player.name} failed in the game with seed {seed}, at seat {seat}: "
            f"{type(error).__name__}: {error}"
        )


def own_decisions(settings: Settings, games: Records, rows: Indices) -> dict[str, Indices]:
    """`Addition.own_decision` at each row, for each addition in play that has any."""
    return {
        each.name: each.own_decision(games)[rows // SEATS]
        for each in settings.ruleset.additions
        if each.name in settings.ruleset.added and each.own_decision
    }


def _carry_out(question: Question, illegal: list[int] | None) -> Indices:
    """Ask for orders until each is whole, and return the action that it begins with."""
    settings, games = question.settings, question.games
    actions = np.full(len(question.rows), ASK)
    while len(question.rows):
        orders = np.asarray(question.choices(), np.int64)
        if settings.strict:
            require_legal(
                settings, games, question.rows, orders, f", chosen by {question.player.name},"
            )
        first, refused = settings.ruleset.in_orders.give(games, question.rows, orders)
        if illegal is not None:
            illegal += question.rows[refused].tolist()
        actions[actions == ASK] = first
        question = question.part(first == ASK)
        question = question._replace(starts=np.zeros_like(question.starts), events=())
    return actions


def _ask_policy(question: Question) -> Indices:
    try:
        return _actions(question)
    except (Exception, SystemExit) as error:
        # Name the first row that fails on its own, if any does.
        for index in range(len(question.rows) if len(question.rows) > 1 else 0):
            try:
                _actions(question.part([index]))
            except (Exception, SystemExit) as single:
                raise question.blame(index, single) from single
        raise question.blame(0, error) from error


def _actions(question: Question) -> Indices:
    player, shape = question.player, question.rows.shape
    assert player.policy is not None
    actions = np.asarray(question.put_to(player.policy, player.extras))
    if actions.shape != shape or actions.dtype.kind not in "iu":
        raise ValueError(
            f"it returned {actions.dtype} values shaped {actions.shape} for {shape[0]} "
            f"observations, and must return integers shaped {shape}"
        )
    in_common = question.interface(set(player.additions) & set(question.settings.ruleset.added))
    for extreme in (actions.min(), actions.max()):
        action_number(in_common, int(extreme))
    return actions.astype(np.int64)


def _ask_agent(question: Question) -> list[Answer]:
    player, seeds = question.player, question.seeds().tolist()
    lanes, seats = (each.tolist() for each in divmod(question.rows, SEATS))
    agent: Any = player.agent

    def redealt(index: int) -> Game:
        games = question.games[lanes[index] : lanes[index] + 1]
        engine = Engine(question.settings.of(games), games)
        engine.chat = question.chats.get(lanes[index], ())
        return game_of(engine).redeal(seats[index], seeds[index])

    def checked(answer: Any) -> Answer:
        if player.orders:
            return action_number(question.settings.interface, answer)
        return checked_answer(question.settings.ruleset, answer)

    def ask(index: int) -> Answer:
        game = redealt(index)
        given = {
            "game_id": int(question.game_ids[index]),
            "episode_start": bool(question.starts[index]),
            "events": question.events[index] if question.events else [],
        }
        try:
            return checked(agent.act(game, seats[index], **{k: given[k] for k in player.extras}))
        except (Exception, SystemExit) as error:
            raise question.blame(index, error) from error

    if len(seeds) > 1 and player.acts_together:
        try:
            answers = agent.act_together([redealt(index) for index in range(len(seeds))], seats)
            return [checked(answer) for answer, _ in zip(answers, seats, strict=True)]
        except (Exception, SystemExit) as error:
            # Name the first game that fails on its own, if any does.
            for index in range(len(seeds)):
                ask(index)
            raise question.blame(0, error) from error
    if min(player.concurrency, len(seeds)) < 2:
        return [ask(index) for index in range(len(seeds))]
    with ThreadPoolExecutor(player.concurrency) as pool:
        return list(pool.map(ask, range(len(seeds))))


def row_seeds(games: Records, rows: Indices, masks: Any = None) -> NDArray[np.int64]:
    """A repeatable 52-bit seed for each decision, from which the game's cannot be worked out."""
    lanes = rows // SEATS
    word = np.array(list(map(_veiled, games["secrets"]["seed"][lanes].tolist())), np.uint64)
    parts = [games["turn"]["moment"][lanes] * SEATS + rows % SEATS]
    if masks is not None:
        # The steps of a listing share a moment.
        parts.append(np.count_nonzero(masks, axis=1))
    for part in parts:
        word = mixed(mixed(word) ^ part.astype(np.uint64))
    return (word >> np.uint64(12)).astype(np.int64)


@functools.lru_cache(2**14)
def _veiled(seed: int) -> int:
    """The one step that cannot be undone. `mixed` can."""
    return int.from_bytes(hashlib.blake2b(seed.to_bytes(8, signed=True), digest_size=8).digest())


def mixed(word: NDArray[np.uint64]) -> NDArray[np.uint64]:
    word = word + np.uint64(0xD1B54A32D192ED03)
    word = (word ^ word >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ word >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return word ^ word >> np.uint64(31)
