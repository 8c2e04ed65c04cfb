"""MAPPO and PSRO, and the milestones that every baseline keeps."""

import csv

import numpy as np
import pytest
import torch

from gridfound_agents.algorithms import algorithm_named, mappo, psro
from gridfound_agents.cli import main
from gridfound_agents.learn import Rollout
from gridfound_agents.network.player import TrainedPolicy
from gridfound_agents.runs import Run
from gridfound_agents.track.scoring import BUDGET, POINTS
from gridfound_agents.weights import load_policy, milestone, read_weights
from runs.helpers import checkpoint, interrupt_at, preset

SMALL = {"width": 8, "games": 16, "rollout": 512, "batch": 256, "evaluation_games": 4}
SMALL |= {"steps": 2048, "milestone_every": 1024, "rules": {"quarters": 1}}
MORE = {
    "psro": {"response_steps": 512, "payoff_games": 8, "charters_start": 1024},
    "mappo": {"critic_width": 8, "charters_start": 1024},
}


def config_of(name, **keys):
    kind = algorithm_named(preset(name).get("trainer")).config
    return kind.of(preset(name), SMALL, MORE.get(name, {}), keys)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Each is stopped after its first milestone, and resumed by the command."""
    folders = {}
    for name in ("mappo", "psro", "sb3-orders"):
        folders[name] = out = tmp_path_factory.mktemp(name)
        algorithm = algorithm_named(preset(name)["trainer"])
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("gridfound_agents.runs.scores._draw_curve", lambda *_: None)
            interrupt_at(patch, 1024)
            with pytest.raises(KeyboardInterrupt):
                algorithm.train(name, out, **SMALL | MORE.get(name, {}))
            folders[name, "stopped"] = checkpoint(out)[0]
            assert main(["train", "--out", str(out), "--resume"]) == 0
    return folders


@pytest.mark.parametrize("name", ["ippo", "mappo", "psro", "sb3-orders"])
def test_a_baseline_is_on_the_tracks_terms(name):
    config = algorithm_named(preset(name).get("trainer")).config.of(preset(name))
    assert (config.steps, config.milestone_every) == (BUDGET, BUDGET // POINTS)
    assert (config.made_for.orders, config.teacher, config.init) == (True, "none", "")


def test_mappo_differs_from_ippo_only_in_its_critic():
    assert preset("mappo") == preset("ippo") | {"trainer": "mappo"}


@pytest.mark.parametrize("name", ["mappo", "psro", "sb3-orders"])
def test_its_milestones_are_plain_weights_of_their_steps(trained, name):
    for steps in (1024, 2048):
        assert read_weights(milestone(trained[name], steps)).training["steps"] == steps
    first = load_policy(milestone(trained[name], 1024))
    # This class is NumPy's, and is all that the base install has.
    assert type(first) is TrainedPolicy and first.orders
    stopped = trained[name, "stopped"]["network/first.weight"]
    assert (first.tensors["first.weight"] == stopped).all()
    assert (load_policy(trained[name]).tensors["first.weight"] != stopped).any()


def test_a_rollout_ends_at_a_milestone_and_a_new_run_clears_them(tmp_path):
    steps, algorithm = [], algorithm_named(None)
    keys = SMALL | {"steps": 1400, "milestone_every": 700}
    algorithm.train("ippo", tmp_path, log=lambda at, _: steps.append(at), **keys)
    assert steps == [512, 700, 1212, 1400]
    algorithm.train("ippo", tmp_path, overwrite=True, **keys | {"steps": 700})
    assert [each.name for each in (tmp_path / "milestones").iterdir()] == ["700.safetensors"]


def test_the_central_critic_resumes_with_its_scale_and_its_optimiser(trained):
    before, after = trained["mappo", "stopped"], checkpoint(trained["mappo"])[0]
    assert (before["critic_scale/values"] == after["critic_scale/values"]).all()
    assert (after["critic_scale/values"] != 1).any()
    # Two minibatches in each of four rollouts.
    assert after["critic_optimiser/0.bias/step"] == 8


def test_advantages_come_from_the_central_critic(monkeypatch):
    given, real = [], Rollout.advantages
    monkeypatch.setattr(Rollout, "advantages", lambda *a: (given.append(a[1].copy()), real(*a))[1])
    monkeypatch.setattr(
        mappo.CentralCritic, "_estimate", lambda self, x: 7 + 0 * self._network(x)[:, 0]
    )
    mappo.learn(Run(config_of("mappo"), rehearsal=True))
    assert given and all((values == 7).all() for values in given)


def test_the_central_critic_learns_what_no_seat_observes():
    run = Run(config_of("mappo", critic_width=32))
    critic, layout = mappo.CentralCritic(run), run.config.made_for.interface.state
    columns = {"state": critic.states, "whole": lambda decisions: decisions.states()}
    rollout = run.experience().collect(512, columns)
    fibre = rollout["whole"][:, layout.blocks["hidden"]].sum(axis=1)
    fibre = (fibre - fibre.mean()) / fibre.std()
    assert np.mean((critic.values(rollout) - fibre) ** 2) > 0.5
    for _ in range(60):
        critic.fit({"state": torch.tensor(rollout["state"]), "target": torch.tensor(fibre)}, 0.005)
    assert np.mean((critic.values(rollout) - fibre) ** 2) < 0.05


@pytest.mark.parametrize(
    ("gains", "mix"),
    [
        ([[0]], [1]),
        ([[0, -1, -2], [1, 0, -1], [2, 1, 0]], [0, 0, 1]),
        # Rock, paper and scissors, where each is played as the other two's stake.
        ([[0, -1, 2], [1, 0, -3], [-2, 3, 0]], [3 / 6, 2 / 6, 1 / 6]),
    ],
)
def test_the_meta_solver_finds_the_equilibrium(gains, mix):
    assert psro.nash(0.5 + np.array(gains) / 10) == pytest.approx(mix)


def test_the_payoff_table_is_written_and_survives_a_stop(trained):
    with (trained["psro"] / "tables" / "payoffs.csv").open() as file:
        header, *rows = csv.reader(file)
    assert header == ["member", "meta_strategy", "512", "1024", "1536", "2048"]
    mix, payoffs = np.array(rows, float)[:, 1], np.array(rows, float)[:, 2:]
    assert payoffs + payoffs.T == pytest.approx(1)
    assert mix.sum() == pytest.approx(1, abs=1e-3) and (mix @ payoffs > 0.499).all()
    assert payoffs[:2, :2] == pytest.approx(trained["psro", "stopped"]["payoffs/values"][:2, :2])
    odds = checkpoint(trained["psro"])[0]["meta_strategy/values"]
    assert odds == pytest.approx(0.8 * mix + 0.2 / 4, abs=1e-3)


def test_rivals_are_drawn_by_the_meta_strategy_and_never_from_the_scripts():
    run = Run(config_of("psro", payoff_games=200, charters="quick"))
    population, league = psro.Population(run), run.league

    def shares():
        drawn = zip(league.tables, league.shares(), strict=True)
        return {table.name: share for table, share in drawn if share}

    assert shares() == {"self-play": pytest.approx(1)}
    # The first member pitches, which always pays, and the second punts, which is a fair bet.
    plain = run.model.module.plain.bias.data
    names = run.config.made_for.interface.action_names
    for favourite in ("pitch", "punt"):
        plain[:] = 0
        plain[names.index(favourite) - names.index("parcel:E9")] = plain[0] = 50
        population.add(0)
    assert run.checkpoint().tensors["payoffs/values"][0, 1] > 0.5
    assert shares() == pytest.approx({"self-play": 0.1, "member-1": 0.81, "member-2": 0.09})


@pytest.mark.parametrize(
    ("name", "key", "cause"),
    [
        ("psro", "self_play=0", "needs self_play between 0 and 1"),
        ("psro", "response_steps=1e5", "at most 64 members, .* 156,250 or more"),
        ("psro", "meta_solver=nsah", "Did you mean 'nash'"),
        ("sb3-orders", "milestone_every=30000", "whole rollouts of 20,000 steps"),
    ],
)
def test_what_cannot_work_is_refused(name, key, cause):
    with pytest.raises(ValueError, match=cause):
        algorithm_named(preset(name)["trainer"]).config.of(preset(name), dict([key.split("=")]))
