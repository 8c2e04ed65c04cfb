"""The tasksets, through verifiers' own command line."""

import json
import sys

import pytest
from verifiers.v1.cli.eval.main import main

from clients.chat import (
    MIXED,
    OPENING_VALUATION,
    RULES,
    conversations,
    marked_replies,
    played,
    saying,
)
from gridfound_agents.language import grade
from gridfound_agents.language.export import export_games
from language.mock import answering


@pytest.fixture
def run(model, tmp_path, monkeypatch):
    """Runs `vf-eval`, and returns its episodes in the tasks' order."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["vf-eval"])
    monkeypatch.setattr("verifiers.v1.runtimes.subprocess.CACHE_DIR", tmp_path)
    monkeypatch.setattr("verifiers.v1.cli.eval.main.install_interrupt", lambda: None)

    def run(words, *more):
        client = f"--client.base-url {model.url} --client.api-key-var NO_KEY"
        main([*f"{words} -m m {client} --no-push --no-rich --run.dir run".split(), *more])
        lines = (tmp_path / "outputs/run/traces.jsonl").read_text().splitlines()
        return sorted(map(json.loads, lines), key=lambda each: each["task"]["data"]["idx"])

    return run


@pytest.fixture
def games(run):
    def games(words, opponents=MIXED, split="train"):
        table = "--env.taskset.opponents", json.dumps(opponents)
        settings = "--env.taskset.settings", json.dumps({"rules": RULES})
        return run(f"gridfound-games --env.taskset.split {split} {words}", *table, *settings)

    return games


def reward(trace):
    (only,) = trace["rewards"].values()
    return only["score"]


def assert_is_the_game(episode, seats, result):
    assert episode["ok"]
    assert sorted(each["info"]["seat"] for each in episode["traces"]) == seats
    for trace in episode["traces"]:
        seat = trace["info"]["seat"]
        gain = (result.valuations[seat] - OPENING_VALUATION) / 1000
        assert reward(trace) == pytest.approx(gain, abs=1e-4)
        assert trace["metrics"]["valuation"] == result.valuations[seat]
        assert trace["metrics"]["won"] == (result.winner == seat)


def test_a_positions_reward_is_its_grade(run, model, positions_file, positions):
    last = marked_replies(model, positions)
    episodes = run(f"gridfound-positions --env.taskset.file {positions_file}")
    traces = [each["traces"][0] for each in episodes]
    assert list(map(reward, traces)) == [1, 0, 0, pytest.approx(grade(positions[3], last))]
    assert [each["metrics"]["usable"] for each in traces] == [1, 0, 0, 1]
    assert sorted(conversations(model)) == sorted([each["prompt"]] for each in positions)
    assert not any("tools" in each.body for each in model.requests)


def test_a_group_shares_one_of_exports_deals_and_each_prompt_goes_alone(games, model, tmp_path):
    export_games(tmp_path / "games.jsonl", "reader", games=2, rules=RULES)
    turns = map(json.loads, (tmp_path / "games.jsonl").read_text().splitlines())
    exported = {each["metadata"]["seat"]: each["metadata"]["seed"] for each in turns}
    tables, asked = [[None, *MIXED], [MIXED[-1], None, *MIXED[:-1]]], []
    for episode, seat in zip(games("-n 2 -r 2"), (0, 0, 1, 1), strict=True):
        result, prompts = played(exported[seat], tables[seat])
        assert_is_the_game(episode, [seat], result)
        asked += [[each] for each in prompts[seat]]
    assert sorted(conversations(model)) == sorted(asked)


def test_in_self_play_each_seat_keeps_a_conversation_of_its_own(games, model):
    model.usually = saying("{}")
    (episode,) = games("-n 1 --env.taskset.follow-ups", opponents=[], split="test")
    seed = episode["task"]["data"]["seed"]
    result, prompts = played(seed, [None] * 4, lambda _: "{}", follow_ups=True)
    assert_is_the_game(episode, [0, 1, 2, 3], result)
    expected = [each[: at + 1] for each in prompts.values() for at in range(len(each))]
    assert sorted(each[::2] for each in conversations(model)) == sorted(expected)
    assert int(seed) < 2**48


def test_a_rival_has_its_own_server_and_is_not_trained(games, model, new_model):
    other = new_model()
    fields = {"type": "eval", "base-url": other.url, "api-key-var": "NO_KEY"}
    client = " ".join(f"--env.rival.client.{key} {value}" for key, value in fields.items())
    (episode,) = games(f"-n 1 --env.rival.model big {client}", ["rival", "broker"])
    result, prompts = played(episode["task"]["data"]["seed"], [None, None, None, "broker"])
    assert_is_the_game(episode, [0, 1, 2], result)
    trained = {each["info"]["seat"]: each["agent"]["trainable"] for each in episode["traces"]}
    assert trained == {0: True, 1: True, 2: False}
    assert conversations(other) == [[each] for each in prompts[2]]
    assert len(model.requests) == len(prompts[0] + prompts[1])


def test_a_seat_out_of_turns_plays_on_by_the_defaults(games, model):
    model.usually = saying("Hm")
    (episode,) = games("-n 1 --env.agent.max-turns 2")
    result, prompts = played(episode["task"]["data"]["seed"], [None, *MIXED], lambda _: None)
    assert_is_the_game(episode, [0], result)
    assert len(model.requests) == 2
    assert episode["traces"][0]["metrics"]["defaults"] == len(prompts[0]) / 2


@pytest.mark.parametrize("taskset", ["games", "positions"])
def test_a_servers_failure_is_no_score(run, games, model, positions_file, taskset):
    model.usually = answering(400, '{"error": {"message": "no such model"}}')
    on_positions = f"gridfound-positions --env.taskset.file {positions_file} -n 1"
    (episode,) = games("-n 1") if taskset == "games" else run(on_positions)
    assert not episode["ok"] and "no such model" in json.dumps(episode)
    assert not any(episode["traces"][0].get("rewards", {}).values())


@pytest.mark.parametrize(
    ("opponents", "words"), [(["brokr"], "Did you mean 'broker'"), (["broker"] * 4, "no seat")]
)
def test_a_wrong_table_is_named_before_any_call(games, model, opponents, words):
    with pytest.raises(ValueError, match=words):
        games("-n 1", opponents)
    assert not model.requests


@pytest.mark.parametrize(("taskset", "key"), [("games", "split"), ("positions", "file")])
def test_no_default_lets_training_and_test_share_their_tasks(run, taskset, key):
    with pytest.raises(ValueError, match=f"--env.taskset.{key}"):
        run(f"gridfound-{taskset} -n 1")
