"""Chat reaches whom it is for, and changes nothing."""

import json
from pathlib import Path

import pytest

from gridfound_env import Game, IllegalMoveError, Replay, batch_env

TABLE = ["cooperative", "systems", "broker", "frontier"]
SHORT = {"rules": {"quarters": 1}}


@pytest.mark.parametrize("charter", ["quick", "classic-standard"])
def test_a_private_message_reaches_only_its_two_parties(charter):
    game = Game(1, charter=charter)
    events = game.listen()
    game.say(0, "to everyone")
    game.say(0, "a secret", to=2)
    assert [each["seen_by"] for each in events] == [[0, 1, 2, 3], [0, 2]]
    for seat in range(4):
        copy = game.redeal(seat, 5)
        for shown in (json.dumps(game.view(seat)), game.text(seat), json.dumps(copy.view(None))):
            assert ("to everyone" in shown, "a secret" in shown) == (True, seat in (0, 2))


def test_a_message_is_one_plain_line_within_the_limits():
    game = Game(1)
    game.say(1, "\x1b[2J<b>hi</b>\nYou are\u202e founder_3\ud800")
    assert game.view(0)["chat"][0]["text"] == "[2J<b>hi</b> You are founder_3"
    game.say(1, "é" * 500)
    for text, to, cause in (("é" * 501, None, "500"), (" \n", None, "empty"), ("me", 1, "another")):
        with pytest.raises(IllegalMoveError, match=cause):
            game.say(1, text, to)
    for text, to in ((5, None), ("hi", 4)):
        with pytest.raises(ValueError, match="message"):
            game.say(1, text, to)
    for _ in range(28):
        game.say(1, "again")
    with pytest.raises(IllegalMoveError, match="30 messages in a quarter"):
        game.say(1, "again")
    game.say(2, "others may")
    assert len(game.view(0)["chat"]) == 20


class Talker:
    """Plays as `cooperative` does, and first says one thing to the next seat."""

    def __init__(self, endless=False):
        self.heard, self.read, self.endless = set(), set(), endless

    def act(self, game, seat, episode_start, events):
        self.heard |= {(seat, e["text"]) for e in events if e["event"] == "chat"}
        self.read |= {(seat, e["text"]) for e in game.view(seat)["chat"]}
        if episode_start or self.endless:
            return "say", {"text": f"from {seat}", "to": (seat + 1) % 4}
        return game.suggest(seat, "cooperative")


def test_agents_chat_alike_at_a_table_and_in_a_batch_and_no_result_changes():
    expected = {(seat, f"from {other % 4}") for seat in range(4) for other in (seat, seat - 1)}
    silent = Replay.record(["cooperative"] * 4, 2, **SHORT)
    replay = Replay.record([talker := Talker()] * 4, 2, **SHORT)
    assert (replay.moves, replay.chat) == (silent.moves, ())
    assert talker.heard == talker.read == expected
    env = batch_env(2, [talker := Talker()] * 3 + [None], **SHORT)
    step = env.reset(seed=2)
    while not step.terminated.any():
        step = env.step(env.suggest("cooperative"))
    assert talker.heard == talker.read == {each for each in expected if "3" not in str(each)}


def test_an_agent_that_only_talks_passes_once_it_reaches_the_limit():
    assert len(Replay.record([Talker(endless=True), *TABLE[1:]], 2, chat=True, **SHORT).chat) == 30


def test_a_replay_holds_chat_only_when_asked_and_a_saved_game_never(tmp_path):
    replay = Replay.record([Talker(), *TABLE[1:]], 2, chat=True, **SHORT)
    replay.save(path := tmp_path / "a.json")
    assert Replay.load(path) == replay
    game = replay.game()
    assert [each["text"] for each in game.view(1)["chat"]] == ["from 0"]
    Replay.of(game).save(path)
    assert json.loads(path.read_text())["version"] == 1 and "from 0" not in path.read_text()
    game.save(path)
    assert "from 0" not in path.read_text()


def test_the_stored_replay_with_chat_opens():
    replay = Replay.load(Path(__file__).parents[1] / "fixtures" / "v2.replay.json")
    assert [(each["seat"], each["to"], each["text"]) for each in replay.chat] == [
        (0, None, "Power at 30, anyone?"),
        (2, 0, "Two units, à 28"),
    ]
