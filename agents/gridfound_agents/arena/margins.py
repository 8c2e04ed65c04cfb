"""Where the tested seats' margin over their rivals came from, in a sample of the games."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from gridfound_env.core.board import SEATS
from gridfound_env.players.protocols import Player
from gridfound_env.session.books import idle_sites, source_titles, sources_of

from ..results import Margin, MarginRow
from .estimates import across_runs, mean_by_seed
from .matches import Chunk
from .outcomes import SAMPLE, Outcomes, group
from .replaying import replayed

# The games that a report plays again with a listener, which takes about 50 ms each.
SAMPLED_GAMES = 100


def sample_columns(chunk: Chunk, players: Sequence[Player], outcomes: Outcomes) -> Outcomes:
    """Columns with a row for each sampled game. "sample.books" has each seat's sources."""
    books = np.empty((chunk.sampled, SEATS), object)
    for index in range(chunk.sampled):
        game = replayed(chunk.settings, players, outcomes, index)
        view, events = game.view(None), game.listen()
        for seat in range(SEATS):
            sources = dict.fromkeys(source_titles(view["prices"]), 0)
            sources |= sources_of(view, events, seat)
            totals = {"valuation": sum(sources.values()), "idle_sites": idle_sites(events, seat)}
            books[index, seat] = Counter(sources | totals)
    kept = {name: outcomes[name][: chunk.sampled] for name in ("number", "seated", "won")}
    return {f"{SAMPLE}.{name}": each for name, each in (kept | {"books": books}).items()}


def margin_of(runs: Sequence[Sequence[Outcomes]]) -> Margin | None:
    """Over a method's games, `[run][table]`. Where it holds every seat, the winner's margin."""
    samples = [[each for table in run if (each := group(table, SAMPLE))] for run in runs]
    pooled = [{n: np.concatenate([e[n] for e in run]) for n in run[0]} for run in samples if run]
    if not pooled:
        return None
    for run in pooled:
        mine = run["seated"] == 0
        run["mine"] = np.where(mine.all(axis=1, keepdims=True), run["won"], mine)
    won = np.concatenate([(run["won"] & run["mine"]).any(axis=1) for run in pooled])
    names = dict.fromkeys(name for run in pooled for book in run["books"][:, 0] for name in book)
    rows = {name: _row(name, pooled, won) for name in names}
    return {"games": len(won), "won": int(won.sum()), "sources": rows}


def _row(name: str, runs: Sequence[Outcomes], won: np.ndarray) -> MarginRow:
    own, gaps, estimates = [], [], []
    for run in runs:
        values = np.array([[book[name] for book in table] for table in run["books"]])
        own.append(values.mean(axis=1, where=run["mine"]))
        gaps.append(own[-1] - values.mean(axis=1, where=~run["mine"]))
        estimates.append(mean_by_seed(gaps[-1], np.ones(len(values)), run["number"]))
    mean, gap = float(np.concatenate(own).mean()), np.concatenate(gaps)
    interval = across_runs(estimates).interval()
    return {
        "own": mean,
        "rivals": mean - float(gap.mean()),
        "margin": float(gap.mean()),
        "margin_ci": interval and list(interval),
        "in_wins": float(gap[won].mean()) if won.any() else None,
        "in_losses": None if won.all() else float(gap[~won].mean()),
    }
