"""Making, reading and scoring graded positions."""

import itertools
import json
from pathlib import Path

import pytest

import gridfound_env
from gridfound_agents.arena.matches import game_seeds
from gridfound_agents.cli import main
from gridfound_agents.language import grade, make_positions, positions, read_positions
from gridfound_agents.language.positions import QUESTIONS, game_seed, position_at
from gridfound_agents.language.problems import Problem
from gridfound_agents.language.reader import read
from gridfound_agents.language.scoring import score_positions
from gridfound_env.envs.common import following_seed
from gridfound_env.game.game import engine_of
from gridfound_env.text.clerk import occasion_of
from gridfound_env.text.scene import Scene
from language.mock import answering, completion
from text.helpers import MIXED

FIXTURE = Path(__file__).parents[1] / "fixtures" / "positions-v1.jsonl"


def run(words):
    return main(["positions", *words.split()])


def test_positions_are_varied(lines):
    def kinds(key):
        return {each[key] for each in lines}

    assert kinds("question") == set(QUESTIONS) and kinds("charter") == {"quick", "full"}
    assert min(len(kinds(key)) for key in ("seat", "player", "quarter", "game")) >= 3
    assert len(kinds("id")) == len(lines)


def test_a_line_has_the_stored_keys_each_of_one_plain_type(lines):
    """Arrow, under `datasets`, takes a column's type from its first rows, and rounds 64 bits."""
    stored = {key: type(value) for key, value in read_positions(FIXTURE)[0].items()}
    assert set(stored.values()) == {str, int}
    for line in lines:
        assert stored.items() <= {key: type(value) for key, value in line.items()}.items()
        assert all(abs(value) < 2**31 for value in line.values() if type(value) is int)


def test_a_longer_run_begins_with_a_shorter_ones_and_no_other_shares_a_game(lines):
    assert list(make_positions(2)) == lines[:2]
    others = [*make_positions(1, "test"), *make_positions(1, seed=1)]
    assert len({each["game"] for each in (lines[0], *others)}) == 3


def test_no_test_game_can_be_trained_on_and_no_position_is_of_an_evaluated_game():
    runs = list(itertools.product([0, 1, 2**64 - 1], range(200)))
    train, test = ([game_seed(split, *each) for each in runs] for split in ("train", "test"))
    exported = [following_seed(None, each) for each in range(200)]
    assert max(game_seeds(0, range(200))) < 2**48 < min(test)
    assert max(test) < 2**63 <= min(train + exported) and max(train) < 2**64


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_line_is_the_same_whatever_is_hidden_and_its_prompt_is_the_text_envs(question):
    # The last seat decides after its rivals have sealed their choices.
    env = gridfound_env.text_env(seats=[*MIXED[1:], None])
    env.reset(seed=2**40 + 3)
    while (prompt := env.last()[0]).question != question or "Quarter 1 " in prompt:
        env.step(read(prompt))
    game, other = env.game, env.game.redeal(3, 99)
    assert occasion_of(Scene(game, 3))[1] == question and game.view(None) != other.view(None)
    line = position_at(game, 3, [], 7)
    assert line == position_at(other, 3, [], 7)
    assert str(game.seed) not in json.dumps(line)
    for section in prompt.split("\n\n"):
        assert section in line["prompt"] or section.startswith("# Since your last prompt")


def test_the_stored_game_is_not_the_one_that_was_played(lines):
    played = {game_seed("train", 0, number) for number in range(50)}
    for line in lines:
        problem = Problem.loaded(line["position"])
        game = problem.scene().game
        assert game.seed not in played and engine_of(game).history() is None
        assert not any(problem.games["orders"].tobytes())


def test_a_prompt_tells_no_rivals_finding(lines):
    assert any("surveyed" in each["prompt"] for each in lines)
    assert not any(f"_{seat} found fibre" in each["prompt"] for each in lines for seat in range(4))


def test_a_choice_that_does_not_matter_is_left_out(lines, monkeypatch):
    assert min(each["stake"] for each in lines) >= positions.LEAST_STAKE
    # In a game of one quarter with no cash, every parcel is worth its 500 and no more.
    monkeypatch.setattr(positions, "_BARREN_GAMES", 1)
    pointless = make_positions(1, questions="grant", rules={"quarters": 1, "starting_cash": 0})
    with pytest.raises(ValueError, match="no grant whose choice matters"):
        next(pointless)


