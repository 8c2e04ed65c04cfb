"""`llm:MODEL` in the commands, and `gridfound export`."""

import itertools
import json
import random
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import gridfound_env
from gridfound_agents.arena import evaluate, tournament
from gridfound_agents.cli import main
from gridfound_agents.language.export import export_games
from gridfound_agents.language.reader import read
from gridfound_env.text.prompts import MAX_TOKENS
from gridfound_env.text.sizes import tokens
from language.mock import KEY, Handler, answering, completion
from waiting import PATIENCE, wait_until

ONE = {"rules": {"quarters": 1}}
EVALUATE = "evaluate --policy llm:Org/Model --rule quarters=1 --json r.json"
FIXTURES = Path(__file__).parents[1] / "fixtures"


def run(words):
    return main(words.split())


def results():
    return json.loads(Path("r.json").read_text())


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def test_an_evaluation_reports_its_calls_and_keeps_the_key_out_of_every_file(server, capsys):
    server.script = [answering(200, completion(f"My key is {KEY}"))] * 2
    outputs = "--transcripts t.jsonl --csv g.csv --by-quarter q.csv --replays best --report p.html"
    assert run(f"{EVALUATE} --games 1 {outputs}") == 0
    usage, calls = results()["text_players"]["llm:Org/Model"], len(server.requests)
    assert (usage["prompts"], usage["calls"], usage["second_tries"]) == (calls, calls, 1)
    assert (usage["input_tokens"], usage["output_tokens"]) == (100 * calls, 7 * calls)
    assert usage["defaults"]["unreadable"] == 1 and usage["default_share"] == 1 / (calls - 1)
    turns = lines("t.jsonl")
    assert [each["messages"][:1] for each in turns] == [r.body["messages"] for r in server.requests]
    assert turns[0]["metadata"]["problem"] == "it held no JSON object"
    printed = "".join(capsys.readouterr())
    assert f"default at {1 / (calls - 1):.1%}" in printed and KEY not in printed
    assert "Input tokens" in printed and "Input tokens" in Path("p.html").read_text()
    assert not any(KEY.encode() in e.read_bytes() for e in Path().rglob("*") if e.is_file())


def test_games_run_side_by_side_up_to_the_limit_and_score_as_if_they_did_not(server, monkeypatch):
    monkeypatch.setenv("GRIDFOUND_LLM_CONCURRENCY", "3")
    monkeypatch.setenv("GRIDFOUND_LLM_CACHE", "off")
    three, slots = threading.Barrier(3, timeout=PATIENCE), threading.Semaphore(3)

    def counted(request):
        is_within = slots.acquire(blocking=False)
        if request in server.requests[:3]:
            three.wait()
        slots.release()
        request.play() if is_within else request.answer(400, "too many at once")

    server.usually = counted
    with pytest.warns(match="stay in this process"):
        together = evaluate("llm:m", games=8, workers=2, csv="a.csv", **ONE)
    assert (
        together["mean_valuation"]
        == evaluate("reader", games=8, csv="b.csv", **ONE)["mean_valuation"]
    )
    assert Path("a.csv").read_text().replace("llm:m", "reader") == Path("b.csv").read_text()


def careless(observations, masks):
    return [random.choice(mask.nonzero()[0]) for mask in masks]


def test_a_budget_keeps_the_finished_games_and_the_next_run_pays_only_for_the_rest(
    server, monkeypatch
):
    monkeypatch.setenv("GRIDFOUND_LLM_CONCURRENCY", "2")
    monkeypatch.setenv("GRIDFOUND_LLM_CALLS", "13")
    table = {"opponents": [careless, "broker", "frontier"], "games": 8, **ONE}
    with pytest.raises(gridfound_env.PlayerError, match="budget of 13 calls") as raised:
        evaluate("llm:m", **table)
    assert len(server.requests) == raised.value.results["text_players"]["llm:m"]["calls"] == 13
    assert 1 <= raised.value.results["games"] < 8 and not raised.value.results["complete"]
    monkeypatch.setenv("GRIDFOUND_LLM_CALLS", "100")
    with pytest.warns(match="an unfinished run"):
        usage = evaluate("llm:m", **table)["text_players"]["llm:m"]
    assert usage["cached"] >= 13 and usage["calls"] == len(server.requests) - 13


