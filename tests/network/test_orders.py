"""The default network for orders."""

import numpy as np
import pytest
import torch

import gridfound_env
from gridfound_agents.network.made_for import MadeFor
from gridfound_agents.network.models import Model
from gridfound_agents.network.player import TrainedPolicy

NAMES = np.array(MadeFor(orders=True).interface.action_names)


def questions(**settings):
    batch, seen = gridfound_env.batch_env(8, orders=True, **settings), []
    step = batch.reset(seed=0)
    for _ in range(80):
        seen.append((step.observations[step.acting], step.masks[step.acting]))
        step = batch.step(batch.suggest("random"))
    return [np.concatenate(each) for each in zip(*seen, strict=True)]


def policy_of(model):
    return TrainedPolicy(model.made_for, model.tensors(), model.width, True)


@pytest.mark.parametrize("additions", [(), ("observe_rules", "treaties")])
def test_numpy_and_torch_agree(additions):
    torch.manual_seed(0)
    observations, masks = questions(**dict.fromkeys(additions, True))
    model = Model(MadeFor("quick", additions, True), 8)
    seen, allowed = model.inputs(observations, masks)
    model.calibrate(seen, allowed)
    with torch.no_grad():
        for weights in model.module.parameters():
            weights.normal_(0, 0.2)
        logits, values = model.module(seen, allowed)
    probabilities, explained = policy_of(model).explain(observations, masks)
    expected = logits.masked_fill(~allowed, -torch.inf).softmax(1)
    np.testing.assert_allclose(probabilities, expected, atol=1e-4)
    np.testing.assert_allclose(explained, values, atol=1e-4)


def test_a_new_network_is_about_as_likely_to_pass_as_to_buy_or_sell_and_seldom_offers():
    observations, masks = questions()
    model = Model(MadeFor(orders=True), 8)
    model.calibrate(*model.inputs(observations, masks))
    row = masks.sum(axis=1).argmax()
    odds = policy_of(model).explain(observations[[row]], masks[[row]])[0][0]
    shares = [
        odds[np.char.startswith(NAMES, verb)].sum() for verb in ("pass", "buy", "sell", "offer")
    ]
    assert all(0.15 < share < 0.45 for share in shares[:3])
    assert 0 < shares[3] < 0.02


def test_no_price_is_too_dear_to_tell_from_a_dearer_one():
    observations, masks = questions()
    model = Model(MadeFor(orders=True), 32)
    model.calibrate(*model.inputs(observations, masks))
    two = observations[[-1, -1]]
    model.made_for.interface.observation.feature(two, "market", "offer_price")[:, 0] = 10, 17
    values = policy_of(model).explain(two, masks[[-1, -1]])[1]
    assert values[0] != pytest.approx(values[1], abs=1e-3)
