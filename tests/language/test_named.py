"""`llm:NAME=MODEL`: a model with an address, a key and options of its own."""

import json
import pickle
from pathlib import Path

import pytest

from gridfound_agents.cli import main
from gridfound_agents.language.player import llm
from language.mock import KEY, answering, ask, completion

OWN_KEY = "sk-another-made-up-key"


def keys(server):
    return {each.headers["authorization"] for each in server.requests}


def test_models_on_three_servers_meet_and_no_key_reaches_another_or_a_file(
    server, new_server, monkeypatch, capsys
):
    hosted, local = new_server(), new_server()
    for name, value in {
        "OPTIONS": '{"temperature": 1}',
        "CACHE": "kept",
        "HOSTED_URL": hosted.url,
        "HOSTED_KEY": OWN_KEY,
        "HOSTED_OPTIONS": '{"reasoning_effort": "low"}',
        "MY_BOX_URL": local.url,
    }.items():
        monkeypatch.setenv(f"GRIDFOUND_LLM_{name}", value)
    hosted.script = [answering(200, completion(OWN_KEY, reasoning=OWN_KEY))]
    table = "--policy llm:my_box=m --opponents llm:hosted=m llm:m broker --rule quarters=1"
    files = "--json r.json --transcripts t.jsonl --replays best"
    assert main(f"evaluate {table} --games 1 {files}".split()) == 0
    assert keys(server) == {f"Bearer {KEY}"} and keys(hosted) == {f"Bearer {OWN_KEY}"}
    assert keys(local) == {None}
    found = json.loads(Path("r.json").read_text())["text_players"]
    for name, mock, options in (
        ("llm:m", server, {"temperature": 1}),
        ("llm:my_box=m", local, {"temperature": 1}),
        ("llm:hosted=m", hosted, {"reasoning_effort": "low"}),
    ):
        asked, sent = found[name]["server"], mock.requests[0].body
        assert (asked["url"], asked["model"], asked["options"]) == (mock.url, "m", options)
        assert sent == {"model": "m", "messages": sent["messages"], **options}
        assert found[name]["calls"] == len(mock.requests)
    written = [each.read_bytes() for each in Path().rglob("*") if each.is_file()]
    written += ["".join(capsys.readouterr()).encode(), pickle.dumps(llm("hosted=m"))]
    assert not any(key.encode() in each for each in written for key in (KEY, OWN_KEY))


def test_a_name_with_only_options_shares_the_address_and_its_key(server, monkeypatch):
    monkeypatch.setenv("GRIDFOUND_LLM_HOT_OPTIONS", '{"temperature": 2}')
    ask(model="hot=runs/epoch=3")
    assert (server.requests[0].body["model"], keys(server)) == ("runs/epoch=3", {f"Bearer {KEY}"})


@pytest.mark.parametrize("model", ["runs/epoch=3", "@cf/org/model", "model@q4:7b"])
def test_a_models_own_name_is_left_alone(server, model):
    ask(model=model)
    assert server.requests[0].body["model"] == model


@pytest.mark.parametrize(
    ("variables", "model", "words"),
    [
        ({}, "box=m", "needs GRIDFOUND_LLM_BOX_URL"),
        ({"BOX_OPTIONS": "{}"}, "box=", "name the model"),
        ({"BOX_URL": ""}, "box=m", "set GRIDFOUND_LLM_BOX_URL"),
        ({"BOX_OPTIONS": "{}", "BOX_KEY": OWN_KEY}, "box=m", "KEY needs GRIDFOUND_LLM_BOX_URL"),
        ({"BOX_OPTIONS": "{}", "BOX_CALL": "5"}, "box=m", "Did you mean 'GRIDFOUND_LLM_BOX_CALLS"),
        ({"MAX_CALLS": "5"}, "m", "Did you mean 'GRIDFOUND_LLM_CALLS"),
        ({"API_KEY": OWN_KEY}, "m", "Did you mean 'GRIDFOUND_LLM_KEY"),
    ],
)
def test_a_mistake_never_means_the_shared_server(server, monkeypatch, variables, model, words):
    for name, value in variables.items():
        monkeypatch.setenv(f"GRIDFOUND_LLM_{name}", value)
    with pytest.raises(ValueError, match=words):
        llm(model)
