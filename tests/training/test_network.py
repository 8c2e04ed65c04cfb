import pickle

import numpy as np
import pytest
import torch

import gridfound_env
from gridfound_agents.network.features import Features, MadeFor
from gridfound_agents.network.nudge import building_progress
from gridfound_agents.network.potential import Potential
from gridfound_agents.network.scoring import add_scores, add_scores_in_torch
from gridfound_agents.training.network import Extractor
from gridfound_agents.training.optimiser import orthogonal
from gridfound_env.game.rulesets import ruleset_of
from training.helpers import decisions, random_policy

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


@pytest.mark.parametrize("charter", ["quick", "classic-standard"])
def test_numpy_and_torch_agree(charter):
    observations, masks = decisions(charter)
    policy, network = random_policy(charter=charter), Extractor(MadeFor(charter), 8)
    network.load_state_dict({name: torch.tensor(each) for name, each in policy.tensors.items()})
    probabilities, values = policy.explain(observations, masks)
    with torch.no_grad():
        inputs = network.encode(observations, masks)
        sparse = network.action_logits(inputs), network.values(inputs.summaries)
        dense = network(torch.from_numpy(observations))
    assert 0 < len(inputs.picking) < len(masks)
    for logits, worth in (sparse, dense):
        expected = logits.masked_fill(torch.from_numpy(masks == 0), -torch.inf).softmax(1)
        np.testing.assert_allclose(probabilities, expected, atol=1e-4)
        np.testing.assert_allclose(values, worth.ravel(), atol=1e-4)


def test_rescaling_tells_dear_bids_apart_and_leaves_other_inputs_alone():
    seen = np.zeros((200, LAYOUT.size), np.float32)
    masks = np.ones((200, len(RULESET.action_names)), bool)
    network = Extractor(MadeFor("quick"), 8)
    network.standardise_on(seen, masks)
    LAYOUT.feature(seen, "founders", "land_bid")[:4, 1, 0] = 1, 1.5, 2, 2
    gain = network.gain.clone()

    def bids_read():
        return network.encode(seen, masks).summaries[:4].max(axis=1)

    assert bids_read().tolist() == [5, 5, 5, 5]
    network.rescale_on(seen, masks)
    np.testing.assert_allclose(bids_read(), [2.5, 3.75, 5, 5], rtol=1e-5)
    assert (network.gain != gain).sum() == 1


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


@pytest.mark.parametrize("shape", [(6, 20), (20, 6)])
def test_muon_steps_about_equally_in_every_direction(shape):
    generator = torch.Generator().manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape, generator=generator), False)
    matrix = left * torch.tensor([30, 10, 5, 2, 1, 0.5]) @ right
    lengths = (left.T @ orthogonal(matrix) @ right.T).diagonal()
    assert ((lengths > 0.6) & (lengths < 1.41)).all()
    assert not orthogonal(0 * matrix).any()


@pytest.mark.parametrize(("phase", "productions"), [(2, 4), (4, 3)])
def test_shaping_credits_each_production_to_come(phase, productions):
    seen = np.zeros((1, LAYOUT.size), np.float32)
    LAYOUT.feature(seen, "founders", "usual_output")[0, :2] = [[0, 3, 0, 2], [9, 9, 9, 9]]
    LAYOUT.feature(seen, "district", "price")[0] = [30, 40, 50, 100]
    LAYOUT.feature(seen, "district", "quarters_left")[0] = 3
    LAYOUT.feature(seen, "district", "phase")[0, phase] = 1
    own, rival = 3 * 40 + 2 * 100, 9 * 220
    for reward, worth in {
        "wealth": own,
        "lead": own - rival / 3,
    }.items():
        credit = Potential(0.5, reward)(LAYOUT, seen / LAYOUT.scale)
        assert credit[0] == pytest.approx(0.5 * worth * productions / 1000)


def test_the_district_values_utilities_only_up_to_its_needs():
    def credit(power, reliability=0):
        seen = np.zeros((1, LAYOUT.size), np.float32)
        LAYOUT.feature(seen, "founders", "usual_output")[0, 2, 1] = power
        for name, value in {"power_use": 6, "quarters_left": 1, "reliability": reliability}.items():
            LAYOUT.feature(seen, "district", name)[0] = value
        return Potential(1, "district")(LAYOUT, seen / LAYOUT.scale)[0]

    assert credit(8) == pytest.approx(8 * 130 / 4000)
    assert credit(30) - credit(11) == pytest.approx(19 * 10 / 4000)
    assert credit(0, reliability=100) == pytest.approx(5)


def test_the_trend_takes_each_stages_mean_from_the_critic():
    potential, returns = Potential(1, "district"), np.array([10, 14, 3.0])
    targets = potential.absorb(np.array([7, 7, 2]), np.array([1, 1, 1.0]), returns)
    assert targets.tolist() == [-2, 2, 0]
    assert potential.trend[[7, 2, 0]].tolist() == [11 / 2, 2 / 2, 0]


def test_building_progress_grows_from_the_hub_to_the_deployment():
    game = gridfound_env.Game(0)

    def progress_after(*actions):
        for action in actions:
            game.play(0, action)
            while 0 not in game.to_act:
                game.play(game.to_act[0], "pass")
        return building_progress(LAYOUT, game.observe(0)["observation"][None])[0]

    while 0 not in game.to_act:
        game.play(game.to_act[0], f"parcel:E{game.to_act[0]}")
    progress_after("parcel:C7")
    while game.action_names.index("pitch") not in game.legal_actions(0):
        assert progress_after("pass") == 0
    assert progress_after("pod:power") == pytest.approx(np.log2(1 + 0.8 * (1 - 2 / 12)))
    assert progress_after("parcel:C7") == pytest.approx(np.log2(1.8))
    assert progress_after("deploy") == 1


def test_a_new_service_is_more_progress_than_another_pod_of_an_old_one():
    seen = np.zeros((2, LAYOUT.size), np.float32)
    scale = LAYOUT.feature(LAYOUT.scale, "founders", "sites")[0]
    LAYOUT.feature(seen, "founders", "sites")[:, 0] = np.array([[3, 0, 0, 0], [1, 1, 0, 1]]) / scale
    assert building_progress(LAYOUT, seen) == pytest.approx([2, 3])


def test_the_compiled_parcel_scores_have_torchs_values_and_gradients():
    torch.manual_seed(0)
    _, picking, parcels = Features(RULESET)(*decisions(steps=40))
    shapes = (picking[-1] + 2, 221), (32, parcels.shape[2]), (len(picking), 64)
    logits, weight, queries = given = [torch.randn(each, requires_grad=True) for each in shapes]
    ours, theirs = (
        add(logits.clone(), picking, parcels, weight, queries)
        for add in (add_scores, add_scores_in_torch)
    )
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-4)
    pulls = torch.randn(shapes[0])
    gradients = [torch.autograd.grad(each, given, pulls) for each in (ours, theirs)]
    torch.testing.assert_close(*gradients, atol=1e-2, rtol=1e-3)


def test_bfloat16_layers_stay_near_float32_ones():
    network, (observations, masks) = Extractor(MadeFor("quick"), 8), decisions(steps=9)
    inputs, results = network.encode(observations, masks), []
    for network.dtype in (torch.float32, torch.bfloat16):
        results.append((network.action_logits(inputs), network.values(inputs.summaries)))
        (results[-1][0].sum() + results[-1][1].sum()).backward()
    torch.testing.assert_close(*results, atol=0.05, rtol=0)
