import contextlib
import itertools
import random
import tomllib
from pathlib import Path

import numpy as np
import pytest

from arena.test_evaluation import by_hand
from gridfound_agents.arena import evaluate
from gridfound_agents.arena.conditions import HELD_OUT
from gridfound_agents.arena.suites import read_suite
from gridfound_agents.config import CONFIGS
from gridfound_env import Game
from gridfound_env.players.lookup import find_player

SAMPLE = Path(__file__).parents[1] / "fixtures" / "suite-v1.toml"
PROFILES = ("cooperative", "systems", "broker", "frontier")


def described(suite):
    tables = [(t.name, t.opponents, t.games, t.settings.of_play()) for t in suite.tables]
    return suite.score, tables


def test_the_sample_opens_and_later_settings_win_rule_by_rule():
    suite = read_suite(SAMPLE, {"rules": {"starting_cash": 900}})
    assert suite.score == "valuation_ratio"
    assert [(t.name, t.opponents, t.games) for t in suite.tables] == [
        ("gougers", ("gouger",) * 3, 8),
        ("three", ("broker",), 12),
    ]
    assert [table.settings.of_play()["rules"] for table in suite.tables] == [
        {"quarters": 2, "starting_cash": 900},
        {"quarters": 3, "starting_cash": 900},
    ]


def test_standard_has_both_charters_against_each_profile_and_the_mixed_table():
    tables = {(t.settings.charter, t.opponents) for t in read_suite("standard", {}).tables}
    rivals = [*((profile,) * 3 for profile in PROFILES), PROFILES[1:]]
    assert tables == {(charter, each) for charter in ("quick", "full") for each in rivals}


def test_heldout_meets_no_standard_opponent_and_fills_up_to_four_seats():
    tables = read_suite("heldout", {}).tables
    met = {name for table in tables for name in table.opponents}
    assert met == {"cornerer", "freerider", "overbidder", "gouger"} < set(HELD_OUT)
    assert {4 - len(table.opponents) for table in tables} == {1, 3, 4}


def test_the_standard_score_is_the_mean_win_rate_beside_the_worst():
    results = evaluate("broker", suite="standard", games=8)
    rates = {table["table"]: table["win_rate"] for table in results["tables"]}
    assert results["score"] == pytest.approx(np.mean(list(rates.values())))
    assert rates[results["worst_table"]] == min(rates.values())
    assert results["games"] == 80
    assert results["score_ci"][0] < results["score"] < results["score_ci"][1]


