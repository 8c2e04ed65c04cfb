import numpy as np
import pytest
import torch

from gridfound_agents.network.features import MadeFor
from gridfound_agents.network.parcels import ParcelModel
from gridfound_agents.training import trainer as trainer_module
from gridfound_agents.training.actions import assess, draw_actions
from gridfound_agents.training.games import Games
from gridfound_agents.training.ppo import replay
from gridfound_agents.training.rollout import Rollout
from training.helpers import NETWORKS, SHORT, learner_of

VALUES = [5, 50, 7, 1000, 100, 3, 4]


def add_turn(rollout, first, streams, rewards, ended=False, **columns):
    """Every stored value is the decision's number, counted from `first`. Odd ones pick a parcel."""
    numbers, room = np.arange(len(streams)) + first, rollout.room()
    picking = np.flatnonzero(numbers % 2)
    room.summaries[: len(numbers)] = numbers[:, None]
    room.parcels[: len(picking)] = numbers[picking, None, None]
    made = rollout.add(np.array(streams, int), picking, numbers[:, None], np.empty(0))
    for name, values in {"action": range(9), "value": VALUES, **columns}.items():
        made[name] = np.array(values)[numbers]
    rollout.pay(np.array(rewards, "f4"), np.array([ended, False]))


def filled(**columns):
    """Stream 0 makes decisions 0, 2 and 3, its game ending after 2. Stream 1 makes 1 and 4."""
    rollout = Rollout(8, 2, ParcelModel(MadeFor("quick"), 2))
    add_turn(rollout, 0, [0, 1], [1, 10], **columns)
    add_turn(rollout, 2, [0], [2, 20], **columns)
    add_turn(rollout, 3, [], [4, 40], True, **columns)
    add_turn(rollout, 3, [0, 1], [8, 80], **columns)
    return rollout


def test_a_decision_earns_its_own_seats_rewards_until_its_next():
    rollout = filled()
    rollout.finish(discount=0.5, gae_lambda=0.8, critic_lambda=1)
    last = 2 + 4 - 7
    assert rollout.complete.tolist() == [0, 1, 2]
    expected = [1 + 0.5 * 7 - 5 + 0.5 * 0.8 * last, 10 + 20 + 40 + 0.5 * 100 - 50, last]
    assert rollout.decisions["advantage"][:3] == pytest.approx(expected)
    assert rollout.decisions["target"][[0, 2]].tolist() == [1 + 0.5 * 6, 6]


def test_an_unfinished_decision_is_carried_over_with_its_earnings_and_its_parcels():
    rollout = filled()
    rollout.begin()
    add_turn(rollout, 5, [], [16, 160])
    add_turn(rollout, 5, [0], [0, 0])
    rollout.finish(1, 1, 1)
    (batch,) = rollout.batches(1, 1, np.random.default_rng(0))
    assert batch.decisions["action"].tolist() == batch.inputs.parcels[:, 0, 0].tolist() == [3]
    assert batch.decisions["target"].tolist() == [8 + 16 + VALUES[5]]
    rollout.begin()
    add_turn(rollout, 6, [1], [0, 0])
    rollout.finish(1, 1, 1)
    (batch,) = rollout.batches(1, 1, np.random.default_rng(0))
    assert batch.inputs.summaries[:, 0].tolist() == [4]
    assert batch.decisions["target"].tolist() == [80 + 160 + VALUES[6]]


def test_shaping_adds_nothing_over_a_finished_game():
    rollout = filled(potential=(0, 0, 3, 9, 0))
    rollout.finish(discount=1, gae_lambda=0, critic_lambda=1)
    assert rollout.decisions["target"][[0, 2]].tolist() == [1 + 2 + 4, 2 + 4 - 3]


def test_a_nudge_is_a_reward_to_keep_and_reaches_the_advantage_twice():
    plain, nudged = filled(), filled(nudge=(1, 0, 3, 9, 0))
    for rollout in (plain, nudged):
        rollout.finish(1, 1, 1)
    gain = {n: (nudged.decisions[n] - plain.decisions[n])[:3] for n in ("advantage", "target")}
    assert gain["advantage"].tolist() == [2 * (3 - 1), 0, 0]
    assert gain["target"].tolist() == [3 - 1, 0, 0]


def test_stages_are_evened_out_by_their_own_spread():
    rollout = Rollout(2000, 2000, ParcelModel(MadeFor("quick"), 2))
    streams = np.arange(2000)
    made = rollout.add(streams, streams[:0], np.zeros((2000, 1)), np.empty(0))
    made["stage"], made["advantage"] = streams % 2, np.resize([2, -6, -2, 6], 2000)
    rollout.pay(np.zeros(2000, "f4"), np.ones(2000, bool))
    rollout.even_out_stages()
    assert made["advantage"][:4] == pytest.approx([1, -1, -1, 1], abs=0.02)


