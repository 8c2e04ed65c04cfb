"""What holds at every decision of thousands of games, and for every action of sampled ones."""

import functools
import json
import random

import numpy as np
import pytest

from gridfound_env import Game, IllegalMoveError, Replay
from gridfound_env.batch.arrays import GameArrays
from gridfound_env.batch.kernel import DEFERRED, LEARNER, Autoreset
from gridfound_env.compiling.records import fields, from_data, to_data
from gridfound_env.core.pilots import RANDOM
from gridfound_env.district.state import Overrides
from gridfound_env.game.game import engine_of
from gridfound_env.game.rulesets import CHARTERS, ruleset_of
from gridfound_env.game.settings import Settings
from properties.helpers import (
    VARIANTS,
    deciding_rows,
    every_ruleset,
    every_variant,
    faults,
    game_at,
    meddle,
    positions,
    raw,
    record,
    take,
    walk,
)

GAMES = 600


def within(vectors, layout):
    return vectors.min() >= 0 and (vectors.max(axis=0) <= layout.high).all()


def sweep(settings, count):
    """Checks every instant of `count` games, and returns the actions that were ever legal."""
    ruleset = settings.ruleset
    ever_legal = np.zeros(len(ruleset.action_names), bool)
    for instant, (tables, rows) in enumerate(walk(settings, count)):
        assert not faults(settings, tables.games)
        vectors, masks = tables.observe(rows)
        assert within(vectors, ruleset.observation)
        assert masks[:, 0].all() and masks.view(np.uint8).max() == 1
        ever_legal |= masks.any(axis=0)
        if instant % 50 == 0:
            check_bystanders(tables)
    assert not faults(settings, tables.games)
    check_bystanders(tables)
    # Reading a record back checks the range of every field, so nothing is negative.
    for game in tables.games[:50]:
        from_data(ruleset.record, to_data(ruleset.record, game))
    return ever_legal


def check_bystanders(tables):
    ruleset, idle = tables.settings.ruleset, np.flatnonzero(~tables.deciding)
    assert within(tables.states(np.arange(tables.deciding.size)), ruleset.state)
    if len(idle):
        vectors, masks = tables.observe(idle)
        assert within(vectors, ruleset.observation)
        assert masks[:, 0].all() and not masks[:, 1:].any()


@functools.cache
def standard_sweep(variant):
    return sweep(Settings(**VARIANTS[variant]), GAMES)


@every_variant
def test_games_end_and_keep_their_invariants_and_spaces(variant):
    assert standard_sweep(variant).any()


@every_ruleset
def test_every_action_is_legal_somewhere(charter):
    ruleset = ruleset_of(charter)
    legal = np.any([standard_sweep(each) for each in CHARTERS if ruleset_of(each) is ruleset], 0)
    never = [name for name, seen in zip(ruleset.action_names, legal, strict=True) if not seen]
    # Every ruleset has an action for each cell, but no classic job is done on the store's.
    assert never == (["parcel:C5"] if ruleset.name == "classic" else [])


def test_every_pledge_and_request_is_legal_somewhere():
    names = Settings(treaties=True).ruleset.action_names
    assert standard_sweep("treaties")[names.index("pledge:grid") :].all()


@every_ruleset
@pytest.mark.parametrize("beat", [1, 3, 10])
def test_the_same_holds_on_other_beats(charter, beat):
    assert sweep(Settings(charter=charter, beat=beat), 25).any()


@pytest.mark.parametrize("seed", range(8))
def test_the_same_holds_at_the_extremes_of_the_rule_overrides(seed):
    rng = random.Random(seed)
    ends = {name: (spec.low, spec.high) for name, spec, _ in fields(Overrides)}
    rules = {name: pair[seed if seed < 2 else rng.randrange(2)] for name, pair in ends.items()}
    rules["contracts"] = bool(rules["contracts"])
    del rules["starting_cash_by_seat"]
    if seed % 2:
        rules["starting_cash_by_seat"] = [rng.choice([0, 10**6]) for _ in range(4)]
    assert sweep(Settings(clocks="relaxed", beat=10, rules=rules), 20).any()


