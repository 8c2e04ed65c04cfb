import numpy as np
import pytest
import torch

from gridfound_agents.algorithms import ppo
from gridfound_agents.learn import Optimiser
from gridfound_agents.learn.optimiser import orthogonal
from runs.helpers import NETWORKS, SHORT, run_of


@pytest.mark.parametrize("shape", [(6, 20), (20, 6)])
def test_muon_steps_about_equally_in_every_direction(shape):
    generator = torch.Generator().manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape, generator=generator), False)
    matrix = left * torch.tensor([30, 10, 5, 2, 1, 0.5]) @ right
    lengths = (left.T @ orthogonal(matrix) @ right.T).diagonal()
    assert ((lengths > 0.6) & (lengths < 1.41)).all()
    assert not orthogonal(0 * matrix).any()


@pytest.mark.parametrize("is_cleared", [False, True])
def test_without_muon_it_steps_as_torchs_adam_does(is_cleared):
    ours, theirs = torch.nn.Linear(5, 3), torch.nn.Linear(5, 3)
    theirs.load_state_dict(ours.state_dict())
    optimiser = Optimiser(ours)
    adam = torch.optim.Adam(theirs.parameters(), 0.01, betas=(0.9, 0.99), eps=1e-7)
    for inputs in torch.randn(6, 4, 5, generator=torch.Generator().manual_seed(0)):
        adam.zero_grad()
        if is_cleared:
            ours.zero_grad()
        (ours(inputs).square().sum() + theirs(inputs).square().sum()).backward()
        optimiser.step(0.01)
        adam.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_a_gradient_that_is_not_finite_never_reaches_the_weights():
    run = run_of(network=f"{NETWORKS}:Steep", **SHORT)
    before = run.model.tensors()
    with pytest.raises(ValueError, match="gradient holds NaN"):
        ppo.learn(run)
    np.testing.assert_equal(run.model.tensors(), before)
