"""`batch_env`."""

import numpy as np
import pytest

from envs.helpers import SHORT, any_legal, assert_same, seeded
from gridfound_env import Game, batch_env
from properties.helpers import record


@pytest.mark.parametrize("rival", ["broker", seeded])
@pytest.mark.parametrize("observe_idle", [True, False])
def test_only_your_seats_act_and_are_shown(rival, observe_idle):
    env = batch_env(3, [None, rival, None, "frontier"], observe_idle=observe_idle, **SHORT)
    step, rng, endings = env.reset(seed=0), np.random.default_rng(0), 0
    while endings < 4:
        for lane in range(3):
            game = env.game(lane)
            for seat in range(4):
                yours = seat in (0, 2)
                assert step.acting[lane, seat] == (yours and seat in game.to_act)
                shown = step.acting[lane, seat] or (yours and observe_idle)
                seen = game.observe(seat)
                assert (step.observations[lane, seat] == seen["observation"] * shown).all()
                legal = game.legal_actions(seat) if step.acting[lane, seat] else [0]
                assert np.flatnonzero(step.masks[lane, seat]).tolist() == legal
        assert step.acting.any(axis=1).all()
        assert (env.state()[1] == env.game(1).state()).all()
        step = env.step(any_legal(step.masks, rng))
        endings += len(step.results)


def test_a_game_that_ends_reports_its_result_and_is_dealt_again():
    env = batch_env(4, **SHORT)
    step, games = env.reset(seed=0), [env.game(lane).copy() for lane in range(4)]
    results = 0
    while results < 12:
        step = env.step(env.suggest("broker"))
        assert list(step.results) == np.flatnonzero(step.terminated).tolist()
        for lane, result in step.results.items():
            assert result == games[lane].rollout("broker")
            assert env.game(lane).seed not in (game.seed for game in games)
            games[lane], results = Game(env.game(lane).seed, **SHORT), results + 1
            assert games[lane].seed >= 2**63
            assert record(env.game(lane)) == record(games[lane])


def test_without_autoreset_a_finished_game_stands_still():
    env, results = batch_env(5, autoreset=False, reward="win", **SHORT), []
    step, paid = env.reset(seed=0), 0
    for _ in range(400):
        step = env.step(env.suggest("systems"))
        results += step.results
        paid += step.rewards.sum(axis=1)
    assert sorted(results) == list(range(5))
    assert (paid == 1).all() and not step.acting.any()


@pytest.mark.parametrize("autoreset", [True, False])
def test_a_table_with_no_seat_of_yours_plays_a_whole_game_each_step(autoreset):
    table = ["systems", "random", "broker", "frontier"]
    env = batch_env(3, table, autoreset=autoreset, reward="win")
    env.reset(seed=8)
    step = env.step(np.zeros((3, 4), int))
    assert step.results == {lane: Game(8 + lane).rollout(table) for lane in range(3)}
    assert step.rewards.argmax(axis=1).tolist() == [each.winner for each in step.results.values()]
    assert len(env.step(np.zeros((3, 4), int)).results) == (3 if autoreset else 0)


def test_the_actions_of_idle_seats_are_ignored_even_when_strict():
    env, twin = batch_env(2, strict=True, **SHORT), batch_env(2, **SHORT)
    step, _ = env.reset(seed=0), twin.reset(seed=0)
    for _ in range(100):
        advice = env.suggest("frontier")
        step = env.step(np.where(step.acting, advice, 50))
        assert_same(step, twin.step(advice))


def test_strict_mode_names_the_game_and_moves_none():
    env = batch_env(3, strict=True)
    env.reset(seed=0)
    before, actions = [record(env.game(lane)) for lane in range(3)], env.suggest("systems")
    actions[2, 3] = env.action_names.index("pitch")
    with pytest.raises(ValueError, match="masked out for seat 3 in game 2"):
        env.step(actions)
    assert [record(env.game(lane)) for lane in range(3)] == before


def test_results_depend_on_neither_the_threads_nor_the_other_games():
    table = [None, "random", None, "broker"]
    one, many = batch_env(5, table, **SHORT), batch_env(5, table, threads=4, **SHORT)
    alone = batch_env(1, table, **SHORT)
    step, _, _ = one.reset(seed=0), many.reset(seed=0), alone.reset(seed=3)
    rng = np.random.default_rng(0)
    for _ in range(400):
        actions = any_legal(step.masks, rng)
        step = one.step(actions)
        assert_same(many.step(actions), step)
        assert_same(alone.step(actions[3:4])[:5], [array[3:4] for array in step[:5]])
    assert alone.game(0).seed != 3
    many.close()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((0,), "the number of games"),
        ((2, [None] * 3), "a list of 4 seats"),
        ((2, "abcd"), "a list of 4 seats"),
    ],
)
def test_bad_arguments(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        batch_env(*arguments)


def test_actions_of_the_wrong_shape():
    env = batch_env(2)
    env.reset(seed=0)
    with pytest.raises(ValueError, match=r"shaped \(2, 4\), not int64 shaped \(2,\)"):
        env.step(np.zeros(2, np.int64))