@every_variant
def test_the_mask_is_exact_and_a_masked_out_action_is_a_pass(variant):
    """Takes every action in each position."""
    sample = positions(variant, 1500)
    rows = deciding_rows(sample.games)
    rows = rows[np.diff(rows // 4, append=-1) != 0]
    actions = np.arange(len(sample.settings.ruleset.action_names))
    trial = GameArrays(sample.settings, len(actions))
    for row, mask in zip(rows, sample.observe(rows)[1], strict=True):
        raw(trial.games)[:] = raw(sample.games)[row // 4]
        trial.lanes["pilots"], trial.lanes["illegal"], trial.chosen[:] = LEARNER, 0, 0
        trial.chosen[:, row % 4] = actions
        trial.run(DEFERRED, Autoreset.OFF.value)
        assert (1 - trial.lanes["illegal"][:, row % 4] == mask).all()
        assert (raw(trial.games)[mask == 0] == raw(trial.games)[0]).all()
        assert not faults(sample.settings, take(trial.games, mask == 1))


@every_variant
def test_strict_play_refuses_just_the_masked_out_actions(variant):
    sample = positions(variant, 12)
    sample.settings = Settings(**VARIANTS[variant], strict=True)
    for index in range(12):
        game = game_at(sample, index)
        seat, before = game.to_act[0], record(game)
        legal = game.legal_actions(seat)
        for action in range(len(game.action_names)):
            if action in legal:
                assert game.copy().play(seat, action)
            else:
                with pytest.raises(IllegalMoveError, match="masked out"):
                    game.play(seat, action)
        assert record(game) == before


@every_variant
def test_every_profile_gives_legal_advice_from_any_position(variant):
    sample = positions(variant, 3000)
    rows = np.arange(3000 * 4)
    masks = sample.observe(rows)[1]
    for pilot in [RANDOM, *range(len(sample.settings.ruleset.profiles))]:
        assert masks[rows, sample.suggest(rows, pilot)].all()


def test_random_play_is_uniform_over_the_legal_actions():
    sample = positions("quick", 3000)
    rows = deciding_rows(sample.games)
    masks, advice = sample.observe(rows)[1], sample.suggest(rows, RANDOM)
    places = (masks.cumsum(axis=1)[np.arange(len(rows)), advice] - 0.5) / masks.sum(axis=1)
    quarters = np.histogram(places[masks.sum(axis=1) > 40], 4, (0, 1))[0]
    assert np.abs(quarters / quarters.sum() - 0.25).max() < 0.03


@every_variant
def test_views_are_json_and_can_be_shown_as_text(variant):
    sample = positions(variant, 40)
    for index in range(40):
        game, seat = game_at(sample, index), [0, 1, 2, 3, None][index % 5]
        view = game.view(seat)
        assert json.loads(json.dumps(view, allow_nan=False)) == view
        assert view["to_act"] == list(game.to_act)
        assert len(game.text(seat).splitlines()) > 10


@every_variant
@pytest.mark.parametrize("seed", range(3))
def test_exact_commands_at_any_tick_keep_the_invariants_and_replay(variant, seed):
    game, seen = Game(seed, **VARIANTS[variant]), bytearray()
    for _ in meddle(game, random.Random(seed)):
        seen += record(game)
    lanes = GameArrays(
        engine_of(game).settings, 1, np.frombuffer(seen, engine_of(game).games.dtype)
    )
    assert not faults(engine_of(game).settings, lanes.games)
    rows = np.arange(len(lanes.games) * 4)[::3].copy()
    vectors, masks = lanes.observe(rows)
    assert within(vectors, game.layout)
    assert masks[np.arange(len(rows)), lanes.suggest(rows, 0)].all()
    assert record(Replay.of(game).game()) == record(game)
