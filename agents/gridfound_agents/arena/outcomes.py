"""What is kept of finished games, as arrays with a row for each game."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridfound_env.compiling.records import Records, snapshot
from gridfound_env.game.settings import Settings

from .matches import Chunk

# Columns by name. Those that `FOUNDER_GROUPS` head, such as "parts.cash", are `[game, seat]`.
# "history.valuations" is `[game, quarter, seat]`, and a "prices.GOOD" is `[game, quarter]`.
# A "quarters.NAME" is `[game, quarter, seat]`, and a "drawn.RULE" has each game's value.
Outcomes = dict[str, NDArray[Any]]
FOUNDER_GROUPS = ("parts", "sites", "behaviour")
SAMPLE = "sample"  # heads columns that have a row only for each sampled game
_BY_QUARTER = ("history.", "prices.", "quarters.")


def outcomes_of(chunk: Chunk, games: Records, lanes: Records) -> Outcomes:
    standing = lanes["account"]["standing"]
    valuations = standing["valuation"].astype(np.int64)
    won = standing["leader"][:, None] == np.arange(valuations.shape[1])
    outcomes = {
        "number": chunk.numbers,
        "seed": chunk.seeds,
        "rotation": chunk.rotations,
        "seated": chunk.seated,
        "valuation": valuations,
        "won": won,
        "rank": _ranks(2 * valuations + won),
        "illegal": lanes["illegal"].copy(),
        "reliability": standing["reliability"].copy(),
        "certified": standing["certified"] != 0,
    }
    if chunk.detailed:
        ruleset = chunk.settings.ruleset
        summaries = [ruleset.summary(snapshot(ruleset.record, game)) for game in games]
        outcomes |= _founder_columns(summaries) | _history_columns(summaries)
    if len(chunk.settings.draws):
        outcomes |= _drawn_columns(chunk.settings, games)
    return outcomes


def _drawn_columns(settings: Settings, games: Records) -> Outcomes:
    dealt = [settings.of(games[lane : lane + 1]).rules for lane in range(len(games))]
    return {
        f"drawn.{name}": np.array([rules[name] for rules in dealt])
        for name, listed in settings.rules.items()
        if listed != dealt[0][name]
    }


def _ranks(scores: NDArray[np.int64]) -> NDArray[np.float64]:
    """Each seat's rank, from 1. The rules break a tie for first, and other ties share ranks."""
    gaps = scores[:, None, :] - scores[:, :, None]
    return (gaps > 0).sum(axis=2) + ((gaps == 0).sum(axis=2) + 1) / 2


def _founder_columns(summaries: Sequence[dict[str, Any]]) -> Outcomes:
    tables = [summary["founders"] for summary in summaries]
    return {
        f"{group}.{name}": np.array(
            [[founder[group][name] for founder in table] for table in tables], np.int32
        )
        for group in FOUNDER_GROUPS
        for name in tables[0][0][group]
    }


def _history_columns(summaries: Sequence[dict[str, Any]]) -> Outcomes:
    histories = [summary["history"] for summary in summaries]
    valuations = [[[each["valuations"] for each in history]] for history in histories]
    columns = {"history.valuations": stacked(valuations)}
    for good in histories[0][0]["prices"]:
        prices = [[[each["prices"][good] for each in history]] for history in histories]
        columns[f"prices.{good}"] = stacked(prices)
    return columns


def stacked(blocks: Sequence[Any]) -> NDArray[np.float32]:
    """Blocks of `[game, quarter, ...]` as one. NaN fills the quarters after an early end."""
    arrays = [np.asarray(block, np.float32) for block in blocks]
    quarters = max(array.shape[1] for array in arrays)
    whole = np.full((sum(map(len, arrays)), quarters, *arrays[0].shape[2:]), np.nan, np.float32)
    row = 0
    for array in arrays:
        whole[row : row + len(array), : array.shape[1]] = array
        row += len(array)
    return whole


def joined(parts: Sequence[Outcomes]) -> Outcomes:
    """Chunks as one, in the order of their games, whatever order they finished in."""
    parts = sorted(parts, key=lambda part: (part["number"][0], part["rotation"][0]))
    return {
        name: (stacked if name.startswith(_BY_QUARTER) else np.concatenate)(
            [part[name] for part in parts if name in part]
        )
        # Only the first games may be sampled or recorded.
        for name in parts[0]
    }


def group(outcomes: Outcomes, heading: str) -> Outcomes:
    """The columns under a heading, such as "parts", by their own names."""
    named = ((name.partition("."), column) for name, column in outcomes.items())
    return {name: column for (head, _, name), column in named if head == heading}
