"""Training seeds, mixes, sweeps and books, each against the same games played another way."""

import csv
import itertools
import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from arena import players
from arena.players import SHORT
from arena.test_command import Page
from gridfound_agents.arena import evaluate, mix
from gridfound_agents.arena.estimates import across_runs, mean_by_seed
from gridfound_agents.arena.methods import methods_of
from gridfound_agents.cli import main
from gridfound_agents.reports import study_plots
from gridfound_agents.reports.sheets import headline, sheets
from gridfound_env import Game, Replay
from gridfound_env.plumbing.notices import Notice

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows_of(path):
    with open(path, encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [{k: int(v) if v.lstrip("-").isdigit() else v for k, v in row.items()} for row in rows]


def method(values):
    """`values` is `[run, seed]`."""
    numbers = np.arange(len(values[0]))
    return across_runs([mean_by_seed(np.array(run), np.ones(len(run)), numbers) for run in values])


def test_runs_that_differ_alone_give_students_interval_on_their_means():
    found = method([[3.0] * 50, [5.0] * 50, [10.0] * 50])
    assert found.interval() == pytest.approx(stats.t.interval(0.95, 2, 6, stats.sem([3, 5, 10])))


def test_methods_whose_runs_alone_differ_give_welchs_interval():
    first, second = [3.0, 5.0, 10.0], [1.0, 2.0, 2.5, 6.0]
    gap = method([[each] * 9 for each in first]) - method([[each] * 9 for each in second])
    welch = stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    assert gap.interval() == pytest.approx(tuple(welch), rel=1e-5)


def test_runs_that_agree_give_the_interval_of_one():
    games = np.random.default_rng(0).normal(size=30)
    assert method([games] * 4).interval() == pytest.approx(method([games]).interval())


@pytest.mark.parametrize("runs", [3, 5, 10])
def test_a_methods_interval_covers_about_95_percent(runs):
    luck, covered = np.random.default_rng(runs), []
    for _ in range(600):
        # Each run's own rate has a mean of 0.5, and each seed favours all runs alike.
        rates = 0.5 + luck.normal(0, 0.1, (runs, 1)) + luck.uniform(-0.2, 0.2, 60)
        low, high = method(luck.binomial(4, rates.clip(0, 1)) / 4).rate_interval()
        covered.append(low <= 0.5 <= high)
    assert 0.925 < np.mean(covered) < 0.985


def test_several_runs_are_one_method_whose_interval_holds_their_spread():
    runs = ["frontier", "broker", players.passer]
    alone = [evaluate(run, games=40, **SHORT)["mean_valuation"] for run in runs]
    others = [players.seeded, players.careless]
    results = evaluate(runs, games=40, compare=others, csv="a.csv", report="a.html", **SHORT)
    assert [run["mean_valuation"] for run in results["runs"]] == alone
    assert (results["games"], results["mean_valuation"]) == (120, pytest.approx(np.mean(alone)))
    assert (
        np.ptp(results["mean_valuation_ci"]) >= 2 * stats.t.ppf(0.975, 2) * stats.sem(alone) - 0.01
    )
    (other,) = results["compared"]
    assert len(other["runs"]) == 2
    assert (
        np.ptp(other["difference"]["mean_valuation_ci"]) > np.ptp(results["mean_valuation_ci"]) / 2
    )
    methods = Counter(row["method"] for row in rows_of("a.csv"))
    assert methods == {"frontier + broker + passer": 120, "seeded + careless": 80}
    assert "Dots are runs" in Page("a.html").plotted()


def test_which_players_count_as_one_method():
    for name in ("a/seed-0", "a/seed-2", "a/seed-10", "b/seed-0", "b/seed-1"):
        shutil.copytree(FIXTURES / "run-v1", name)

    def grouped(policy, compare):
        return [
            " ".join(Path(run).as_posix() for run in each.runs)
            for each in methods_of(policy, compare)
        ]

    a, b = "a/seed-0 a/seed-2 a/seed-10", "b/seed-0 b/seed-1"
    assert grouped("a", ["x", "b", "champion", "y"]) == [a, "x y", b, "champion"]
    assert grouped("x", ["y", "z", ["v", "w"]]) == ["x", "y", "z", "v w"]
    with pytest.raises(ValueError, match="listed twice"), pytest.warns(Notice):
        evaluate(["b", "./b/seed-1"], **SHORT)
    with pytest.raises(ValueError, match="To compare them, name one after --compare"):
        evaluate(["a", "b"])
    with pytest.raises(ValueError, match="holds several runs"):
        evaluate("broker", ["b"])
    with pytest.warns(Notice) as given:
        evaluate("a/seed-0", compare=["b/seed-0"], games=1, **SHORT)
    assert any("luck of training" in str(each.message) for each in given)


def test_a_mix_is_every_seating_played_by_hand():
    rules = {"rules": {"quarters": 2, "certification_valuation": 10_000}}
    results = mix("frontier", "random", games=12, csv="a.csv", report="a.html", **rules)
    seatings = list(itertools.product(["frontier", "random"], repeat=4))
    for seats, found in enumerate(results["mixes"]):
        tables = [each for each in seatings if each.count("frontier") == seats]
        seeds = results["seeds"][: 12 // len(tables)]
        games = [Game(seed, **rules).rollout(table) for seed in seeds for table in tables]
        worth = np.array([game.valuations for game in games])
        is_a = np.array(tables * len(seeds)) == "frontier"
        assert found["district_valuation"] == pytest.approx(worth.sum(axis=1).mean())
        assert found["certified_rate"] == pytest.approx(np.mean([game.certified for game in games]))
        for side, own in (("a", is_a), ("b", ~is_a)):
            expected = pytest.approx(worth[own].mean()) if own.any() else None
            assert (found[side] and found[side]["mean_valuation"]) == expected
    adjacent, alternating = results["mixes"][2]["seatings"]
    assert (adjacent["games"], alternating["games"]) == (8, 4)
    lone = results["schelling"][0]
    assert lone["a"]["mean_valuation"] == results["mixes"][1]["a"]["mean_valuation"]
    assert lone["b"]["mean_valuation"] == results["mixes"][0]["b"]["mean_valuation"]
    assert Counter(row["seats_of_a"] for row in rows_of("a.csv")) == dict.fromkeys(range(5), 12)
    assert "Schelling" in Page("a.html").plotted()


def test_a_sweep_is_an_evaluation_at_each_value_on_the_same_seeds():
    command = "evaluate --policy broker --games 8 --workers 1 --rule quarters=1 --json a.json"
    outputs = "--csv a.csv --report a.html --replays games"
    assert main(f"{command} {outputs} --sweep starting_cash=500,750".split()) == 0
    points = json.loads(Path("a.json").read_text())["points"]
    for point, cash in zip(points, (500, 750), strict=True):
        alone = evaluate("broker", games=8, rules={"quarters": 1, "starting_cash": cash})
        assert (point["value"], point["mean_valuation_ci"]) == (cash, alone["mean_valuation_ci"])
    gap = points[1]["mean_valuation"] - points[0]["mean_valuation"]
    assert points[1]["change"]["mean_valuation"] == pytest.approx(gap)
    assert Counter(row["value"] for row in rows_of("a.csv")) == {500: 8, 750: 8}
    assert "starting_cash" in Page("a.html").plotted()
    assert len(list(Path("games").glob("*.json"))) == len(list(Path("games").glob("*.html"))) == 6


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("--sweep quarters", "written like"),
        ("--sweep quarters=2", "2 to 64 values"),
        ("--sweep quarters=2,2", "lists 2 twice"),
        ("--sweep quarters=2,99", "the rule quarters"),
        ("--sweep quaters=2,3", "Did you mean 'quarters'"),
        ("--sweep starting_cash=1,000,2,000", "write 1,000 as 1000"),
        ("--sweep beat=2,3 --beat 4", "cannot also be set"),
        ("--sweep charter=quick,full --suite standard", "its own opponents and charters"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_game(given, message, capsys):
    assert main(f"evaluate --policy arena.players:raises {given}".split()) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    "settings",
    [
        {"rules": {"quarters": [2, 4], "event_percent": 100}, "regulator": players.lottery},
        {"charter": "classic-standard"},
    ],
    ids=["drawn and regulated", "classic"],
)
def test_the_books_add_up_to_each_change_in_valuation(settings):
    outputs = {"by_quarter": "books.csv", "csv": "games.csv", "replays": "games"}
    evaluate(players.careless, games=8, **outputs, **settings)
    games, books, latest = rows_of("games.csv"), rows_of("books.csv"), {}
    for row in books:
        flows = sum(row[name] for name in row if name.startswith(("income_", "spending_")))
        changes = sum(row[name] for name in row if name.startswith("change_"))
        assert flows + changes == row["valuation_change"]
        if before := latest.get((row["game"], row["seat"])):
            assert row["quarter"] == before["quarter"] + 1
            assert row["valuation"] - before["valuation"] == row["valuation_change"]
            assert row["cash"] - before["cash"] == flows
        latest[row["game"], row["seat"]] = row
    for (number, seat), row in latest.items():
        game = games[number]
        assert (row["valuation"], row["cash"]) == (
            game[f"valuation_{seat}"],
            game[f"parts_cash_{seat}"],
        )
        assert row["quarter"] == game.get("rule_quarters", row["quarter"])
        short = sum(r["shortages"] for r in books if (r["game"], r["seat"]) == (number, seat))
        assert short == game[f"coolant_shortage_{seat}"] + game[f"power_shortage_{seat}"]
    assert len(latest) == 32
    assert sum(row["income_founders"] + row["spending_founders"] for row in books) == 0
    best = Replay.load("games/best.replay.json").result.valuations
    assert best in [tuple(game[f"valuation_{seat}"] for seat in range(4)) for game in games]


def test_the_first_quarters_books_start_from_the_deal():
    evaluate(
        players.passer, [], games=1, by_quarter="a.csv", rules={"quarters": 1, "event_percent": 0}
    )
    for row in rows_of("a.csv"):
        assert row["cash"] == 1250 + row["income_side_jobs"]
        assert row["change_land"] == 500 * row["parcels"]


def test_results_hold_what_was_drawn_and_name_the_regulator():
    command = "evaluate --policy broker --games 40 --workers 1 --rule quarters=1 --json a.json"
    given = "--rule depot_spread=5,15,60 --regulator arena.players:fine"
    assert main(f"{command} {given}".split()) == 0
    results = json.loads(Path("a.json").read_text())
    rules = {"quarters": 1, "depot_spread": [5, 15, 60]}
    dealt = [Game(seed, rules=rules).settings["rules"]["depot_spread"] for seed in results["seeds"]]
    assert results["drawn"] == {"seed": results["seeds"], "depot_spread": dealt}
    assert results["settings"]["regulator"] == "arena.players:fine"
    assert results["sources"]["arena.players:fine"]["sha256"]


def test_stored_studies_hold_what_is_needed_to_repeat_them():
    mixed, swept = (json.loads((FIXTURES / f"{k}-v1.json").read_text()) for k in ("mix", "sweep"))
    first, values = swept["points"][0], [point["value"] for point in swept["points"]]
    sweep, rules = {swept["swept"]: values}, {"quarters": first["settings"]["rules"]["quarters"]}
    again = (
        mix(mixed["a"], mixed["b"], games=mixed["mixes"][0]["games"], **mixed["settings"]),
        evaluate(swept["policy"], first["opponents"], games=4, sweep=sweep, rules=rules),
    )
    for stored, results in zip((mixed, swept), again, strict=True):
        assert headline(stored) == headline(results)
        assert list(sheets(stored)) == list(sheets(results))


def test_a_sweep_sets_each_run_against_itself():
    def gift(features):
        return np.full(features.cash.shape, 100)

    runs, sweep = ["frontier", players.passer, "random"], {"regulator": [None, gift]}
    results = evaluate(runs, [], games=4, sweep=sweep, **SHORT)
    assert results["points"][1]["change"]["mean_valuation_ci"] == pytest.approx([100, 100])
    assert results["score_name"] == "certified_rate"


def test_a_sweeps_plot_marks_each_run():
    results = evaluate(["broker", "random"], games=4, sweep={"depot_spread": [5, 60]}, **SHORT)
    wealth = study_plots.sweep.__wrapped__(results).axes[1]
    marked = [[p["value"], run["mean_valuation"]] for p in results["points"] for run in p["runs"]]
    assert len(marked) == 4 and wealth.collections[-1].get_offsets().tolist() == marked


def test_a_sweep_shows_each_difference_between_policies(capsys):
    command = "evaluate --policy broker --compare random --games 8 --workers 1 --json a.json"
    assert main(f"{command} --sweep quarters=1,2".split()) == 0
    shown = capsys.readouterr().out.partition("broker less random")[2]
    for point in json.loads(Path("a.json").read_text())["points"]:
        gap = point["mean_valuation"] - point["compared"][0]["mean_valuation"]
        assert f"{gap:+,.0f}" in shown


def test_studies_give_the_same_numbers_on_two_workers():
    def studies(workers):
        given = {"games": 8, "workers": workers, "by_quarter": f"{workers}.csv", **SHORT}
        swept = {"regulator": [None, players.fine]}
        return mix("broker", players.seeded, **given), evaluate(
            ["broker", "random"], sweep=swept, **given
        )

    assert studies(1) == studies(2)
    assert rows_of("1.csv") == rows_of("2.csv")
