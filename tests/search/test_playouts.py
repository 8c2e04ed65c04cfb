import numpy as np
import pytest

from gridfound_agents.learn.rewards import GridBonus, ShortageCharge, WinBonus
from gridfound_agents.network.pay import Pay
from gridfound_agents.search.guide import Guide
from gridfound_agents.search.playouts import STAGES, Playouts
from gridfound_agents.search.worlds import deal_worlds, joined
from gridfound_env import Game, batch_env
from gridfound_env.core.rewards import Reward, call_reward
from gridfound_env.game.game import engine_of
from search.helpers import network, positions

EASY = {"quarters": 2, "certification_valuation": 0, "certification_reliability": 20}


def records_of(games):
    return joined([engine_of(game).games for game in games])


@pytest.mark.parametrize("reward", Reward.labels())
def test_a_playout_to_the_end_is_worth_what_training_would_pay(reward):
    guide = Guide(network(pay=Pay(reward, 2, 3, 0.5, {"quick": 0.25, "full": 1})))
    terms = WinBonus(2, 3), GridBonus(0.5), ShortageCharge(np.array([0.25]))
    settings = {"orders": True, "reward": reward, "rules": EASY | {"starting_power": 0}}
    games, seats = [Game(seed, **settings) for seed in range(12)], np.arange(12) % 4
    playouts = Playouts(guide, engine_of(games[0]).settings, records_of(games), seats)
    playouts.play([], [])
    accounts = playouts.batch.lanes["account"]
    opening, paid = guide.earned("quick", accounts["standing"], seats, False), 0

    batch = batch_env(len(games), **settings)
    step, going = batch.reset(options={"games": games}), np.ones(len(games), bool)
    while going.any():
        orders = np.zeros(step.acting.shape, int)
        orders[step.acting] = guide.policy(step.observations[step.acting], step.masks[step.acting])
        step = batch.step(orders)
        lanes = np.where(step.terminated, batch._batch.final_lanes, batch._batch.lanes)
        extra = sum(call_reward(term, lanes["account"]) for term in terms)
        paid += np.where(going, (step.rewards + extra)[np.arange(12), seats], 0)
        going &= ~step.terminated
    np.testing.assert_allclose(playouts.values(3 * STAGES)[:, -1] - opening, paid, atol=1e-3)
    assert accounts["standing"]["certified"].any() and accounts["standing"]["shortages"].any()


def test_a_playout_stops_as_a_later_stage_opens_for_its_seat_and_asks_the_critic():
    guide = Guide(network(pay=Pay("wealth")))
    game, seat = next(each for each in positions() if each[0].view(0)["phase"] == "shift")
    playouts = Playouts(guide, engine_of(game).settings, records_of([game]), np.array([seat]))
    playouts.play([], [])
    while game.view(0)["phase"] != "declaration":
        seen = game.observe(acting := game.to_act[0])
        game.play(acting, guide.policy(*(each[None] for each in seen.values()))[0])
    _, (value,) = guide.policy.explain(*(each[None] for each in game.observe(seat).values()))
    worth = game.result().valuations[seat] / 1000
    assert playouts.values(1).item() == pytest.approx(worth + value, abs=1e-3)


def test_worlds_are_possible_games_whatever_rivals_have_chosen():
    sealed = 0
    for game, seat in positions(quarters=2):
        settings, faults = engine_of(game).settings, np.empty(2, np.int64)
        worlds = deal_worlds(settings, records_of([game]), np.array([seat]), np.array([[1, 2]]))
        settings.ruleset.kernels.check(worlds, faults)
        assert not faults.any() and not worlds["district"]["sealed"].any()
        sealed += bool(engine_of(game).games["district"]["sealed"][0])
    assert sealed > 10
