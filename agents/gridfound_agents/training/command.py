"""What the `train` command does: decide which runs to begin or resume, then gather the workers.

Torch is imported only once the request has been checked, so that a mistake is answered at once.
"""

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gridfound_env.plumbing.checks import MAX_SEED, whole
from gridfound_env.plumbing.stopping import uninterrupted

from .config import STOCK, Config, layered, make_config, renamed
from .folder import RunFolder, SeedsFolder
from .sources import as_stored
from .workers import local_team, torchrun_rank, torchrun_team

if TYPE_CHECKING:
    import torch

    from .leading import Film
    from .team import Team


@dataclass(frozen=True)
class Request:
    out: str
    preset: dict[str, Any]
    names_preset: bool  # it was asked for, and is not just the default
    overrides: list[dict[str, Any]]
    resume: bool
    may_begin: bool  # if there is nothing to resume
    overwrite: bool
    seeds: int | None
    trust_code: bool


@dataclass(frozen=True)
class Job:
    config: Config
    folder: RunFolder
    resuming: bool


def train(request: Request, workers: int | None, device: str, threads: int, video: bool) -> None:
    with contextlib.ExitStack() as stack:
        team = None
        if torchrun_rank() is not None:
            # They join first, so that the leader's refusal ends them all.
            team = stack.enter_context(torchrun_team())
            if workers not in (None, 1, team.size):
                raise ValueError(f"torchrun has started {team.size} workers: leave out --workers")
            if not team.leads:
                from .run import assist

                return assist(team, device, threads)
        jobs, group = _jobs(request)
        _check_workers(jobs[0].config, team.size if team else workers or 1)
        team = team or stack.enter_context(local_team(workers or 1, device, threads))
        film: Film = None
        if video:
            from gridfound_env.render import write_video
            from gridfound_env.render.encoder import find_ffmpeg

            find_ffmpeg()
            film = write_video
        from . import leading
        from .run import prepare_torch

        found, job = prepare_torch(team, device, threads), jobs[0]
        if group is not None:
            _train_seeds(request, jobs, group, team, found, film)
        elif job.resuming:
            leading.resume(job.config, job.folder, team, found, film)
        else:
            leading.begin(
                job.config, job.folder, request.preset, request.overwrite, team, found, film
            )
        team.announce(None)


def train_together(requests: Sequence[Request], workers: int, device: str) -> None:
    """Single runs that differ only in their keys. All are begun before any is trained."""
    jobs, first = [_jobs(each)[0][0] for each in requests], requests[0]
    for job in jobs:
        _check_workers(job.config, workers)
    with local_team(workers, device, 1) as team:
        from . import leading
        from .run import prepare_torch

        found = prepare_torch(team, device, 1)
        new = {job.folder: leading.tried(job.config, found) for job in jobs if not job.resuming}
        with _claimed(new), uninterrupted():
            RunFolder.start(new, first.preset, first.overwrite)
        for job in jobs:
            leading.resume(job.folder.config(first.trust_code), job.folder, team, found, None)
        team.announce(None)


@contextlib.contextmanager
def _claimed(folders: Iterable[RunFolder]) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for folder in folders:
            stack.enter_context(folder.claimed())
        yield


def _jobs(request: Request) -> tuple[list[Job], SeedsFolder | None]:
    group = SeedsFolder(request.out)
    folder = group.top
    if group.is_started and request.resume:
        seeds = group.seeds()
        if request.seeds not in (None, len(seeds)):
            raise ValueError(f"{folder.path} holds {len(seeds)} seeds. --resume changes nothing")
        folders = [group.run(seed) for seed in seeds]
        first = _resumed(request, folders[0])
        rest = [each.config(request.trust_code) for each in folders[1:]]
        return [Job(*each, True) for each in zip([first, *rest], folders, strict=True)], group
    if group.is_started and not (request.seeds and request.overwrite):
        raise ValueError(
            f"{folder.path} already holds a run for each of several seeds. Go on with --resume, "
            "replace them with --seeds and --overwrite, or name another --out"
        )
    if folder.is_started and request.seeds:
        raise ValueError(f"{folder.path} holds a single run: name another --out for --seeds")
    if folder.is_started and request.resume:
        return [Job(_resumed(request, folder), folder, True)], None
    if not request.may_begin:
        raise ValueError(f"there is no run to resume in {folder.path}")

    config = make_config(request.preset, *request.overrides, trust_code=request.trust_code)
    jobs = [Job(config, folder, False)]
    if request.seeds:
        last = whole(config.seed + request.seeds - 1, "the last seed", 0, MAX_SEED)
        seeds = list(range(config.seed, last + 1))
        jobs = [Job(dataclasses.replace(config, seed=n), group.run(n), False) for n in seeds]
    if not request.overwrite:
        for each in (folder, *(job.folder for job in jobs)):
            each.require_unused()
    return jobs, group if request.seeds else None


def _resumed(request: Request, folder: RunFolder) -> Config:
    """The run's own config. The command may repeat any part of it, and change none."""
    config = folder.config(request.trust_code)
    # The run's first command may have overridden its preset, so naming that again asks nothing.
    is_new = request.names_preset and not folder.began_with(request.preset)
    stored = config.as_data()
    # Weights to start from overrule the width.
    settled = {"width": config.width} if config.init else {}
    keys = layered(stored, *[request.preset] * is_new, *request.overrides, settled)
    keys = renamed(keys, lambda name: as_stored(name, config))
    asked = make_config(keys, places=config.places).as_data()
    if changes := [f"{k} = {v!r}, not {asked[k]!r}" for k, v in stored.items() if v != asked[k]]:
        raise ValueError(
            f"the run in {folder.path} has {'; '.join(changes)}. --resume changes nothing: leave "
            "that out, or start a new run from its weights with --init"
        )
    return config


def _check_workers(config: Config, workers: int) -> None:
    if config.trainer == STOCK and workers > 1:
        raise ValueError(f"the {STOCK} trainer runs in one process: use --threads, not --workers")
    if workers > (most := config.games // len(config.charters)):
        raise ValueError(
            f"each worker needs a game of each charter, so games = {config.games} allows at most "
            f"{most} workers"
        )


def _train_seeds(
    request: Request,
    jobs: list[Job],
    group: SeedsFolder,
    team: "Team",
    device: "torch.device",
    film: "Film",
) -> None:
    """Every folder is begun before any is trained, so that `--resume` finishes them all."""
    from . import leading
    from .keeper import dispensable
    from .scores import draw_curve, write_scores

    if not jobs[0].resuming:
        config = leading.tried(jobs[0].config, device)
    with group.top.claimed():
        if not jobs[0].resuming:
            new = {job.folder: dataclasses.replace(config, seed=job.config.seed) for job in jobs}
            with _claimed(new), uninterrupted():
                RunFolder.start(new, request.preset, request.overwrite)
                group.start([job.config.seed for job in jobs])
        runs = {}
        for job in jobs:
            # Read now, since a file that it names may have changed while the others trained.
            config = job.folder.config(request.trust_code)
            run = leading.resume(config, job.folder, team, device, film)
            runs[job.config.seed] = run.judge.scores
            with dispensable():
                write_scores(group.top.scores, runs, with_seed=True)
            with dispensable():
                draw_curve(group.top.curve, runs, config)
    print(f"All {len(jobs)} seeds are drawn in {group.top.curve}")
