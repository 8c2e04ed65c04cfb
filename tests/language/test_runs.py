"""What a run pays for, what it keeps, and what its result says of both."""

import json
import threading
from pathlib import Path

import pytest

from gridfound_agents.arena import evaluate, mix
from gridfound_agents.cli import main
from gridfound_agents.language.export import export_games
from gridfound_agents.language.player import Model
from gridfound_env import PlayerError, text_env
from language.mock import KEY, Handler, answering, choosing, completion
from text.helpers import play
from waiting import PATIENCE

pytestmark = pytest.mark.filterwarnings("ignore::gridfound_env.plumbing.notices.Notice")
ONE = {"rules": {"quarters": 1}}
OUTAGE = choosing(message={"content": ""}, finish_reason="error", error={"code": 502})


def usage(**more):
    return evaluate("llm:m", **{"games": 1, **ONE, **more})["text_players"]["llm:m"]


def prompts(server):
    return [each.body["messages"][0]["content"] for each in server.requests]


def test_an_outage_is_no_score_and_a_rerun_asks_the_healthy_server(server, capsys):
    words = ["evaluate", "--policy", "llm:m", "--games", "1", "--rule", "quarters=1"]
    server.script = [answering(200, OUTAGE)] * 5
    assert main([*words, "--json", "r.json"]) == 2
    assert "502" in capsys.readouterr().err and not Path("r.json").exists()
    found = usage()
    assert (found["cached"], found["default_share"]) == (0, 0)


def test_new_weights_behind_the_same_name_get_their_own_score(server):
    assert usage()["default_share"] == 0
    server.usually = answering(200, completion("I pass"))
    found = usage()
    assert (found["cached"], found["default_share"]) == (0, 1)
    assert not list(Path("own").rglob("*.sqlite"))


def test_a_named_folder_keeps_a_finished_runs_replies_and_their_reuse_is_noted(server, monkeypatch):
    monkeypatch.setenv("GRIDFOUND_LLM_CACHE", "kept")
    first = usage()
    result = evaluate("llm:m", games=1, **ONE)
    again = result["text_players"]["llm:m"]
    assert sum("reuses the replies of earlier runs" in note for note in result["notes"]) == 1
    assert (again["calls"], again["cached"]) == (0, first["calls"])
    assert again["input_tokens"] == first["input_tokens"]


@pytest.mark.parametrize(
    "command",
    ["evaluate --games 1", "export --games 1 --out a.jsonl", "render --size 320x180 --out a.png"],
)
def test_an_unfinished_run_goes_on_once_and_says_so(server, capsys, command):
    def run():
        server.requests.clear()
        return main(f"{command} --policy llm:m --rule quarters=1".split()), len(server.requests)

    server.script = [Handler.play, Handler.play, answering(401)]
    assert run() == (2, 3)
    status, rest = run()
    assert status == 0 and "replies of an unfinished run" in capsys.readouterr().err
    assert run() == (0, rest + 2) and "reuses" not in capsys.readouterr().err


def test_an_unfinished_runs_replies_are_not_another_runs(server):
    server.script = [Handler.play, answering(401)]
    with pytest.raises(PlayerError):
        usage()
    assert usage(games=2)["cached"] == 0


def test_a_long_lived_opponent_is_asked_anew_in_each_game(server):
    env = text_env(seats=[None, "llm:m", "broker", "frontier"], **ONE)
    for _ in range(2):
        env.reset(seed=0)
        play(env, lambda prompt: "")
    with pytest.warns(match=f"made {len(server.requests)} calls"):
        env.close()
    assert len(server.requests) == 2 * len(set(prompts(server)))


def test_games_that_ask_the_same_at_once_pay_once(server, monkeypatch):
    # No reply comes until both games have asked.
    both, asking, once = threading.Event(), [], Model._once

    def counted(*arguments):
        asking.append(1)
        if len(asking) == 2:
            both.set()
        return once(*arguments)

    monkeypatch.setattr(Model, "_once", counted)
    server.usually = lambda request: both.wait(PATIENCE) and request.play()
    with pytest.warns(match="only silences chat"):
        found = usage(sweep={"talk": ["open", "mute"]})
    assert found["calls"] == found["cached"] == len(server.requests) == len(set(prompts(server)))
    assert found["input_tokens"] == 100 * found["calls"]


@pytest.mark.parametrize(
    "contest",
    [
        lambda: evaluate("llm:m", games=1, treaties=True, talk="shuffle", **ONE),
        lambda: evaluate("llm:m", games=1, sweep={"treaties": [False, True]}, **ONE),
        lambda: mix("llm:m", "broker", games=1, **ONE),
    ],
    ids=["donor games", "two rulesets", "a mix"],
)
def test_every_call_is_counted(server, contest):
    paid_for = json.loads(OUTAGE) | {"usage": {"prompt_tokens": 100}}
    server.script = [answering(200, json.dumps(paid_for)), answering(503)]
    found, answered = contest()["text_players"]["llm:m"], len(server.requests) - 2
    assert (found["calls"], found["failed_calls"]) == (answered, 2)
    assert (found["input_tokens"], found["output_tokens"]) == (100 * (answered + 1), 7 * answered)


def test_thinking_that_shows_only_in_the_total_is_counted(server):
    counts = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 607}
    server.usually = answering(200, json.dumps(json.loads(completion("")) | {"usage": counts}))
    assert usage()["output_tokens"] == 507 * len(server.requests)


def test_a_result_says_how_the_model_was_asked(server, monkeypatch):
    monkeypatch.setenv("GRIDFOUND_LLM_OPTIONS", '{"temperature": 0.3}')
    usage(json="r.json")
    assert json.loads(text := Path("r.json").read_text())["text_players"]["llm:m"]["server"] == {
        "url": server.url,
        "model": "m",
        "options": {"temperature": 0.3},
        "schema": False,
        "answered_as": ["snapshot-1"],
    }
    assert KEY not in text


def test_unfinished_replies_get_a_second_try_and_are_counted_and_noted(server):
    draft = answering(200, completion('{"claim": "A1"}', "length"))
    filtered = answering(200, choosing(finish_reason="content_filter: SAFETY"))
    server.script = [draft, Handler.play, filtered, filtered]
    result = evaluate("llm:m", games=1, **ONE)
    found = result["text_players"]["llm:m"]
    assert "it was cut off" in prompts(server)[1]
    assert (found["cut_off"], found["blocked"], found["second_tries"]) == (1, 2, 2)
    assert sum(found["defaults"].values()) == 1
    cut, withheld = (note for note in result["notes"] if "llm:m" in note)
    assert cut.startswith("1 of llm:m's replies were cut off") and withheld.startswith("2 of")


def test_an_export_says_what_it_cost(server):
    with pytest.warns(match="llm:m made") as caught:
        turns = export_games("a.jsonl", "llm:m", games=2, **ONE)
    assert f"made {turns} calls" in str(caught[-1].message) and len(server.requests) == turns
