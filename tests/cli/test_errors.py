"""A user's mistake gets one clear line and status 2. A bug keeps its traceback."""

import argparse
import json
import os
import re
import subprocess
import sys

import pytest

import gridfound_env
from gridfound_agents.cli import dataset, main

EVALUATE = "evaluate --policy random --workers 1 --games 4"
DATASET = ["dataset", "--policy", "random", "--out", "games-v0"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """The status and all that is printed, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GRIDFOUND_TRACEBACK", raising=False)

    def run(command):
        try:
            status = main(command.split() if isinstance(command, str) else command)
        except SystemExit as stop:
            status = stop.code
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def failing_with(monkeypatch):
    def arrange(error):
        def fail(arguments):
            raise error

        monkeypatch.setattr(dataset, "run", fail)

    return arrange


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "COMMAND"),
        ("evalute", "Did you mean 'evaluate'"),
        ("evaluate --policy fronteir", "Did you mean 'frontier'"),
        ("evaluate --policy runs/none", "no weights file or run folder at runs/none"),
        (f"{EVALUATE} --oponents broker", "Did you mean '--opponents'"),
        (f"{EVALUATE} --chater=full", "Did you mean '--charter'"),
        (f"{EVALUATE} stray", "stray"),
        (f"{EVALUATE} --games 1.5", "whole number"),
        (f"{EVALUATE} --seed -1", "whole number from 0"),
        (f"{EVALUATE} --charter fast", "quick, full"),
        (f"{EVALUATE} --rule quaters=2", "Did you mean 'quarters'"),
        (f"{EVALUATE} --rule quarters", "NAME=VALUE"),
        (f"{EVALUATE} --json none/scores.json", "there is no folder none"),
        ("train --config smoek", "Did you mean 'smoke'"),
        ("train --config smoke --set stpes=5", "Did you mean 'steps'"),
        ("render --replay none.json --out game.mp4", "none.json"),
        ("dataset --policy random --out games", "such as games-v0"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(run, tmp_path, command, message):
    status, printed = run(command)
    assert status == 2
    assert message in printed
    assert not list(tmp_path.iterdir())


def test_names_counts_and_paths_as_people_type_them(run, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    command = "Evaluate --policy Broker --charter QUICK --games 8e0 --seed 1_000 --workers 1"
    assert run([*command.split(), "--json", "~/mes résultats.json"])[0] == 0
    assert json.loads((tmp_path / "mes résultats.json").read_text())["games"] == 8


def test_a_policy_that_raises_is_blamed_with_its_game(run, tmp_path):
    (tmp_path / "mine.py").write_text("def act(observations, masks):\n    return 1 / 0\n")
    status, printed = run("evaluate --policy mine.py:act --games 4 --workers 1")
    assert status == 2
    assert "mine.py:act failed in the game with seed" in printed
    assert "ZeroDivisionError" in printed


def test_the_version(run):
    assert run("--version") == (0, f"gridfound {gridfound_env.__version__}\n")


def test_an_interruption_has_the_shells_status(run, failing_with):
    failing_with(KeyboardInterrupt())
    assert run(DATASET) == (130, "gridfound: interrupted\n")


@pytest.mark.parametrize("error", [KeyError("bug"), ModuleNotFoundError("bug", name="not_ours")])
def test_a_bug_is_not_dressed_up_as_a_mistake(run, failing_with, error):
    failing_with(error)
    with pytest.raises(type(error), match="bug"):
        run(DATASET)


def test_the_traceback_of_a_mistake_can_be_asked_for(run, monkeypatch):
    monkeypatch.setenv("GRIDFOUND_TRACEBACK", "1")
    with pytest.raises(ValueError, match="unknown command"):
        run("evalute")


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_terminal_without_unicode_still_gets_the_table(encoding):
    command = [sys.executable, "-m", "gridfound_agents", *EVALUATE.split()]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": encoding}, capture_output=True
    )
    assert (done.returncode, b"random" in done.stdout) == (0, True), done.stderr


def test_options_are_known_though_the_usage_is_coloured(run, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    usage = argparse.ArgumentParser.format_usage
    monkeypatch.setattr(
        argparse.ArgumentParser,
        "format_usage",
        lambda parser: re.sub(r"--[\w-]+", "\x1b[36m\\g<0>\x1b[0m", usage(parser)),
    )
    assert run(f"{EVALUATE} --rule quarters=1")[0] == 0


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("--suite mine.toml", "[[tables]]\nsettings = { self = 1 }", "unknown setting 'self'"),
        ("--regulator mine.py:f", "def f(features): 1 / 0", "mine.py:f failed: ZeroDivisionError"),
        ("--regulator mine.py:f", "def f(features): raise SystemExit", "mine.py:f failed"),
        ("--regulator mine.py:f", "f = 3", "not a function"),
    ],
)
def test_a_users_broken_file_is_named(run, tmp_path, option, text, message):
    (tmp_path / option.split()[1].partition(":")[0]).write_text(text)
    status, printed = run(f"{EVALUATE} {option}")
    assert (status, message in printed) == (2, True)
