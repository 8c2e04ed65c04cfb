"""How much strength an export keeps: a player as itself and by its replies, on the same seeds."""

import argparse

from gridfound_agents.arena import evaluate
from gridfound_agents.language.export import in_words
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import find_player


def wins(result: dict) -> str:
    return "{:.1%} ({:.0%} to {:.0%})".format(result["win_rate"], *result["win_rate_ci"])


def lead(result: dict) -> str:
    return f"{result['mean_valuation'] - result['rivals_valuation']:+,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", nargs="+", default=["pioneer", "veteran"])
    parser.add_argument("--rival", default="veteran")
    parser.add_argument("--games", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    given, settings = parser.parse_args(), Settings()
    print("| Player | Wins | By its replies | Lead | By its replies | Prompts a game |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in given.players:
        writer = in_words(find_player(name, settings.ruleset), settings).agent
        itself, written = (
            evaluate(each, [given.rival] * 3, games=given.games, seed=given.seed, workers=1)
            for each in (name, writer)
        )
        (usage,) = written["text_players"].values()
        cells = wins(itself), wins(written), lead(itself), lead(written)
        print(f"| `{name}` | {' | '.join(cells)} | {usage['prompts'] / given.games:.0f} |")


if __name__ == "__main__":
    main()