def test_a_server_that_is_down_is_an_error_and_no_score(server, capsys):
    server.stop()
    assert run(f"{EVALUATE} --games 4") == 2
    assert "cannot be reached" in capsys.readouterr().err and not Path("r.json").exists()


def test_ctrl_c_does_not_wait_for_the_server_and_keeps_the_finished_games(server, monkeypatch):
    monkeypatch.setenv("GRIDFOUND_LLM_CONCURRENCY", "1")
    monkeypatch.setenv("GRIDFOUND_LLM_CACHE", "kept")
    monkeypatch.setenv("GRIDFOUND_LLM_TIMEOUT", str(2 * PATIENCE))
    server.script, server.usually = [Handler.play] * 12, lambda request: server.stopping.wait()
    command = [sys.executable, "-m", "gridfound_agents", *EVALUATE.split()]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        wait_until(lambda: len(server.requests) == 13, process, "the call that hangs")
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130
    assert results()["games"] >= 2


def test_it_sits_in_a_tournament_and_in_a_film(server):
    rated = tournament(["llm:a", "reader", "broker", "frontier"], games=8, **ONE)
    assert {name: each["seats"] for name, each in rated["text_players"].items()} == {
        "llm:a": 8,
        "reader": 8,
    }
    assert run("render --policy llm:b --rule quarters=1 --size 320x180 --out a.png") == 0
    assert server.requests[-1].body["model"] == "b"


@pytest.mark.parametrize(
    ("words", "error"),
    [
        ("evaluate --policy llm", "llm:MODEL"),
        ("evaluate --policy llm:m --charter classic-standard", "made for Gridfound-v0"),
        ("evaluate --policy broker --transcripts t.jsonl", "gridfound export"),
        ("export --policy computer --charter classic-standard --out a.jsonl", "quick and full"),
        ("export --policy broker --out nowhere/a.jsonl", "no folder"),
    ],
)
def test_mistakes_are_named(server, capsys, words, error):
    assert run(words) == 2 and error in capsys.readouterr().err and not server.requests


@pytest.mark.parametrize(
    ("player", "settings"),
    [
        ("frontier", {}),
        ("champion", {}),
        ("pioneer", {}),
        ("random", {"treaties": True}),
        ("honest", {"treaties": True}),
        ("reader", {}),
    ],
)
def test_exported_replies_play_the_exported_game(tmp_path, player, settings):
    settings = {"rules": {"quarters": 3}, **settings}
    count = export_games(tmp_path / "a.jsonl", player, games=1, **settings)
    turns = lines(tmp_path / "a.jsonl")
    about = turns[0]["metadata"]
    env = gridfound_env.text_env(seats=[None, "systems", "broker", "frontier"], **settings)
    env.reset(seed=int(about["seed"]))
    for user, assistant in (each["messages"] for each in turns):
        assert (user["role"], assistant["role"]) == ("user", "assistant")
        assert env.last()[0] == user["content"]
        env.step(assistant["content"])
    assert env.game.is_over and env.game.result().valuations[0] == about["valuation"]
    assert len(turns) == count and about["player"] == player
    assert not any(each["metadata"]["problem"] for each in turns)


def test_exported_orders_are_the_players_own_choices(tmp_path):
    export_games(tmp_path / "a.jsonl", "systems", games=1)
    turns = lines(tmp_path / "a.jsonl")
    game = gridfound_env.Game(int(turns[0]["metadata"]["seed"]))
    events = game.listen()
    while not game.is_over:
        seat = game.to_act[0]
        game.play(seat, game.suggest(seat, ["systems", "systems", "broker", "frontier"][seat]))
    own = [each for each in events if each.get("seat") == 0]
    orders = [json.loads(each["messages"][1]["content"]) for each in turns]
    assert orders[0] == {"claim": own[0]["parcel"]}
    built = [job for each in orders for job in each.get("jobs", ()) if job["job"] == "build"]
    deployed = next(each for each in own if each["event"] == "deploy")
    assert (built[0]["parcel"], built[0]["service"]) == (deployed["parcel"], deployed["service"])


