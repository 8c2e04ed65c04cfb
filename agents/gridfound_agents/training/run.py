"""One run from start to finish: progress, evaluations, checkpoints and Ctrl-C."""

import contextlib
import dataclasses
import signal
import threading
from collections.abc import Iterator

import torch
from rich.console import Console
from rich.progress import Progress, TextColumn
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import configure

from gridfound_env import Replay
from gridfound_env.players.lookup import find_player
from gridfound_env.plumbing.checks import choose

from ..network.player import TrainedPolicy
from ..weights import save_policy
from .checkpoint import load_checkpoint, save_checkpoint
from .config import Config
from .curve import draw_curve, write_scores
from .evaluation import FIRST_HELD_BACK_SEED, Score, merit, score
from .folder import RunFolder
from .league import League, opponent_tables
from .ppo import LeaguePPO


class Run(BaseCallback):
    """Making one checks every name and file, and writes nothing."""

    def __init__(
        self,
        config: Config,
        folder: RunFolder,
        device: str,
        threads: int,
        video: bool,
        resume: bool,
    ) -> None:
        super().__init__()
        self._folder, self._write_video = folder, None
        if video:
            from gridfound_env.render import write_video

            self._write_video = write_video
        torch.set_num_threads(threads)
        resume = resume and folder.checkpoint.exists()
        start = _initial_policy(config) if config.init and not resume else None
        self.config = config if start is None else dataclasses.replace(config, width=start.width)
        self._tables = opponent_tables(config)
        self._ppo = LeaguePPO(self.config, League(config, self._tables), _device(device))
        self._scores = load_checkpoint(folder.checkpoint, self._ppo) if resume else []
        if start is not None:
            self._ppo.network.load(start.tensors)
            if self._ppo.potential and start.potential and start.potential.reward == config.reward:
                self._ppo.potential.trend[:] = start.potential.trend
        self._seen, self._stopping = self._ppo.num_timesteps, False
        self._console = Console(markup=False, highlight=False, soft_wrap=True)

    def train(self) -> None:
        model, config, folder = self._ppo, self.config, self._folder
        if remaining := config.steps - model.num_timesteps:
            self._console.print(
                f"Training in {folder.path} on {model.device}, "
                f"from step {model.num_timesteps:,} to {config.steps:,}"
            )
            model.deal()
            model.set_logger(configure(str(folder.tensorboard), ["tensorboard"]))
            with self._progress(), self._catching_ctrl_c(), contextlib.closing(model.logger):
                model.learn(remaining, self, reset_num_timesteps=False)
                model.logger.dump(model.num_timesteps)
        if model.num_timesteps < config.steps:
            self._console.print(f"Saved at step {model.num_timesteps:,}. Go on with --resume")
            raise KeyboardInterrupt
        self._console.print(f"Finished {config.steps:,} steps. The best weights: {folder.best}")

    @contextlib.contextmanager
    def _progress(self) -> Iterator[None]:
        columns = *Progress.get_default_columns(), TextColumn("{task.fields[note]}")
        hidden = not self._console.is_terminal
        self._bar = Progress(*columns, console=self._console, transient=True, disable=hidden)
        self._task = self._bar.add_task("", total=self.config.steps, completed=self._seen, note="")
        with self._bar:
            yield

    @contextlib.contextmanager
    def _catching_ctrl_c(self) -> Iterator[None]:
        """The first one stops at the next update, and a second at once."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return

        def stop(*_: object) -> None:
            self._stopping = True
            signal.signal(signal.SIGINT, usual)

        usual = signal.signal(signal.SIGINT, stop)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, usual)

    def _on_step(self) -> bool:
        """Called between updates."""
        self._catch_up()
        return not self._stopping

    def _on_training_end(self) -> None:
        self._catch_up()

    def _catch_up(self) -> None:
        config, steps, before = self.config, self._ppo.num_timesteps, self._seen
        self._seen = steps
        rates = self._ppo.league.recent_win_rates().values()
        note = f"winning {sum(rates) / len(rates):.0%} in training" if rates else ""
        self._bar.update(self._task, completed=steps, description=self._ppo.stage, note=note)

        def passed(interval: int) -> bool:
            return steps // interval > before // interval

        stage_ended = before < steps and steps in (config.imitation_steps, config.steps)
        if evaluating := passed(config.evaluate_every) or stage_ended:
            self._evaluate(steps)
        if evaluating or passed(config.checkpoint_every) or self._stopping:
            save_policy(self._folder.latest, self._policy(), self._provenance())
            save_checkpoint(self._folder.checkpoint, self._ppo, self._scores)

    def _policy(self) -> TrainedPolicy:
        config, model = self.config, self._ppo
        return TrainedPolicy(
            model.network.tensors(), config.charters[0], config.greedy, model.potential
        )

    def _provenance(self) -> dict[str, object]:
        shown = {key: getattr(self.config, key) for key in ("seed", "charters", "reward", "game")}
        return shown | {"steps": self._ppo.num_timesteps}

    def _evaluate(self, steps: int) -> None:
        config, policy, folder = self.config, self._policy(), self._folder
        new = [
            score(policy, settings, table, config.evaluation_games, steps)
            for settings in config.settings()
            for table in self._tables
        ]
        earlier = [
            merit([each for each in self._scores if each.steps == then], config.reward)
            for then in {each.steps for each in self._scores}
        ]
        if is_best := all(merit(new, config.reward) >= each for each in earlier):
            save_policy(folder.best, policy, self._provenance())
        self._scores += new
        write_scores(folder.scores, self._scores)
        draw_curve(folder.curve, self._scores, config)
        for each in new:
            for measure in ("win_rate", "valuation", "district_valuation", "certified_rate"):
                name = f"held_back_{measure}/{each.charter}-{each.table}"
                self.logger.record(name, getattr(each, measure))
        self._console.print(self._summary(new) + ("  (best)" if is_best else ""))
        if self._write_video is not None:
            seats = [seat or policy for seat in self._tables[0].seats]
            replay = Replay.record(seats, FIRST_HELD_BACK_SEED, **config.settings()[0].of_play())
            folder.videos.mkdir(exist_ok=True)
            path = folder.videos / f"{steps:012}.mp4"
            self._write_video(replay, path, speed=4, size=(640, 360), fps=15)

    def _summary(self, scores: list[Score]) -> str:
        def mean(measure: str) -> float:
            return sum(getattr(each, measure) for each in scores) / len(scores)

        parts = [f"{scores[0].steps:>13,} steps"]
        if self.config.reward == "district":
            parts.append(f"district valuation {mean('district_valuation'):,.0f}")
        else:
            parts.append(f"wins {mean('win_rate'):.0%}")
            if len(scores) > 1:
                parts.append(f"at worst {min(each.win_rate for each in scores):.0%}")
            parts.append(f"valuation {mean('valuation'):,.0f}")
        parts.append(f"certified {mean('certified_rate'):.0%}")
        if left := self._bar.tasks[0].time_remaining:
            parts.append(f"{left // 60:.0f}:{left % 60:02.0f} left")
        return "  ".join(parts)


def _initial_policy(config: Config) -> TrainedPolicy:
    policy = find_player(config.init, config.settings()[0].ruleset).policy
    if not isinstance(policy, TrainedPolicy):
        raise ValueError(f"init must be weights from `gridfound train`, and {config.init} is not")
    return policy


def _device(name: str) -> torch.device:
    cards = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    name = name.strip().lower()
    if name.startswith("cuda") and not cards:
        raise ValueError("torch finds no CUDA device here: use --device cpu")
    name = choose(name, ("auto", "cpu", "cuda", *cards), "device")
    return torch.device(name if name != "auto" else "cuda" if cards else "cpu")
