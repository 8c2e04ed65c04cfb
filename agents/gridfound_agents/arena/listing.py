"""A contest's games, a line each, for the report's table."""

from collections.abc import Iterator, Mapping

from ..results import ListedGame
from .contest import Played
from .highlights import leads
from .matches import Match

MAX_LISTED = 10_000


def count_of(played: Played) -> int:
    """The games, less the scripted stand-ins', which only set a suite's par."""
    return sum(len(outcomes["seed"]) for match, outcomes in played.items() if match.detailed)


def listed_games(played: Played, pages: Mapping[tuple[Match, int], str]) -> Iterator[ListedGame]:
    """Beyond `MAX_LISTED`, each match's first games. `pages` are links, by match and row."""
    total = count_of(played)
    for match in (match for match in played if match.detailed):
        outcomes, names = played[match], [each.name for each in match.entrants]
        lead = leads(outcomes)
        for index in range(len(lead) * min(MAX_LISTED, total) // total):
            seated, worths = outcomes["seated"][index], outcomes["valuation"][index]
            winner, mine = outcomes["won"][index].argmax(), seated == 0
            game: ListedGame = {"table": match.name, **match.labels}
            game["seed"] = str(outcomes["seed"][index])
            if match.has_tested_policy:
                game |= {
                    "policy": names[0],
                    "seat": int(outcomes["rotation"][index]),
                    "rank": float(outcomes["rank"][index][mine].min()),
                    "valuation": round(worths[mine].mean()),
                    "lead": None if mine.all() else round(lead[index]),
                }
            else:
                game["players"] = ", ".join(names[each] for each in seated)
                game["best valuation"] = int(worths[winner])
            yield game | {
                "winner": names[seated[winner]],
                "reliability": int(outcomes["reliability"][index]),
                "certified": "yes" if outcomes["certified"][index] else "no",
                "page": pages.get((match, index)),
            }
