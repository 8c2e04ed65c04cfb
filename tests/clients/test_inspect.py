"""The tasks, found by Inspect under their entry point and run by its own OpenAI client."""

import csv
from statistics import fmean

import inspect_ai
import pytest
from inspect_ai.model import get_model

from clients.chat import OPENING_VALUATION, RULES, conversations, marked_replies, played, saying
from gridfound_agents.cli import main
from gridfound_agents.language import grade
from language.mock import answering


@pytest.fixture
def run(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))

    def run(name, options=(), **arguments):
        (log,) = inspect_ai.eval(
            f"gridfound/{name}",
            get_model("openai-api/local/m", base_url=model.url, api_key="none", memoize=False),
            max_retries=0,
            task_args=arguments,
            display="none",
            **dict(options),
        )
        return log

    return run


def values(log):
    return {each.id: next(iter(each.scores.values())).value for each in log.samples}


def means(log):
    return {each.name: each.metrics["mean"].value for each in log.results.scores}


@pytest.mark.parametrize("source", ["file", "count"])
def test_a_positions_score_is_its_grade(run, model, positions_file, positions, source):
    last = marked_replies(model, positions)
    log = run("positions", **{source: str(positions_file) if source == "file" else 4})
    grades = [1, 0, 0, grade(positions[3], last)]
    assert [values(log)[each["id"]]["grade"] for each in positions] == grades
    assert means(log) == pytest.approx({"usable": 0.5, "grade": fmean(grades)})
    assert sorted(conversations(model)) == sorted([each["prompt"]] for each in positions)


def test_the_games_are_those_of_an_evaluation(run, model):
    log = run("games", games=8, seed=3, rules=RULES)
    words = "evaluate --policy reader --games 8 --seed 3 --rule quarters=1 --csv games.csv"
    assert main([*words.split(), "--workers", "1"]) == 0
    with open("games.csv", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    ours = [values(log)[number] for number in range(1, 9)]
    assert [each["valuation"] for each in ours] == [float(each["valuation"]) for each in rows]
    assert means(log)["won"] == fmean(float(each["won"]) for each in rows)
    gain = (means(log)["valuation"] - OPENING_VALUATION) / 1000
    assert means(log)["reward"] == pytest.approx(gain, abs=1e-4)
    assert {len(each) for each in conversations(model)} == {1}


def test_two_seats_keep_their_own_conversations_and_score_their_mean(run, model):
    model.usually = saying("{}")
    log = run("games", games=1, opponents="broker systems", rules=RULES, follow_ups=True)
    table, seed = [None, None, "broker", "systems"], log.samples[0].metadata["game"]
    result, prompts = played(seed, table, lambda _: "{}", follow_ups=True)
    assert means(log)["valuation"] == fmean(result.valuations[:2])
    expected = [each[: at + 1] for each in prompts.values() for at in range(len(each))]
    assert sorted(each[::2] for each in conversations(model)) == sorted(expected)


def test_a_game_that_a_failure_or_a_limit_stops_has_no_score(run, model):
    limited = run("games", {"token_limit": 200}, games=1, rules=RULES)
    assert limited.status == "error" and "a limit stopped" in limited.error.message
    model.usually = answering(404, '{"error": {"message": "no such model"}}')
    failed = run("games", games=1, rules=RULES)
    assert failed.status == "error" and not failed.samples[0].scores


def test_a_wrong_setting_is_named_before_any_call(run, model):
    with pytest.raises(ValueError, match="Did you mean 'charter'"):
        run("games", chartr="full")
    assert not model.requests
