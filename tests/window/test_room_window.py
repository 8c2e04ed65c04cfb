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


def screen_of(guest, invitation=""):
    client = guest.listen()
    client.url, client.is_connected = "ws://127.0.0.1:19830", True
    adviser = find_player("random", engine_of(guest.room.session.game).ruleset)
    return Hands(RoomPlay(client, adviser, invitation))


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
    assert "Waiting for Jun" in screen_of(ann).read()
    assert "Waiting for" not in screen_of(bob).read()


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


def test_a_round_of_talk_names_those_who_have_yet_to_speak():
    room = room_of(Game(3, treaties=True))
    ann, bob, _ = Guest(room, 0), Guest(room, 1), Guest(room, 3)
    ann.ask(Start)
    assert "Waiting for" not in screen_of(ann).read()
    assert ann.command(0, "pass") is None
    assert "Waiting for Jun and Tess." in screen_of(ann).read()
    assert bob.command(1, "pass") is None
    screen = screen_of(ann).read()
    assert "Waiting for Tess." in screen and screen.count("Awaited") == 1


def test_a_room_tells_nobody_which_speaker_is_which():
    room = room_of(Game(3, treaties=True), ai=["honest", "cheat", "enforcer", "broker"])
    assert Guest(room, 0).mirror.labels == ["person", "speaker", "speaker", "broker"]


def test_the_host_is_warned_before_closing_the_room_and_a_guest_reads_that_it_is_closed():
    _, ann, bob = started()
    host = screen_of(ann, "Others run: gridfound join")
    host.press("escape", "q")
    assert not host.app.done and "leaving ends play for everyone" in host.read()
    host.press("escape", "r")
    assert "Two goals" in host.read()
    host.press("q", "y")
    assert host.app.done
    guest = screen_of(bob)
    client = guest.app.client
    client.is_connected, client.failure, client.host_has_stopped = False, None, True
    assert "The host has closed the room" in guest.read()
    client.host_has_stopped = False
    assert "Reconnecting…" in guest.read()
