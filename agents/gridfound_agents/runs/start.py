"""The one way that runs begin or resume: check, rehearse, write the folders, then train each."""

import contextlib
import functools
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
import torch

from gridfound_env.plumbing.checks import whole
from gridfound_env.plumbing.documents import from_stored
from gridfound_env.plumbing.files import PathLike
from gridfound_env.plumbing.notices import Notice, kept_notices, notice
from gridfound_env.plumbing.stopping import uninterrupted

from ..arena.conditions import HELD_OUT, point_out_target
from ..arena.generators import generators_kept
from ..config import MAX_WORKERS
from ..learn.group import ProcessGroup, WorkerLostError
from ..learn.launch import local_workers, torchrun_group, under_torchrun
from ..network.devices import find_device
from ..weights import require_storable
from .checkpoint import Checkpoint, Progress, read_checkpoint
from .config import Config
from .folder import RunFolder
from .initial import with_initial_weights
from .keys import names_in
from .log import Hook, RunLog
from .request import Job, Keys, Request
from .run import Run
from .scores import Score, report
from .sources import store_sources

C = TypeVar("C", bound=Config)


@dataclass(frozen=True)
class Algorithm(Generic[C]):
    """A way to learn: its name, the class of its config, and the function that holds its loop."""

    name: str
    config: type[C]
    learn: Callable[[Run[C]], None]

    def train(
        self,
        preset: PathLike | Keys | None = None,
        out: PathLike | None = None,
        *,
        resume: bool = False,
        overwrite: bool = False,
        seeds: int | None = None,
        trust_code: bool = False,
        workers: int | None = None,
        device: str = "auto",
        threads: int = 1,
        video: bool = False,
        log: Hook | None = None,
        **keys: Any,
    ) -> Path:
        """Train from a preset, a file or a mapping, with `keys` over it. Returns the run's folder.

        The options are those of `gridfound train`. `log` gets each update's step and figures.
        """
        existing = {"resume": resume, "overwrite": overwrite, "trust_code": trust_code}
        request = Request(preset, out, [keys], seeds=seeds, **existing)  # type: ignore[arg-type]
        self.carry_out([request], workers, device, threads, video, log)
        return request.folder.path

    def carry_out(
        self,
        requests: Sequence[Request],
        workers: int | None = None,
        device: str = "auto",
        threads: int = 1,
        video: bool = False,
        log: Hook | None = None,
    ) -> None:
        """No folder changes until every run has been rehearsed, and all are begun together."""
        size = whole(1 if workers is None else workers, "workers", 1, MAX_WORKERS)
        assist = functools.partial(self._assist, device, whole(threads, "threads", 1, MAX_WORKERS))
        with contextlib.ExitStack() as stack, generators_kept(), kept_notices():
            # They join first, so that the leader's refusal ends them all.
            group = stack.enter_context(torchrun_group()) if under_torchrun() else None
            if group and size not in (1, group.size):
                raise ValueError(f"torchrun has started {group.size} workers: leave out --workers")
            if group and group.rank:
                return assist(group)
            plans = {request: request.jobs(self.config, self.name) for request in requests}
            for jobs in plans.values():
                jobs[0].config.check_workers(group.size if group else size)
            if video:
                from gridfound_env.render.encoder import find_ffmpeg

                find_ffmpeg()
            found = find_device(device)
            torch.set_num_threads(threads)
            join = stack.enter_context(local_workers(1 if group else size, assist))
            for jobs in plans.values():
                self._rehearse([job for job in jobs if job.is_new], found)
            group = group or join()
            _begin(plans, stack)
            for request, jobs in plans.items():
                scores = {}
                for job in jobs:
                    # Read now, since a file that it names may have changed while others trained.
                    config = job.folder.config(self.config, request.trust_code)
                    scores[config.seed] = self._lead(config, job.folder, group, found, video, log)
                    if job.folder.path != request.folder.path:
                        report(request.folder, scores, config, with_seed=True)
                if len(jobs) > 1:
                    print(f"All {len(jobs)} seeds are drawn in {request.folder.curve}")
            group.broadcast(None)

    def _rehearse(self, jobs: list[Job[C]], device: torch.device) -> None:
        for job in jobs:
            job.config, start = with_initial_weights(job.config)
            if job is jobs[0]:
                with contextlib.closing(
                    Run(job.config, device=device, start=start, rehearsal=True)
                ) as run:
                    require_storable(run.model.tensors())
                    self.learn(run)
                    run.checkpoint()

    def _lead(
        self,
        config: C,
        folder: RunFolder,
        group: ProcessGroup,
        device: torch.device,
        video: bool,
        hook: Hook | None,
    ) -> list[Score]:
        if folder.checkpoint.exists():
            tensors, progress = read_checkpoint(folder.checkpoint, config)
        else:
            folder.require_untrained()
            config, (tensors, progress) = with_initial_weights(config)
        progress.met = _players_met(config, progress)
        log, workers = RunLog(config, folder, video, hook), f" with {group.size} workers"
        if progress.steps < config.steps:
            log.print(
                f"Training in {folder.path} on {device}{workers * (group.size > 1)}, "
                f"from step {progress.steps:,} to {config.steps:,}"
            )
            context = {"places": dict(config.places), "trust_code": config.trust_code}
            group.broadcast([config.as_data(), context, msgspec.to_builtins(progress)])
            start = Checkpoint(group.broadcast_tensors(tensors), progress)
            with log.opened(progress.steps):
                self._take_part(Run(config, group, device, start, log))
        report(folder, {config.seed: progress.scores}, config)
        log.print(f"Finished {progress.steps:,} steps. The best weights: {folder.best}")
        return progress.scores

    def _assist(self, device: str, threads: int, group: ProcessGroup) -> None:
        """Take part in each run that the leader announces."""
        warnings.simplefilter("ignore", Notice)
        torch.set_num_threads(threads)
        while job := group.broadcast():
            keys, context, progress = job
            start = Checkpoint(group.broadcast_tensors({}), from_stored(progress, Progress))
            found = find_device(device, group.local_rank)
            self._take_part(Run(self.config.of(keys, **context), group, found, start))

    def _take_part(self, run: Run[C]) -> None:
        """The first request to stop is met before the next rollout, and saves the run."""
        with contextlib.closing(run), uninterrupted() as run.asked_to_stop:
            try:
                self.learn(run)
            except WorkerLostError:
                run.pause()
                # A signal to the whole group may end another worker first.
                if not run.asked_to_stop():
                    raise
            else:
                run.pause()
        if not run.is_finished:
            # It was another machine's worker that was asked to stop.
            raise KeyboardInterrupt


