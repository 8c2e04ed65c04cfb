"""Clean environments that are quick to make, and need no network.

Each starts empty. It is then lent, by links, only those libraries of the running environment that
pyproject.toml asks for, so a dependency that is used but not declared is missing there too.
"""

import os
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
EXTRAS = PYPROJECT["project"]["optional-dependencies"]
PATIENCE = 600


def requirements_of(*extras):
    """What the package itself asks for, with these extras."""
    found = []
    asked = PYPROJECT["project"]["dependencies"] + [x for extra in extras for x in EXTRAS[extra]]
    for each in map(Requirement, asked):
        found += requirements_of(*each.extras) if each.name == "gridfound" else [each]
    return found


def _with_dependencies(requirements):
    seen, waiting = set(), [(each.name, x) for each in requirements for x in ("", *each.extras)]
    while waiting:
        name, extra = wanted = waiting.pop()
        if wanted not in seen:
            seen.add(wanted)
            for each in map(Requirement, distribution(name).requires or ()):
                if each.marker is None or each.marker.evaluate({"extra": extra}):
                    waiting += [(each.name, x) for x in ("", *each.extras)]
    return [distribution(name) for name in {name for name, _ in seen}]


class Environment:
    def __init__(self, folder):
        self.folder, self._bin = folder, folder / "env" / "bin"
        venv.create(self._bin.parent, symlinks=True)
        self.packages = Path(sysconfig.get_path("purelib", "venv", {"base": self._bin.parent}))

    def install(self, url, *extras):
        """`pip install` the package from a URL. pip checks that what it needs is there."""
        building = PYPROJECT["build-system"]["requires"] if url.startswith("git+") else []
        for library in _with_dependencies([*requirements_of(*extras), *map(Requirement, building)]):
            for name in {file.parts[0] for file in library.files} - {"..", "__pycache__"}:
                if not (self.packages / name).exists():
                    (self.packages / name).symlink_to(library.locate_file(name))
        pip = [sys.executable, "-m", "pip", "--python", self._bin / "python", "install"]
        wanted = f"gridfound[{','.join(extras)}] @ {url}"
        self.run(*pip, "--no-index", "--no-build-isolation", "--no-compile", wanted)
        return self

    def start(self, program, *arguments):
        """One of the environment's programs. It cannot see the checkout."""
        return subprocess.Popen(
            [self._bin / program, *arguments],
            cwd=self.folder,
            env={name: value for name, value in os.environ.items() if name != "PYTHONPATH"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, program, *arguments, status=0):
        """All that it prints."""
        with self.start(program, *arguments) as process:
            try:
                printed = process.communicate(timeout=PATIENCE)[0]
            finally:
                process.kill()
        assert process.returncode == status, printed
        return printed
