"""Whether the grade ranks players as whole games do, how much of it is luck, and what it costs."""

import argparse
import re
import time

import numpy as np

from gridfound_agents.arena import evaluate
from gridfound_agents.language import grade, make_positions, read_positions
from gridfound_agents.language.grading import worth
from gridfound_agents.language.problems import Problem
from gridfound_agents.language.scoring import score_positions
from gridfound_env import TextPlayer
from gridfound_env.game.game import engine_of

NAMES = "random cooperative systems broker frontier reader veteran magnate pioneer"
RIVALS = ["veteran", "broker", "frontier"]


def example(prompt: str) -> str:
    """What a model that only copies would reply."""
    return re.findall(r"(?m)^An example, not advice: (.*)$", prompt)[-1]


def lead(player: object, games: int) -> float:
    """Over the rivals' mean, with the charters in the proportion that the positions have."""
    games = games // 8 if isinstance(player, TextPlayer) or player == "reader" else games
    results = [
        evaluate(player, RIVALS, games=count, charter=charter, workers=1)
        for charter, count in (("quick", games), ("full", games // 2))
    ]
    leads = [each["mean_valuation"] - each["rivals_valuation"] for each in results]
    return float(np.average(leads, weights=(2, 1)))


def spearman(one: list[float], other: list[float]) -> float:
    return np.corrcoef(np.argsort(np.argsort([one, other])))[0, 1]


def regret_elsewhere(line: dict, reply: str) -> float:
    """In as many worlds again, which chose nothing."""
    problem = Problem.loaded(line["position"])
    problem = problem._replace(games=engine_of(problem.scene().game.redeal(problem.seat, 1)).games)
    best, given = worth(problem, [problem.orders(each) for each in (problem.best, reply)])
    return (best - given).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--games", type=int, default=320, help="quick ones, for each player")
    parser.add_argument("--file", help="positions that are made already")
    given = parser.parse_args()
    grade(first := next(make_positions(1)), example(first["prompt"]))  # compiles
    start = time.process_time()
    lines = read_positions(given.file) if given.file else list(make_positions(given.count, "test"))
    print(f"CPU seconds a position: {(time.process_time() - start) / len(lines):.3f}")
    seconds = []
    for line in lines:
        start = time.process_time()
        grade(line, example(line["prompt"]))
        seconds.append(time.process_time() - start)
    print(f"CPU seconds a first grade: mean {np.mean(seconds):.3f}, most {max(seconds):.3f}")

    players = {"example": TextPlayer(example)} | {name: name for name in NAMES.split()}
    scores, leads = {}, []
    for name, player in players.items():
        scored = scores[name] = score_positions(lines, player)
        leads.append(lead(player, given.games))
        parts = ", ".join(f"{q} {each['grade']:.2f}" for q, each in scored["questions"].items())
        print(
            "{:<12} grade {:.3f} ({:.3f} to {:.3f})".format(
                name, scored["grade"], *scored["grade_ci"]
            ),
            f"usable {scored['usable']:.1%}, lead {leads[-1]:+,.0f}; {parts}",
            flush=True,
        )
    print(f"Spearman's correlation: {spearman([s['grade'] for s in scores.values()], leads):.2f}")

    for name in ("frontier", "pioneer"):
        usable = [
            pair for pair in zip(lines, scores[name]["replies"], strict=True) if pair[1]["grade"]
        ]
        here = [each["regret"] for _, each in usable]
        elsewhere = [regret_elsewhere(line, each["reply"]) for line, each in usable]
        print(
            f"{name}'s mean regret: {np.mean(here):.0f}, and {np.mean(elsewhere):.0f} in other "
            f"worlds. Correlation {np.corrcoef(here, elsewhere)[0, 1]:.2f}"
        )


if __name__ == "__main__":
    main()
