import multiprocessing
import subprocess
import sys

import pytest

from gridfound_env.game.rulesets import CHARTERS
from gridfound_env.game.settings import Settings

# The parent has stepped on two threads before its children start, as a trainer's would have.
SCRIPT = """
import multiprocessing, sys
import numpy as np
import gridfound_env

def finish(env):
    return sum(float(env.step(env.suggest("broker")).rewards.sum()) for _ in range(60))

def child(env, results):
    results.put(finish(env))

if __name__ == "__main__":
    env = gridfound_env.batch_env(16, threads=2)
    env.reset(seed=0)
    finish(env)
    context = multiprocessing.get_context(sys.argv[1])
    results = context.Queue()
    worker = context.Process(target=child, args=(env, results), daemon=True)
    worker.start()
    print(results.get(timeout=300), finish(env))
"""


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_worker_process_carries_on_its_parents_games(method, tmp_path):
    (tmp_path / "workers.py").write_text(SCRIPT)
    command = [sys.executable, str(tmp_path / "workers.py"), method]
    in_child, in_parent = map(float, subprocess.check_output(command).split())
    assert in_child == in_parent != 0


@pytest.mark.parametrize("charter", CHARTERS)
def test_a_game_fits_in_four_kibibytes(charter):
    assert Settings(charter=charter).template.itemsize <= 4096


def test_a_ruleset_is_imported_only_when_it_is_used():
    code = (
        "import sys, gridfound_env; gridfound_env.env();"
        "print(*(name for name in sys.modules if name.startswith('gridfound_env.')))"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "gridfound_env.district.ruleset" in modules
    assert not [name for name in modules if name.split(".")[1] in ("classic", "render")]
