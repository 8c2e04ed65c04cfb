"""A run folder: what it holds, and the guards against losing a run."""

import contextlib
import hashlib
import json
import platform
import shutil
from collections.abc import Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from gridfound_env import __version__
from gridfound_env.plumbing.files import PathLike, naming, read_text, user_path, write_atomically

from ..config import MAX_BYTES, read_config
from ..weights import BEST
from .config import Config, layered, make_config
from .sources import find_sources, store_sources

VERSION = 1
LIBRARIES = ("numpy", "numba", "torch", "stable-baselines3", "sb3-contrib")


class RunFolder:
    def __init__(self, path: PathLike) -> None:
        self.path = user_path(path)
        if self.path.exists() and not self.path.is_dir():
            raise ValueError(f"cannot keep a run in {self.path}: it is a file")
        self._about = self.path / "run.json"
        self._config = self.path / "config.toml"
        self.checkpoint = self.path / "checkpoint.safetensors"
        self.best = self.path / BEST
        self.latest = self.path / "latest.safetensors"
        self.scores = self.path / "scores.csv"
        self.curve = self.path / "curve.png"
        self.tensorboard = self.path / "tensorboard"
        self.videos = self.path / "videos"
        # Copies of the weights that this run reads from the run that it replaced.
        self.inherited = self.path / "inherited"
        self.contents = (
            *(self._config, self.checkpoint, self.best, self.latest),
            *(self.scores, self.curve, self.tensorboard, self.videos),
        )

    @property
    def is_started(self) -> bool:
        return self._about.is_file() and self._config.is_file()

    def require_unused(self) -> None:
        if self.is_started:
            raise ValueError(
                f"{self.path} already holds a run. Go on with --resume, replace it with "
                "--overwrite, or name another --out"
            )
        if taken := [each.name for each in self.contents if each.exists()]:
            raise ValueError(
                f"a run would replace {', '.join(taken)} in {self.path}. Allow that with "
                "--overwrite, or name another --out"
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
        import filelock

        with naming(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self.path / ".lock").acquire(timeout=0)
        except filelock.Timeout:
            raise ValueError(f"another process is training in {self.path}") from None
        with lock:
            # What a killed write left behind.
            for each in (self._about, *self.contents):
                for scratch in self.path.glob(f".{each.stem}.*.part{each.suffix}"):
                    scratch.unlink()
            yield

    @staticmethod
    def start(runs: Mapping["RunFolder", Config], preset: dict[str, Any], overwrite: bool) -> None:
        """Begin claimed folders. Each first takes its copy of what it reads from any of them."""
        if not overwrite:
            for folder in runs:
                folder.require_unused()
        doomed = [each for folder in runs for each in folder.contents]
        sources = {
            folder: store_sources(config, folder.path, doomed, folder.inherited)
            for folder, config in runs.items()
        }
        for folder, config in runs.items():
            folder._replace(config, preset, sources[folder])

    def _replace(self, config: Config, preset: dict[str, Any], sources: object) -> None:
        """Files that are no part of a run are left alone."""
        # The checkpoint goes first, so that what a kill leaves is never taken for the old run.
        for each in (self.checkpoint, *self.contents):
            shutil.rmtree(each) if each.is_dir() else each.unlink(missing_ok=True)
        about = {
            "version": VERSION,
            "env_id": config.made_for.ruleset.env_id,
            "preset": _digest(preset),
            "sources": sources,
            "gridfound": __version__,
            "python": platform.python_version(),
            **{name: metadata.version(name) for name in LIBRARIES},
        }
        write_atomically(self._about, json.dumps(about, indent=2) + "\n")
        write_atomically(self._config, config.as_toml())

    def config(self, trust_code: bool = False) -> Config:
        """With each of its names found, wherever the run and its files have been moved."""
        about, keys = self._read_about(), layered(read_config(self._config, "run's config"))
        places = find_sources(keys, about.get("sources"), self.path, self.checkpoint.exists())
        config = make_config(keys, places=places, trust_code=trust_code)
        if (made_for := about.get("env_id")) != (env_id := config.made_for.ruleset.env_id):
            raise ValueError(f"the run in {self.path} was made for {made_for}, not {env_id}")
        return config

    def began_with(self, preset: dict[str, Any]) -> bool:
        return self._read_about().get("preset") == _digest(preset)

    def _read_about(self) -> dict[str, Any]:
        return _read_description(self._about)


class SeedsFolder:
    """A run folder for each of several seeds, with their scores together."""

    def __init__(self, path: PathLike) -> None:
        # Its scores and curve have the names, the guards and the lock of a run's.
        self.top = RunFolder(path)
        self._about = self.top.path / "seeds.json"

    @property
    def is_started(self) -> bool:
        return self._about.is_file()

    def run(self, seed: int) -> RunFolder:
        return RunFolder(self.top.path / f"seed-{seed}")

    def seeds(self) -> list[int]:
        seeds = _read_description(self._about).get("seeds")
        if not isinstance(seeds, list) or not seeds or any(type(each) is not int for each in seeds):
            raise ValueError(f"{self._about} is truncated or damaged")
        return seeds

    def start(self, seeds: list[int]) -> None:
        for each in (self.top.scores, self.top.curve):
            each.unlink(missing_ok=True)
        write_atomically(self._about, json.dumps({"version": VERSION, "seeds": seeds}) + "\n")


def _read_description(path: Path) -> dict[str, Any]:
    text = read_text(path, "run's description", MAX_BYTES)
    try:
        about = json.loads(text)
        version = about["version"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ValueError(f"{path} is truncated or damaged") from None
    if version != VERSION:
        raise ValueError(f"{path} is version {version}; this release reads {VERSION}")
    return about


def _digest(preset: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(preset, sort_keys=True, default=str).encode()).hexdigest()
