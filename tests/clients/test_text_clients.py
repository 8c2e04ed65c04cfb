"""The text env through OpenEnv's own client, and its schemas through another validator."""

import json
import runpy
import socket
import threading
from pathlib import Path

import jsonschema
import pytest
import uvicorn
from openenv import GenericEnvClient

import gridfound_env
from gridfound_agents.language.reader import read
from gridfound_env.text.schemas import strict
from text.helpers import example

SERVER = Path(__file__).parents[2] / "examples" / "openenv_server.py"
# 1,250 credits, 5 coolant at 30 and 4 power at 25.
OPENING_VALUATION = 1500


@pytest.fixture
def address():
    server = uvicorn.Server(uvicorn.Config(runpy.run_path(str(SERVER))["app"], log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.mark.parametrize(
    "action",
    [lambda text: {"reply": text}, json.loads, lambda text: {"reply": json.loads(text)}],
    ids=["text", "orders", "orders under reply"],
)
def test_openenvs_client_plays_the_same_game_and_sees_its_true_return(address, action):
    here = gridfound_env.text_env(seats=[None, "systems", "broker", "frontier"])
    here.reset(seed=5, options={"rules": {"quarters": 2}})
    total = 0
    with GenericEnvClient(base_url=address, message_timeout_s=600).sync() as env:
        result = env.reset(seed=5, rules={"quarters": 2})
        while not result.done:
            assert result.observation["prompt"] == here.last()[0]
            reply = read(result.observation["prompt"])
            here.step(reply)
            result = env.step(action(reply))
            total += result.reward
    assert not any(result.observation["defaults"].values())
    assert total == pytest.approx(
        (here.game.result().valuations[0] - OPENING_VALUATION) / 1000, abs=1e-4
    )


def test_any_json_that_a_model_writes_is_a_bad_reply_and_no_error(address):
    with GenericEnvClient(base_url=address, message_timeout_s=600).sync() as env:
        env.reset(seed=5)
        for action in ({}, {"metadata": 1}, {"reply": 7}, {"reply": None}):
            result = env.step(action)
    defaults = {"empty": 0, "unreadable": 1, "invalid": 1, "refused": 0}
    assert result.observation["defaults"] == defaults
    # verifiers puts a reply in prose under the schema's one required key.
    assert runpy.run_path(str(SERVER))["Reply"].model_json_schema()["required"] == ["reply"]


def test_the_schemas_are_json_schemas_that_the_examples_and_the_reader_satisfy():
    env, questions = gridfound_env.text_env(treaties=True, rules={"quarters": 3}), set()
    env.reset(seed=1)
    while not env.game.is_over:
        prompt = env.last()[0]
        questions.add(prompt.question)
        for orders in (example(prompt), read(prompt)):
            jsonschema.validate(json.loads(orders), prompt.schema)
        jsonschema.Draft202012Validator.check_schema(strict(prompt.schema))
        assert not jsonschema.Draft202012Validator(prompt.schema).is_valid({"other": 1})
        env.step(read(prompt))
    assert questions == {"talk", "grant", "lot", "shift", "exchange"}
