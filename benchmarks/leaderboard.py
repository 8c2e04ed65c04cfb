"""Score the shipped players in the arena, and rewrite the manual's tables of their scores."""

import argparse
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from exploits import probes_of, strongest
from remembered import Memory

from gridfound_agents.reports import sheets
from gridfound_agents.reports.glossary import MISSING, Sheet, value, with_interval
from gridfound_agents.results import ATTACK_MEASURES, Figures
from gridfound_env.players.lookup import player_source
from gridfound_env.plumbing.files import write_atomically

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "leaderboard.md"
# Sections that stand on another page.
ELSEWHERE = {"habits": ROOT / "docs" / "how-they-play.md"}
CHARTERS = ("quick", "full")
# They have more games in the duels and against the founders, and attack every other player.
LEADERS = ("pioneer", "governor")
STRONGEST = (*LEADERS, "magnate", "tycoon", "patron", "veteran")
PLAYERS = (*STRONGEST, "frontier")
RIVALS = ("pioneer", "governor", "magnate", "huckster", "veteran")
CLASSIC = ("classic-magnate", "classic-champion", "computer", "random")
# These react at every beat. They are slow, so they attack only the leaders, in quick games.
SCRIPTS = ["benchmarks/attackers/sniper.py:Sniper"]
FEW_GAMES, MANY_GAMES = 400, 2000


def ranked(memory: Memory, players: Iterable[str], suite: str) -> list[Figures]:
    every = []
    for player in players:
        games = MANY_GAMES if suite == "standard" and player in LEADERS else None
        every.append(memory.evaluate(player, suite=suite, games=games))
        print(sheets.headline(every[-1]), file=sys.stderr)
    return sorted(every, key=lambda results: -results["score"])


def name(results: Figures) -> str:
    return f"`{results['policy']}`"


def with_reach(results: Figures, measure: str) -> str:
    reach = max(abs(end - results[measure]) for end in results[f"{measure}_ci"])
    return f"{value(results, measure)} ±{100 * reach:.1f}"


def by_rung(memory: Memory, suite: str) -> Sheet:
    every = ranked(memory, PLAYERS, suite)
    rows = [
        (
            name(results),
            with_interval(results, "certified_win_rate"),
            with_interval(results, "win_rate"),
            *(value(rung, "certified_win_rate") for rung in results["rungs"]),
        )
        for results in every
    ]
    rungs = [rung["rung"].capitalize() for rung in every[0]["rungs"]]
    note = (
        f"From `--suite {suite}`, which is {every[0]['games']:,} games. "
        "The rungs' columns are certified wins too."
    )
    return Sheet(f"The {suite}", ("Policy", "Certified wins", "Wins", *rungs), rows, note)


def summit(memory: Memory) -> Iterator[Sheet]:
    yield by_rung(memory, "summit")


def ladder(memory: Memory) -> Iterator[Sheet]:
    yield by_rung(memory, "ladder")


def duel(memory: Memory, player: str, rival: str, charter: str) -> Figures:
    """One player against three of another. A pair has one number of games, wherever it is shown."""
    probed = [attack for probe in probes_of(rival, charter) for attack in probe["attacks"]]
    known = player, player_source(player).sha256()
    for attack in probed:
        if (attack["attacker"], attack.get("sha256")) == known:
            return attack
    is_many = player in LEADERS and rival in set(RIVALS) - set(LEADERS)
    games = MANY_GAMES if is_many else FEW_GAMES
    results = memory.evaluate(player, [rival] * 3, games=games, charter=charter)
    return {"attacker": player, **results}


def alone(memory: Memory, player: str, charter: str) -> Figures:
    games = MANY_GAMES if player in LEADERS else FEW_GAMES
    return memory.evaluate(player, [], games=games, charter=charter)


def duels(memory: Memory) -> Iterator[Sheet]:
    def cell(player: str, rival: str, charter: str) -> str:
        if player == rival:
            return MISSING
        return with_reach(duel(memory, player, rival, charter), "win_rate")

    rows = [
        (
            f"`{player}`",
            charter,
            *(cell(player, rival, charter) for rival in RIVALS),
            with_reach(alone(memory, player, charter), "certified_rate"),
        )
        for charter in CHARTERS
        for player in STRONGEST
    ]
    header = ("Policy", "Charter", *(f"`{rival}`" for rival in RIVALS), "Four copies certify")
    note = (
        f"The row's wins against three of the column, in {FEW_GAMES} games, or in "
        f"{MANY_GAMES:,} for most figures of `pioneer` and `governor`."
    )
    yield Sheet("Against three of another", header, rows, note)


