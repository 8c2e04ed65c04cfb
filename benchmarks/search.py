"""Search's strength against its budget, beside three copies of its own network."""

import argparse
import time
from pathlib import Path

from matplotlib.figure import Figure

from gridfound_agents.arena import evaluate
from gridfound_agents.search import DEFAULT_WORLDS

PICTURE = Path(__file__).parents[1] / "docs/images/search.png"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--player", default="pioneer")
    parser.add_argument("--worlds", type=int, nargs="+", default=[1, 2, 4, DEFAULT_WORLDS])
    parser.add_argument("--games", type=int, nargs="+", default=[200, 200, 200, 600])
    parser.add_argument("--out", type=Path, default=PICTURE)
    given = parser.parse_args()
    rivals, points = [given.player] * 3, []
    evaluate(f"search:{given.player}@1", rivals, games=1, workers=1)  # compiles
    print("| Worlds | Games | Wins | CPU seconds a game |\n|--:|--:|--:|--:|")
    for worlds, games in zip(given.worlds, given.games, strict=True):
        start = time.process_time()
        result = evaluate(f"search:{given.player}@{worlds}", rivals, games=games, workers=1)
        seconds, (low, high) = (time.process_time() - start) / games, result["win_rate_ci"]
        wins = f"{result['win_rate']:.1%} ({low:.0%} to {high:.0%})"
        print(f"| {worlds} | {games} | {wins} | {seconds:.2f} |", flush=True)
        points.append((worlds, seconds, *(100 * each for each in (result["win_rate"], low, high))))
    draw(points, given.player, given.out)


def draw(points: list[tuple[float, ...]], player: str, out: Path) -> None:
    figure = Figure((6.4, 3.4), layout="constrained")
    axes, (worlds, seconds, wins, lows, highs) = figure.subplots(), zip(*points, strict=True)
    axes.fill_between(seconds, lows, highs, alpha=0.15, linewidth=0, label="95% interval")
    axes.plot(seconds, wins, "o-", label=f"search:{player}@WORLDS")
    axes.axhline(25, color="grey", linestyle="--", linewidth=1, label="No search")
    for count, *place in zip(worlds, seconds, wins, strict=True):
        axes.annotate(f"@{count}", place, (0, 7), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="CPU seconds a quick game", ylabel="Wins (%)", ylim=(15, None))
    axes.set_xticks(seconds, [f"{each:.2g}" for each in seconds])
    axes.minorticks_off()
    axes.set_title(f"Against three copies of {player}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower center", ncols=3)
    figure.savefig(out, dpi=110)


if __name__ == "__main__":
    main()
