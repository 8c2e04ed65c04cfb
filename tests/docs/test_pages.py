"""The docs' code runs, their commands exist, and their links lead somewhere."""

import re
import shutil
import subprocess
import sys
from urllib.parse import unquote

import pytest

from docs.pages import PAGES, README, ROOT, TUTORIAL, blocks, commands, commands_in, prose
from gridfound_agents.cli import main
from install.environments import EXTRAS

# Added to the end of the README's commands, where the last value of an option counts.
SMALLER = {
    "train": "--steps 3000 --set evaluation_games=4 --overwrite",
    "evaluate": "--games 4 --rule quarters=1 --review 0",
    "render": "--rule quarters=1 --speed 60 --size 320x180 --fps 5",
    "dataset": "--games 2",
}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """An empty working folder, but for the files of a clone that the docs name."""
    for name in ("configs", "examples"):
        shutil.copytree(ROOT / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")


# Other tests run these pages' code: test_tutorial.py, and those in tests/frameworks.
RUN_ELSEWHERE = {TUTORIAL.name, "benchmarl.md", "openspiel.md"}
WITH_CODE = [page for page in PAGES if blocks(page, "python") and page.name not in RUN_ELSEWHERE]


@pytest.mark.parametrize("page", WITH_CODE, ids=lambda page: page.name)
def test_the_python_blocks_run_in_order(page, clone):
    namespace = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(compile(block.replace("learn(3_000_000)", "learn(1)"), page, "exec"), namespace)


def test_the_demo_and_the_readmes_commands_run(clone):
    demo = ["make", "--dry-run", "--no-print-directory", "demo", f"VENV={sys.prefix}"]
    script = subprocess.check_output(demo, cwd=ROOT, text=True)
    ran = set()
    # Only the demo keeps its two workers, since each takes seconds to start.
    readme = [
        [*words, "--workers", "1"] if "--workers" in words else words for words in commands(README)
    ]
    for program, *words in commands_in(script) + readme:
        # The other commands open a window and wait for a person.
        if program == "gridfound" and words[0] in SMALLER and "--help" not in words:
            smaller = [] if "--resume" in words else SMALLER[words[0]].split()
            assert main([*words, *smaller]) == 0, words
            ran.add(words[0])
    assert ran >= {"train", "evaluate", "render"}


@each_page
def test_commands_name_real_options_targets_scripts_and_extras(page, capsys):
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    for program, *words in commands(page):
        if program == "gridfound":
            with pytest.raises(SystemExit, match="0"):
                main([words[0], "--help"])
            known = re.findall(r"--[\w-]+", capsys.readouterr().out)
            assert {word.partition("=")[0] for word in words if word[:2] == "--"} <= set(known)
        elif program == "make":
            assert {word for word in words if "=" not in word} <= set(targets)
        elif program == "python" and "/" in words[0]:
            assert (ROOT / words[0]).is_file()
        elif program == "pip":
            for extras in re.findall(r"(?:\.|gridfound|whl)\[(.+?)\]", " ".join(words)):
                assert set(extras.split(",")) <= set(EXTRAS)


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def links(page):
    """The file and the anchor of each relative link or image."""
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for target in re.findall(r'(?:\]\(|\b(?:src|href)=")([^\s)"]+)', text):
        if not re.match(r"\w+:", target):
            path, _, anchor = unquote(target).partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


@each_page
def test_links_and_images_resolve(page):
    for target, anchor in links(page):
        assert target.exists(), target
        if anchor and target.suffix == ".md":
            assert anchor in anchors(target)


def test_the_readme_links_to_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in links(README)}
