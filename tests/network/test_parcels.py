import pickle

import numpy as np
import pytest
import torch

from gridfound_agents.network.features import Features
from gridfound_agents.network.made_for import MadeFor
from gridfound_agents.network.models import Model
from gridfound_agents.network.parcels import ParcelNetwork, widened
from gridfound_agents.network.player import TrainedPolicy
from gridfound_agents.network.scoring import add_scores, add_scores_in_torch
from gridfound_env.game.rulesets import ruleset_of
from runs.helpers import decisions, random_policy

RULESET = ruleset_of("quick")
LAYOUT = RULESET.observation
A1, A2, A3, B1, B2, A9, HUB = 0, 1, 2, 9, 10, 8, 22


def test_parcel_rows_tell_of_neighbours_and_distances():
    seen = np.zeros((1, LAYOUT.size), np.float32)
    owner, service, fibre, focus = (
        LAYOUT.feature(seen, "parcels", name)[0] for name in ("owner", "service", "fibre", "focus")
    )
    owner[[A1, A2], 0], service[A1, 3] = 1, 1  # our compute site, and our empty parcel
    owner[B2, 1], service[B2, 1] = 1, 1  # a rival's power site
    fibre[[A3, A9]], focus[B1] = 1, 1
    summaries, _, parcels = Features(RULESET)(seen)
    own, around, services, facts = np.split(parcels[0], [16, 32, 36], axis=1)

    assert (own == LAYOUT.block(seen, "parcels")[0]).all()
    fibre_column = LAYOUT.columns["parcels"]["fibre"].start
    assert around[A2, fibre_column] == 0.5
    assert around[B1, fibre_column] == 0  # A9 comes just before B1, but is across the board
    assert services[A2].tolist() == [0, 0, 0, 1]
    # Beside own empty land; own and empty; free; quarter distances to hub and focus; the hub.
    assert facts[A2].tolist() == [0, 1, 0, 5 / 4, 2 / 4, 0]
    assert facts[A3].tolist() == [1, 0, 1, 4 / 4, 3 / 4, 0]
    assert facts[HUB].tolist() == [0, 0, 0, 0, 5 / 4, 1]
    in_focus, best_empty = summaries[0, 209:251], summaries[0, 251:293]
    assert (in_focus == parcels[0, B1]).all()
    assert (best_empty == parcels[0, A2]).all()


def tensors(arrays):
    return [torch.from_numpy(each) for each in arrays]


@pytest.mark.parametrize("charter", ["quick", "classic-standard"])
def test_numpy_and_torch_agree(charter):
    observations, masks = decisions(charter)
    policy, model = random_policy(charter=charter), Model(MadeFor(charter), 8)
    model.load(policy.tensors)
    probabilities, values = policy.explain(observations, masks)
    seen, allowed = model.inputs(observations, masks)
    assert 0 < len(model.module._standardised(seen, allowed).picking) < len(masks)
    with torch.no_grad():
        answers = [model.module(seen, allowed), model.module(seen)]
        # As on a card.
        model.module._standardised = lambda *_: model.module._standardised_in_torch(seen)
        answers.append(model.module(seen, allowed))
    for logits, found in answers:
        expected = logits.masked_fill(~allowed, -torch.inf).softmax(1)
        np.testing.assert_allclose(probabilities, expected, atol=1e-4)
        np.testing.assert_allclose(values, found, atol=1e-4)


def test_the_compiled_parcel_scores_have_torchs_values_and_gradients():
    torch.manual_seed(0)
    _, picking, parcels = Features(RULESET)(decisions(steps=20)[0])
    shapes = (len(picking), 221), (32, parcels.shape[2]), (len(picking), 64)
    logits, weight, queries = given = [torch.randn(each, requires_grad=True) for each in shapes]
    ours = add_scores(logits.clone(), picking, parcels, weight, queries)
    theirs = add_scores_in_torch(logits.clone(), torch.from_numpy(parcels), weight, queries)
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-4)
    grads = torch.randn(shapes[0])
    gradients = [torch.autograd.grad(each, given, grads) for each in (ours, theirs)]
    torch.testing.assert_close(*gradients, atol=1e-2, rtol=1e-3)


def test_bfloat16_layers_stay_near_float32_ones():
    network, seen, results = ParcelNetwork(MadeFor(), 8), tensors(decisions(steps=9)), []
    for network.dtype in (torch.float32, torch.bfloat16):
        results.append(network(*seen))
        (results[-1][0].sum() + results[-1][1].sum()).backward()
    torch.testing.assert_close(*results, atol=0.05, rtol=0)


def test_sampling_is_legal_repeatable_and_follows_the_probabilities():
    observations, masks = decisions()
    policy, seeds = random_policy(greedy=False), np.arange(len(masks)) * 7919
    actions = policy(observations, masks, seeds=seeds)
    assert masks[np.arange(len(masks)), actions].all()
    assert (pickle.loads(pickle.dumps(policy))(observations, masks, seeds=seeds) == actions).all()

    same = np.zeros(4000, int)
    drawn = policy(observations[same], masks[same], seeds=np.arange(4000))
    expected = policy.explain(observations[:1], masks[:1])[0][0]
    assert expected.max() < 0.9
    np.testing.assert_allclose(np.bincount(drawn, minlength=221) / 4000, expected, atol=0.01)


def test_wrong_shapes_never_reach_compiled_code():
    observations, masks = decisions(steps=2)
    with pytest.raises(ValueError, match=r"observations must be shaped \(rows, 929\)"):
        random_policy()(observations[:, :-1], masks)
    with pytest.raises(ValueError, match="masks must be shaped"):
        random_policy()(observations[:1], masks)


def test_widened_weights_play_as_they_did():
    policy, made_for = random_policy(), MadeFor("quick", ("observe_rules",))
    wide = TrainedPolicy(made_for, widened(policy.tensors, policy.made_for, made_for), 8, True)
    observations, masks = decisions()
    more = np.ones((len(masks), made_for.ruleset.observation.size - observations.shape[1]))
    after = wide.explain(np.hstack([observations, more]), masks)
    for old, new in zip(policy.explain(observations, masks), after, strict=True):
        np.testing.assert_allclose(old, new, atol=1e-4)
