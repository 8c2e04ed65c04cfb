import hashlib
import json
import shutil
import sys
from pathlib import Path

import pytest

from gridfound_agents import shipped
from gridfound_env.game.rulesets import ruleset_of
from gridfound_env.players.lookup import find_player, player_source, recall_player
from gridfound_env.plumbing.names import StoredName
from gridfound_env.plumbing.notices import Notice

QUICK = ruleset_of("quick")
SHIPPED = Path(shipped.__file__).parent
CODE = "def first(observations, masks):\n    return masks.argmax(axis=1)\n"
NAMES = {
    "runs/a": "runs/a/policy.safetensors",
    "runs/a/policy.safetensors": "runs/a/policy.safetensors",
    "stored_mine.py:first": "stored_mine.py",
    "stored_mine:first": "stored_mine.py",
    "stored_kit.inner:first": "stored_kit/inner.py",
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    for each in ("runs/a", "runs/b", "stored_kit"):
        (folder / each).mkdir(parents=True)
    shutil.copy(SHIPPED / "steward.safetensors", folder / "runs/a/policy.safetensors")
    for each in ("stored_mine.py", "stored_kit/__init__.py", "stored_kit/inner.py"):
        (folder / each).write_text(CODE)
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield folder
    forget_modules()


def store_player(name, folder):
    return StoredName.of(name, folder, player_source(name))


def forget_modules():
    for name in [name for name in sys.modules if name.startswith("stored_")]:
        del sys.modules[name]


@pytest.mark.parametrize("name", NAMES)
def test_a_name_works_from_elsewhere_after_a_move_until_its_bytes_change(project, name):
    path = list(sys.path)
    stored = StoredName.from_data(json.loads(json.dumps(store_player(name, "runs/b").as_data())))
    sys.path[:] = path
    forget_modules()
    with pytest.MonkeyPatch.context() as elsewhere:
        elsewhere.chdir(project.parent)
        moved = project.rename(project.with_name("moved"))
        assert find_player(recall_player(stored, moved / "runs/b"), QUICK).policy
        with (moved / NAMES[name]).open("ab") as file:
            file.write(b" ")
        with pytest.raises(ValueError, match="has changed"):
            recall_player(stored, moved / "runs/b")
        moved.rename(project)


def test_a_run_that_moves_alone_still_finds_its_rival(project, tmp_path):
    stored = store_player("runs/a", "runs/b")
    assert recall_player(stored, tmp_path) == str((project / "runs/a").resolve())
    shutil.rmtree("runs/a")
    with pytest.raises(ValueError, match="cannot find runs/a"):
        recall_player(stored, "runs/b")


def test_a_built_in_name_wins_over_a_folder_and_says_so(project):
    Path("runs/a").rename("champion")
    with pytest.warns(Notice, match=r"built-in player, not .*project.champion"):
        find_player("champion", QUICK)
    stored = store_player("champion", ".")
    digest = hashlib.sha256((SHIPPED / "champion.safetensors").read_bytes()).hexdigest()
    assert stored.as_data() == {"name": "champion", "sha256": digest}
    assert recall_player(stored) == "champion"
    with pytest.raises(ValueError, match="has changed"):
        recall_player(StoredName("champion", "0" * 64))


@pytest.mark.parametrize("failure", ["raise KeyError('no')", "raise SystemExit(0)"])
def test_a_class_or_a_file_that_fails_is_named(project, failure):
    Path("made.py").write_text(f"class Bad:\n    def __init__(self):\n        {failure}\n")
    Path("loaded.py").write_text(failure)
    for name in ("made.py:Bad", "loaded.py:Bad"):
        with pytest.raises(ValueError, match=name):
            find_player(name, QUICK)
