"""The one way that runs begin or resume: check, rehearse, write the folders, then train each."""

import contextlib
import functools
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, NamedTuple

import msgspec
import torch

from gridfound_env.plumbing.checks import choose, whole
from gridfound_env.plumbing.documents import from_stored
from gridfound_env.plumbing.files import PathLike
from gridfound_env.plumbing.notices import Notice, kept_notices, notice
from gridfound_env.plumbing.stopping import handling, uninterrupted

from ..arena.conditions import HELD_OUT, point_out_target
from ..arena.generators import generators_kept
from ..config import MAX_WORKERS
from ..learn.group import ALONE, ProcessGroup, WorkerLostError
from ..learn.launch import local_workers, torchrun_group, under_torchrun
from ..network.devices import find_device
from ..weights import require_storable
from .checkpoint import Checkpoint, RunState, read_checkpoint
from .config import C, Config
from .initial import with_initial_weights
from .keys import GAME_KEYS, key_names, names_in, spelled
from .log import Hook, RunLog
from .request import Layer, PlannedRun, Request
from .run import Run
from .scores import Validation, report
from .sources import store_sources


class RunOptions(NamedTuple):
    """How runs are carried out, which is no part of their configs."""

    workers: int | None = None
    device: str = "auto"
    threads: int = 1
    video: bool = False
    log: Hook | None = None


@dataclass(frozen=True)
class Algorithm(Generic[C]):
    """A way to learn: its name, the class of its config, and the function that holds its loop."""

    name: str
    config: type[C]
    learn: Callable[[Run[C]], None]

    def train(
        self, preset: PathLike | Layer | None = None, out: PathLike | None = None, **keys: Any
    ) -> Path:
        """Train from a preset, a file or a mapping, with `keys` over it. Returns the run's folder.

        `resume`, `overwrite`, `seeds`, `trust_code`, `workers`, `device`, `threads` and `video` are
        as for `gridfound train`. `log` is called with each update's step and figures. Ctrl-C or
        SIGTERM saves the run, and raises a `KeyboardInterrupt`.
        """
        known = *Request.OPTIONS, *RunOptions._fields, *key_names(self.config)
        for key in keys:
            choose(spelled(key), (*known, *GAME_KEYS), "keyword")
        machine, given = (
            {spelled(key): keys.pop(key) for key in list(keys) if spelled(key) in names}
            for names in (RunOptions._fields, Request.OPTIONS)
        )
        request = Request(preset, out, [keys], **given)
        with handling():
            self.carry_out([request], RunOptions(**machine))
        return request.folder.path

    def carry_out(self, requests: Sequence[Request], options: RunOptions) -> None:
        """No folder changes until every run has been rehearsed, and all are begun together."""
        size = whole(1 if options.workers is None else options.workers, "workers", 1, MAX_WORKERS)
        assist = functools.partial(_assist, self, options._replace(log=None))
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
            if options.video:
                from gridfound_env.render.encoder import find_ffmpeg

                find_ffmpeg()
            device = _prepare_torch(options, ALONE)
            join = stack.enter_context(local_workers(1 if group else size, assist))
            for jobs in plans.values():
                _rehearse(self, [job for job in jobs if job.is_new], device)
            group = group or join()
            _begin(plans, stack)
            for request, jobs in plans.items():
                scores = {}
                for job in jobs:
                    # Read now, since a file that it names may have changed while others trained.
                    config = job.folder.config(self.config, request.trust_code)
                    log = RunLog(config, job.folder, options.video, options.log)
                    scores[config.seed] = _lead(self, config, group, device, log)
                    if job.folder.path != request.folder.path:
                        report(request.folder, scores, config, with_seed=True)
                if len(jobs) > 1:
                    print(f"All {len(jobs)} seeds are drawn in {request.folder.curve}")
            group.broadcast(None)


def _prepare_torch(options: RunOptions, group: ProcessGroup) -> torch.device:
    torch.set_num_threads(whole(options.threads, "threads", 1, MAX_WORKERS))
    return find_device(options.device, group.local_rank)


def _rehearse(algorithm: Algorithm[C], jobs: list[PlannedRun[C]], device: torch.device) -> None:
    """Settle each job's network, and make one small update of the first. They differ in seed."""
    for job in jobs:
        job.config, start = with_initial_weights(job.config)
        if job is jobs[0]:
            with contextlib.closing(Run(job.config, ALONE, device, start, rehearsal=True)) as run:
                require_storable(run.model.tensors())
                algorithm.learn(run)
                run.checkpoint()


def _begin(plans: dict[Request, list[PlannedRun[C]]], stack: contextlib.ExitStack) -> None:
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
        sources = [store_sources(job.config, job.folder, doomed) for _, job in new]
        for _, job in new:
            job.folder.clear()
        for request, jobs in plans.items():
            if request.seeds and (request.overwrite or not request.folder.seeds()):
                request.folder.start_seeds([job.config.seed for job in jobs])
        for (request, job), stored in zip(new, sources, strict=True):
            job.folder.start(job.config, request.preset, stored)


def _lead(
    algorithm: Algorithm[C], config: C, group: ProcessGroup, device: torch.device, log: RunLog
) -> list[Validation]:
    if log.folder.checkpoint.exists():
        tensors, progress = read_checkpoint(log.folder.checkpoint, config)
    else:
        log.folder.require_untrained()
        config, (tensors, progress) = with_initial_weights(config)
    progress.met = _players_met(config, progress)
    if progress.steps < config.steps:
        context = {"places": dict(config.places), "trust_code": config.trust_code}
        group.broadcast([config.as_data(), context, msgspec.to_builtins(progress)])
        start = Checkpoint(group.broadcast_tensors(tensors), progress)
        with log.opened(progress.steps, device, group.size):
            _take_part(algorithm, Run(config, group, device, start, log))
    if progress.steps >= config.steps:
        log.conclude(progress)
    return progress.scores


def _assist(algorithm: Algorithm[C], options: RunOptions, group: ProcessGroup) -> None:
    """Take part in each run that the leader announces. Its notices are the same as ours."""
    warnings.simplefilter("ignore", Notice)
    device = _prepare_torch(options, group)
    while job := group.broadcast():
        keys, context, progress = job
        start = Checkpoint(group.broadcast_tensors({}), from_stored(progress, RunState))
        _take_part(algorithm, Run(algorithm.config.of(keys, **context), group, device, start))


def _take_part(algorithm: Algorithm[C], run: Run[C]) -> None:
    """The first request to stop is met before the next rollout, and saves the run."""
    with contextlib.closing(run), uninterrupted() as run.asked_to_stop:
        try:
            algorithm.learn(run)
        except WorkerLostError:
            run.pause()
            # A signal to the whole group may end another worker first.
            if not run.asked_to_stop():
                raise
        else:
            run.pause()
    if run.was_stopped:
        # It was another machine's worker that was asked to stop.
        raise KeyboardInterrupt


def _players_met(config: Config, progress: RunState) -> list[str]:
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
