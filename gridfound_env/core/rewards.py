"""Rewards, and the account of each game from which they are paid."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..compiling.jit import Code, jit
from ..compiling.records import Floats, Ints, Real, Records, Whole
from .board import SEATS
from .layout import Reals
from .turn import FOREVER, Flag

PerSeat = Annotated[Ints, Whole(-FOREVER, FOREVER, SEATS)]

CREDITS_PER_POINT = 1000
CERTIFIED_RUNNER_UP = 0.25
CERTIFIED_DISTRICT = 5.0


class Reward(Code):
    WEALTH = 0
    LEAD = 1
    WIN = 2
    CHARTER = 3
    DISTRICT = 4


class Standing(Protocol):
    """How a game stands, as its ruleset reports it."""

    valuation: PerSeat
    shortages: PerSeat  # units of coolant and power that each seat has gone without
    reliability: Annotated[int, Whole(0, 100)]
    leader: Annotated[int, Whole(0, SEATS - 1)]
    certified: Flag  # only a finished game can be


class Account(Protocol):
    """A game's standing after the last step, and how that step changed it."""

    standing: Standing
    over: Flag
    gain: PerSeat
    caused: PerSeat
    reward: Annotated[Reals, Real(SEATS)]


@jit
def open_step(account: Account) -> None:
    for seat in range(SEATS):
        account.gain[seat] = -account.standing.valuation[seat]
        account.caused[seat] = -account.standing.shortages[seat]


@jit
def close_step(account: Account, over: int, reward: int) -> None:
    """Pay for the change in standing since `open_step`."""
    ended = over != 0 and account.over == 0
    account.over = over
    total = 0
    for seat in range(SEATS):
        account.gain[seat] += account.standing.valuation[seat]
        account.caused[seat] += account.standing.shortages[seat]
        total += account.gain[seat]
    certified = ended and account.standing.certified != 0
    for seat in range(SEATS):
        gain, leads = account.gain[seat], account.standing.leader == seat
        if reward == Reward.WEALTH:
            paid = gain / CREDITS_PER_POINT
        elif reward == Reward.LEAD:
            paid = (SEATS * gain - total) / ((SEATS - 1) * CREDITS_PER_POINT)
        elif reward == Reward.WIN:
            paid = 1.0 if ended and leads else 0.0
        elif reward == Reward.CHARTER:
            paid = (1.0 if leads else CERTIFIED_RUNNER_UP) if certified else 0.0
        else:
            paid = total / (SEATS * CREDITS_PER_POINT) + (CERTIFIED_DISTRICT if certified else 0.0)
        account.reward[seat] = paid


@dataclass(frozen=True)
class RewardFeatures:
    """What a reward function is given for one step. Every array is shaped `[game, seat]`."""

    valuation: NDArray[np.int64]
    valuation_change: NDArray[np.int64]
    shortages: NDArray[np.int64]
    reliability: NDArray[np.int64]
    ended: NDArray[np.bool_]
    won: NDArray[np.bool_]
    certified: NDArray[np.bool_]


RewardFunction = Callable[[RewardFeatures], ArrayLike]


def call_reward(function: RewardFunction, accounts: Records) -> Floats:
    def per_seat(values: Any, dtype: type) -> Any:
        return np.repeat(values[:, None], SEATS, axis=1).astype(dtype)

    standing = accounts["standing"]
    ended = per_seat(accounts["over"], bool)
    features = RewardFeatures(
        valuation=standing["valuation"].astype(np.int64),
        valuation_change=accounts["gain"].astype(np.int64),
        shortages=accounts["caused"].astype(np.int64),
        reliability=per_seat(standing["reliability"], np.int64),
        ended=ended,
        won=ended & (standing["leader"][:, None] == np.arange(SEATS)),
        certified=per_seat(standing["certified"], bool),
    )
    rewards = np.array(function(features), np.float32)
    if rewards.shape != ended.shape:
        raise ValueError(
            f"a reward function must return numbers shaped [game, seat] = {ended.shape}, "
            f"but it returned shape {rewards.shape}"
        )
    if not np.isfinite(rewards).all():
        raise ValueError("a reward function must return finite numbers, not NaN or infinity")
    return rewards


def build_accounting(
    write_standing: Callable[[Any, Standing], None],
) -> tuple[Callable[[Any, Account], None], Callable[[Any, Account, int], None]]:
    """For one ruleset's games: open an account, and pay a step's reward into it."""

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

    return open_account, settle
