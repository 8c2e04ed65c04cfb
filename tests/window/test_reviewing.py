"""The review that the window offers when a game ends."""

import sys
import webbrowser
from functools import partial

import pygame
import pytest

from gridfound_agents.cli.tables import review_command
from gridfound_env import Game, Replay
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import find_player
from gridfound_env.replays.save_file import SaveFile
from gridfound_env.rooms.protocol import Answer, Say, Start
from gridfound_env.session.session import Outsider, Session
from gridfound_env.window.local import LocalPlay
from gridfound_env.window.room import RoomPlay
from render.helpers import Hands
from rooms.helpers import Guest, room_of, run
from waiting import PATIENCE


@pytest.fixture
def ended(tmp_path):
    """A game in which the person has always passed."""
    game, rival = Game(3, rules={"quarters": 2}), find_player("broker", Settings().ruleset)
    game.listen()
    while not game.is_over:
        seat = game.to_act[0]
        game.play(seat, game.suggest(seat, "broker") if seat else "pass")
    session = Session(game, [Outsider.PERSON, *[rival] * 3], [""] * 4, False, one_screen=True)
    sitting = Hands(LocalPlay(session, rival, SaveFile(tmp_path / "game.replay.json")))
    yield sitting
    sitting.app.reviews.close()
    pygame.display.quit()


def reviewed(sitting, *command, seat=0):
    sitting.app.reviews.command = command
    sitting.wait(0)
    sitting.press("r")
    sitting.app.reviews.started[seat]._process.wait(PATIENCE)
    sitting.wait(0)
    return sitting.read()


def test_a_finished_game_is_reviewed_and_its_page_replaces_no_file(ended, tmp_path, monkeypatch):
    assert "Review" not in ended.read()
    (old := tmp_path / "game.seat-0.html").write_text("mine")
    monkeypatch.setattr(webbrowser, "open", (opened := []).append)
    said = reviewed(ended, *review_command(Game(0)))
    assert "Mira's costliest decisions" in said and "Quarter 1, shift" in said
    ended.press("o")
    page = tmp_path / "game.seat-0-2.html"
    assert opened == [page.as_uri()] and page.stat().st_size and old.read_text() == "mine"
    assert page.name in ended.app.match.message()[0]
    ended.press("escape")
    assert "costliest" not in ended.read()


def test_a_failure_is_told_and_leaving_stops_a_review(ended):
    failing = "import sys; sys.exit('gridfound: error: the disk is full')"
    assert "There is no review: the disk is full" in reviewed(ended, sys.executable, "-c", failing)
    ended.app.reviews.command = sys.executable, "-c", "import time; time.sleep(600)"
    ended.app.reviews.show(1)
    ended.app.reviews.close()
    assert ended.app.reviews.started[1]._process.returncode is not None


@pytest.mark.parametrize("shares_replay", [True, False])
def test_a_room_hands_its_people_the_finished_game_to_review(shares_replay, tmp_path):
    room = room_of(Game(3, rules={"quarters": 1}), shares_replay=shares_replay, keeps_chat=True)
    person, program, watcher = Guest(room, 1), Guest(room, 2, program=True), Guest(room)
    person.ask(Start)
    person.ask(Say, 1, "Between us", 2)

    def has_reached(phase, view):
        if room.session.awaited:
            ask = program.listen().asks[0]
            program.ask(Answer, 2, ask.number, ask.legal[0])
        return view["phase"] == phase

    run(room, partial(has_reached, "declaration"))
    assert person.roster.replay is None
    run(room, partial(has_reached, "over"))
    assert program.roster.replay is watcher.roster.replay is None
    client = person.listen()
    client.url, command = "ws://127.0.0.1:19830", review_command(room.session.game)
    file, adviser = tmp_path / "room.json", find_player("random", Settings().ruleset)
    hands = Hands(RoomPlay(client, adviser, review_command=command, replay_path=file))
    assert ("Review" in hands.read()) == shares_replay == bool(client.roster.replay)
    assert not file.exists()
    if shares_replay:
        assert "Mistakes: " in reviewed(hands, *command, seat=1)
        kept, hosts = Replay.load(file), room.replay()
        assert kept.moves == hosts.moves and hosts.chat and not kept.chat
        assert (tmp_path / "room.seat-1.html").exists()
    hands.app.reviews.close()
    pygame.display.quit()
