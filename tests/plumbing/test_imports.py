"""A user's code runs with its own modules, as they now read, and is hashed with them."""

import json
import os
import sys
from pathlib import Path

import pytest

from gridfound_env.plumbing.imports import import_object
from gridfound_env.plumbing.names import StoredName, source_of

ON_TOP = "{}\ndef answer():\n    return {}\n"
WAYS = {
    "import": ("import tactics", "tactics.VALUE"),
    "from": ("from tactics import VALUE", "VALUE"),
    "through another": ("import relay", "relay.VALUE"),
    "package": ("from kit import inner", "inner.VALUE"),
    "no __init__": ("import loose.inner", "loose.inner.VALUE"),
    "by name": ("import importlib; t = importlib.import_module('tactics')", "t.VALUE"),
}
LATE = "def answer():\n    import relay\n    return relay.VALUE\n"


@pytest.fixture(autouse=True)
def new_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    yield
    for name in list(sys.modules):
        if name.partition(".")[0] in ("bot", "tactics", "relay", "kit", "loose"):
            del sys.modules[name]


def project(folder, value, bot=None):
    files = dict.fromkeys(("tactics.py", "kit/deep.py", "loose/inner.py"), f"VALUE = {value}")
    files |= {"relay.py": "from tactics import *", "kit/inner.py": "from .deep import VALUE"}
    for name, text in (files | {"kit/__init__.py": "", "bot.py": bot}).items():
        if text is not None:
            (file := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
            # As if every edit were made within a second.
            os.utime(file, (10**9, 10**9))
    return f"{folder}/bot.py:answer"


@pytest.mark.parametrize("way", WAYS)
def test_two_bots_each_get_the_modules_of_their_own_folder(way):
    names = [project(folder, n, ON_TOP.format(*WAYS[way])) for n, folder in enumerate("abc")]
    assert [each() for each in [import_object(name) for name in names * 2]] == [0, 1, 2] * 2


def test_a_module_name_means_the_working_folders_after_another_bot_has_loaded():
    bot = ON_TOP.format(*WAYS["import"])
    old, _ = import_object(project("old", 1, bot)), project(".", 2, bot)
    assert (old(), import_object("bot:answer")()) == (1, 2)
    assert source_of("bot:answer").files == [Path.cwd() / "bot.py", Path.cwd() / "tactics.py"]


def test_an_import_inside_a_function_keeps_its_module_or_is_refused_by_name():
    first = import_object(project("a", 1, LATE))
    assert import_object(project("b", 2, ON_TOP.format(*WAYS["through another"])))() == 2
    assert first() == 1
    with pytest.raises(ValueError, match=r"needs the module relay in .*c, and would be given"):
        import_object(project("c", 3, LATE))


@pytest.mark.parametrize("extend", ["append(", "insert(0, "])
def test_bots_that_extend_the_search_path_are_refused_by_name(extend):
    for value, folder in enumerate(("old", "new")):
        project(f"{folder}/lib", value)
        head = f"import sys; sys.path.{extend}{str(Path.cwd() / folder / 'lib')!r}); import tactics"
        Path(folder, "bot.py").write_text(ON_TOP.format(head, "tactics.VALUE"))
    assert import_object("old/bot.py:answer")() == 0
    for _ in range(2):
        with pytest.raises(ValueError, match="needs the module tactics"):
            import_object("new/bot.py:answer")


@pytest.mark.parametrize("name", ["bot.py:answer", "bot:answer"])
@pytest.mark.parametrize("way", [*WAYS, "late"])
def test_an_edited_module_is_read_again_and_is_noticed(way, name):
    project(".", 1, LATE if way == "late" else ON_TOP.format(*WAYS[way]))
    stored = StoredName.from_data(json.loads(json.dumps(StoredName.of(name, ".").as_data())))
    first = import_object(stored.recall("."))
    assert first() == 1 and import_object(name) is first
    project(".", 2)
    assert import_object(name)() == 2
    with pytest.raises(ValueError, match=r"has changed .* of .*(tactics|deep|inner)\.py was"):
        stored.recall(".")


def test_a_module_that_the_program_imported_itself_is_shared():
    name = project(".", 1, ON_TOP.format(*WAYS["import"]))
    sys.path.append(os.getcwd())
    __import__("tactics").VALUE = 7
    assert import_object(name)() == 7


def test_hashing_runs_nothing_and_leaves_libraries_out():
    name = project(".", "1 / 0", "import json, numpy, gridfound_env, missing, relay, kit.inner")
    found = StoredName.of(name, ".").imports
    assert list(found) == ["kit", "kit.deep", "kit.inner", "relay", "tactics"]
