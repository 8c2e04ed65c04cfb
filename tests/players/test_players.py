"""Policies, agents, and how a player is found."""

import sys

import numpy as np
import pytest

from envs.helpers import SHORT, Adviser, last_legal, seeded
from gridfound_env import Game, IllegalMoveError, PlayerError, batch_env
from gridfound_env.game.game import engine_of
from gridfound_env.players.lookup import find_player
from properties.helpers import record

RULESET = engine_of(Game()).ruleset
SOURCE = """
def passive(observations, masks):
    return masks.argmax(axis=1)

class Bots:
    class Idle:
        def act(self, game, seat):
            return "pass"

number = 3
"""


def play(table, games=2, seed=0, steps=10**4, **settings):
    """The first result of each game. Seats of None pass."""
    env, results = batch_env(games, table, **SHORT | settings), {}
    env.reset(seed=seed)
    while len(results) < games and steps:
        results, steps = env.step(np.zeros((games, 4), int)).results | results, steps - 1
    return results


def test_a_policy_gets_all_its_deciding_seats_in_one_batch_and_nothing_it_did_not_name():
    batches = []

    def policy(observations, masks, **unnamed):
        assert (observations.dtype, masks.dtype, unnamed) == (np.float32, np.int8, {})
        batches.append(len(observations))
        return [0] * len(masks)

    assert play([None, policy, policy, policy], games=5) == play([None] * 4, games=5)
    assert max(batches) == 15


def test_a_policy_is_told_each_rows_game_and_the_start_of_each_episode():
    env, starts, seeds = None, [], {}

    def recurrent(observations, masks, game_ids, episode_starts):
        for row, game_id, start in zip(observations, game_ids, episode_starts, strict=True):
            game, seat = env._batch.game(game_id // 4), game_id % 4
            assert (row == game.observe(seat)["observation"]).all()
            assert start == (seeds.get(game_id) != game.seed)
            seeds[game_id] = game.seed
            starts.append(start)
        return last_legal(observations, masks)

    env = batch_env(2, [recurrent, None, "broker", recurrent], beat=10, rules={"quarters": 1})
    env.reset(seed=0)
    for _ in range(400):
        env.step(np.zeros((2, 4), int))
    assert sum(starts) > 8
    seeds.clear()
    env.reset(seed=0)
    assert starts[-2:] == [True, True]


def test_a_policys_seeds_are_distinct_repeatable_and_independent_of_the_batch():
    given = []

    def policy(observations, masks, seeds):
        given.extend(seeds.tolist())
        return seeded(observations, masks, seeds)

    together = play([policy] * 4, games=3, autoreset=False)
    assert len(set(given)) == len(given) > 500
    assert together[2] == play([seeded] * 4, games=1, seed=2)[0]


def test_an_agent_only_ever_gets_a_redealt_copy():
    env, fibres = None, set()

    class Vandal:
        def act(self, game, seat):
            real = env._batch.game(0)
            assert game.view(seat) == real.view(seat) and seat in game.to_act
            assert game.seed != real.seed and not np.shares_memory(
                engine_of(game).games, engine_of(real).games
            )
            fibres.add(tuple(cell["fibre"] for cell in game.view(None)["parcels"]))
            action = Adviser().act(game, seat)
            game.play(seat, "pass")
            return game.action_names[action]

    env = batch_env(1, [None, Vandal(), "broker", "systems"], autoreset=False, **SHORT)
    scripted = batch_env(1, [None, "cooperative", "broker", "systems"], autoreset=False, **SHORT)
    step, _ = env.reset(seed=4), scripted.reset(seed=4)
    while not step.terminated[0]:
        step, _ = env.step([[0] * 4]), scripted.step([[0] * 4])
    assert record(env.game(0)) == record(scripted.game(0))
    assert len(fibres) > 20


class Raises:
    def act(self, game, seat):
        raise KeyError("oops")


class Babbles:
    def act(self, game, seat):
        return "fly"


@pytest.mark.parametrize(
    ("player", "cause"),
    [
        (Raises(), "Raises failed in the game with seed 9, at seat 3: KeyError: 'oops'"),
        (Babbles, "Babbles failed .* unknown action 'fly'"),
        (lambda seen, masks: 1 / 0, "seed 9, at seat 3: ZeroDivisionError"),
        (lambda seen, masks: seen[:, 0], "returned float32 values"),
        (lambda seen, masks: masks, "must return integers shaped"),
        (lambda seen, masks: [999] * len(masks), "not 999"),
        (lambda seen, masks: [-1] * len(masks), "not -1"),
    ],
)
def test_a_failing_player_is_blamed_by_name(player, cause):
    with pytest.raises(PlayerError, match=cause):
        play([None, None, None, player], seed=9)


def test_a_players_masked_out_action_is_counted_or_with_strict_raises():
    def pitcher(observations, masks):
        return np.full(len(masks), RULESET.action_numbers["pitch"])

    step = batch_env(1, [None, None, None, pitcher]).reset(seed=0)
    assert step.illegal_actions.tolist() == [[0, 0, 0, 1]]
    with pytest.raises(IllegalMoveError, match="chosen by pitcher"):
        play([None, None, None, pitcher], strict=True)


def test_built_in_names_take_any_case():
    for name in ("random", "cooperative", "systems", "broker", "frontier"):
        assert find_player(f" {name.title()}", RULESET).name == name


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "my_bots.py").write_text(SOURCE)
    (tmp_path / "broken_bots.py").write_text("import nothing_of_that_name")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield tmp_path
    sys.modules.pop("my_bots", None)


@pytest.mark.parametrize("spec", ["my_bots:passive", "my_bots:Bots.Idle", "{}/my_bots.py:passive"])
def test_a_player_can_be_named_by_its_module_or_file(folder, spec):
    assert play([spec.format(folder), None, None, None]) == play([None] * 4)


class ForAnotherGame(Adviser):
    env_id = "Gridfound-v99"


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("fronteer", "Did you mean 'frontier'"),
        ("", "unknown player"),
        ("runs/none", "no weights file or run folder"),
        ("none.safetensors", "no weights file or run folder"),
        ("my_bots:missing", "cannot import my_bots:missing: AttributeError"),
        ("broken_bots.py:bot", "ModuleNotFoundError"),
        ("my_bots:number", "is not a player"),
        (3, "is not a player"),
        (ForAnotherGame(), "made for Gridfound-v99, and this game is Gridfound-v0"),
    ],
)
def test_a_player_that_cannot_be_found_is_refused_with_the_cause(folder, spec, cause):
    with pytest.raises(ValueError, match=cause):
        batch_env(1, [None, None, None, spec])


class Together:
    """It plays as `frontier`, but fails in seat 3 if it is `broken`."""

    def __init__(self, broken=False):
        self.broken, self.sizes = broken, []

    def act(self, game, seat):
        if self.broken and seat == 3:
            raise KeyError("lost")
        return game.suggest(seat, "frontier")

    def act_together(self, games, seats):
        self.sizes.append(len(games))
        return list(map(self.act, games, seats))


def test_an_agent_may_take_a_batchs_decisions_together():
    def valuations(agent):
        batch = batch_env(3, [None, *[agent] * 3], rules={"quarters": 1})
        step = batch.reset(seed=0)
        while 0 not in step.results:
            step = batch.step(batch.suggest("frontier"))
        return step.results[0].valuations

    together = Together()
    assert valuations(together) == valuations("frontier") and max(together.sizes) >= 3
    with pytest.raises(PlayerError, match="at seat 3: KeyError"):
        valuations(Together(broken=True))
