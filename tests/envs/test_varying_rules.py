"""Rules that are drawn for each game or differ by seat, and observing them."""

import json
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

import gridfound_env
from gridfound_env import Game, Replay, batch_env

TABLE = ["cooperative", "systems", "broker", "frontier"]
DRAWN = {
    "depot_spread": [5, 15, 60],
    "quarters": (1, 2),
    "contracts": [True, False],
    "starting_cash_by_seat": [[0, 1, 2, 3], [900, 800, 700, 600]],
}


def cash(game):
    return [founder["cash"] for founder in game.view(None)["founders"]]


def test_values_are_drawn_evenly_and_whatever_the_other_rules():
    drawn = [Game(seed, rules=DRAWN).settings["rules"] for seed in range(900)]
    pairs = Counter((each["depot_spread"], each["quarters"]) for each in drawn)
    # 150 of each are expected, give or take 11.
    assert len(pairs) == 6 and all(110 < count < 190 for count in pairs.values())
    for seed, each in enumerate(drawn[:20]):
        alone = Game(seed, rules={"depot_spread": np.array([5, 15, 60])})
        assert alone.settings["rules"] == {"depot_spread": each["depot_spread"]}
        assert cash(Game(seed, rules=DRAWN)) == each["starting_cash_by_seat"]
        assert each["starting_cash_by_seat"] in DRAWN["starting_cash_by_seat"]


def test_a_batch_draws_as_a_game_does_also_when_it_resets_itself():
    games = gymnasium.make_vec("Gridfound-v0", 4, rules=DRAWN).unwrapped
    games.reset(seed=0)
    seeds = set()
    while len(seeds) < 16:
        games.step(np.zeros(4, int))
        for game in map(games.game, range(4)):
            if game.seed not in seeds:
                assert game.settings == Game(game.seed, rules=DRAWN).settings
            seeds.add(game.seed)


def test_reset_sets_the_rules_of_one_game_in_every_env():
    settings = {"rules": {"quarters": 1, "starting_cash": 10}}
    options = {"rules": {"starting_cash": 77, "depot_spread": [9]}, "unknown": 1}
    single, aec = (
        gymnasium.make("Gridfound-v0", **settings).unwrapped,
        gridfound_env.env(**settings),
    )
    parallel = gridfound_env.parallel_env(**settings)
    many = gymnasium.make_vec("Gridfound-v0", 2, **settings).unwrapped
    batch = batch_env(2, **settings)
    for env in (single, aec, parallel, many, batch):
        for given, rules in ((options, {"starting_cash": 77, "depot_spread": 9}), (None, {})):
            env.reset(seed=1, options=given)
            game = env.game(1) if env in (many, batch) else env.game
            assert game.settings["rules"] == settings["rules"] | rules
            assert cash(game) == [rules.get("starting_cash", 10)] * 4
        with pytest.raises(ValueError, match="quarters"):
            env.reset(options={"rules": {"quarters": 0}})
    many.reset(seed=1, options=options)
    while not many.step(np.zeros(2, int))[2][0]:
        pass
    many.step(np.zeros(2, int))
    assert many.game(0).settings["rules"] == settings["rules"]


def test_files_hold_what_was_drawn(tmp_path):
    replay = Replay.record(TABLE, 11, rules=DRAWN)
    fixed = Game(11, rules=DRAWN).settings["rules"]
    assert replay.result == Game(11, rules=fixed).rollout(TABLE)
    replay.save(tmp_path / "replay.json")
    Game(11, rules=DRAWN).save(tmp_path / "game.json")
    for name in ("replay.json", "game.json"):
        assert json.loads((tmp_path / name).read_text())["settings"]["rules"] == fixed
    assert Replay.load(tmp_path / "replay.json") == replay
    assert cash(Game.load(tmp_path / "game.json")) == fixed["starting_cash_by_seat"]


def test_cash_by_seat_overrules_the_common_amount():
    rules = {"starting_cash": 7, "starting_cash_by_seat": [500, 0, 1500, 2000]}
    assert cash(Game(rules=rules)) == [500, 0, 1500, 2000]


@pytest.mark.parametrize(
    "rules",
    [
        {"quarters": []},
        {"quarters": [3, 99]},
        {"quarters": [[3]]},
        {"starting_cash": range(10**12)},
        {"starting_cash_by_seat": 100},
        {"starting_cash_by_seat": [1, 2, 3]},
        {"starting_cash_by_seat": [1, 2, 3, -1]},
        {"starting_cash_by_seat": [[1, 2, 3, 4], 5]},
    ],
)
def test_a_bad_list_names_its_rule(rules):
    with pytest.raises(ValueError, match=next(iter(rules))):
        Game(rules=rules)


def test_observed_rules_follow_the_plain_observation():
    rules = {"depot_spread": 60, "starting_cash_by_seat": [500, 1000, 1500, 2000]}
    plain, game = Game(5, rules=rules), Game(5, rules=rules, observe_rules=True)
    seen, layout = game.observe(2)["observation"], game.layout
    assert np.array_equal(seen[: plain.layout.size], plain.observe(2)["observation"])
    assert np.array_equal(game.state()[: plain.state().size], plain.state())
    assert layout.feature(seen, "rules", "depot_spread") == pytest.approx(60 / 50)
    assert layout.feature(seen, "rules", "quarters") == pytest.approx(6 / 12)
    assert layout.feature(seen, "rules", "starting_cash") == pytest.approx([0.75, 1, 0.25, 0.5])
    assert game.action_names == plain.action_names and "observe_rules" not in plain.settings


def test_champion_plays_as_it_does_without_the_addition():
    seats = ["champion", *TABLE[1:]]
    plain, more = Replay.record(seats, 3), Replay.record(seats, 3, observe_rules=True)
    assert more.moves == plain.moves and more.settings["observe_rules"]


def test_a_policy_is_handed_the_part_that_it_was_made_for():
    widths = {}

    def policy(name, *additions):
        def act(seen, masks):
            widths[name] = seen.shape[1]
            return np.zeros(len(seen), int)

        act.additions = additions
        return act

    seats = [policy("plain"), policy("more", "observe_rules"), "broker", "frontier"]
    Replay.record(seats, observe_rules=True, rules={"quarters": 1})
    assert widths == {"plain": Game().layout.size, "more": Game(observe_rules=True).layout.size}
    with pytest.raises(ValueError, match="addition"):
        batch_env(1, [policy("other", "telepathy"), None, None, None])


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_official_checks_pass_with_drawn_rules_in_sight():
    settings = {"observe_rules": True, "rules": DRAWN}
    check_env(gymnasium.make("Gridfound-v0", **settings).unwrapped, skip_render_check=True)
    api_test(gridfound_env.env(**settings), 100)
