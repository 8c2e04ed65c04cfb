"""The review that the window offers when a game ends."""

import sys
import webbrowser

import pygame
import pytest

from gridfound_agents.cli.play import _REVIEW
from gridfound_env import Game
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import find_player
from gridfound_env.replays.save_file import SaveFile
from gridfound_env.session.session import Outsider, Session
from gridfound_env.window.local import LocalPlay
from render.helpers import Hands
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
    sitting.app.close()
    pygame.display.quit()


def reviewed(sitting, *command):
    sitting.app._review_command = command
    sitting.wait(0)
    sitting.press("r")
    sitting.app._reviews[0]._process.wait(PATIENCE)
    sitting.wait(0)
    return sitting.read()


def test_a_finished_game_is_reviewed_and_its_page_replaces_no_file(ended, tmp_path, monkeypatch):
    assert "Review" not in ended.read()
    (old := tmp_path / "game.seat-0.html").write_text("mine")
    monkeypatch.setattr(webbrowser, "open", (opened := []).append)
    said = reviewed(ended, *_REVIEW)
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
    ended.app._review_command = sys.executable, "-c", "import time; time.sleep(600)"
    ended.app._review(1)
    ended.app.close()
    assert ended.app._reviews[1]._process.returncode is not None
