"""What the leading worker writes and prints as a run goes on."""

import contextlib
import csv
import io
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress, TextColumn
from torch.utils.tensorboard import SummaryWriter

from gridfound_env import Replay
from gridfound_env.plumbing.files import write_atomically
from gridfound_env.plumbing.names import StoredName

from ..arena.matches import game_seeds
from ..arena.validation import VALIDATION_SEED
from ..weights import Weights, milestone, write_weights
from .checkpoint import Checkpoint, RunState, write_checkpoint
from .config import Config
from .folder import RunFolder
from .scores import LEAGUE, MEASURES, Validation, dispensable, mean, report

# Seconds. Drawing takes most of one, while every other worker waits.
BETWEEN_CURVES = 30
# It is called after each update, with the step and the figures that TensorBoard gets.
Hook = Callable[[int, Mapping[str, float]], object]


class RunLog:
    """A run's files and its progress bar. A report that cannot be written gets only a notice."""

    def __init__(self, config: Config, folder: RunFolder, video: bool, hook: Hook | None) -> None:
        self._config, self.folder, self._video, self._hook = config, folder, video, hook
        name = config.network
        self._network = StoredName.of(config.where(name), folder.path) if name else None
        self._console = Console(markup=False, highlight=False, soft_wrap=True)

    @contextlib.contextmanager
    def opened(self, steps: int, device: object, workers: int) -> Iterator[None]:
        machine = f"{device} with {workers} workers" if workers > 1 else device
        span = f"from step {steps:,} to {self._config.steps:,}"
        self._console.print(f"Training in {self.folder.path} on {machine}, {span}")
        self._began, self._first_step, self._drawn = time.monotonic(), steps, -float("inf")
        columns = *Progress.get_default_columns(), TextColumn("{task.fields[note]}")
        hidden = not self._console.is_terminal
        self._bar = Progress(*columns, console=self._console, transient=True, disable=hidden)
        self._task = self._bar.add_task("", total=self._config.steps, completed=steps, note="")
        # A run that was killed has logged steps past its checkpoint, which this takes back.
        self._board = SummaryWriter(self.folder.tensorboard, purge_step=steps + 1, flush_secs=5)
        with self._board, self._bar:
            yield

    def record(self, steps: int, figures: dict[str, float], scores: list[Validation]) -> None:
        rates = [value for name, value in figures.items() if name.startswith("win_rate/")]
        note = f"winning {sum(rates) / len(rates):.0%} in training" if rates else ""
        stage = "imitation" if steps < self._config.warm_up else "training"
        self._bar.update(self._task, completed=steps, description=stage, note=note)
        figures["time/fps"] = (steps - self._first_step) / (time.monotonic() - self._began)
        for each in scores:
            table = f"{each.charter}-{each.table}"
            figures |= {f"held_back_{name}/{table}": getattr(each, name) for name in MEASURES}
        for name, value in figures.items():
            self._board.add_scalar(name, value, steps)
        if self._hook is not None:
            self._hook(steps, figures)

    def save(self, checkpoint: Checkpoint, weights: Weights, is_best: bool) -> None:
        config, folder, progress = self._config, self.folder, checkpoint.progress
        weights = self._described(weights, progress, folder.path)
        self._board.flush()
        # Before a first checkpoint, weights would be taken for a run that has lost one.
        if is_best and progress.steps:
            write_weights(folder.best, weights)
        write_checkpoint(folder.checkpoint, checkpoint, config)
        if is_best and not progress.steps:
            write_weights(folder.best, weights)
        write_weights(folder.latest, weights)

    def save_milestone(self, progress: RunState, weights: Weights) -> None:
        path = milestone(self.folder.path, progress.steps)
        path.parent.mkdir(exist_ok=True)
        write_weights(path, self._described(weights, progress, path.parent))

    def _described(self, weights: Weights, progress: RunState, kept_in: Path) -> Weights:
        config, network = self._config, self._network and self._network.kept_in(kept_in)
        training = {key: getattr(config, key) for key in ("seed", "charters", "reward", "game")}
        training |= {"steps": progress.steps, "met": progress.met}
        return weights._replace(network=network, training=training)

    def write_table(self, name: str, rows: Iterable[Iterable[object]]) -> None:
        csv.writer(text := io.StringIO()).writerows(rows)
        with dispensable():
            self.folder.tables.mkdir(exist_ok=True)
            write_atomically(self.folder.tables / f"{name}.csv", text.getvalue())

    def announce(self, progress: RunState, seats: Sequence[Any]) -> None:
        """Show the latest evaluation, and film a game with these seats if that was asked for."""
        config, folder, steps = self._config, self.folder, progress.steps
        scores = [each for each in progress.scores if each.steps == steps]
        is_best = progress.best_steps == steps and config.best_by != "latest"
        self._console.print(self._summary(scores) + "  (best)" * is_best)
        draws = time.monotonic() - self._drawn >= BETWEEN_CURVES
        report(folder, {config.seed: progress.scores}, config, draws and steps < config.steps)
        self._drawn = time.monotonic() if draws else self._drawn
        if self._video:
            from gridfound_env.render import write_video

            settings, (seed,) = config.settings()[0], game_seeds(VALIDATION_SEED, range(1))
            given: Any = settings.of_play() | {"regulator": settings.regulator}
            replay, file = Replay.record(seats, seed, **given), folder.videos / f"{steps:012}.mp4"
            with dispensable():
                folder.videos.mkdir(exist_ok=True)
                write_video(replay, file, speed=4, size=(640, 360), fps=15)

    def conclude(self, progress: RunState) -> None:
        """Write the reports of a run that has been saved, and say how it stands."""
        report(self.folder, {self._config.seed: progress.scores}, self._config)
        self._console.print(
            f"Saved at step {progress.steps:,}. Go on with --resume (in Python, resume=True)"
            if progress.steps < self._config.steps
            else f"Finished {progress.steps:,} steps. The best weights: {self.folder.best}"
        )

    def _summary(self, scores: list[Validation]) -> str:
        fixed = [each for each in scores if each.table != LEAGUE]
        parts = [f"{scores[0].steps:>13,} steps"]
        if self._config.aim == "district":
            parts.append(f"district valuation {mean(fixed, 'district_valuation'):,.0f}")
        elif not self._config.has_rivals:
            parts.append(f"valuation {mean(fixed, 'valuation'):,.0f}")
        else:
            parts.append(f"wins {mean(fixed, 'win_rate'):.0%}")
            if len(fixed) > 1:
                parts.append(f"at worst {min(each.win_rate for each in fixed):.0%}")
            if league := scores[len(fixed) :]:
                parts.append(f"in the league {mean(league, 'win_rate'):.0%}")
            parts.append(f"valuation {mean(fixed, 'valuation'):,.0f}")
        parts.append(f"certified {mean(fixed, 'certified_rate'):.0%}")
        if left := self._bar.tasks[0].time_remaining:
            parts.append(f"{left // 60:.0f}:{left % 60:02.0f} left")
        return "  ".join(parts)
