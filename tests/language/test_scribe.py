"""An export holds the very orders of a player of orders."""

import json

import pytest

import gridfound_env
from gridfound_agents.language.export import export_games

RIVALS = ["systems", "broker", "frontier"]


class Bluffer:
    """It bids high and then lowers its bid, and asks too much until the market's last 15 s."""

    orders = True

    def act(self, game, seat):
        view = game.view(seat)
        wanted = ["claim:compute", "build:compute", "pitch", "pass"]
        if view["lot"]:
            wanted = ["bid:700" if view["seconds_left"] > 5 else "bid:outbid", "withdraw", "pass"]
        elif view["market"] and view["market"]["good"] == "compute":
            wanted = ["sell:x8:all" if view["phase"] == "declaration" else "sell:bid:all", "pass"]
        elif view["market"] and view["market"]["good"] == "power":
            wanted = ["buy:x2:buffer", "pass"]
        legal = [game.action_names[each] for each in game.legal_actions(seat)]
        return next(each for each in wanted if each in legal)


def exported(folder, player, **settings):
    export_games(folder / "a.jsonl", player, RIVALS, games=1, **settings)
    return [json.loads(line) for line in (folder / "a.jsonl").read_text().splitlines()]


@pytest.mark.filterwarnings("ignore:quarters is changed")
@pytest.mark.parametrize("seed", [0, 1])
def test_the_exported_game_is_the_one_that_the_player_itself_plays(tmp_path, seed):
    turns = exported(tmp_path, Bluffer(), seed=seed, rules={"quarters": 3})
    about = turns[0]["metadata"]
    itself = gridfound_env.Replay.record(
        [Bluffer(), *RIVALS], int(about["seed"]), rules={"quarters": 3}
    )
    assert about["valuation"] == itself.result.valuations[0]
    replies = [json.loads(each["messages"][1]["content"]) for each in turns]
    assert replies[1] == {"limit": 700, "opening": 700, "ask": 5} and replies[2]["limit"] < 700
    sales = [each["markets"]["compute"] for each in replies if "compute" in each.get("markets", ())]
    assert sales[0]["limit"] > 8 * sales[-1]["limit"] / 3
