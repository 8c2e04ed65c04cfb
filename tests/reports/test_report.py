"""What `--report` adds to the results: the games, their pages, the margin and the command."""

import csv
import html
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from arena.players import SHORT, passer
from gridfound_agents.arena import evaluate, evaluation, listing, mix, outputs
from gridfound_agents.arena.api import ContestOptions
from gridfound_agents.arena.commands import command_line
from gridfound_agents.cli import main
from gridfound_agents.reports import page
from gridfound_env import Replay
from page.games import story_in
from page.test_browser import CHROMIUM, browser  # noqa: F401

MARKUP = "</script><img src=x onerror=alert(1)> '$(a)\""


@pytest.fixture(autouse=True)
def in_empty_folder_with_no_plots(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(evaluation, "REVIEWED_GAMES", 0)
    for name in ("_overview", "_pictures"):
        monkeypatch.setattr(page, name, lambda results: ())


def rows_of(path="a.csv"):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def command_in(path="a.html"):
    found = re.search(r'<pre id="command">(.*)</pre>', Path(path).read_text("utf-8"))
    return found and html.unescape(found[1])


def listed(path="a.html"):
    return Path(path).read_text("utf-8").partition('id="games"')[2].count("<tr>") - 1


@pytest.mark.skipif(CHROMIUM is None, reason="there is no Chromium: make chromium")
def test_in_a_browser_the_games_sort_a_link_opens_the_game_and_names_stay_text(browser):  # noqa: F811
    Path("mine.toml").write_text(f"[[tables]]\nname = {json.dumps(MARKUP)}\ngames = 12", "utf-8")
    Path("site").mkdir()
    files = {"report": "site/a.html", "csv": "a.csv", "replays": "my games#1"}
    results = evaluate("broker", suite="mine.toml", review=1, **files, **SHORT)
    tab, troubles = browser.new_context(offline=True).new_page(), []
    tab.set_default_timeout(120_000)
    for kind in ("pageerror", "dialog"):
        tab.on(kind, lambda trouble: troubles.append(trouble))
    tab.on("console", lambda line: line.type == "error" and troubles.append(line.text))
    tab.goto(Path("site/a.html").resolve().as_uri())
    assert MARKUP in tab.inner_text("main") and tab.locator("img").count() == 0

    assert "Regret by kind of decision" in tab.inner_text("main")

    def column(name):
        place = tab.locator("#games th").all_inner_texts().index(name) + 1
        cells = tab.locator(f"#games td:nth-child({place})").all_inner_texts()
        return [int(each.replace(",", "")) for each in cells]

    games, leads = rows_of(), []
    assert column("Seed") == [int(row["seed"]) for row in games]
    for row in games:
        worths = [int(row[f"valuation_{seat}"]) for seat in range(4)]
        leads.append(worths.pop(int(row["seat"])) - max(worths))
    assert min(leads) < 0 < max(leads)
    tab.get_by_role("button", name="Lead").click()
    assert column("Lead") == sorted(leads)
    tab.keyboard.press("Enter")
    assert column("Lead") == sorted(leads, reverse=True)
    tab.locator("#games tbody tr").first.get_by_role("link").click()
    tab.wait_for_selector("#play[aria-pressed]")
    assert f"seed {results['replays'][0]['seed']}" in tab.title() and not troubles
    pages = [story_in(Path(each["page"])) for each in results["replays"]]
    assert [bool(each.get("review")) for each in pages] == [False, False, True]


@pytest.mark.parametrize("game", [SHORT, {"charter": "classic-beginner"}])
def test_the_margin_adds_up_to_the_valuations_of_the_first_games(game, monkeypatch):
    monkeypatch.setattr(outputs, "SAMPLED_GAMES", 8)
    results = evaluate("arena.players:careless", games=12, report="a.html", csv="a.csv", **game)
    games, margin = rows_of()[:8], results["margin"]
    own = np.array([float(row["valuation"]) for row in games])
    rivals = (
        np.array([[int(row[f"valuation_{n}"]) for n in range(4)] for row in games]).sum(1) - own
    ) / 3
    assert (margin["games"], margin["won"]) == (8, sum(int(row["won"]) for row in games))
    *sources, total, _ = margin["sources"].values()
    for key, expected in (("own", own), ("rivals", rivals), ("margin", own - rivals)):
        assert total[key] == pytest.approx(expected.mean()) == sum(row[key] for row in sources)
    assert "a sample of 8 games" in Path("a.html").read_text("utf-8")


def test_a_player_that_never_builds_loses_its_margin_in_what_is_made():
    sources = evaluate(passer, games=4, report="a.html", rules={"quarters": 3})["margin"]["sources"]
    made = [sources[good] for good in ("coolant", "power", "hardware", "compute")]
    assert all(row["own"] == 0 for row in (*made, sources["pods"]))
    assert sum(row["margin"] for row in made) < 0 < sources["pods"]["margin"]


def test_a_table_of_copies_gives_the_winners_margin():
    results = evaluate("broker", [], games=4, report="a.html", csv="a.csv", **SHORT)
    best = [max(int(row[f"valuation_{seat}"]) for seat in range(4)) for row in rows_of()]
    assert results["margin"]["sources"]["valuation"]["own"] == np.mean(best)


def test_a_report_changes_no_score_and_a_long_table_of_games_says_that_it_is_cut(monkeypatch):
    monkeypatch.setattr(listing, "MAX_LISTED", 16)
    monkeypatch.setattr(outputs, "SAMPLED_GAMES", 4)
    asked = {"compare": ["random"], "games": 260, **SHORT}
    results = evaluate("broker", report="a.html", **asked)
    del results["margin"], results["compared"][0]["margin"]
    assert results == evaluate("broker", **asked)
    assert listed() == 16 and "of 520 in all" in Path("a.html").read_text("utf-8")


def test_a_mix_lists_its_games_too():
    results = mix("broker", "random", games=4, report="a.html", **SHORT)
    assert listed() == results["games"] and "--mix broker random" in command_in()


@pytest.mark.parametrize(
    "options",
    [
        {"opponents": [], "rules": {"quarters": 1, "depot_spread": [5, 60]}, "treaties": True},
        {"delegate": {"land": "it's $mine.py:act"}, "compare": ["random"], "beat": 3, **SHORT},
        {"sweep": {"delegate": [None, {"shift": "random"}]}, "talk": "mute", **SHORT},
        {"sweep": {"depot_spread": np.array([5, 60])}, **SHORT},
        {"charter": "classic-beginner", "species": "flapper"},
    ],
)
def test_the_command_repeats_the_result(options, monkeypatch):
    monkeypatch.setattr(outputs, "SAMPLED_GAMES", 0)
    Path("it's $mine.py").write_text("def act(seen, masks):\n    return masks.argmax(axis=1)\n")
    results = evaluate("random", games=4, seed=9, report="a.html", **options)
    _, *words = shlex.split(command_in())
    assert main([*words, "--workers", "1", "--json", "again.json"]) == 0
    assert json.loads(Path("again.json").read_text()) == results


def test_there_is_no_command_for_what_cannot_be_typed():
    assert command_line({"policy": "broker", "games": 8}).endswith("--policy broker --games 8")
    for options in (
        {"policy": passer},
        {"policy": "a\rb"},
        {"compare": [["a", "b"]]},
        {"regulator": passer},
        {"delegate": {"land": passer}},
        {"strict": True},
    ):
        assert command_line(options) is None


def test_the_command_holds_no_clusters_address():
    asked = ContestOptions(ray="ray://me:secret@127.0.0.1:1", json="a.json")
    command = asked.evaluation("broker", None, None, (), None).command
    assert command == "gridfound evaluate --policy broker --seed 0"


def test_pages_of_earlier_games_are_pointed_out():
    Path("games").mkdir()
    Path("games/best.html").touch()
    results = evaluate("broker", games=4, replays="games", **SHORT)
    assert any("of earlier games" in note for note in results["notes"])
    assert results["replays"][0]["page"] is None and Replay.load(results["replays"][0]["replay"])