def _begin(plans: dict[Request, list[Job[C]]], stack: contextlib.ExitStack) -> None:
    """Claim every folder until the stack closes, and write those of the new runs."""
    folders = [each for r, jobs in plans.items() for each in (r.folder, *(j.folder for j in jobs))]
    for folder in {each.path: each for each in folders}.values():
        stack.enter_context(folder.claimed())
    new = [(request, job) for request, jobs in plans.items() for job in jobs if job.is_new]
    doomed = [each for _, job in new for each in job.folder.contents]
    with uninterrupted():
        for request, job in new:
            if not request.overwrite:
                job.folder.require_unused()
        # Each first takes its copy of what it reads from any run that is to be replaced.
        sources = [
            store_sources(j.config, j.folder.path, doomed, j.folder.inherited) for _, j in new
        ]
        for _, job in new:
            job.folder.clear()
        for request, jobs in plans.items():
            if request.seeds and (request.overwrite or not request.folder.seeds()):
                request.folder.start_seeds([job.config.seed for job in jobs])
        for (request, job), stored in zip(new, sources, strict=True):
            job.folder.start(job.config, request.preset, stored)


def _players_met(config: Config, progress: Progress) -> list[str]:
    """Those that this run or its first weights meet. It points out what would spoil a score."""
    players = names_in(config.as_data() | {"network": "", "reward": "", "game": {}})
    met = list(dict.fromkeys([*progress.met, *players]))
    if held_out := [name for name in met if name.lower() in HELD_OUT]:
        notice(
            f"these weights meet {', '.join(held_out)} in training, whom the suites hold out. "
            "Their scores there will not be of play against strangers"
        )
    for settings in config.settings():
        point_out_target(settings)
    return met
