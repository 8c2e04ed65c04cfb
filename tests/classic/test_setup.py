"""Levels, species, the map, and who sits where."""

import math
from collections import Counter

import gymnasium
import numpy as np
import pytest

import gridfound_env
from classic.helpers import LEVELS, Position, close_to
from gridfound_env import Game, Replay
from gridfound_env.classic.holdings import DISTANCE, food_need
from gridfound_env.core.board import deal_brownfields
from gridfound_env.game.game import engine_of


@pytest.mark.parametrize(
    ("level", "rounds", "goods", "store", "mules", "computer_cash"),
    [
        ("beginner", 6, [8, 4, 0, 0], [16, 16, 0, 0], 25, 1000),
        ("standard", 12, [4, 2, 0, 0], [8, 8, 8, 0], 14, 1000),
        ("tournament", 12, [4, 2, 0, 0], [8, 8, 8, 0], 14, 1200),
    ],
)
def test_each_level_opens_as_its_table_says(level, rounds, goods, store, mules, computer_cash):
    species = ["regular", "flapper", "humanoid", "computer"]
    view = Game(charter=f"classic-{level}", species=species).view(0)
    assert (view["quarter"], view["quarters"], view["phase"]) == (1, rounds, "grant")
    assert [player["cash"] for player in view["founders"]] == [1000, 1600, 600, computer_cash]
    assert [player["species"] for player in view["founders"]] == species
    assert all(list(player["stock"].values()) == goods for player in view["founders"])
    assert (list(view["depot"]["stock"].values()), view["depot"]["pods"]) == (store, mules)
    assert (list(view["prices"].values()), view["chassis"]) == ([30, 25, 50, 100], 100)
    # The first ranking comes from starting wealth.
    assert (view["founders"][1]["rank"], view["founders"][2]["rank"]) == (1, 4)


@pytest.mark.parametrize(
    ("level", "species", "ptu_seconds", "full_turn"),
    [
        ("beginner", "flapper", 0.73, 74.07),
        ("beginner", "regular", 0.60, 60.6),
        ("standard", "flapper", 0.60, 60.6),
        ("standard", "regular", 0.47, 47.13),
        ("tournament", "humanoid", 0.33, 33.67),
    ],
)
def test_a_ptu_lasts_by_level_and_species(level, species, ptu_seconds, full_turn):
    view = Position(level, species=species).turn().view
    assert round(view["seconds_per_moment"], 2) == ptu_seconds
    assert round(view["seconds"], 2) == full_turn


def test_a_turn_without_food_lasts_under_five_seconds():
    assert round(Position().give(0, food=0).turn().view["seconds"], 2) == 4.67


@pytest.mark.parametrize(("level", "btu"), list(zip(LEVELS, (8, 4, 3), strict=True)))
def test_a_ctu_lasts_by_level(level, btu):
    assert Game(charter=f"classic-{level}").view(0)["seconds_per_moment"] == btu * 4 / 60


def test_the_need_for_food_grows_and_ends():
    assert [food_need(round_) for round_ in range(1, 14)] == [3] * 4 + [4] * 4 + [5] * 4 + [0]


def test_distances_from_the_store():
    outer, inner = [4, 4, 4, 4, 5, 4, 4, 4, 4], [4, 3, 2, 2, 3, 2, 2, 3, 4]
    assert (
        np.delete(DISTANCE, 22).tolist() == outer + inner + [4, 3, 2, 1, 1, 2, 3, 4] + inner + outer
    )


def test_a_row_has_48_layouts_or_224_by_mountain_and_splits_5_6_5():
    rows = Counter()
    for word in range(1500):
        mountains = np.zeros(45, int)
        deal_brownfields(word, mountains)
        rows.update(map(tuple, mountains.reshape(5, 9).tolist()))
    assert len(rows) == 48 and len(rows) ** 5 == 254_803_968
    by_mountain = Counter()
    for row in rows:
        by_mountain[sum(row[:4])] += math.comb(4, sum(row[:4]))
    assert by_mountain == {1: 64, 2: 96, 3: 64} and by_mountain.total() ** 5 == 563_949_338_624
    for left, odds in ((1, 5), (2, 6), (3, 5)):
        assert close_to(sum(n for row, n in rows.items() if sum(row[:4]) == left), 7500, odds / 16)


