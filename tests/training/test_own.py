"""A user's network, reward, teacher and game."""

import pickle
import shutil
import warnings

import numpy as np
import pytest

import gridfound_env
from gridfound_agents.cli import main
from gridfound_agents.network.features import MadeFor
from gridfound_agents.network.parcels import widened
from gridfound_agents.network.player import TrainedPolicy
from gridfound_agents.weights import load_policy
from training.helpers import (
    FIXTURES,
    NETWORKS,
    SHORT,
    checkpoint,
    decisions,
    interrupt_at,
    learner_of,
    random_policy,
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
    assert (about["steps"], about["snapshots"], about["league"]["trained"]) == (4096, 2, 1)
    assert (tensors["exploiter0/logits.bias"] != tensors["snapshot0/logits.bias"]).any()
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
        ("network=Column", "values in a tensor of shape (3,) for 3 rows, not (3, 1)"),
        ("network=Undefined", "returned NaN or infinity in its logits"),
        ("network=Actor", "must return (logits, values)"),
        ("network=Unsized", "give it a memory_size"),
        ("network=thrift", "cannot make the network"),
        ("network=Absent", "cannot import"),
        ("reward=per_game", "must return numbers shaped [game, seat]"),
    ],
)
def test_a_mistake_in_it_is_named_before_anything_is_written(tmp_path, capsys, key, cause):
    assert train(tmp_path, "--set", key.replace("=", f"={NETWORKS}:")) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_a_gradient_that_is_not_finite_never_reaches_the_weights():
    learner = learner_of(network=f"{NETWORKS}:Steep", **SHORT)
    before = learner.model.tensors()
    with pytest.raises(ValueError, match="gradient holds NaN"):
        learner.advance()
    np.testing.assert_equal(learner.model.tensors(), before)


@pytest.mark.parametrize("network", ["", f"{NETWORKS}:Plain"])
def test_any_player_can_teach(network):
    teaching = {"teacher": f"{NETWORKS}:last_legal", "imitation_rate": 0.03}
    learner = learner_of(network=network, **teaching, **SHORT)
    losses = []
    for _ in range(12):
        learner.advance()
        losses.append(learner.figures["train/teacher_loss"])
    batch = next(learner._collector.rollout.batches(1, 1, np.random.default_rng(0)))
    assert (batch.decisions["advice"] == 220 - batch.masks[:, ::-1].argmax(axis=1)).all()
    assert losses[-1] < losses[0] / 2


def test_a_recurrent_opponent_has_its_own_id_in_each_charter_and_in_evaluation(tmp_path):
    (tmp_path / "rival.py").write_text(
        "SEEN = {}\n"
        "def rival(observations, masks, game_ids):\n"
        "    for row, each in zip(observations, game_ids.tolist()):\n"
        f"        assert SEEN.setdefault(each, row[{quick_flag()}]) == row[{quick_flag()}]\n"
        "    return masks.argmax(axis=1)\n"
    )
    rival = f"{tmp_path}/rival.py:rival"
    learner = learner_of(charters=["quick", "full"], opponents=[rival], **SHORT)
    learner.advance()
    seen = learner.league.fixed[0].seats[1].policy.__globals__["SEEN"]
    assert set(seen.values()) == {0, 1}


def quick_flag():
    layout = gridfound_env.Game().layout
    return layout.blocks["district"].start + layout.columns["district"]["quick"].start


def test_drawn_rules_visible_rules_and_a_regulator_pass_through(tmp_path):
    game = (
        f"game={{observe_rules=true, regulator='{NETWORKS}:grant', "
        "rules={depot_spread=[5, 60], quarters=1}}"
    )
    rivals = "--init", FIXTURES / "run-v1", "--exploit", FIXTURES / "run-v1"
    assert train(tmp_path, *rivals, "--set", game, "--steps", 512) == 0
    assert float(scores(tmp_path / "run")[0]["valuation"]) > 5000
    policy = load_policy(tmp_path / "run")
    seen = gridfound_env.Game(observe_rules=True).observe(0)
    assert policy.additions == ("observe_rules",)
    assert policy(seen["observation"][None], seen["action_mask"][None]).shape == (1,)
    with warnings.catch_warnings(action="error"):
        assert main(["train", "--out", str(tmp_path / "run"), "--resume"]) == 0


def test_widened_weights_play_as_they_did():
    policy, made_for = random_policy(), MadeFor("quick", ("observe_rules",))
    wide = TrainedPolicy(widened(policy, made_for), "quick", True, None, made_for.additions)
    observations, masks = decisions()
    more = np.ones((len(masks), made_for.ruleset.observation.size - observations.shape[1]))
    after = wide.explain(np.hstack([observations, more]), masks)
    for old, new in zip(policy.explain(observations, masks), after, strict=True):
        np.testing.assert_allclose(old, new, atol=1e-4)
