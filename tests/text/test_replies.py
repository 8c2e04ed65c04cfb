"""Finding orders in a reply. No reply may crash or stall a game."""

import json
import random
import re

import pytest

import gridfound_env
from gridfound_env.text.replies import BadReplyError, read_orders
from gridfound_env.text.schemas import strict
from text.helpers import Scripted, example, play

SCHEMA = Scripted().prompt.schema


@pytest.mark.parametrize(
    "reply",
    [
        '{"claim": "B3"}',
        'I like {this} one.\n```json\n{\n  "claim": "B3"\n}\n```\nGood luck :}',
        'Not {"claim": "A1"}, but {"claim": "B3"}. It looks like {"fibre": 3}',
        '<think>{"claim": "A1"} or {"claim": </think>{"claim": "B3"}',
        '{"claim": "A1"} was my first idea.</think>{"claim": "B3"}',
        "<think>" + '{"a" ' * 200 + '</think>{"claim": "B3"}',
        '{"claim": "A1",} Sorry: {"Claim ": " b3", "say": null}',
    ],
)
def test_orders_may_be_wrapped_and_the_last_count(reply):
    assert read_orders(reply, SCHEMA) == {"claim": "B3"}


@pytest.mark.parametrize(
    ("reply", "cause", "reason"),
    [
        (None, "empty", "no text"),
        (" \n", "empty", "no text"),
        ("B3, please", "unreadable", "no JSON object"),
        ('{"claim": "B3", "say": [{"text": "cut off"}', "unreadable", "broken"),
        ('{"claim":' * 10_000, "unreadable", "too deep"),
        ('{"claim": ' + "9" * 5000 + "}", "unreadable", "too large"),
        ('{"claim": "B3"}' + " " * 100_000, "unreadable", "longer than 100,000"),
        ('Perhaps {"claim": "A1"}. No: {"claim": "B3",}', "unreadable", "broken"),
        ('{"claim": "A1"}' + '{"a" ' * 200 + '{"claim": "B3"}', "unreadable", "broken"),
        ("{}", "invalid", 'needs the key "claim"'),
        ('{"claim": "C5"}', "invalid", 'claim must be one of A1, .* not "C5"'),
        ('{"claim": "B3", "bid": 1}', "invalid", 'no key "bid"'),
        ('{"claim": "B3", "say": "hello"}', "invalid", "say must be a list"),
        ('{"claim": "B3", "say": [{"to": "me", "text": "x"}]}', "invalid", r"say\[0\].to must"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_reply_has_a_cause_and_a_reason(reply, cause, reason):
    with pytest.raises(BadReplyError, match=reason) as raised:
        read_orders(reply, SCHEMA)
    assert raised.value.cause == cause


@pytest.mark.parametrize(
    ("opens", "closes"),
    [
        ("<think>", "</think>"),
        ("<Thinking>", "</Thinking>"),
        ("<thought>", "</thought>"),
        ("<seed:think>", "</seed:think>"),
        ("[THINK]", "[/THINK]"),
        ("◁think▷", "◁/think▷"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
        ("<|channel>thought\n", "<channel|>"),
    ],
)
def test_a_draft_among_thoughts_is_never_played(opens, closes):
    draft = opens + '{"claim": "A1"}'
    assert read_orders(draft + closes + '{"claim": "B3"}', SCHEMA) == {"claim": "B3"}
    for reply, ending in ((draft, "cut_off"), (draft + closes + "Hm", "")):
        with pytest.raises(BadReplyError) as raised:
            read_orders(reply, SCHEMA)
        assert (raised.value.cause, raised.value.ending) == ("unreadable", ending)
    for mark in (opens, closes):
        orders = {"claim": "B3", "notes": mark}
        assert read_orders(json.dumps(orders, ensure_ascii=False), SCHEMA) == orders


def nodes(schema):
    yield schema
    inner = [*schema.get("anyOf", ()), *schema.get("properties", {}).values()]
    for each in inner + ([schema["items"]] if "items" in schema else []):
        yield from nodes(each)


def filled(value, schema):
    """As a server that enforces the schema would write it, with null for what is left out."""
    if isinstance(value, list):
        return [filled(each, schema.get("anyOf", [schema])[0]["items"]) for each in value]
    if not isinstance(value, dict):
        return value
    shapes = (each["properties"] for each in schema.get("anyOf", [schema]))
    keys = next(each for each in shapes if set(value) <= set(each))
    return {key: filled(value.get(key), keys[key]) for key in keys}


@pytest.mark.parametrize("question", ["talk", "grant", "lot", "shift", "exchange"])
def test_the_strict_schema_is_within_what_hosted_servers_enforce(question):
    prompt = Scripted(treaties=True).until(question).prompt
    schema = strict(prompt.schema)
    allowed = {"type", "enum", "items", "properties", "required", "additionalProperties"}
    for each in nodes(schema):
        assert set(each) <= allowed | {"description"} or set(each) == {"anyOf"}
        if each.get("type") == "object":
            assert each["required"] == list(each["properties"])
            assert each["additionalProperties"] is False
    assert schema["type"] == "object" and sum("anyOf" in each for each in nodes(schema)) <= 16
    orders = json.loads(example(prompt))
    assert read_orders(json.dumps(filled(orders, schema)), prompt.schema) == orders
    assert {"type": "null"} in schema["properties"]["notes"]["anyOf"]


@pytest.mark.parametrize("limit", ["true", "1.5", "NaN", "1e999", "-1", "5001", '"²"', "[300]"])
def test_a_number_is_whole_and_in_range(limit):
    schema = Scripted().until("lot").prompt.schema
    assert read_orders('{"limit": "300", "opening": 250.0}', schema) == {
        "limit": 300,
        "opening": 250,
    }
    with pytest.raises(BadReplyError, match="whole number from 0 to 5000"):
        read_orders(f'{{"limit": {limit}}}', schema)


def test_a_bad_reply_gets_the_reason_and_one_more_try_and_then_the_stated_default():
    table, plain = Scripted(), gridfound_env.Game(seed=0)
    seat, agent = table.seat, table.env.agent_selection
    table.env.step("hm")
    assert table.seat == seat
    assert table.prompt.endswith("The reason: it held no JSON object. This is your last try.")
    assert not any(table.env.infos[agent]["defaults"].values())
    table.give(claim="Z9")
    plain.play(seat, "pass")
    assert table.founder(seat)["parcels"] == plain.view(None)["founders"][seat]["parcels"]
    defaults = table.env.infos[agent]["defaults"]
    assert defaults == {"empty": 0, "unreadable": 0, "invalid": 1, "refused": 0}


def test_a_second_try_may_succeed():
    table = Scripted()
    seat = table.seat
    assert table.give(claim="C5") and not table.give(claim="E9")
    assert table.founder(seat)["parcels"] == ["E9"]


def anything(schema, dice):
    """Orders that mostly fit the schema, with a wrong value here and there."""
    if dice.random() < 0.01:
        return dice.choice([None, True, -1, 1e30, "", "\ud800\n#", [], {}, [[]], {"job": {}}])
    if "anyOf" in schema:
        return anything(dice.choice(schema["anyOf"]), dice)
    if "enum" in schema:
        return dice.choice(schema["enum"])
    if schema["type"] == "object":
        keys = [k for k in schema["properties"] if k in schema["required"] or dice.random() < 0.4]
        return {key: anything(schema["properties"][key], dice) for key in keys}
    if schema["type"] == "array":
        return [
            anything(schema["items"], dice)
            for _ in range(dice.randint(0, min(schema["maxItems"], 5)))
        ]
    if schema["type"] == "integer":
        low, high = schema["minimum"], schema["maximum"]
        return dice.randint(low, max(low, min(high, dice.choice([3, 60, 600, high]))))
    return "".join(dice.choices('ab "\\\n\x1b語🙂', k=dice.choice([0, 5, 300])))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"treaties": True, "beat": 10},
        {"clocks": "relaxed", "rules": {"starting_cash": 0, "contracts": False, "quarters": 3}},
    ],
)
def test_random_orders_never_break_a_rule_or_lose_a_pod(settings):
    env, dice = gridfound_env.text_env(strict=True, **settings), random.Random(0)
    env.reset(seed=1)
    events = env.game.listen()

    def respond(prompt):
        text = json.dumps(anything(prompt.schema, dice))
        # Its own parcels, or few jobs would be possible.
        owned = env.game.view(None)["founders"][int(env.agent_selection[-1])]["parcels"]
        if prompt.question == "shift":
            text = re.sub(r'"[A-E]\d"', lambda _: json.dumps(dice.choice(owned)), text)
        return text

    play(env, respond)
    kinds = {each["event"] for each in events}
    assert "lost_pod" not in kinds and {"chat", "trade"} <= kinds