@pytest.mark.parametrize("level", LEVELS)
def test_the_map_has_its_terrain_and_grades_fall_away_from_four_deposits(level):
    for seed in range(5):
        game = Game(seed, charter=f"classic-{level}")
        plots, deposits = (
            game.view(None)["parcels"],
            int(engine_of(game).games["secrets"]["deposits"][0]),
        )
        terrain = Counter(plot["terrain"] for plot in plots)
        assert terrain == {"plain": 30, "mountain": 10, "river": 4, "store": 1}
        centres = [divmod(cell, 9) for cell in range(45) if deposits >> cell & 1]
        assert len(centres) == 4
        for cell, plot in enumerate(plots):
            nearest = min(abs(cell // 9 - row) + abs(cell % 9 - column) for row, column in centres)
            assert plot["fibre"] == (None if cell % 9 == 4 else max(3 - nearest, 0))
        assert all(plot["fibre"] is None for plot in game.view(0)["parcels"])


def test_ties_in_rank_are_broken_at_random():
    games = (Game(seed, charter="classic-standard") for seed in range(400))
    leaders = Counter(int(engine_of(game).games["colony"]["by_rank"][0, 0]) for game in games)
    assert all(close_to(leaders[seat], 400, 1 / 4) for seat in range(4))


def test_the_record_is_small():
    assert engine_of(Game(charter="classic-standard")).games.itemsize <= 4096


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"species": "flaper"}, "Did you mean 'flapper'"),
        ({"species": ["flapper"] * 3}, "one name or a list of 4"),
        ({"species": 7}, "one name or a list of 4"),
        ({"species": [None] * 4}, "unknown species"),
        ({"beat": 11}, "from 1 to 10"),
        ({"clocks": "relaxed"}, "unknown setting 'clocks'"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(settings, cause):
    with pytest.raises(ValueError, match=cause):
        Game(charter="classic-standard", **settings)


def test_computer_opponents_take_computers_seats_whatever_the_species():
    env = gymnasium.make("GridfoundClassic-v0", charter="classic-tournament", species="Flapper")
    for seed in range(4):
        env.reset(seed=seed)
        players = env.unwrapped.game.view(None)["founders"]
        expected = [("flapper", 1600) if seat == seed else ("computer", 1200) for seat in range(4)]
        assert [(player["species"], player["cash"]) for player in players] == expected
    assert gymnasium.make("GridfoundClassic-v0").unwrapped._learner.batch.settings.charter == (
        "classic-standard"
    )


@pytest.mark.parametrize("level", LEVELS)
def test_computers_play_the_same_game_everywhere(level, tmp_path):
    charter = f"classic-{level}"
    game = Game(9, charter=charter, species="computer")
    rollout = game.rollout("computer")
    while not game.is_over:
        seat = game.to_act[0]
        assert game.legal_actions(seat) == [game.suggest(seat, "computer")] == [0]
        game.play(seat, "pass")
    Replay.record(["computer"] * 4, 9, charter=charter).save(tmp_path / "a.replay.json")
    replayed = Replay.load(tmp_path / "a.replay.json").game()
    batch = gridfound_env.batch_env(
        1, [None, *["computer"] * 3], charter=charter, species="computer", autoreset=False
    )
    step = batch.reset(seed=9)
    while step.acting.any():
        step = batch.step(np.zeros((1, 4), int))
    assert game.result() == rollout == replayed.result() == step.results[0]
    assert (
        engine_of(game).games.tobytes()
        == engine_of(replayed).games.tobytes()
        == engine_of(batch.game(0)).games.tobytes()
    )


def test_a_game_from_a_batch_is_saved_with_its_computers(tmp_path):
    env = gymnasium.make("GridfoundClassic-v0", species="humanoid")
    env.reset(seed=2)
    env.unwrapped.game.save(tmp_path / "game.json")
    assert Game.load(tmp_path / "game.json").view(None) == env.unwrapped.game.view(None)


def test_a_computers_seat_takes_no_commands():
    game = Game(charter="classic-standard", species="computer")
    assert "its own rule" in game.refusal(0, "claim", parcel="A1")