def exploitability(memory: Memory) -> Iterator[Sheet]:
    def cell(attacks: list[Figures], measure: str) -> str:
        best = strongest(attacks, measure)
        who = best["attacker"] if " " in best["attacker"] else f"`{best['attacker']}`"
        if file := best.get("weights"):
            who = f"[{who}](../benchmarks/attackers/{file})"
        if measure == "win_rate" and best[measure] < 0.25:
            who += ", so all failed"
        return f"{with_interval(best, measure)}, {who}"

    def searched(probes: list[Figures]) -> str:
        if not (found := [each["search"] for each in probes if each["search"]]):
            return "not tried"
        best = strongest(found, "win_rate")
        wins, certified = with_interval(best, "win_rate"), value(best, "certified_win_rate")
        return f"{wins}, {certified} certified, of {best['games']:,}"

    rows, tried = [], dict[tuple[str, str], list[str]]()
    for player, charter in ((player, charter) for player in STRONGEST for charter in CHARTERS):
        probes = probes_of(player, charter)
        visitors = [each for each in (STRONGEST if player in RIVALS else LEADERS) if each != player]
        attacks = [attack for probe in probes for attack in probe["attacks"]]
        scripts = SCRIPTS * (player in LEADERS and charter == "quick")
        attacks += [duel(memory, each, player, charter) for each in (*visitors, *scripts)]
        best = (cell(attacks, measure) for measure in ATTACK_MEASURES)
        rows.append((f"`{player}`", charter, *best, searched(probes)))
        what = list(dict.fromkeys(probe["tried"] for probe in probes))
        if not any(each.startswith("every") for each in what):
            what.append(", ".join(f"`{each}`" for each in visitors))
        what += [f"`{each}`" for each in scripts]
        tried.setdefault((player, "; ".join(what)), []).append(charter)
    note = (
        "The [strongest known attack](exploit.md) on three copies, and who makes it. Lower is "
        "better, and par is 25%. Each is a lower bound, and says most where most was tried:\n"
    )
    note += "".join(
        f"\n- `{player}`, {' and '.join(charters)}: {what}."
        for (player, what), charters in tried.items()
    )
    header = ("Policy", "Charter", "Wins", "Certified wins", "Wins with search")
    yield Sheet("Exploitability", header, rows, note)


def standard(memory: Memory) -> Iterator[Sheet]:
    def worst(results: Figures, charter: str) -> str:
        tables = [each for each in results["tables"] if each["settings"]["charter"] == charter]
        table = min(tables, key=lambda each: each["win_rate"])
        return f"{with_reach(table, 'win_rate')}, {table['table'].removeprefix(f'{charter}-')}"

    rows = [
        (
            name(results),
            with_interval(results, "win_rate"),
            *(worst(results, charter) for charter in CHARTERS),
            f"{results['tables'][0]['games']:,}",
        )
        for results in ranked(memory, (*PLAYERS, "champion", "random"), "standard")
    ]
    header = ("Policy", "Wins", *(f"Worst table, {each}" for each in CHARTERS), "Games a table")
    yield Sheet("Against the manual's founders", header, rows, "From `--suite standard`.")


def classic(memory: Memory) -> Iterator[Sheet]:
    every = ranked(memory, CLASSIC, "classic")
    rows = [
        (
            name(results),
            with_interval(results, "win_rate"),
            *(value(table, "win_rate") for table in results["tables"]),
        )
        for results in every
    ]
    levels = [table["table"].capitalize() for table in every[0]["tables"]]
    note = f"From `--suite classic`, which is {every[0]['games']:,} games."
    yield Sheet("The classic suite", ("Policy", "Wins", *levels), rows, note)


def habits(memory: Memory) -> Iterator[Sheet]:
    def row(results: Figures, rivals: str) -> tuple[str, ...]:
        sites, did = results["sites"], results["behaviour"]
        amounts = *sites.values(), did["land_bought"], did["surveys"], did["coolant_shortage"]
        return (
            *(name(results), rivals, results["settings"]["charter"]),
            *(f"{each:.1f}" for each in amounts),
            f"{results['reliability']:.0f}",
            f"{results['mean_valuation']:,.0f}",
        )

    rows = []
    for charter in CHARTERS:
        rows.append(row(alone(memory, "veteran", charter), "itself"))
        for player in LEADERS:
            visit = memory.evaluate(player, ["veteran"] * 3, games=MANY_GAMES, charter=charter)
            rows += [row(visit, "`veteran`"), row(alone(memory, player, charter), "itself")]
    services = (f"{service.capitalize()} sites" for service in visit["sites"])
    header = (
        *("Player", "Rivals", "Charter", *services),
        *("Lots bought", "Surveys", "Coolant lacked", "Reliability", "Valuation"),
    )
    yield Sheet("A seat's mean game", header, rows, "These are the leaderboard's games.")


SECTIONS: dict[str, Callable[[Memory], Iterator[Sheet]]] = {
    each.__name__: each
    for each in (summit, ladder, duels, exploitability, standard, classic, habits)
}


def markdown(sheet: Sheet) -> str:
    rule = ("---", *["---:"] * (len(sheet.header) - 1))
    table = "\n".join(f"| {' | '.join(row)} |" for row in (sheet.header, rule, *sheet.rows))
    return "\n\n".join(part for part in (f"## {sheet.title}", table, sheet.note) if part)


def rewrite(section: str, text: str) -> None:
    """A section runs from its own comment to the next."""
    start, page = f"<!-- leaderboard: {section} -->", ELSEWHERE.get(section, PAGE)
    before, after = re.split(f"{start}.*?(?=<!--)", page.read_text("utf-8"), flags=re.DOTALL)
    write_atomically(page, f"{before}{start}\n\n{text}\n\n{after}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument(
        "--games-in", type=Path, default=ROOT / "runs" / "leaderboard", metavar="DIR"
    )
    parser.add_argument("--workers", type=int, help="by default, every core")
    options = parser.parse_args()
    memory = Memory(options.games_in, options.workers)
    for section in options.only:
        rewrite(section, "\n\n".join(map(markdown, SECTIONS[section](memory))))


if __name__ == "__main__":
    main()
