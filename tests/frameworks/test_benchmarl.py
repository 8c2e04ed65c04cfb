"""BenchMARL's own `Experiment` runs the task. It is strict, so a masked-out action stops a run."""

import json
import os
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from benchmarl.algorithms import IppoConfig, IqlConfig, QmixConfig
from benchmarl.experiment import Callback, Experiment
from benchmarl.models import GruConfig, MlpConfig
from torchrl.envs.utils import ExplorationType, set_exploration_type

from docs.pages import ROOT, blocks
from gridfound_agents.arena import evaluate
from gridfound_agents.cli import main
from gridfound_agents.integrations.benchmarl import (
    CheckpointPolicy,
    GridfoundTask,
    Milestones,
    experiment_config,
    mappo_config,
)
from gridfound_agents.integrations.torchrl import GROUP, GridfoundEnv

EXAMPLE = ROOT / "examples" / "benchmarl_mappo.py"
SHORT = {"rules": {"quarters": 1}, "strict": True}
TASK = GridfoundTask("short", SHORT)
MODEL = MlpConfig([32], torch.nn.Linear, torch.nn.ReLU)
GAMES, BATCH = 4, 200
SMALL = {
    "max_n_frames": BATCH,
    "evaluation": False,
    "evaluation_episodes": GAMES,
    "evaluation_interval": BATCH,
    "on_policy_n_envs_per_worker": GAMES,
    "on_policy_collected_frames_per_batch": BATCH,
    "off_policy_n_envs_per_worker": GAMES,
    "off_policy_collected_frames_per_batch": BATCH,
    "off_policy_init_random_frames": BATCH,
    "off_policy_n_optimizer_steps": 2,
    "off_policy_memory_size": BATCH,
}
pytestmark = pytest.mark.filterwarnings(
    "ignore:SyncDataCollector", "ignore:size_average", "ignore:No episode terminated"
)


def experiment(folder, task=TASK, algorithm=None, model=MODEL, callbacks=None, **changes):
    config = experiment_config(save_folder=str(folder), **SMALL | changes)
    return Experiment(task, algorithm or mappo_config(), model, 0, config, callbacks=callbacks)


def checkpoint(run):
    return run.folder_name / "checkpoints" / f"checkpoint_{run.total_frames}.pt"


class Kept(Callback):
    def on_setup(self):
        self.batches, self.rollouts = [], []

    def on_batch_collected(self, batch):
        self.batches.append(batch)

    def on_evaluation_end(self, rollouts):
        self.rollouts += rollouts


@pytest.fixture
def dealt(monkeypatch):
    """The seeds that each env has dealt, in order."""
    seeds, plain = {}, GridfoundEnv._reset

    def recording(self, *arguments):
        step, own = plain(self, *arguments), seeds.setdefault(self, [])
        own += [x for x in (self.game(index).seed for index in range(GAMES)) if x not in own]
        return step

    monkeypatch.setattr(GridfoundEnv, "_reset", recording)
    return seeds


def test_mappo_learns_by_self_play(tmp_path):
    """In two quarters, against random play."""
    rules = {"rules": {"quarters": 2, "certification_valuation": 0}}
    task = GridfoundTask("short", {"reward": "lead", "shaping": 0.8, **rules})
    milestones = Milestones(tmp_path)
    sizes = {"on_policy_n_envs_per_worker": 100, "on_policy_collected_frames_per_batch": 2000}
    run = experiment(tmp_path, task, callbacks=[milestones], max_n_frames=30_000, **sizes)

    def scores(name):
        policy = CheckpointPolicy(milestones.save(name), task, MODEL)
        return evaluate(policy, ["random"] * 3, games=200, workers=1, **rules)

    before = scores("first")
    run.run()
    after = scores("final")
    assert after["mean_valuation_ci"][0] > before["mean_valuation_ci"][1]
    assert after["win_rate_ci"][0] > 0.75


def test_it_logs_true_results_and_evaluates_whole_games(tmp_path):
    kept = Kept()
    run = experiment(tmp_path, callbacks=[kept], evaluation=True)
    run.run()
    # Everybody opens at 1,500, and the reward is the gain in thousands.
    last = kept.batches[0]["next"][kept.batches[0]["next", "done"][..., 0]]
    valuation = last[GROUP, "valuation"].mean().item()
    assert run.mean_return == pytest.approx((valuation - 1500) / 1000, abs=1e-5)
    for name, expected in (("valuation", valuation), ("won", 0.25)):
        [path] = run.folder_name.rglob(f"collection_{name}.csv")
        assert float(path.read_text().split(",")[1]) == pytest.approx(expected)

    assert all(each["next", "done"][-1] for each in kept.rollouts)
    gains = [x["next", GROUP, "valuation"][-1].mean().item() / 1000 - 1.5 for x in kept.rollouts]
    logged = json.loads((run.folder_name / f"{run.name}.json").read_text())
    returns = logged["gridfound"]["short"]["mappo"]["seed_0"]["step_1"]["return"]
    assert len(returns) == GAMES and returns == pytest.approx(gains, abs=1e-5)


