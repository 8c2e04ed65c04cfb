"""What a user asks for, and which runs that begins or resumes. Nothing here writes."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic

from gridfound_env.plumbing.checks import MAX_SEED, flag, whole
from gridfound_env.plumbing.documents import read_toml, reading
from gridfound_env.plumbing.files import PathLike
from gridfound_env.plumbing.notices import notice

from ..config import CONFIGS, MAX_SEEDS, find_config
from .config import C
from .folder import IN_PYTHON, RunFolder
from .keys import key_names, layered, renamed, spelled
from .sources import as_stored

Layer = Mapping[str, Any]  # of keys


@dataclass
class PlannedRun(Generic[C]):
    config: C
    folder: RunFolder
    is_new: bool


class Request:
    """A run in `out`, or one for each of `seeds`, from a preset with `overrides` laid over it.

    Without a `preset`, a new run takes the `usual` one, and a run that resumes keeps its own.
    """

    OPTIONS = "resume", "overwrite", "seeds", "trust_code"

    def __init__(
        self,
        preset: PathLike | Layer | None,
        out: PathLike | None,
        overrides: Sequence[Layer] = (),
        *,
        usual: str | Layer | None = None,
        resume: bool = False,
        overwrite: bool = False,
        seeds: int | None = None,
        trust_code: bool = False,
    ) -> None:
        self.resume, self.overwrite = flag(resume, "resume"), flag(overwrite, "overwrite")
        if resume and overwrite:
            raise ValueError("resume and overwrite rule each other out")
        self.seeds = None if seeds is None else whole(seeds, "seeds", 1, MAX_SEEDS)
        self.overrides, self.trust_code = overrides, flag(trust_code, "trust_code")
        self._names_preset = self._is_typed = preset is not None
        self._file: Path | None = None
        self.may_begin = not resume or preset is not None or out is None
        given, name = (usual or {}) if preset is None else preset, "run"
        if not isinstance(given, Mapping):
            file = self._file = find_config(given, "preset")
            given, name = read_toml(file, "config", dict[str, Any]), file.stem
            self._is_typed = not file.resolve().is_relative_to(CONFIGS.resolve())
            if not given:
                notice(f"the config {file} sets no keys, so each has its default")
        self.preset, self.folder = given, RunFolder(f"runs/{name}" if out is None else out)

    def trainer(self) -> Any:
        """The algorithm's name, if the request or the run that it resumes has one."""
        first = self._first()
        layers = [first.keys()] if self._resumes(first) else [self.preset, *self.overrides]
        names = [layer[key] for layer in layers for key in layer if key.lower() == "trainer"]
        return names[-1] if names else None

    def _first(self) -> RunFolder:
        seeds = self.folder.seeds()
        return self.folder.of_seed(seeds[0]) if seeds else self.folder

    def _resumes(self, folder: RunFolder) -> bool:
        return self.resume and folder.is_started

    def jobs(self, kind: type[C], trainer: str) -> list[PlannedRun[C]]:
        top, seeds = self.folder, self.folder.seeds()
        if seeds and not (self.resume or (self.seeds and self.overwrite)):
            raise ValueError(
                f"{top.path} already holds a run for each of several seeds. Go on with --resume, "
                f"replace them with --seeds and --overwrite, or name another --out {IN_PYTHON}"
            )
        if seeds and self.resume and self.seeds not in (None, len(seeds)):
            raise ValueError(f"{top.path} holds {len(seeds)} seeds. --resume changes nothing")
        if top.is_started and self.seeds:
            raise ValueError(f"{top.path} holds a single run: name another --out for --seeds")
        if self._resumes(self._first()):
            config = self._resumed(kind, self._first())
        elif self.may_begin or (seeds and self.seeds):
            config = self._new(kind, trainer)
        else:
            raise ValueError(f"there is no run to resume in {top.path}")
        if config.trainer != trainer:
            raise ValueError(f"this is the trainer {trainer}, and the run's is {config.trainer}")

        if self.seeds and not (seeds and self.resume):
            last = whole(config.seed + self.seeds - 1, "the last seed", 0, MAX_SEED)
            seeds = list(range(config.seed, last + 1))
            if not self.overwrite:
                top.require_unused()
        jobs = []
        for seed in seeds or [config.seed]:
            folder = top.of_seed(seed) if seeds else top
            if self._resumes(folder):
                jobs.append(PlannedRun(self._resumed(kind, folder, {"seed": seed}), folder, False))
            else:
                jobs.append(PlannedRun(dataclasses.replace(config, seed=seed), folder, True))
                if not self.overwrite:
                    folder.require_unused()
        return jobs

    def _new(self, kind: type[C], trainer: str) -> C:
        self._check_file(kind, trainer)
        layers = self.preset, *self.overrides
        config = kind.of({"trainer": trainer}, *layers, trust_code=self.trust_code)
        typed = layers if self._is_typed else self.overrides
        given = {spelled(key) for layer in typed for key in layer}
        if unused := sorted(given & config.unused()):
            notice(f"with this run's other keys, these have no effect: {', '.join(unused)}")
        return config

    def _check_file(self, kind: type[C], trainer: str) -> None:
        """Check the preset's keys alone, so that a refusal can say where they are."""
        if self._file is None:
            return
        foreign = [key for key in self.preset if key not in key_names(kind)]
        if foreign and not self._is_typed:
            raise ValueError(
                f"the preset {self._file.stem} has keys that the trainer {trainer} lacks: "
                f"{', '.join(foreign)}. The built-in presets carry PPO's keys, so give a mapping "
                "or a file of your own, or make your config a subclass of ppo.Config"
            )
        with reading(self._file, "config"):
            layered(kind, self.preset)

    def _resumed(self, kind: type[C], folder: RunFolder, *more: Layer) -> C:
        """The run's own config. The request may repeat any part of it, and change none."""
        config = folder.config(kind, self.trust_code)
        # The run's first command may have overridden its preset, so naming that again asks nothing.
        is_new = self._names_preset and not folder.began_with(self.preset)
        stored = config.as_data()
        # Weights to start from overrule the width.
        settled = {"width": config.width} if config.init else {}
        keys = layered(kind, stored, *[self.preset] * is_new, *self.overrides, settled, *more)
        keys = renamed(keys, lambda name: as_stored(name, config))
        asked = kind(**keys, places=config.places).as_data()
        changes = [f"{k} = {v!r}, not {asked[k]!r}" for k, v in stored.items() if v != asked[k]]
        if changes:
            raise ValueError(
                f"the run in {folder.path} has {'; '.join(changes)}. --resume changes nothing: "
                "leave that out, or start a new run from its weights with --init"
            )
        return config
