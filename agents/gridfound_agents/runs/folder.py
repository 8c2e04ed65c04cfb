"""A run folder: what it holds, and the guards against losing a run."""

import contextlib
import hashlib
import json
import platform
import shutil
from collections.abc import Iterator, Mapping
from importlib import metadata
from typing import Any

import filelock
import msgspec
import tomli_w

from gridfound_env import __version__
from gridfound_env.plumbing.documents import read_json, read_toml
from gridfound_env.plumbing.files import PathLike, naming, user_path, write_atomically
from gridfound_env.plumbing.names import RUN_WEIGHTS, listed_seeds, seed_folder

from ..weights import MILESTONES
from .config import C, Config
from .keys import layered
from .sources import find_sources

LIBRARIES = ("numpy", "numba", "torch", "stable-baselines3", "sb3-contrib")
IN_PYTHON = "(in Python, resume=True, overwrite=True or out=...)"


class About(msgspec.Struct):
    """What is read of `run.json`."""

    env_id: str
    preset: str  # a digest of its keys
    sources: dict[str, Any] = {}


class RunFolder:
    """The folder of one run, or of a run for each of several seeds, with their scores together."""

    def __init__(self, path: PathLike) -> None:
        self.path = user_path(path)
        if self.path.exists() and not self.path.is_dir():
            raise ValueError(f"cannot keep a run in {self.path}: it is a file")
        self._about, self._seeds = self.path / "run.json", self.path / "seeds.json"
        self._config = self.path / "config.toml"
        self.checkpoint = self.path / "checkpoint.safetensors"
        self.best, self.latest = self.path / RUN_WEIGHTS, self.path / "latest.safetensors"
        self.scores, self.curve = self.path / "scores.csv", self.path / "curve.png"
        self.tensorboard, self.videos = self.path / "tensorboard", self.path / "videos"
        self.milestones, self.tables = self.path / MILESTONES, self.path / "tables"
        # Copies of the weights that this run reads from the run that it replaced.
        self.inherited = self.path / "inherited"
        # The checkpoint is cleared first, so that what a kill leaves is not taken for the old run.
        self.contents = (
            *(self.checkpoint, self._config, self.best, self.latest),
            *(self.scores, self.curve, self.tensorboard, self.videos, self.milestones, self.tables),
        )

    @property
    def is_started(self) -> bool:
        return self._about.is_file() and self._config.is_file()

    def require_unused(self) -> None:
        if self.is_started:
            raise ValueError(
                f"{self.path} already holds a run. Go on with --resume, replace it with "
                f"--overwrite, or name another --out {IN_PYTHON}"
            )
        if taken := [each.name for each in self.contents if each.exists()]:
            raise ValueError(
                f"a run would replace {', '.join(taken)} in {self.path}. Allow that with "
                "--overwrite (in Python, overwrite=True), or name another --out"
            )

    def require_untrained(self) -> None:
        """Without its checkpoint a run can only start again, which must cost nothing."""
        if found := [each.name for each in (self.best, self.latest, self.scores) if each.exists()]:
            raise ValueError(
                f"cannot resume {self.path}: {self.checkpoint.name} is missing, and starting "
                f"again would replace {', '.join(found)}. Train on from its weights with --init, "
                "or replace the run with --overwrite"
            )

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other trainers out. The lock dies with its process."""
        with naming(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self.path / ".lock").acquire(timeout=0)
        except filelock.Timeout:
            raise ValueError(f"another process is training in {self.path}") from None
        with lock:
            # What a killed write left behind.
            for each in (self._about, self._seeds, *self.contents):
                for scratch in self.path.glob(f".{each.stem}.*.part{each.suffix}"):
                    scratch.unlink()
            yield

    def clear(self) -> None:
        """Files that are no part of a run are left alone."""
        for each in self.contents:
            shutil.rmtree(each) if each.is_dir() else each.unlink(missing_ok=True)

    def start(self, config: Config, preset: Mapping[str, Any], sources: object) -> None:
        about = {
            "version": 1,
            "env_id": config.made_for.interface.env_id,
            "preset": _digest(preset),
            "sources": sources,
            "gridfound": __version__,
            "python": platform.python_version(),
            **{name: metadata.version(name) for name in LIBRARIES},
        }
        write_atomically(self._about, json.dumps(about, indent=2) + "\n")
        tables = [table if len(table) > 1 else table[0] for table in config.opponents]
        keys = {"version": 1, **config.as_data(), "opponents": tables}
        write_atomically(self._config, tomli_w.dumps(keys))

    def keys(self) -> dict[str, Any]:
        return read_toml(self._config, "run's config", dict[str, Any])

    def config(self, kind: type[C], trust_code: bool = False) -> C:
        """With each of its names found, wherever the run and its files have been moved."""
        about, keys = self._read_about(), layered(kind, self.keys())
        places = find_sources(keys, about.sources, self.path, self.checkpoint.exists())
        config = kind(**keys, places=places, trust_code=trust_code)
        if about.env_id != (env_id := config.made_for.interface.env_id):
            raise ValueError(f"the run in {self.path} was made for {about.env_id}, not {env_id}")
        return config

    def began_with(self, preset: Mapping[str, Any]) -> bool:
        return self._read_about().preset == _digest(preset)

    def _read_about(self) -> About:
        return read_json(self._about, "run's description", About)

    def seeds(self) -> list[int]:
        """Those that have a run in this folder, if it is one of seeds."""
        return listed_seeds(self.path)

    def start_seeds(self, seeds: list[int]) -> None:
        self.scores.unlink(missing_ok=True)
        self.curve.unlink(missing_ok=True)
        write_atomically(self._seeds, json.dumps({"version": 1, "seeds": seeds}) + "\n")

    def of_seed(self, seed: int) -> "RunFolder":
        return RunFolder(self.path / seed_folder(seed))


def _digest(preset: Mapping[str, Any]) -> str:
    text = json.dumps(dict(preset), sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()
