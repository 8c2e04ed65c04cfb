import pickle
import shutil

import numpy as np
import pytest

from gridfound_agents.algorithms import ppo
from gridfound_agents.arena import evaluate
from gridfound_agents.cli import main
from gridfound_agents.weights import load_policy
from gridfound_env.plumbing.notices import Notice
from runs.helpers import (
    FIXTURES,
    NETWORKS,
    SHORT,
    SMALL,
    checkpoint,
    decisions,
    figures_of,
    interrupt_at,
    run_of,
    scores,
    train,
)


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """A recurrent network with the whole recipe, stopped, moved and resumed."""
    first = tmp_path_factory.mktemp("own") / "project"
    first.mkdir()
    shutil.copy(NETWORKS, first / "mine.py")
    keys = "network=mine.py:Remembering", "shaping=0.5", "exploiters=0.2", "exploiter_steps=512"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(first)
        interrupt_at(patch, 2048)
        options = [f"--set={key}" for key in (*keys, "league_weight=0.5")]
        assert train(first, "--reward", "mine.py:thrift", *options) == 130
    moved = first.rename(first.with_name("moved"))
    assert main(["train", "--out", str(moved / "run"), "--resume", "--video"]) == 0
    return moved / "run"


def test_a_users_network_gets_the_whole_recipe(own):
    tensors, about = checkpoint(own)
    assert (about["steps"], *tensors["league/taken"]) == (4096, 3, 1)
    assert (
        tensors["league/exploiter0/logits.bias"] != tensors["league/snapshot0/logits.bias"]
    ).any()
    assert [row["table"] for row in scores(own)] == ["mixed", "mixed", "(league)"]
    assert (own / "videos/000000004096.mp4").exists()
    # Wins say nothing of a user's reward, so the latest weights are taken for the best.
    assert about["best_steps"] == 4096


def test_its_weights_import_it_only_when_trusted(own, tmp_path, capsys):
    with pytest.raises(ValueError, match=r"mine\.py:Remembering.*--trust-code"):
        load_policy(own)
    assert train(tmp_path, "--init", own, "--steps", 512) == 2
    assert "--trust-code" in capsys.readouterr().err
    scoring = ["evaluate", "--policy", str(own), "--games", "4", "--rule", "quarters=1"]
    assert (main(scoring), main([*scoring, "--trust-code"])) == (2, 0)
    again = "--init", own, "--exploit", own, "--steps", 512, "--set", "learning_rate=0"
    assert train(tmp_path, *again, "--trust-code") == 0
    first, second = (load_policy(each, trust_code=True) for each in (own, tmp_path / "run"))
    np.testing.assert_equal(first.model.tensors(), second.model.tensors())


def test_its_policy_keeps_a_memory_for_each_game(own):
    policy = pickle.loads(pickle.dumps(load_policy(own, trust_code=True)))
    seen = [part[[0, 0]] for part in decisions(steps=1)]

    def values(ids, starts):
        return policy.explain(*seen, game_ids=ids, episode_starts=starts)[1].tolist()

    fresh, _ = values([7, 9], [True, True])
    second, unknown = values([9, 2**40], [False, False])
    assert second != pytest.approx(fresh) == unknown
    assert values([7, 9], [False, True]) == pytest.approx([second, fresh])


def test_the_stored_weights_of_a_users_network_open():
    policy = load_policy(FIXTURES / "own-network-v1", trust_code=True)
    probabilities, values = policy.explain(*decisions(steps=1))
    # Its only parameters are a logit for each action, of which `pass` has 50, and a value of 2.
    assert (probabilities[0, 0], values[0]) == pytest.approx((1, 2))


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ("network=Column", "must return values in a tensor of shape"),
        ("network=Undefined", "returned NaN or infinity in its logits"),
        ("network=Actor", "must return (logits, values)"),
        ("network=Unsized", "give it a memory_size"),
        ("network=thrift", "cannot make the network"),
        ("network=Large", "has 17,037,150 weights, and a file holds 16,000,000"),
        ("network=Unstored", "answers differently once its weights are stored"),
        ("network=Complex", "turns is not one"),
        ("network=Halved", "all in float32"),
        ("network=InPlace", "modified by an inplace operation"),
        ("network=Steep", "gradient holds NaN"),
        ("network=Absent", "cannot import"),
        ("reward=per_game", "must return numbers shaped [game, seat]"),
    ],
)
def test_a_mistake_in_it_is_named_before_anything_is_written(tmp_path, capsys, key, cause):
    assert train(tmp_path, "--set", key.replace("=", f"={NETWORKS}:")) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("name", ["Causal", "Lazy"])
def test_an_ordinary_module_leaves_weights_that_play_and_a_run_that_resumes(tmp_path, name):
    run = ppo.train(SMALL, tmp_path, steps=64, network=f"{NETWORKS}:{name}")
    assert evaluate(run, games=4, trust_code=True, **SHORT["game"])["illegal_actions"] == 0
    assert ppo.train(out=run, resume=True) == run


@pytest.mark.parametrize("name", ["Dropping", "Normalising"])
def test_a_module_learns_from_the_answers_that_it_acted_on(name):
    keys = {"network": f"{NETWORKS}:{name}", "teacher": "none", "learning_rate": 1e-9}
    with pytest.warns(Notice, match="dropout is off, and batch statistics are fixed"):
        logged = figures_of(run_of(**SMALL | keys))
    assert [each["train/clip_fraction"] for each in logged] == [0, 0]


def test_a_module_that_is_always_random_gets_a_note():
    with pytest.warns(Notice, match="answers at random even in eval mode"):
        run_of(network=f"{NETWORKS}:Noisy", **SHORT).experience()
