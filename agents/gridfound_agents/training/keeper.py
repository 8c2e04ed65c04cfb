"""What the leading worker writes and prints as a run goes on."""

import contextlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress, TextColumn
from stable_baselines3.common.logger import configure

from gridfound_env import Replay
from gridfound_env.plumbing.names import StoredName
from gridfound_env.plumbing.notices import notice

from ..network.playing import NetworkPolicy
from ..weights import Weights, save_policy
from .checkpoint import write_checkpoint
from .evaluation import FIRST_HELD_BACK_SEED
from .folder import RunFolder
from .run import Run
from .scores import LEAGUE, MEASURES, Score, draw_curve, write_scores

# Seconds. Drawing takes most of one, while every other worker waits.
BETWEEN_CURVES = 30


class Keeper:
    """Weights and checkpoints must be written. A report that cannot be gets a notice."""

    def __init__(self, run: Run, folder: RunFolder, film: Callable[..., object] | None) -> None:
        self._run, self._config, self._learner = run, run.config, run.learner
        self._folder, self._film = folder, film
        name = run.config.network
        self._network = StoredName.of(run.config.where(name), folder.path) if name else None
        self._console = Console(markup=False, highlight=False, soft_wrap=True)
        self._began, self._first_step = time.monotonic(), run.learner.steps
        self._drawn = self._began - BETWEEN_CURVES

    def lead(self) -> None:
        run, folder, learner = self._run, self._folder, self._learner
        if run.is_finished:
            self._report()
        else:
            workers = f" with {run.team.size} workers" * (run.team.size > 1)
            self._console.print(
                f"Training in {folder.path} on {learner.model.device}{workers}, "
                f"from step {learner.steps:,} to {run.config.steps:,}"
            )
        with self._logging(), self._progress():
            run.train(self)
        if not run.is_finished:
            # It was another machine's worker that was asked to stop.
            raise KeyboardInterrupt
        self._console.print(f"Finished {learner.steps:,} steps. The best weights: {folder.best}")

    @contextlib.contextmanager
    def _logging(self) -> Iterator[None]:
        formats = [] if self._run.is_finished else ["tensorboard"]
        self._logger = configure(str(self._folder.tensorboard), formats)
        with contextlib.closing(self._logger):
            yield

    @contextlib.contextmanager
    def _progress(self) -> Iterator[None]:
        columns = *Progress.get_default_columns(), TextColumn("{task.fields[note]}")
        hidden, done = not self._console.is_terminal, self._learner.steps
        self._bar = Progress(*columns, console=self._console, transient=True, disable=hidden)
        self._task = self._bar.add_task("", total=self._config.steps, completed=done, note="")
        with self._bar:
            yield

    def note(self, scores: list[Score], checkpoint: bool) -> None:
        """After each update, with the scores of its evaluation if it had one."""
        learner = self._learner
        is_best = bool(scores) and self._run.judge.best_steps == learner.steps
        if is_best:
            self.save_weights(self._folder.best)
        if checkpoint:
            self.save()
        self._log(scores)
        if scores:
            self._console.print(self._summary(scores) + "  (best)" * is_best)
            self._report()
            if self._film is not None:
                self._write_film(self._film)

    def pause(self) -> None:
        self.save()
        self._drawn -= BETWEEN_CURVES
        self._report()
        self._console.print(f"Saved at step {self._learner.steps:,}. Go on with --resume")

    def save(self) -> None:
        write_checkpoint(self._folder.checkpoint, self._run.state())
        self.save_weights(self._folder.latest)

    def save_weights(self, path: Path) -> None:
        config, learner = self._config, self._learner
        parts = config.made_for, learner.model.tensors(), config.greedy, learner.potential
        shown = {key: getattr(config, key) for key in ("seed", "charters", "reward", "game")}
        save_policy(path, Weights(*parts, self._network), shown | {"steps": learner.steps})

    def _log(self, scores: list[Score]) -> None:
        learner = self._learner
        rates = learner.league.recent_win_rates().values()
        note = f"winning {sum(rates) / len(rates):.0%} in training" if rates else ""
        self._bar.update(self._task, completed=learner.steps, description=learner.stage, note=note)
        speed = (learner.steps - self._first_step) / (time.monotonic() - self._began)
        for name, value in {**learner.figures, "time/fps": speed}.items():
            self._logger.record(name, value)
        for each in scores:
            for measure in MEASURES:
                name = f"held_back_{measure}/{each.charter}-{each.table}"
                self._logger.record(name, getattr(each, measure))
        self._logger.dump(learner.steps)

    def _report(self) -> None:
        runs = {self._config.seed: self._run.judge.scores}
        if self._run.judge.scores:
            with dispensable():
                write_scores(self._folder.scores, runs)
            if self._run.is_finished or time.monotonic() - self._drawn >= BETWEEN_CURVES:
                with dispensable():
                    draw_curve(self._folder.curve, runs, self._config)
                self._drawn = time.monotonic()

    def _write_film(self, film: Callable[..., object]) -> None:
        config, learner, videos = self._config, self._learner, self._folder.videos
        policy = NetworkPolicy(learner.model, config.greedy)
        seats = [seat or policy for seat in learner.league.fixed[0].seats]
        settings = config.settings()[0]
        regulated: dict[str, Any] = {"regulator": settings.regulator} if settings.regulator else {}
        replay = Replay.record(seats, FIRST_HELD_BACK_SEED, **settings.of_play() | regulated)
        with dispensable():
            videos.mkdir(exist_ok=True)
            film(replay, videos / f"{learner.steps:012}.mp4", speed=4, size=(640, 360), fps=15)

    def _summary(self, scores: list[Score]) -> str:
        fixed = [each for each in scores if each.table != LEAGUE]

        def mean(measure: str, among: list[Score] = fixed) -> float:
            return sum(getattr(each, measure) for each in among) / len(among)

        parts = [f"{scores[0].steps:>13,} steps"]
        if self._config.aim == "district":
            parts.append(f"district valuation {mean('district_valuation'):,.0f}")
        else:
            parts.append(f"wins {mean('win_rate'):.0%}")
            if len(fixed) > 1:
                parts.append(f"at worst {min(each.win_rate for each in fixed):.0%}")
            if league := scores[len(fixed) :]:
                parts.append(f"in the league {mean('win_rate', league):.0%}")
            parts.append(f"valuation {mean('valuation'):,.0f}")
        parts.append(f"certified {mean('certified_rate'):.0%}")
        if left := self._bar.tasks[0].time_remaining:
            parts.append(f"{left // 60:.0f}:{left % 60:02.0f} left")
        return "  ".join(parts)


@contextlib.contextmanager
def dispensable() -> Iterator[None]:
    """For a report, which a spreadsheet or a viewer may hold locked."""
    try:
        yield
    except OSError as error:
        notice(f"{error}. Training goes on, and --resume writes the scores and the curve again")
