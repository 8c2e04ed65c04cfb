"""A run folder: what it holds, and the guards against losing a run."""

import contextlib
import hashlib
import json
import platform
import shutil
from collections.abc import Iterator
from importlib import metadata
from typing import Any

from gridfound_env import __version__
from gridfound_env.plumbing.files import PathLike, read_text, user_path, write_atomically

from ..config import MAX_BYTES, read_config
from ..weights import BEST
from .config import Config, make_config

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
        self._contents = (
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
        if taken := [each.name for each in self._contents if each.exists()]:
            raise ValueError(
                f"a run would replace {', '.join(taken)} in {self.path}. Allow that with "
                "--overwrite, or name another --out"
            )

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other trainers out. The lock dies with its process."""
        import filelock

        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self.path / ".lock").acquire(timeout=0)
        except filelock.Timeout:
            raise ValueError(f"another process is training in {self.path}") from None
        with lock:
            # What a killed write left behind.
            for each in (self._about, *self._contents):
                for scratch in self.path.glob(f".{each.stem}.*.part{each.suffix}"):
                    scratch.unlink()
            yield

    def start(self, config: Config, preset: dict[str, Any], overwrite: bool) -> None:
        """Files that are no part of a run are left alone."""
        if not overwrite:
            self.require_unused()
        for each in self._contents:
            shutil.rmtree(each) if each.is_dir() else each.unlink(missing_ok=True)
        about = {
            "version": VERSION,
            "env_id": config.settings()[0].ruleset.env_id,
            "preset": _digest(preset),
            "gridfound": __version__,
            "python": platform.python_version(),
            **{name: metadata.version(name) for name in LIBRARIES},
        }
        write_atomically(self._about, json.dumps(about, indent=2) + "\n")
        write_atomically(self._config, config.as_toml())

    def config(self) -> Config:
        made_for = self._read_about().get("env_id")
        config = make_config(read_config(self._config, "run's config"))
        if made_for != (env_id := config.settings()[0].ruleset.env_id):
            raise ValueError(f"the run in {self.path} was made for {made_for}, not {env_id}")
        return config

    def began_with(self, preset: dict[str, Any]) -> bool:
        return self._read_about().get("preset") == _digest(preset)

    def _read_about(self) -> dict[str, Any]:
        text = read_text(self._about, "run's description", MAX_BYTES)
        try:
            about = json.loads(text)
            version = about["version"]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise ValueError(f"{self._about} is truncated or damaged") from None
        if version != VERSION:
            raise ValueError(f"{self._about} is version {version}; this release reads {VERSION}")
        return about


def _digest(preset: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(preset, sort_keys=True, default=str).encode()).hexdigest()
