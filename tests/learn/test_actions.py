import numpy as np
import pytest
import torch

from gridfound_agents.learn import entropy_and_log_probs
from gridfound_agents.learn.actions import draw_actions, draw_in_torch, read_in_torch


def masked_logits(rows):
    rng = np.random.default_rng(0)
    masks = torch.tensor(rng.random((rows, 9)) < 0.6)
    masks[:, 0] = True
    logits = torch.tensor(rng.normal(0, 2, masks.shape), dtype=torch.float32, requires_grad=True)
    return logits, masks, logits.masked_fill(~masks, -1e9).log_softmax(1)


def read_as_on_a_card(logits, masks, *actions):
    entropy, _, *log_probs = read_in_torch(logits, masks, torch.stack(actions, 1)).unbind(1)
    return entropy, *log_probs


def draw_as_on_a_card(logits, masks, rng, imposed):
    return draw_in_torch(logits, masks, rng.random(len(masks), np.float32), imposed)


@pytest.mark.parametrize("read", [entropy_and_log_probs, read_as_on_a_card])
def test_the_distribution_has_torchs_values_and_gradients(read):
    logits, masks, logs = masked_logits(40)
    rng, rows = np.random.default_rng(1), np.arange(40)
    actions, advice = ((torch.tensor(rng.random(masks.shape)) * masks).argmax(1) for _ in range(2))
    ours = torch.stack(read(logits, masks, actions, advice))
    theirs = torch.stack([-(logs.exp() * logs).sum(1), logs[rows, actions], logs[rows, advice]])
    torch.testing.assert_close(ours, theirs)
    grads = torch.tensor(rng.normal(size=(3, 40)), dtype=torch.float32)
    torch.testing.assert_close(*(torch.autograd.grad(x, logits, grads) for x in (ours, theirs)))


@pytest.mark.parametrize("draw", [draw_actions, draw_as_on_a_card])
def test_actions_are_drawn_by_their_probabilities_unless_imposed(draw):
    logits, masks, logs = masked_logits(1)
    many, rng = (logits.expand(20_000, -1), masks.repeat(20_000, 1)), np.random.default_rng(0)
    actions, log_probs = draw(*many, rng, np.full(20_000, -1))
    expected = logs.detach().numpy()[0]
    np.testing.assert_allclose(np.bincount(actions, minlength=9) / 2e4, np.exp(expected), atol=0.01)
    np.testing.assert_allclose(log_probs, expected[actions], atol=1e-5)
    imposed = np.resize(np.flatnonzero(masks), 20_000)
    actions, log_probs = draw(*many, rng, imposed)
    assert (actions == imposed).all()
    np.testing.assert_allclose(log_probs, expected[imposed], atol=1e-5)
