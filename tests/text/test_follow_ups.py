"""Follow-up prompts tell only what changed, and together they tell all that whole ones do."""

import json
import pickle
import re

import pytest

from gridfound_agents.language.reader import read
from gridfound_env import text_env
from gridfound_env.text.sizes import tokens
from text.helpers import MIXED, Scripted, play


def section(prompt, title):
    found = re.search(rf"(?ms)^# {title}[^\n]*\n(.*?)(?:\n\n|\Z)", prompt)
    return found[1].splitlines() if found else []


def test_they_play_the_same_game_in_far_fewer_tokens():
    games = []
    for follow_ups in (False, True):
        env = text_env(seats=MIXED, follow_ups=follow_ups)
        env.reset(seed=0)
        games.append(play(env, lambda prompt: read(prompt.whole))[0]["founder_0"])
    whole, short = games
    assert [(p.whole, p.question, p.schema) for p in short] == [
        (p, p.question, p.schema) for p in whole
    ]
    assert short[0] == whole[0] and not any("# GRIDFOUND" in each for each in short[1:])
    assert sum(map(tokens, short)) < sum(map(tokens, whole)) / 2


def test_nothing_is_left_out_and_nothing_of_the_position_or_the_chat_is_told_twice():
    env = text_env(treaties=True, follow_ups=True, rules={"quarters": 3})
    env.reset(seed=2)
    count = iter(range(1000))

    def respond(prompt):
        if prompt.question == "shift" and "last try" not in prompt:
            return "Hm"
        number = next(count)
        say = [{"text": f"Message {number}"}] * (number % 11 == 0)
        return json.dumps(json.loads(read(prompt.whole)) | {"say": say})

    for prompts in play(env, respond)[0].values():
        told, before = [], []
        for prompt in prompts:
            told += prompt.splitlines()
            now = section(prompt.whole, "Position")
            fresh = [line for line in now if line not in before]
            assert section(prompt, "Position")[: len(fresh)] == fresh
            assert not set(section(prompt, "Position")) & set(before)
            news = [] if "last try" in prompt else section(prompt.whole, "Since")
            assert section(prompt, "Since") == news
            orders = [e for e in section(prompt.whole, "Your orders") if "An example" not in e]
            assert set(orders) <= set(told)
            assert all(told.count(line) == 1 for line in section(prompt.whole, "Chat"))
            before = now
        assert any("Message" in line for line in told) and any("last try" in p for p in prompts)


def test_a_line_that_no_longer_holds_is_taken_back():
    env = text_env(seats=MIXED, follow_ups=True, rules={"quarters": 2})
    env.reset(seed=0)

    def respond(prompt):
        if prompt.question != "shift" or "Quarter 2" in prompt.whole:
            return read(prompt.whole)
        parcel = env.game.view(0)["founders"][0]["parcels"][0]
        return json.dumps({"jobs": [{"job": "list", "parcel": parcel, "reserve": 900}]})

    listed = re.findall(r"Listed for auction: (.*)", "\n".join(play(env, respond)[0]["founder_0"]))
    assert listed[0].endswith("at 900.") and listed[-1] == "none."


def test_a_second_try_explains_its_orders_again_and_a_reset_begins_a_new_conversation():
    table = Scripted(follow_ups=True)
    first = table.prompt
    table.give(claim="C5")
    again = pickle.loads(pickle.dumps(table.env)).last()[0]
    assert again.startswith("# Your orders") and "An example" in again and "last try" in again
    assert again.whole.startswith("# GRIDFOUND")
    table.env.reset(seed=0)
    assert table.prompt == first
    with pytest.raises(ValueError, match="follow_ups"):
        text_env(follow_ups="yes")
