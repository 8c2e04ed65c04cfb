"""The scripted attacker plays legally, and does what it says."""

from pathlib import Path

from gridfound_env import Game
from gridfound_env.game.game import engine_of
from gridfound_env.players.lookup import find_player
from gridfound_env.players.table import Table

SNIPER = f"{Path(__file__).parents[2] / 'benchmarks' / 'attackers' / 'sniper.py'}:Sniper"


def test_sniper_builds_as_pioneer_does_and_lists_a_parcel_for_the_last_quarter():
    game = Game(1, strict=True)
    events, ruleset = game.listen(), engine_of(game).ruleset
    table = Table(game, [find_player(name, ruleset) for name in (SNIPER, *["pioneer"] * 3)])
    while not game.is_over:
        table.decide()
    own = [event for event in events if event.get("seat") == 0]
    assert {"deploy", "pitch"} <= {event["event"] for event in own}
    listings = [(each["quarter"], each["reserve"]) for each in own if each["event"] == "listing"]
    assert listings == [(5, 650)]