@pytest.mark.parametrize(
    ("config", "steps"),
    [
        ({}, 4 * 126),
        ({"charter": "full", "seats": [None, "broker", "broker", "broker"]}, 252),
        ({"rules": {"quarters": [1, 3, 2]}}, 4 * 63),
    ],
)
def test_an_evaluation_has_room_for_every_question(config, steps):
    task = GridfoundTask("any", config)
    assert task.max_steps(task.get_env_fun(1, False, 0, "cpu")()) == steps


def test_training_evaluation_and_a_restored_run_deal_different_games(tmp_path, dealt):
    kept, milestones = Kept(), Milestones(tmp_path / "weights", every=100)
    run = experiment(
        tmp_path, callbacks=[kept, milestones], evaluation=True, evaluation_static=True
    )
    run.run()
    restored = Experiment.reload_from_file(
        str(checkpoint(run)), {"max_n_frames": 2 * BATCH, "evaluation": False}
    )
    restored.run()
    training, evaluation, later = dealt.values()
    assert min(map(len, dealt.values())) > GAMES
    assert not {*training, *later} & set(evaluation)
    # BenchMARL deals each env's first games before it reads the checkpoint.
    assert not set(training) & set(later[GAMES:])

    batches = kept.batches + restored.callbacks[0].batches
    decisions = sum(batch[GROUP, "acting"].sum().item() for batch in batches)
    assert restored.total_frames == 2 * BATCH < decisions == restored.callbacks[1].steps
    saved = {int(path.stem) for path in (tmp_path / "weights").iterdir()}
    assert saved == set(range(100, decisions + 1, 100))
    with pytest.raises(ValueError, match="another run's weights"):
        experiment(tmp_path, callbacks=[Milestones(tmp_path / "weights")])


@pytest.mark.parametrize("algorithm", [IppoConfig, IqlConfig, QmixConfig])
def test_a_checkpoint_plays_as_its_experiment_does(tmp_path, algorithm):
    task = GridfoundTask("pair", {"seats": [None, "broker", None, "frontier"], **SHORT})
    run = experiment(tmp_path, task, algorithm.get_from_yaml(), max_n_frames=2 * BATCH)
    run.run()
    with torch.no_grad(), set_exploration_type(ExplorationType.DETERMINISTIC):
        steps = task.get_env_fun(GAMES, False, 0, "cpu")().rollout(20, run.policy)[GROUP].flatten()
    policy = CheckpointPolicy(checkpoint(run), task, MODEL)
    chosen = policy(steps["observation"].numpy(), steps["action_mask"].numpy())
    assert len(set(chosen)) > 2 and np.array_equal(chosen, steps["action"])


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


def test_a_file_that_cannot_be_played_is_refused_and_runs_no_code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.save({"loss_founder": Trap()}, "trap.pt")
    torch.save({"weight": torch.zeros(1)}, "other.pt")
    torch.save(torch.zeros(1), "tensor.pt")
    Path("cut.pt").write_bytes(Path("other.pt").read_bytes()[:200])
    Path("empty.pt").touch()
    for name in ("trap.pt", "other.pt", "tensor.pt", "cut.pt", "empty.pt"):
        with pytest.raises(ValueError, match=f"{name} is not a checkpoint"):
            CheckpointPolicy(name, TASK, MODEL)
    assert not Path("sprung").exists()

    milestones = Milestones(tmp_path / "weights")
    experiment(tmp_path, callbacks=[milestones], share_policy_params=False)
    with pytest.raises(ValueError, match="share_policy_params"):
        CheckpointPolicy(milestones.save("unshared"), TASK, MODEL)
    with pytest.raises(ValueError, match="recurrent"):
        CheckpointPolicy("other.pt", TASK, GruConfig.get_from_yaml())


def test_the_example_trains_and_the_command_scores_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [EXAMPLE.name, "--frames", "2000"])
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    policy = f"{EXAMPLE}:load:runs/benchmarl/0/final.pt"
    options = "--games", "4", "--workers", "1", "--json", "result.json"
    assert main(["evaluate", "--policy", policy, *options]) == 0
    assert json.loads(Path("result.json").read_text())["games"] == 4


def test_the_pages_code_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [block] = blocks(ROOT / "docs" / "benchmarl.md", "python")
    namespace = {}
    exec(block.replace("max_n_frames=100_000", "max_n_frames=2000"), namespace)
    assert checkpoint(namespace["experiment"]).is_file()
