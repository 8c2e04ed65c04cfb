"""A policy of orders plays in a room as it does anywhere, for the host or over the network."""

import pytest

from envs.test_orders import SHORT, Ordering
from gridfound_env import Game, Replay
from gridfound_env.game.game import engine_of
from gridfound_env.players.lookup import find_player
from gridfound_env.rooms.client import Client
from gridfound_env.rooms.program import play_on, rehearse
from gridfound_env.rooms.room import Room
from rooms.test_server import serving


def test_it_plays_alike_as_the_hosts_player_and_as_a_guest():
    game = Game(3, **SHORT)
    players = [find_player(Ordering(), engine_of(game).ruleset) for _ in range(5)]
    room = Room(game, players[:4], lambda replay: None, timed=False, people=1)
    with serving(room) as (url, _), Client(url, program=True) as client:
        client.take_seats([2])
        play_on(client, players[4])
    alone = Replay.record([Ordering()] * 4, 3, **SHORT)
    assert players[4].policy.asked > 12 and not players[2].policy.asked
    assert sorted(room.session.replay().moves) == sorted(alone.moves)


@pytest.mark.filterwarnings("error:.*and so passed")
def test_search_plays_for_the_host_and_as_a_guest():
    game = Game(3, rules={"quarters": 1})
    players = [find_player("search:pioneer@1", engine_of(game).ruleset) for _ in range(5)]
    room = Room(game, players[:4], lambda replay: None, timed=False, people=1)
    with serving(room) as (url, _), Client(url, program=True) as client:
        client.take_seats([2])
        rehearse(game, players[4])
        play_on(client, players[4])
    # A guest's worlds are dealt afresh each time, so what it chooses varies.
    assert {move.seat for move in room.session.replay().moves if move.name != "pass"} >= {0, 2}
    assert not any(place.late or place.covered for place in client.roster.seats)
