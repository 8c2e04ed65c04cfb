import json
import os
import random
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy

from gridfound_agents.network import tensor_files
from gridfound_agents.network.made_for import MadeFor
from gridfound_agents.network.pay import Pay
from gridfound_agents.network.player import TrainedPolicy
from gridfound_agents.network.potential import Potential
from gridfound_agents.network.tensor_files import read_tensors, write_tensors
from gridfound_agents.weights import MAX_BYTES, Weights, load_policy, write_weights
from runs.helpers import FIXTURES, decisions, random_policy, train


def save_policy(path, policy):
    parts = policy.made_for, policy.tensors, policy.width, policy.greedy, policy.potential
    write_weights(path, Weights(*parts))


@pytest.fixture
def saved(tmp_path):
    save_policy(tmp_path / "policy.safetensors", random_policy(greedy=False, width=2))
    return tmp_path / "policy.safetensors"


def test_weights_come_back_from_a_file_or_a_folder(saved):
    for place in (saved, saved.parent):
        policy = load_policy(place)
        assert (policy.env_id, policy.greedy) == ("Gridfound-v0", False)
        for name, value in random_policy(width=2).tensors.items():
            assert (policy.tensors[name] == value).all()


def test_a_shaped_critic_still_explains_the_whole_value(saved):
    policy, seen = random_policy(), decisions()
    _, bare = policy.explain(*seen)
    policy.potential = Potential(0.5, "wealth")
    policy.potential.trend += 3
    save_policy(saved, policy)
    gain = load_policy(saved).explain(*seen)[1] - bare
    assert gain[0] == pytest.approx(3, abs=1e-4)
    assert gain[-1] > 3.1


def test_a_run_records_what_it_paid_for(tmp_path):
    keys = "win_bonus=2", "certified_win_bonus=3", "shortage_charge=0.25", "steps=1024"
    assert train(tmp_path, *(word for key in keys for word in ("--set", key))) == 0
    assert load_policy(tmp_path / "run").pay == Pay("lead", 2, 3, 0, {"quick": 0.25})
    assert load_policy(FIXTURES / "run-v1").pay is None


def test_the_stored_sample_plays_as_it_did():
    expected = json.loads((FIXTURES / "run-v1.values.json").read_text())
    probabilities, values = load_policy(FIXTURES / "run-v1").explain(*decisions())
    np.testing.assert_allclose([probabilities.max(axis=1)[::25], values[::25]], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"env_id": "Gridfound-v9"}, "made for Gridfound-v9, and this is Gridfound-v0"),
        ({"width": 3}, "do not fit the network"),
        ({"charter": None}, "unknown charter"),
        ({"greedy": "yes"}, "greedy must be true or false"),
        ({"pay": {"win_bonus": "1"}}, "Expected `float`, got `str`, at `win_bonus`"),
        ({"version": 2}, "version is 2, and this release reads 1"),
        ({"format": "checkpoint"}, "its format is 'checkpoint', not 'weights'"),
    ],
)
def test_a_wrong_description_is_named(saved, change, cause):
    tensors, about = read_tensors(saved, "weights", MAX_BYTES)
    write_tensors(saved, "weights", tensors, about | change)
    with pytest.raises(ValueError, match=cause):
        load_policy(saved)


def test_numbers_that_are_not_finite_are_refused(saved):
    policy = random_policy()
    policy.tensors["gain"][3] = np.nan
    save_policy(saved, policy)
    with pytest.raises(ValueError, match="not finite"):
        load_policy(saved)


def test_other_files_are_refused(saved):
    with pytest.raises(ValueError, match="--trust-pickle"):
        load_policy(saved.with_suffix(".ZIP"))
    safetensors.numpy.save_file({"x": np.zeros(3, "f2")}, saved)
    with pytest.raises(ValueError, match="did not write it"):
        load_policy(saved)
    os.truncate(saved, MAX_BYTES + 1)
    with pytest.raises(ValueError, match="larger than the limit of 67,108,864"):
        load_policy(saved)
    saved.unlink()
    with pytest.raises(ValueError, match="no such file"):
        load_policy(saved.parent)


def test_every_cut_or_changed_byte_is_refused_or_harmless(saved):
    whole, rng = saved.read_bytes(), random.Random(0)
    original = read_tensors(saved, "weights", MAX_BYTES)
    header = int.from_bytes(whole[:8], "little") + 8
    for _ in range(600):
        place = rng.randrange(rng.choice([header, len(whole)]))
        byte = bytes([whole[place] ^ 1 << rng.randrange(8)])
        saved.write_bytes(whole[:place] + rng.choice([b"", byte + whole[place + 1 :]]))
        try:
            load_policy(saved)
        except ValueError as error:
            assert str(saved) in str(error)
        else:
            np.testing.assert_equal(read_tensors(saved, "weights", MAX_BYTES), original)


def test_a_failed_write_leaves_the_earlier_weights(saved, monkeypatch):
    def full(_):
        raise OSError("No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        tensor_files.write_tensors(saved, "weights", {}, {})
    assert [each.read_bytes() for each in saved.parent.iterdir()] == [before]


def test_a_choice_too_close_for_float32_is_settled_in_float64():
    tensors = {name: np.zeros(each.shape) for name, each in random_policy().tensors.items()}
    observations, masks = (part[:2] for part in decisions(steps=1))
    masks[:], masks[0, 61] = 1, 0
    tensors["logits.bias"][[60, 61]] = 1, 1 + 1e-12
    assert TrainedPolicy(MadeFor(), tensors, 8, True)(observations, masks).tolist() == [60, 61]


def test_weights_play_without_torch():
    script = (
        "import sys, gymnasium, gridfound_env\n"
        "gymnasium.make('Gridfound-v0', opponents='champion', seat=3).reset(seed=1)\n"
        "assert 'gridfound_agents.weights' in sys.modules and 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