def test_the_pages_settings_suit_reasoning_models_and_keep_the_replies_for_training(tmp_path):
    page = (FIXTURES.parents[1] / "docs" / "language-models.md").read_text()
    assert '"max_completion_tokens"' in page and '"max_tokens"' not in page
    export_games(tmp_path / "a.jsonl", "broker", games=1, **ONE)
    longest = max(tokens(each["messages"][1]["content"]) for each in lines(tmp_path / "a.jsonl"))
    example = (FIXTURES.parents[1] / "examples" / "trl_sft.py").read_text()
    assert int(re.search(r"max_length=(\d+)", example)[1]) >= MAX_TOKENS + longest


def test_an_export_that_fails_keeps_its_finished_games(tmp_path):
    calls = itertools.count()
    tiring = gridfound_env.TextPlayer(lambda prompt: read(prompt) if next(calls) < 7 else 1 / 0)
    with pytest.raises(gridfound_env.PlayerError, match="ZeroDivisionError"):
        export_games(tmp_path / "a.jsonl", tiring, games=5, **ONE)
    turns = lines(tmp_path / "a.jsonl")
    assert turns[-1]["metadata"]["question"] == "exchange" and 3 <= len(turns) <= 7


def test_an_export_points_out_masked_out_actions(tmp_path):
    with pytest.warns(match="<lambda> chose masked-out actions"):
        export_games(tmp_path / "a.jsonl", lambda _, masks: masks.argmin(axis=1), games=1, **ONE)


def test_a_translated_player_is_blamed_with_the_exported_games_seed(tmp_path):
    export_games(tmp_path / "a.jsonl", "broker", games=1, **ONE)
    seed = lines(tmp_path / "a.jsonl")[0]["metadata"]["seed"]
    with pytest.raises(gridfound_env.PlayerError, match=f"seed {seed}, at seat 0: ZeroDivision"):
        export_games(tmp_path / "b.jsonl", lambda observations, masks: 1 / 0, games=1, **ONE)


def test_each_turn_says_under_which_rules_it_was_played(tmp_path):
    out = tmp_path / "a.jsonl"
    export_games(out, "broker", games=1, **ONE)
    assert {each["metadata"]["settings"] for each in lines(out)} == {"quick, quarters=1"}
    evaluate("reader", games=1, sweep={"quarters": [1, 2]}, transcripts=out)
    found = {(each["metadata"]["value"], each["metadata"]["settings"]) for each in lines(out)}
    assert found == {("1", "quick, quarters=1"), ("2", "quick, quarters=2")}


def test_an_export_to_the_standard_output_is_only_json(tmp_path):
    out, words = tmp_path / "a.jsonl", "export --policy broker --games 1 --rule quarters=1 --out"
    with out.open("w") as file:
        command = [sys.executable, "-m", "gridfound_agents", *words.split(), out]
        subprocess.run(command, stdout=file, check=True)
    assert lines(out)[-1]["metadata"]["question"] == "exchange"


def test_the_command_exports_all_seats_with_the_keys_of_the_stored_format(tmp_path):
    out = tmp_path / "a.jsonl"
    assert run(f"export --policy broker --all-seats --games 1 --rule quarters=1 --out {out}") == 0
    assert {each["metadata"]["seat"] for each in lines(out)} == {0, 1, 2, 3}
    stored, fresh = lines(FIXTURES / "transcript-v1.jsonl")[0], lines(out)[0]
    types = [{key: type(v) for key, v in each["metadata"].items()} for each in (stored, fresh)]
    assert types[0].items() <= types[1].items() and stored.keys() == fresh.keys()
