"""One call of `llm:MODEL`: its request, its failures, its key and its cache."""

import contextlib
import pickle
import random
import shutil
import sqlite3
import traceback
from pathlib import Path

import pytest

from gridfound_agents.language.cache import FILE, ReplyCache, digest
from gridfound_agents.language.completions import Completion
from gridfound_agents.language.player import llm
from gridfound_agents.language.server import ServerError
from gridfound_env.text.schemas import strict
from language.mock import KEY, PROMPT, answering, ask, completion

FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_a_request_holds_the_model_the_prompt_and_the_options(server, monkeypatch):
    monkeypatch.setenv("GRIDFOUND_LLM_OPTIONS", '{"temperature": 0, "top_k": 5}')
    assert '"claim"' in ask()
    messages = [{"role": "user", "content": PROMPT}]
    expected = {"model": "Org/Model:7b", "messages": messages, "temperature": 0, "top_k": 5}
    assert (server.requests[0].path, server.requests[0].body) == ("/v1/chat/completions", expected)
    monkeypatch.setenv("GRIDFOUND_LLM_SCHEMA", "1")
    ask()
    asked = server.requests[1].body["response_format"]["json_schema"]
    assert asked == {"name": "grant", "strict": True, "schema": strict(PROMPT.schema)}


def silent(request):
    request.server.stopping.wait()


def dribbling(request):
    request.send_response(200)
    request.end_headers()
    while not request.server.stopping.wait(0.1):
        request.wfile.write(b" ")


FAILURES = {
    "answered 500": answering(500, "oops"),
    "answered 429": answering(429, retry_after="soon"),
    "cannot be reached": lambda request: None,
    "reply: <html>": answering(200, "<html>"),
    'reply: "busy"': answering(200, '"busy"'),
    'reply: {"choices": ': answering(200, '{"choices": []}'),
    'reply: {"error"': answering(200, '{"error": "overloaded"}'),
    'reply: .*{"content": 5': answering(200, completion(5)),
}


@pytest.mark.parametrize("words", FAILURES)
def test_a_passing_failure_is_tried_again_and_a_lasting_one_is_an_error(server, words):
    server.script = [FAILURES[words]] * 4
    assert '"claim"' in ask() and len(server.requests) == 5
    server.usually = FAILURES[words]
    with pytest.raises(ServerError, match=words):
        ask(model="another")
    assert len(server.requests) == 10


def test_the_pause_is_the_one_that_the_server_asks_for(server, monkeypatch):
    pauses = []
    monkeypatch.setattr("openai._base_client.time.sleep", pauses.append)
    asking = [{"retry_after": 3.5}, {"retry_after_ms": 1500}, {"retry_after": 90}]
    server.script = [answering(200 if at else 429, **each) for at, each in enumerate(asking)]
    ask()
    assert pauses == pytest.approx([3.5, 1.5, 90], abs=0.4)


def test_retries_leave_the_generator_of_seeded_games_alone(server):
    server.script, before = [answering(503), lambda request: None], random.getstate()
    ask()
    assert random.getstate() == before and len(server.requests) == 3


@pytest.mark.parametrize("behaviour", [silent, dribbling])
def test_a_reply_that_never_ends_times_out(server, monkeypatch, behaviour):
    monkeypatch.setenv("GRIDFOUND_LLM_TIMEOUT", "1")
    monkeypatch.setenv("GRIDFOUND_LLM_RETRIES", "0")
    server.usually = behaviour
    with pytest.raises(ServerError, match="no reply in 1 s"):
        ask()


@pytest.mark.parametrize(
    ("content", "text"),
    [(None, ""), ([{"type": "text", "text": "a"}, {"text": "b"}], "ab"), ("\ud800\x00", "?\x00")],
)
def test_odd_content_is_still_a_reply(server, content, text):
    server.usually = answering(200, completion(content))
    assert ask() == ask() == text


