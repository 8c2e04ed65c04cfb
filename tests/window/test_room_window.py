"""The window in a room, where other people have screens of their own."""

import pygame
import pytest

from gridfound_env import Game
from gridfound_env.game.game import engine_of
from gridfound_env.players.lookup import find_player
from gridfound_env.rooms.protocol import Proceed, Start
from gridfound_env.window.room import RoomPlay
from render.helpers import Hands
from rooms.helpers import CALM, Guest, room_of, run


@pytest.fixture(autouse=True)
def closed_window():
    yield
    pygame.display.quit()


def started(game=None, **options):
    room = room_of(game, **options)
    guests = Guest(room, 0), Guest(room, 1)
    guests[0].ask(Start)
    return room, *guests


def screen_of(guest):
    client = guest.listen()
    client.url, client.is_connected = "ws://127.0.0.1:19830", True
    adviser = find_player("random", engine_of(guest.room.session.game).ruleset)
    return Hands(RoomPlay(client, adviser))


def test_another_persons_grant_shows_its_clock_and_cannot_be_skipped():
    room, ann, bob = started()
    watcher = Guest(room)
    assert "Skip ahead" in screen_of(ann).read()
    assert "Skip ahead" not in screen_of(watcher).read()
    run(room, lambda view: view["to_act"] == [1])
    room.update(3)
    clock = screen_of(bob).app.match.people_clock()
    assert clock[1] == 20
    for guest in (ann, watcher):
        hands = screen_of(guest)
        assert "Skip ahead" not in hands.read()
        assert hands.app.match.people_clock() == clock


@pytest.mark.parametrize("timed", [True, False])
def test_one_who_would_hurry_an_auction_is_told_that_others_must_ask_too(timed):
    room, ann, bob = started()
    run(room, lambda view: view["phase"] == "market")
    room.session.set_timed(timed)
    ann.ask(Proceed, ann.listen().timing().stage, True)
    assert "Waiting for others" in screen_of(ann).read()
    assert "Waiting for others" not in screen_of(bob).read()


def test_the_rooms_list_of_keys_does_not_promise_that_escape_pauses():
    _, _, bob = started()
    hands = screen_of(bob)
    hands.press("escape", "k")
    assert "Esc\nThis screen. The game goes on" in hands.read()


@pytest.mark.parametrize("at_the_depot", [8, 0])
def test_a_buyer_is_told_of_the_lowest_ask_or_that_there_is_none(at_the_depot):
    room = room_of(Game(3, rules=CALM | {"depot_power": at_the_depot}))
    ann, bob, _ = Guest(room, 0), Guest(room, 1), Guest(room, 2, 3)
    ann.ask(Start)
    run(room, lambda view: view["phase"] == "market" and view["market"]["good"] == "power")
    ask = ann.view["market"]["depot_ask"]
    assert ann.command(0, "buy", price=1, quantity=1) is None
    told = f"You could buy at {ask}." if at_the_depot else "Nobody is selling power"
    assert told in screen_of(ann).read()
    assert bob.command(1, "sell", price=ask - 5, quantity=1, protect=False) is None
    room.update(0.5)
    assert f"You could buy at {ask - 5}." in screen_of(ann).read()
