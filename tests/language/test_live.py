"""`llm:MODEL` in a live game and in a room."""

import json

import pytest

from gridfound_agents.cli import main
from gridfound_agents.language.reader import read
from gridfound_env import Game, PlayerError
from language.mock import answering, choosing, completion
from rooms.helpers import room_of
from rooms.test_server import serving
from session.test_session import PERSON, session_of


def test_it_hears_a_person_and_answers(server):
    def chatting(request):
        prompt = request.body["messages"][0]["content"]
        say = [{"to": "founder_0", "text": "At 30"}] * (
            "Power?" in prompt and "At 30" not in prompt
        )
        request.answer(200, completion(json.dumps(json.loads(read(prompt)) | {"say": say})))

    server.usually = chatting
    session = session_of(PERSON, "llm:m", "broker", "frontier", rules={"quarters": 1})
    assert session.say(0, "Power?", 1) is None
    for _ in range(20_000):
        session.update(0.5)
        if session.game.is_over:
            break
    assert [each["text"] for each in session.view([0])["chat"]] == ["Power?", "At 30"]
    assert session.game.view(1)["founders"][1]["sites"]["compute"]


def test_an_outage_stops_a_live_game_and_is_not_its_move(server):
    server.usually = answering(200, choosing(message={"content": ""}, finish_reason="error"))
    session = session_of(PERSON, "llm:m", "broker", "frontier", rules={"quarters": 1})
    with pytest.raises(PlayerError, match="no finished reply"):
        for _ in range(20_000):
            session.update(0.5)
    assert not session.game.view(1)["founders"][1]["parcels"]


def test_it_joins_a_room_and_plays_the_game_out(server):
    room = room_of(Game(3, treaties=True, rules={"quarters": 2}), people=1, timed=False)
    with serving(room) as (url, _):
        assert main(["join", url, "--policy", "llm:m", "--seat", "2"]) == 0
    assert room.session.game.is_over and room.session.view(())["founders"][2]["sites"]["compute"]
    prompts = [each.body["messages"][0]["content"] for each in server.requests]
    assert all("You are founder_2" in each for each in prompts) and "You made" in prompts[-1]
