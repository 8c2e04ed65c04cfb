"""Only a model's finished answer is played, whatever shape its server sends it in."""

import json

import pytest

import gridfound_env
from gridfound_agents.language.server import ServerError
from gridfound_env.text.replies import BadReplyError, read_orders
from language.mock import PROMPT, answering, ask, choosing, completion

ORDERS = '{"claim": "A1"}'
DRAFT = {"content": ORDERS}
FAILURES = {
    "an error in the choice": choosing(
        message={"content": ""}, finish_reason="error", error={"code": 502}
    ),
    "an error beside a stop": choosing(message=DRAFT, finish_reason="stop", error={"code": 502}),
    "an error beside the choices": json.dumps(json.loads(completion(ORDERS)) | {"error": "down"}),
    "only an error": '  \n{"error": {"code": 429, "message": "busy upstream"}}',
    "an abort": choosing(message=DRAFT, finish_reason="abort"),
    "a lack of resources": choosing(message=DRAFT, finish_reason="insufficient_system_resource"),
    "a model that only loaded": choosing(message={"content": ""}, finish_reason="load"),
    "a model that never ran": choosing(message={"content": ""}, finish_reason=None),
    "an empty choice": choosing(),
    "null choices": '{"choices": null}',
}


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failure_under_status_200_is_tried_again_and_is_never_a_reply(
    server, monkeypatch, failure
):
    monkeypatch.setenv("GRIDFOUND_LLM_CACHE", "kept")
    server.script = [answering(200, FAILURES[failure])] * 6
    with pytest.raises(ServerError, match="answered 200 with no finished reply"):
        ask()
    assert '"claim"' in ask() and len(server.requests) == 7


@pytest.mark.parametrize(
    ("status", "body", "ending"),
    [
        (200, choosing(message=DRAFT, finish_reason="length"), "cut_off"),
        (200, choosing(message=DRAFT, finish_reason="model_length"), "cut_off"),
        (200, choosing(message=DRAFT, finish_reason="MAX_TOKENS"), "cut_off"),
        (200, choosing(message=DRAFT, finish_reason="model_context_window_exceeded"), "cut_off"),
        (200, choosing(finish_reason="length"), "cut_off"),
        (200, completion(f"<think>{ORDERS}"), "cut_off"),
        (200, choosing(finish_reason="content_filter: PROHIBITED_CONTENT"), "blocked"),
        (200, choosing(message=None, finish_reason="content_filter: RECITATION"), "blocked"),
        (200, choosing(message=DRAFT, finish_reason="content_filter"), "blocked"),
        (200, choosing(message=DRAFT, finish_reason="refusal"), "blocked"),
        (200, choosing(message={"refusal": "No."}, finish_reason="stop"), "blocked"),
        (400, '{"error": {"code": "content_filter"}}', "blocked"),
        (403, '{"error": {"code": 403, "metadata": {"flagged_input": "x"}}}', "blocked"),
    ],
)
def test_an_unfinished_reply_is_a_bad_one_and_stays_so_in_the_cache(
    server, monkeypatch, status, body, ending
):
    monkeypatch.setenv("GRIDFOUND_LLM_CACHE", "kept")
    server.usually = answering(status, body)
    for reply in (ask(), ask()):
        with pytest.raises(BadReplyError) as raised:
            read_orders(reply, PROMPT.schema)
        assert raised.value.ending == ending
    assert len(server.requests) == 1


THOUGHT = '{"claim": "E9"}'
TEXT = {"type": "text", "text": ORDERS}
SHAPES = [
    {"content": ORDERS, "reasoning": THOUGHT},
    {"content": ORDERS, "reasoning": None, "reasoning_content": THOUGHT, "refusal": None},
    {"content": ORDERS, "reasoning_details": [{"text": THOUGHT}, {"data": "sealed"}]},
    {"content": [TEXT, {"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]}]},
    {"content": [TEXT, {"type": "reasoning", "text": THOUGHT}]},
    {"content": [TEXT, {"text": THOUGHT, "thought": True}]},
]


@pytest.mark.parametrize("message", SHAPES)
@pytest.mark.parametrize("reason", ["stop", "eos_token", "end_turn", None])
def test_reasoning_is_not_the_answer(server, message, reason):
    server.usually = answering(200, choosing(message=message, finish_reason=reason))
    assert read_orders(ask(), PROMPT.schema) == {"claim": "A1"}


def test_reasoning_alone_is_an_empty_reply(server):
    message = {"content": None, "reasoning_content": THOUGHT}
    server.usually = answering(200, choosing(message=message, finish_reason="stop"))
    assert ask() == ""


def test_a_model_outside_a_result_says_what_it_cost_and_what_was_cut_off(server):
    server.script = [answering(200, completion(ORDERS, "length"))] * 2
    with pytest.warns() as caught:
        gridfound_env.Replay.record(["llm:m", *["broker"] * 3], rules={"quarters": 1})
    calls = len(server.requests)
    assert [str(each.message) for each in caught][-2:] == [
        f"llm:m made {calls} calls, of {100 * calls} tokens in and {7 * calls} out, "
        "and took 1 defaults",
        "2 of llm:m's replies were cut off, and not played. Allow it more tokens",
    ]