def test_a_refusal_is_not_tried_again_and_does_not_repeat_the_key(server):
    server.usually = answering(401, f"{KEY} is no key")
    with pytest.raises(ServerError, match=r"401: \(the key\) is no key") as raised:
        ask()
    assert KEY not in "".join(traceback.format_exception(raised.value))
    assert len(server.requests) == 1 and raised.value.__context__ is None


def test_the_key_goes_to_the_address_alone(server, new_server, monkeypatch):
    other = new_server()
    for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, other.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    server.usually = answering(307, location=f"{other.url}/chat/completions")
    with pytest.raises(ServerError, match="307"):
        ask()
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}" and not other.requests
    assert KEY.encode() not in pickle.dumps(llm("m"))


def test_what_is_set_for_openai_goes_to_no_other_server(server, monkeypatch):
    monkeypatch.delenv("GRIDFOUND_LLM_KEY")
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: private")
    ask()
    headers = server.requests[0].headers
    assert "private" not in str(headers) and "authorization" not in headers


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("URL", "", "set GRIDFOUND_LLM_URL"),
        ("URL", "127.0.0.1:8080", "set GRIDFOUND_LLM_URL"),
        ("URL", "http://127.0.0.1:port/v1", "set GRIDFOUND_LLM_URL"),
        ("URL", f"http://me:{KEY}@127.0.0.1/v1", "no password"),
        ("KEY", f"{KEY}\nx", "a character that no key has"),
        ("CALLS", "many", "GRIDFOUND_LLM_CALLS must be a whole number"),
        ("CALL", "5", "Did you mean 'GRIDFOUND_LLM_CALLS'"),
        ("OPTIONS", "temperature=0", "a JSON object"),
        ("OPTIONS", '{"temperature": NaN}', "a JSON object"),
        ("OPTIONS", f'{{"api_key": "{KEY}"}}', "written into results"),
        ("OPTIONS", '{"stream": true}', "without model, messages or stream"),
    ],
)
def test_a_bad_variable_is_named_before_any_call(server, monkeypatch, name, value, words):
    monkeypatch.setenv(f"GRIDFOUND_LLM_{name}", value)
    with pytest.raises(ValueError, match=words) as raised:
        llm("m")
    assert KEY not in str(raised.value)


def test_failed_calls_count_toward_the_budget_and_cached_replies_do_not(server, monkeypatch):
    monkeypatch.setenv("GRIDFOUND_LLM_CACHE", "kept")
    reply = ask()
    monkeypatch.setenv("GRIDFOUND_LLM_CALLS", "2")
    server.usually = answering(500)
    with pytest.raises(ServerError, match="budget of 2 calls"):
        ask(model="another")
    monkeypatch.setenv("GRIDFOUND_LLM_CALLS", "0")
    assert ask() == reply and len(server.requests) == 3


def test_a_damaged_cache_is_named(server, monkeypatch):
    monkeypatch.setenv("GRIDFOUND_LLM_CACHE", ".")
    Path(FILE).write_text("not a database, and long enough to be read")
    with pytest.raises(OSError, match=FILE):
        ask()


@pytest.mark.parametrize(
    ("file", "more"),
    [("replies-v1.sqlite", ("", "", "")), ("replies-v2.sqlite", ("cut_off", "Hm.", "m-1"))],
)
def test_a_stored_cache_opens_and_its_first_reply_stands(tmp_path, file, more):
    shutil.copy(FIXTURES / file, tmp_path)
    request = {"model": "m", "messages": [{"role": "user", "content": "Your grant."}]}
    name = digest("http://127.0.0.1:8080/v1", request)
    kept = ReplyCache(tmp_path / FILE).keep(name, Completion("later", 1, 1))
    assert kept == ('{"claim": "B3"}', 12, 7, *more)


def test_an_empty_reply_of_version_1_may_be_a_failure_and_is_asked_again(tmp_path):
    old = shutil.copy(FIXTURES / "replies-v1.sqlite", tmp_path)
    with contextlib.closing(sqlite3.connect(old)) as database, database:
        database.execute("INSERT INTO replies VALUES ('outage', '', 0, 0)")
    assert ReplyCache(tmp_path / FILE).get("outage") is None
