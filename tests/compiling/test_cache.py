"""The kernel cache, tried on a tiny ruleset of two files so that each compile is quick."""

import os
import subprocess
import sys

import pytest

RULE = """
from gridfound_env.compiling.jit import jit

@jit
def bounty():
    return {}
"""
MAIN = """
from pathlib import Path
from gridfound_env.compiling.jit import kernel
from tiny.rule import bounty

def entry(quarter):
    return bounty() + quarter

print(kernel(entry, "tiny.entry", [Path(__file__).parent])(1))
"""

pytestmark = pytest.mark.skipif(
    os.environ.get("NUMBA_DISABLE_JIT") == "1", reason="nothing is compiled"
)


@pytest.fixture
def start(tmp_path):
    (tmp_path / "tiny").mkdir()
    (tmp_path / "tiny/rule.py").write_text(RULE.format(30))
    (tmp_path / "tiny/main.py").write_text(MAIN)

    def run(**variables):
        env = os.environ | {"GRIDFOUND_CACHE_DIR": str(tmp_path / "cache")} | variables
        done = subprocess.run(
            [sys.executable, "-B", "-c", "import tiny.main"],
            cwd=tmp_path,
            env=env,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return int(done.stdout), done.stderr

    return run


def test_a_compile_is_announced_kept_and_redone_after_an_edit_to_a_called_rule(start, tmp_path):
    result, said = start()
    assert result == 31 and "is compiling its rules" in said
    assert start() == (31, "")
    (tmp_path / "tiny/rule.py").write_text(RULE.format(40))
    assert start()[0] == 41
    assert not list((tmp_path / "tiny").glob("**/*.nb[ic]")), "the install must stay untouched"


def test_a_damaged_cache_file_is_compiled_again(start, tmp_path):
    start()
    (kept,) = (tmp_path / "cache").iterdir()
    kept.write_bytes(kept.read_bytes()[:-50])
    result, said = start()
    assert result == 31 and "is compiling" in said


def test_it_runs_where_nothing_is_writable(start, tmp_path):
    # Root can write anywhere, but nobody can make a folder inside a file.
    result, said = start(GRIDFOUND_CACHE_DIR=str(tmp_path / "tiny/rule.py/cache"))
    assert result == 31 and "set GRIDFOUND_CACHE_DIR" in said


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have their own folders")
def test_the_default_folder_is_private_and_in_the_users_cache(start, tmp_path):
    start(GRIDFOUND_CACHE_DIR="", XDG_CACHE_HOME="", HOME=str(tmp_path))
    folder = tmp_path / ".cache/gridfound"
    assert len(list(folder.glob("tiny.entry-*.bin"))) == 1
    assert folder.stat().st_mode & 0o077 == 0


def test_an_edit_between_import_and_the_first_call_is_not_cached_as_the_new_code(start, tmp_path):
    edit = f"Path(__file__).with_name('rule.py').write_text({RULE.format(400)!r})"
    late = MAIN.replace("print(kernel(", "built = (kernel(").replace("])(1))", "]))")
    (tmp_path / "tiny/main.py").write_text(f"{late}\n{edit}\nprint(built(1))")
    assert start()[0] == 31
    assert start()[0] == 401


def test_stock_numba_gives_the_same_result(start):
    assert start(GRIDFOUND_STOCK_NUMBA="1")[0] == 31
    assert start(GRIDFOUND_STOCK_NUMBA="1") == (31, "")
