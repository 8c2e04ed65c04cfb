"""The Makefile finds a Python that fits, or says why there is none."""

import platform
import re
import runpy
import subprocess
import sys

import pytest

from install.environments import ROOT


@pytest.mark.parametrize(
    ("system", "machine", "minor", "message"),
    [
        ("linux", "x86_64", "15", "needs Python 3.11 or 3.14, .* this is 3.15"),
        ("linux", "x86_64", "9", "this is 3.9"),
        ("darwin", "x86_64", "11", "no wheels for Intel Macs"),
    ],
)
def test_a_python_without_wheels_is_refused_with_the_cause(
    system, machine, minor, message, monkeypatch
):
    monkeypatch.setattr(sys, "argv", ["check_python.py", "3.11", "3.14"])
    monkeypatch.setattr(platform, "machine", lambda: machine)
    monkeypatch.setattr(platform, "python_version_tuple", lambda: ("3", minor, "0"))
    with monkeypatch.context() as there, pytest.raises(SystemExit, match=message):
        there.setattr(sys, "platform", system)
        runpy.run_path(ROOT / "requirements/check_python.py")


def test_the_core_tests_install_a_python_where_there_is_none():
    command = ["make", "--dry-run", "--always-make", "test-core", "CORE_PYTHON="]
    planned = subprocess.check_output(command, cwd=ROOT, text=True)
    assert "python=3.14" in planned and ".venv-python/bin/python -m venv .venv-core" in planned
    assert "@tests/core.txt" in planned


def test_the_core_tests_exist_and_are_the_workflows():
    listed = re.findall(r"tests/\S+", (ROOT / "tests/core.txt").read_text())
    assert listed and [each for each in listed if not (ROOT / each).exists()] == []
    assert "@tests/core.txt" in (ROOT / ".github/workflows/test.yml").read_text()
