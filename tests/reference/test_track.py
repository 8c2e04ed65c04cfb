"""The track's statistics and JSON, as rliable and marl-eval see them.

This environment has those two and no GRIDFOUND. Ours is the Python that GRIDFOUND_PYTHON names.
"""

import json
import os
import re
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pytest
from marl_eval.plotting_tools import plotting
from marl_eval.utils import data_processing_utils as processing
from marl_eval.utils.diagnose_data_errors import DiagnoseData
from rliable import library, metrics

ROOT = Path(__file__).parents[2]
OURS = runpy.run_path(ROOT / "agents/gridfound_agents/track/statistics.py")
STATISTICS = {
    "interquartile_mean": metrics.aggregate_iqm,
    "probability_of_improvement": metrics.probability_of_improvement,
}
MEASURE = "certified_win_rate"


def scores(seed, *shape, edge=0.0):
    """Rates in 20 games, so that many tie. Tables differ more than runs do."""
    chances = np.linspace(0.1, 0.7, shape[-1]) + edge
    return np.random.default_rng(seed).binomial(20, chances, shape) / 20


@pytest.mark.parametrize(("runs", "tables"), [(1, 1), (2, 3), (3, 7), (5, 14), (10, 5)])
def test_the_values_are_rliables(runs, tables):
    ours, theirs = scores(0, runs, tables, edge=0.05), scores(1, runs + 1, tables)
    assert OURS["interquartile_mean"](ours).value == pytest.approx(metrics.aggregate_iqm(ours))
    expected = metrics.probability_of_improvement(ours, theirs)
    assert OURS["probability_of_improvement"](ours, theirs).value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "methods", "resamples"),
    [("interquartile_mean", 1, 4000), ("probability_of_improvement", 2, 1000)],
)
def test_the_intervals_are_rliables(name, methods, resamples):
    given = scores(2, 5, 6, edge=0.05), scores(3, 4, 6)
    np.random.seed(0)
    _, ends = library.get_interval_estimates(
        {name: given if methods == 2 else given[0]}, STATISTICS[name], reps=resamples
    )
    low, high = ends[name].ravel()
    # A 90% interval's ends would each be 8% of the width further in.
    expected = pytest.approx((low, high), abs=0.05 * (high - low))
    assert OURS[name](*given[:methods]).interval == expected


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """Two rows' scores as `[point, run, table]`, what the command printed, and its JSON."""
    folder, given = tmp_path_factory.mktemp("rows"), {}
    row = json.loads((ROOT / "tests/fixtures/track-v1.json").read_text())
    for number, name in enumerate(("first", "second")):
        given[name] = scores(number, 10, 5, 14, edge=0.1 * number)
        runs = [
            row["runs"][0] | {"seed": 10 * number + run, MEASURE: given[name][:, run].tolist()}
            for run in range(5)
        ]
        (folder / f"{name}.json").write_text(json.dumps(row | {"name": name, "runs": runs}))
    command = "-m gridfound_agents track first.json second.json --alone --marl-eval marl.json"
    python = os.environ["GRIDFOUND_PYTHON"]
    printed = subprocess.check_output([python, *command.split()], cwd=folder, text=True)
    return given, printed, json.loads((folder / "marl.json").read_text())


def test_marl_eval_finds_no_fault(exported):
    (checks,) = DiagnoseData(exported[2]).check_data().values()
    assert len(checks) == 5 and all(checks.values())


def test_marl_eval_reads_the_scores_from_which_we_printed(exported):
    given, printed, data = exported
    processed = processing.data_process_pipeline(data, [])
    last, curves = processing.create_matrices_for_rliable(processed, "gridfound", [])
    last = last[f"mean_{MEASURE}"]
    assert (
        curves["extra"]["evaluation_interval"]
        == next(iter(data["gridfound"].values()))["first"]["run_0"]["step_0"]["step_count"]
    )
    for name, expected in given.items():
        assert (curves[f"mean_{MEASURE}"][name] == expected.transpose(1, 2, 0)).all()
        assert (last[name] == expected[-1]).all()
        assert (
            re.search(rf"{name} +5 +(\S+)", printed)[1]
            == f"{metrics.aggregate_iqm(last[name]):.1%}"
        )
    chance = metrics.probability_of_improvement(last["first"], last["second"])
    assert re.search(r"first over second +(\S+)", printed)[1] == f"{chance:.1%}"
    figure = plotting.plot_single_task(processed, "gridfound", "quick-mixed", MEASURE, [])
    drawn = figure.lines[0].get_ydata()
    assert drawn == pytest.approx(given["first"][:, :, 0].mean(axis=1))
