"""What a transcript keeps of each turn: its reward, and the model's reasoning."""

import json
from pathlib import Path

import pytest

from gridfound_agents.arena import evaluate
from gridfound_agents.language.export import export_games
from gridfound_agents.language.reader import read
from gridfound_env import TextPlayer, text_env
from language.mock import answering, completion
from language.test_answers import SHAPES, THOUGHT
from text.helpers import MIXED

pytestmark = pytest.mark.filterwarnings("ignore::gridfound_env.plumbing.notices.Notice")
RULES = {"quarters": 2, "certification_valuation": 1000, "starting_cash": [1000, 1500]}


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def frugal(features):
    return features.valuation_change / 100 - features.shortages + features.ended


def hesitant(prompt):
    return "Hm" if prompt.question == "lot" and "last try" not in prompt else read(prompt)


@pytest.mark.parametrize("reward", ["wealth", "lead", "win", "charter", "district", frugal])
@pytest.mark.parametrize("writer", ["evaluate", "export"])
def test_a_turns_reward_is_what_the_text_env_pays_for_that_reply(tmp_path, writer, reward):
    out, settings = tmp_path / "a.jsonl", {"rules": RULES, "reward": reward}
    if writer == "evaluate":
        evaluate(TextPlayer(hesitant), games=2, transcripts=out, **settings)
    else:
        export_games(out, TextPlayer(hesitant), games=2, **settings)
    # In the second game it has the second seat.
    turns = [each for each in lines(out) if each["metadata"]["seat"] == 1]
    env = text_env(seats=[MIXED[-1], *MIXED[:-1]], **settings)
    env.reset(seed=int(turns[0]["metadata"]["seed"]))
    for turn in turns:
        assert env.game.moment == turn["metadata"]["moment"]
        env.step(turn["messages"][1]["content"])
        assert turn["metadata"]["reward"] == pytest.approx(env.last()[1], abs=1e-4)
    assert env.game.is_over
    assert reward == "win" or any(each["metadata"]["reward"] for each in turns)


def test_reasoning_is_kept_apart_from_the_reply_and_outlives_the_cache(server, monkeypatch):
    monkeypatch.setenv("GRIDFOUND_LLM_CACHE", "kept")
    server.script = [answering(200, completion(**message)) for message in SHAPES]
    for name in ("first", "again"):
        evaluate("llm:m", games=1, rules={"quarters": 2}, transcripts=name)
    turns = lines("first")
    reasoning = [each["metadata"]["reasoning"] for each in turns]
    assert reasoning == [THOUGHT] * len(SHAPES) + [""] * (len(turns) - len(SHAPES))
    assert not any(THOUGHT in each["messages"][1]["content"] for each in turns[: len(SHAPES)])
    assert lines("again") == turns and len(server.requests) == len(turns)
