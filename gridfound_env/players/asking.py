"""Asking a player for its actions, and blaming it by name when that goes wrong."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiling.records import Indices, Records
from ..core.board import SEATS
from ..game.engine import Engine
from ..game.game import Game, engine_of, game_of
from ..game.moves import action_number
from ..game.settings import Settings
from .protocols import Player


class PlayerError(RuntimeError):
    """A policy or agent raised, or returned something that is not an action."""


def ask_one(player: Player, game: Game, seat: int, episode_start: bool = False) -> int:
    """The action that `ask` would give for the same game in a batch."""
    if player.pilot is not None:
        return game.suggest(seat, player.name)
    starts = np.array([episode_start])
    return int(
        ask(player, engine_of(game).settings, engine_of(game).games, np.array([seat]), starts)[0]
    )


def ask(
    player: Player, settings: Settings, games: Records, rows: Indices, starts: NDArray[np.bool_]
) -> NDArray[np.int64]:
    """One action for each row, `game * 4 + seat`. `starts` marks a seat's first decision."""
    if player.agent is not None:
        return np.array([_ask_agent(player, settings, games, row) for row in rows], np.int64)
    try:
        return _ask_policy(player, settings, games, rows, starts)
    except Exception as error:
        # Name the first row that fails on its own, if any does.
        for index in range(len(rows) if len(rows) > 1 else 0):
            one = slice(index, index + 1)
            try:
                _ask_policy(player, settings, games, rows[one], starts[one])
            except Exception as single:
                raise _blame(player, games, rows[index], single) from single
        raise _blame(player, games, rows[0], error) from error


def row_seeds(games: Records, rows: Indices, masks: Any = None) -> NDArray[np.int64]:
    """A repeatable 52-bit seed for each decision. Too few bits remain to recover the game's."""
    lanes = rows // SEATS
    word = games["secrets"]["seed"][lanes].astype(np.uint64)
    parts = [games["turn"]["moment"][lanes] * SEATS + rows % SEATS]
    if masks is not None:
        # The steps of a listing share a moment.
        parts.append(np.count_nonzero(masks, axis=1))
    for part in parts:
        word = _mix(_mix(word) ^ part.astype(np.uint64))
    return (word >> np.uint64(12)).astype(np.int64)


def _mix(word: NDArray[np.uint64]) -> NDArray[np.uint64]:
    word = word + np.uint64(0xD1B54A32D192ED03)
    word = (word ^ word >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ word >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return word ^ word >> np.uint64(31)


def _ask_policy(
    player: Player, settings: Settings, games: Records, rows: Indices, starts: NDArray[np.bool_]
) -> NDArray[np.int64]:
    assert player.policy is not None
    ruleset = settings.ruleset
    vectors = np.empty((len(rows), ruleset.observation.size), np.float32)
    masks = np.empty((len(rows), len(ruleset.action_names)), np.int8)
    ruleset.kernels.observe(games, rows, vectors.ravel(), masks.ravel())
    extras: dict[str, Any] = {"game_ids": rows.copy(), "episode_starts": starts.copy()}
    if "seeds" in player.extras:
        extras["seeds"] = row_seeds(games, rows, masks)
    actions = np.asarray(player.policy(vectors, masks, **{k: extras[k] for k in player.extras}))
    if actions.shape != rows.shape or actions.dtype.kind not in "iu":
        raise ValueError(
            f"it returned {actions.dtype} values shaped {actions.shape} for {len(rows)} "
            f"observations, and must return integers shaped {rows.shape}"
        )
    for extreme in (actions.min(), actions.max()):
        action_number(ruleset, int(extreme))
    return actions.astype(np.int64)


def _ask_agent(player: Player, settings: Settings, games: Records, row: int) -> int:
    assert player.agent is not None
    lane, seat = divmod(int(row), SEATS)
    seed = int(row_seeds(games, np.array([row]))[0])
    redealt = game_of(Engine(settings, games[lane : lane + 1])).redeal(seat, seed)
    try:
        return action_number(settings.ruleset, player.agent.act(redealt, seat))
    except Exception as error:
        raise _blame(player, games, row, error) from error


def _blame(player: Player, games: Records, row: int, error: Exception) -> PlayerError:
    seed = int(games["secrets"]["seed"][row // SEATS]) % 2**64
    return PlayerError(
        f"{player.name} failed in the game with seed {seed}, at seat {row % SEATS}: "
        f"{type(error).__name__}: {error}"
    )