def test_the_command_writes_what_python_makes(tmp_path, capsys):
    words = "--count 2 --split TEST --seed 3 --question Lot --charter full --rule quarters=2"
    assert run(f"{words} --out {tmp_path / 'a.jsonl'}") == 0
    made = list(make_positions(2, "test", 3, "lot", charter="full", rules={"quarters": 2}))
    assert read_positions(tmp_path / "a.jsonl") == made
    assert all(" of 2," in each["prompt"] and each["question"] == "lot" for each in made)
    assert "Wrote 2 positions" in capsys.readouterr().out


def test_a_stop_keeps_the_finished_positions(tmp_path, lines):
    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        positions.write_positions(tmp_path / "a.jsonl", 5, progress=stop)
    assert read_positions(tmp_path / "a.jsonl") == lines[:1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--out a.jsonl --split valid", "unknown split 'valid'"),
        ("--out a.jsonl --question market", "unknown question 'market'"),
        ("--out a.jsonl --charter classic-standard", "quick and full"),
        ("--out a.jsonl --policy reader", "--policy goes with --score"),
        ("--out nowhere/a.jsonl", "no folder"),
        ("--score p.jsonl --policy reader --seed 0", "--seed goes with --out"),
        ("--score p.jsonl", "--policy"),
        ("--score p.jsonl --policy reader --json p.jsonl", "named twice"),
        ("--score missing.jsonl --policy reader", "missing.jsonl: No such file"),
        ("--score empty.jsonl --policy reader", "it is empty"),
        ("--score short.jsonl --policy reader", "line 2: it is cut short"),
        ("--score games.jsonl --policy reader", "line 1: it is not a GRIDFOUND position"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)
    stored, games = FIXTURE.read_text(), FIXTURE.with_name("transcript-v1.jsonl").read_text()
    files = {"p": stored, "empty": "\n", "short": stored[:-40], "games": games}
    for name, text in files.items():
        Path(f"{name}.jsonl").write_text(text)
    assert run(words) == 2 and cause in capsys.readouterr().err
    assert not Path("a.jsonl").exists() and Path("p.jsonl").read_text() == stored


@pytest.mark.parametrize("setting", [{"treaties": True}, {"regulator": []}, {"orders": True}])
def test_settings_that_cannot_be_graded_are_refused_at_once(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        make_positions(1, **setting)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_was_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "a").write_text(FIXTURE.read_text() + "\n", encoding, newline="\r\n")
    assert read_positions(tmp_path / "a") == read_positions(FIXTURE)


def test_a_score_counts_an_unusable_reply_as_zero(lines):
    best = {each["prompt"]: each["completion"] for each in lines if each["question"] != "lot"}
    score = score_positions(lines, gridfound_env.TextPlayer(best.get, concurrency=3))
    assert score["usable"] == score["grade"] == len(best) / len(lines)
    assert score["grade_ci"][0] < score["grade"] < score["grade_ci"][1]
    by_question = {name: each["grade"] for name, each in score["questions"].items()}
    assert by_question == {"grant": 1, "lot": 0, "shift": 1, "exchange": 1}
    assert {each["problem"] for each in score["replies"]} == {"", "it held no text"}


def test_a_strong_script_scores_above_chance(lines):
    strong, weak = (score_positions(lines, name) for name in ("veteran", "random"))
    assert strong["usable"] == 1 and strong["grade"] > weak["grade"] + 0.1


def test_a_model_is_scored_and_a_failed_run_goes_on_from_its_replies(server, monkeypatch, capsys):
    monkeypatch.setenv("GRIDFOUND_LLM_CONCURRENCY", "1")
    monkeypatch.setenv("GRIDFOUND_LLM_SCHEMA", "1")
    words, stored = (
        f"--score {FIXTURE} --policy reader llm:m --json s.json",
        read_positions(FIXTURE),
    )
    server.script = [answering(200, completion('{"limit": 0}', "length")), answering(400)]
    assert run(words) == 2 and f"failed at position {stored[1]['id']}" in capsys.readouterr().err
    assert [each["player"] for each in json.loads(Path("s.json").read_text())["scores"]] == [
        "reader"
    ]
    assert run(words) == 0 and len(server.requests) == 3
    assert server.requests[0].body["messages"][0]["content"] == stored[0]["prompt"]
    assert server.requests[0].body["response_format"]["json_schema"]["name"] == "lot"
    result, said = json.loads(Path("s.json").read_text()), capsys.readouterr()
    model = result["scores"][1]
    assert [each["grade"] for each in model["replies"]] == [
        0,
        grade(stored[1], read(stored[1]["prompt"])),
    ]
    assert model["usable"] == 0.5 and "50.0%" in said.out and "cut off" in said.err
    kept = json.loads(FIXTURE.with_name("position-scores-v1.json").read_text())
    assert kept.keys() <= result.keys() and kept["scores"][0].keys() <= model.keys()
