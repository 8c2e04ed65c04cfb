"""Whether the game in words is fair: a script that reads it, and a seat that never answers."""

import argparse

from gridfound_agents.arena import evaluate
from gridfound_env import TextPlayer


def score(label, player, games):
    results = evaluate(player, games=games)
    (usage,), (low, high) = results["text_players"].values(), results["win_rate_ci"]
    print(
        f"{label}: wins {results['win_rate']:.1%} ({low:.1%} to {high:.1%}) of {games} games, "
        f"valuation {results['mean_valuation']:,.0f}, {usage['prompts'] / games:.1f} prompts",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200, help="the second plays a fifth as many")
    games = parser.parse_args().games
    score("reader", "reader", games)
    score("defaults only", TextPlayer(lambda prompt: ""), games // 5)