def test_shuffled_batches_keep_each_decision_with_its_parcels():
    rollout = filled()
    for seed in range(4):
        (batch,) = rollout.batches(1, 1, np.random.default_rng(seed))
        numbers = batch.decisions["action"]
        assert sorted(numbers.tolist()) == [0, 1, 2]
        assert batch.inputs.summaries[:, 0].tolist() == batch.masks[:, 0].tolist() == list(numbers)
        assert list(numbers[batch.inputs.picking]) == batch.inputs.parcels[:, 0, 0].tolist() == [1]


def test_a_piece_is_one_seats_successive_decisions_in_one_game():
    (batch,) = filled().batches(1, 3, np.random.default_rng(0))
    assert (batch.decisions["action"].tolist(), batch.widths) == ([0, 1, 2], [2, 1])


@pytest.mark.parametrize("network", ["", f"{NETWORKS}:Remembering"])
def test_self_play_learns_from_every_decision_exactly_once(network, monkeypatch):
    learner = learner_of(opponents=["self"], teacher="none", network=network, sequence=3, **SHORT)
    step, made, used, paid = Games.step, [], [], []

    def counted(games, actions):
        made.extend(actions)
        rewards, ended = step(games, actions)
        paid.append(np.abs(rewards).sum())
        return rewards, ended

    def update(model, _, rollout, count, config, *rest):
        for batch in rollout.batches(count, config.sequence if network else 1, rest[-1]):
            used.extend(batch.decisions["action"])
            # With the weights unchanged, replaying a piece must give what the collector saw.
            logits, values = replay(model, batch)
            taken = assess(logits, batch.masks, *[batch.decisions["action"]] * 2)[0]
            np.testing.assert_allclose(taken.detach(), batch.decisions["log_prob"], atol=0.05)
            np.testing.assert_allclose(values.detach(), batch.decisions["value"], atol=0.05)
        return {}

    monkeypatch.setattr(Games, "step", counted)
    monkeypatch.setattr(trainer_module, "update", update)
    for _ in range(8):
        learner.advance()
    rollout = learner._collector.rollout
    waiting = np.delete(rollout.decisions["action"], rollout.complete)
    assert len(made) == learner.steps == 8 * 512
    assert 0 < len(waiting) <= 16 * 4
    assert sorted([*used, *waiting]) == sorted(made)
    assert sum(paid) > 0


def test_each_decision_in_a_shift_is_charged_for():
    def decisions(charge):
        learner = learner_of(shift_charge=charge, even_stages=True, **SHORT)
        learner.advance()
        return learner._collector.rollout.decisions

    plain, charged = decisions(0), decisions(0.25)
    in_shift = plain["stage"] % 5 == 2
    assert 0 < in_shift.mean() < 1
    assert plain["reward"] - charged["reward"] == pytest.approx(0.25 * in_shift, abs=1e-6)


def masked_logits(rows, seed=0):
    rng = np.random.default_rng(seed)
    masks = (rng.random((rows, 9)) < 0.6).astype(np.int8)
    masks[:, 0] = 1
    logits = torch.tensor(rng.normal(0, 2, masks.shape), dtype=torch.float32, requires_grad=True)
    return logits, masks, logits.masked_fill(torch.from_numpy(masks == 0), -1e9).log_softmax(1)


def test_the_compiled_distribution_has_torchs_values_and_gradients():
    logits, masks, logs = masked_logits(40)
    rng, rows = np.random.default_rng(1), np.arange(40)
    actions, advice = ((rng.random(masks.shape) * masks).argmax(1) for _ in range(2))
    ours = torch.stack(assess(logits, masks, actions, advice))
    theirs = torch.stack([logs[rows, actions], logs[rows, advice], -(logs.exp() * logs).sum(1)])
    torch.testing.assert_close(ours, theirs)
    pulls = torch.tensor(rng.normal(size=(3, 40)), dtype=torch.float32)
    torch.testing.assert_close(*(torch.autograd.grad(x, logits, pulls) for x in (ours, theirs)))


def test_actions_are_drawn_by_their_probabilities_unless_imposed():
    logits, masks, logs = masked_logits(1)
    many, rng = (logits.expand(20_000, -1), masks.repeat(20_000, 0)), np.random.default_rng(0)
    actions, log_probs = draw_actions(*many, rng)
    expected = logs.detach().numpy()[0]
    np.testing.assert_allclose(np.bincount(actions, minlength=9) / 2e4, np.exp(expected), atol=0.01)
    np.testing.assert_allclose(log_probs, expected[actions], atol=1e-5)
    imposed = np.resize(np.flatnonzero(masks), 20_000)
    actions, log_probs = draw_actions(*many, rng, imposed)
    assert (actions == imposed).all()
    np.testing.assert_allclose(log_probs, expected[imposed], atol=1e-5)