def test_the_ratio_is_to_the_scripted_founders_in_the_same_seats():
    results = evaluate("random", suite=SAMPLE)

    def worth(tested, table):
        seeds = results["seeds"][: table["games"] // 4]
        games = by_hand([*tested, *table["opponents"]], seeds, **table["settings"])
        places = range(len(tested))
        return np.mean([[game.valuations[(seat + n) % 4] for n in places] for seat, game in games])

    ratios = []
    for table, seats in zip(results["tables"], (1, 3), strict=True):
        par = np.mean([worth((PROFILES * 2)[first:][:seats], table) for first in range(4)])
        ratios.append(worth(["random"] * seats, table) / par)
    assert [table["valuation_ratio"] for table in results["tables"]] == pytest.approx(ratios)
    assert results["score"] == pytest.approx(np.mean(ratios))


def test_each_heldout_opponent_stresses_its_skill():
    results = evaluate("systems", suite="heldout", games=100)
    tables = {table["table"]: table for table in results["tables"]}
    usual = evaluate("systems", ["frontier"] * 3, games=100)

    def times_usual(table, group, name):
        return tables[table]["rivals"][group][name] / usual["rivals"][group][name]

    assert tables["cornerers"]["parts"]["pods"] < 0.85 * usual["parts"]["pods"]
    assert times_usual("freeriders", "behaviour", "coolant_shortage") > 3
    assert times_usual("overbidders", "behaviour", "land_price") > 1.05
    assert times_usual("gougers", "behaviour", "bought_from_depot") > 1.5


@pytest.mark.parametrize(
    "retyped",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: (
            text.replace("opponents", "Opponents").replace("quarters", "QUARTERS").encode()
        ),
        lambda text: text.replace("= 12", "= 1.2e1").replace("= 8", '= "8"').encode(),
    ],
)
def test_suites_are_read_as_people_save_them(retyped, tmp_path):
    path = tmp_path / "ma suite é.toml"
    path.write_bytes(retyped(SAMPLE.read_text()))
    assert described(read_suite(path, {})) == described(read_suite(SAMPLE, {}))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs from 1 to 256"),
        ("version = 2", "newer than this release"),
        ("tables = [1]", r"tables\[0\] must be a table"),
        ("[[tables]]\noponents = []", "Did you mean 'opponents'"),
        ("[[tables]]\ngames = 1\nGames = 2", "set twice"),
        ("[[tables]]\nsettings = {beat = 1, Beat = 2}", "given twice"),
        ("[[tables]]\nopponents = [1]", r"Expected `str`.*opponents\[0\]"),
        ("[[tables]]\nname = ' '", r"tables\[0\].name"),
        ("[[tables]]\ngames = 0", "games must be"),
        ("[[tables]]\nsettings = 3", r"Expected `object`.*tables\[0\].settings"),
        ("[[tables]]\nsettings.charter = 'quik'", "Did you mean 'quick'"),
        ("score = 'wins'\n[[tables]]", "unknown score"),
        ("[[tables]]\nname = 'a'\n[[tables]]\nname = 'a'", "two tables are named 'a'"),
        ("[[tables]]\nsettings" + ".a" * 3000 + " = 1", "suite"),
        ("#" * 2**20 + "\n", "larger than the limit"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_suite_is_refused_with_the_cause(text, message, tmp_path):
    (tmp_path / "suite.toml").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_suite(tmp_path / "suite.toml", {})


def test_a_damaged_suite_is_read_or_refused_but_never_crashes(tmp_path):
    luck, lines, opened = random.Random(0), SAMPLE.read_text().splitlines(), 0
    values = ["[]", "{}", "-1", "nan", "true", "''", "[[1]]", "{a = {}}", "1979-05-27", "1e99"]
    for _ in range(400):
        damaged, line = list(lines), luck.randrange(len(lines))
        cut = lines[line][: luck.randrange(len(lines[line]) + 1)]
        retyped = f"{lines[line].partition('=')[0]}= {luck.choice(values)}"
        damaged[line] = luck.choice([cut, retyped, retyped, luck.choice(lines)])
        (tmp_path / "suite.toml").write_text("\n".join(damaged))
        with contextlib.suppress(ValueError):
            opened += bool(read_suite(tmp_path / "suite.toml", {}).tables)
    assert 0 < opened < 400


def test_the_classic_suite_plays_each_level_against_computers():
    results = evaluate("computer", suite="classic", games=8)
    levels = [table["settings"]["charter"] for table in results["tables"]]
    assert levels == ["classic-beginner", "classic-standard", "classic-tournament"]
    assert [table["win_rate"] for table in results["tables"]] == [0.25] * 3
    for table in results["tables"]:
        assert sum(table["parts"].values()) == pytest.approx(table["mean_valuation"])


def test_the_treaties_suite_has_pledges_at_every_table():
    tables = read_suite("treaties", {}).tables
    assert all(table.settings.of_play()["treaties"] for table in tables)
    assert {name for table in tables for name in table.opponents} == {"honest", "cheat", "enforcer"}


def test_a_rung_is_the_mean_of_its_tables_certified_wins(tmp_path):
    rungs = {"random": "low", "systems": "high", "frontier": "high"}
    text = "score = 'certified_win_rate'\n"
    for rival, rung in rungs.items():
        text += f"[[tables]]\nrung = '{rung}'\nopponents = {[rival] * 3}\n"
    (tmp_path / "mine.toml").write_text(text)
    rules = {"quarters": 2, "certification_valuation": 10_000}
    results = evaluate("broker", suite=tmp_path / "mine.toml", games=16, rules=rules)
    rates = []
    for rival in rungs:
        wins = []
        for seed, seat in itertools.product(results["seeds"], range(4)):
            table = ["broker" if each == seat else rival for each in range(4)]
            end = Game(seed, rules=rules).rollout(table)
            wins.append(end.certified and end.winner == seat)
        rates.append(np.mean(wins))
    assert 0 < results["score"] == pytest.approx(np.mean(rates))
    assert results["score"] < results["win_rate"]
    found = {each["rung"]: each["certified_win_rate"] for each in results["rungs"]}
    assert found == pytest.approx({"low": rates[0], "high": np.mean(rates[1:])})


@pytest.mark.parametrize(
    ("suite", "strangers"), [("ladder", {"warden", "baron"}), ("summit", {"outrider", "regent"})]
)
def test_a_ladder_seats_rivals_that_no_preset_trains_against(suite, strangers):
    ladder = read_suite(suite, {})
    assert ladder.score == "certified_win_rate"
    assert {len(table.opponents) for table in ladder.tables} == {0, 1, 3}
    held_out = {name for t in ladder.tables if t.rung == "held-out" for name in t.opponents}
    assert held_out == strangers < set(HELD_OUT)
    for preset in CONFIGS.glob("*.toml"):
        keys = str(tomllib.loads(preset.read_text()))
        assert not any(name in keys for name in held_out), preset
    for table in ladder.tables:
        assert all(find_player(name, table.settings.ruleset) for name in table.opponents)


def test_a_few_games_on_the_ladder_give_intervals_that_agree():
    results = evaluate("random", suite="ladder", games=12)
    wins, certified_wins, ranks = (
        results[f"{name}_ci"] for name in ("win_rate", "certified_win_rate", "mean_rank")
    )
    # It won nothing at twelve tables, on three seeds each. That doubt belongs to all three.
    assert 0.7 * wins[1] < certified_wins[1] <= wins[1] < 0.4
    assert ranks[0] < results["mean_rank"] - wins[1]


def test_a_player_that_is_both_here_and_beside_the_suite_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("theirs").mkdir()
    Path("theirs/suite.toml").write_text("[[tables]]\nopponents = ['bot.py:act']")
    for folder in (".", "theirs"):
        Path(folder, "bot.py").write_text(f"act = {folder!r}")
    with pytest.raises(ValueError, match=r"bot\.py:act is in both"):
        read_suite("theirs/suite.toml", {}, trust_code=True)


@pytest.mark.parametrize("rival", ["planted.py:act", "planted.bot:act", "planted.py:act:text"])
def test_a_suite_imports_nothing_unless_it_is_trusted(rival, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("planted.py").write_text("open('imported', 'w').close()")
    Path("suite.toml").write_text(f"[[tables]]\nopponents = ['planner:8', '{rival}']")
    with pytest.raises(ValueError, match=f"seating {rival} runs its code.*--trust-code"):
        evaluate("broker", suite="suite.toml")
    assert not Path("imported").exists()


def test_a_rung_is_one_in_any_letter_case(tmp_path):
    (tmp_path / "own.toml").write_text('[[tables]]\nrung = "Hard"\n[[tables]]\nrung = "hard "')
    assert [table.rung for table in read_suite(tmp_path / "own.toml", {}).tables] == ["Hard"] * 2
