"""One seed and one list of actions give one game."""

import copy
import itertools
import pickle
import random

import gymnasium
import numpy as np
import pytest

import gridfound_env
from gridfound_env import Game
from gridfound_env.game.game import deal_game, engine_of
from gridfound_env.game.rollouts import pilot_of
from gridfound_env.game.rulesets import ruleset_of
from gridfound_env.game.settings import Settings
from properties.helpers import (
    ONE_EACH,
    every_charter,
    meddle,
    mixed_action,
    play_on,
    python,
    record,
)
from properties.playthrough import GOLDEN, golden, playthrough

SEED = 2**64 - 3


@every_charter
def test_the_golden_playthrough(charter):
    """If a change to play is meant, run `make golden`, read the diff, and raise the env version."""
    expected = (GOLDEN / f"{charter}.txt").read_text("utf-8").splitlines()
    pairs = itertools.zip_longest(golden(charter).splitlines(), expected)
    for number, (line, wanted) in enumerate(pairs, 1):
        assert line == wanted, f"line {number} of {charter}.txt"


@pytest.mark.parametrize(
    "settings",
    [
        *({"charter": charter, "beat": 10} for charter in ONE_EACH),
        {"clocks": "relaxed", "rules": {"quarters": 1, "starting_cash": 10**6, "depot_power": 999}},
        {"treaties": True, "observe_rules": True, "beat": 10, "rules": {"quarters": 2}},
    ],
    ids=str,
)
def test_the_interpreted_rules_play_the_same_game(settings):
    script = (
        "import sys; from properties.playthrough import playthrough; "
        f"sys.stdout.buffer.write('|'.join(playthrough(7, **{settings})).encode())"
    )
    done = python("-W", "error::RuntimeWarning", "-c", script, NUMBA_DISABLE_JIT="1")
    assert done.returncode == 0, done.stderr
    assert done.stdout.split("|") == "|".join(playthrough(7, **settings)).split("|")


def test_the_interpreted_talk_of_random_and_scripted_speakers_is_the_same():
    game = "Game(0, treaties=True, beat=10, rules={'quarters': 3})"
    result = f"{game}.rollout(['random', 'honest', 'cheat', 'enforcer'])"
    script = f"from gridfound_env import Game; print({result})"
    done = python("-W", "error::RuntimeWarning", "-c", script, NUMBA_DISABLE_JIT="1")
    assert done.stdout == f"{eval(result, {'Game': Game})}\n", done.stderr


def assert_shown(game, seat, vector, mask):
    seen = game.observe(seat)
    assert seen["observation"].tobytes() == vector.tobytes()
    assert seen["action_mask"].tobytes() == mask.tobytes()


@every_charter
def test_the_self_play_apis_play_the_same_game(charter):
    game = Game(SEED, charter=charter)
    aec, parallel = gridfound_env.env(charter=charter), gridfound_env.parallel_env(charter=charter)
    batch = gridfound_env.batch_env(2, charter=charter, autoreset=False)
    aec.reset(seed=SEED)
    seen, _ = parallel.reset(seed=SEED)
    step = batch.reset(seed=SEED - 1)
    while not game.is_over:
        seats = game.to_act
        assert np.flatnonzero(step.acting[1]).tolist() == list(seats)
        actions = np.zeros((2, 4), int)
        for seat in seats:
            actions[1, seat] = mixed_action(game, seat)
            assert aec.agent_selection == f"founder_{seat}"
            assert_shown(game, seat, *aec.last()[0].values())
            assert_shown(game, seat, *seen[f"founder_{seat}"].values())
            assert_shown(game, seat, step.observations[1, seat], step.masks[1, seat])
            aec.step(actions[1, seat])
        # The order in which seats of one instant are heard does not matter.
        for seat in reversed(seats):
            game.play(seat, game.action_names[actions[1, seat]])
        seen, rewards, *_ = parallel.step(dict(zip(parallel.agents, actions[1], strict=True)))
        step = batch.step(actions)
        assert list(rewards.values()) == list(aec.rewards.values()) == step.rewards[1].tolist()
    assert record(game) == record(aec.game) == record(parallel.game) == record(batch.game(1))
    assert step.results[1] == game.result()


@every_charter
@pytest.mark.parametrize("seat", [0, 3])
def test_the_single_seat_apis_play_the_same_game(charter, seat):
    ruleset = ruleset_of(charter)
    opponents = ["random", *ruleset.default_opponents[1:]]
    table = [[None, *opponents][(each - seat) % 4] for each in range(4)]
    pilots = [name and pilot_of(ruleset, name) for name in table]
    game = deal_game(Settings(charter=charter).seated(pilots), SEED)
    settings = {"charter": charter, "opponents": opponents, "seat": seat}
    single = gymnasium.make(ruleset.env_id, **settings)
    vector = gymnasium.make_vec(ruleset.env_id, 1, **settings)
    (seen, _), (batched, _) = single.reset(seed=SEED), vector.reset(seed=SEED)
    while not game.is_over:
        for each in game.to_act:
            action = game.suggest(each, table[each]) if table[each] else mixed_action(game, each)
            if each == seat:
                assert_shown(game, seat, *seen.values())
                assert_shown(game, seat, *batched.values())
                seen, batched = single.step(action)[0], vector.step([action])[0]
            game.play(each, action)
    assert record(game) == record(single.unwrapped.game) == record(vector.game(0))


@every_charter
def test_a_rollout_is_the_game_that_its_advice_plays_and_changes_nothing(charter):
    game = Game(5, charter=charter)
    play_on(game, 101)
    table, before = ["random", *engine_of(game).ruleset.default_opponents], record(game)
    result = game.rollout(table)
    assert record(game) == before
    while not game.is_over:
        game.play(game.to_act[0], game.suggest(game.to_act[0], table[game.to_act[0]]))
    assert game.result() == result == game.rollout("random")


@every_charter
@pytest.mark.parametrize("strides", [[1], [2, 3, 7, 16, 61]], ids=["tick by tick", "in strides"])
def test_stopping_between_decisions_gives_the_same_game(charter, strides):
    rng = random.Random(0)
    for seed in range(3 if strides == [1] else 8):
        skipping, stopping = Game(seed, charter=charter), Game(seed, charter=charter)
        logs = skipping.listen(), stopping.listen()
        while not skipping.is_over:
            seat = skipping.to_act[0]
            action = skipping.suggest(seat, "random") if seed % 2 else mixed_action(skipping, seat)
            skipping.play(seat, action)
            stopping.play(seat, action, skip=False)
            while not (stopping.to_act or stopping.is_over):
                stopping.tick(rng.choice(strides))
            assert record(stopping) == record(skipping)
        assert logs[0] == logs[1]


@every_charter
def test_a_copy_pickle_or_save_at_any_point_plays_on_the_same(charter, tmp_path):
    def saved(game):
        game.save(tmp_path / "game.json")
        return Game.load(tmp_path / "game.json")

    def pickled(game):
        return pickle.loads(pickle.dumps(game))

    game, rng, twins = Game(SEED, charter=charter, beat=7), random.Random(0), []
    for _ in meddle(game, random.Random(1)):
        if rng.random() < 0.01 or game.is_over:
            twin = [Game.copy, copy.copy, copy.deepcopy, pickled, saved, saved][len(twins) % 6](
                game
            )
            assert (twin.settings, engine_of(twin).history()) == (
                game.settings,
                engine_of(game).history(),
            )
            twins.append((twin, record(game), game.rollout("random")))
    assert len(twins) > 12
    # The original has played on since, and left each of them as it was.
    for twin, bytes_then, result in twins:
        assert (record(twin), twin.rollout("random")) == (bytes_then, result)


def test_one_seed_brings_the_same_luck_whatever_the_founders_do():
    """G2."""

    def luck(profile):
        game = Game(11, charter="full")
        events, drawn, quarter = game.listen(), {}, 1
        while not game.is_over:
            game.play(game.to_act[0], game.suggest(game.to_act[0], profile))
        for event in events:
            if event["event"] == "quarter":
                quarter = event["quarter"]
                drawn[quarter, "export price"] = event["export_price"]
            elif event["event"] == "incident":
                drawn[quarter, "incident"] = event["incident"]
            elif event["event"] == "site" and event["powered"]:
                drawn[quarter, event["parcel"]] = event["variation"]
        return drawn, game.result()

    (first, result), (second, other_result) = luck("frontier"), luck("freerider")
    shared = first.keys() & second.keys()
    assert result != other_result and len(shared) > 100
    assert all(first[key] == second[key] for key in shared)
