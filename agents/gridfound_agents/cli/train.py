"""`gridfound train`: train a policy, in a run folder."""

import argparse
import dataclasses
from typing import Any

from ..config import find_config, parse_assignment, read_config
from ..training.config import Config, make_config
from ..training.folder import RunFolder
from . import options

PRESETS = "smoke, quick (the default), scratch, selfplay, cooperative, champion, classic"
DEFAULT_PRESET = "quick"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", metavar="PRESET", help=f"{PRESETS}, or a TOML file")
    parser.add_argument("--out", metavar="DIR", help="the run folder (default: runs/PRESET)")
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("--resume", action="store_true", help="go on from the last checkpoint")
    existing.add_argument("--overwrite", action="store_true", help="replace the run in DIR")
    parser.add_argument("--device", default="auto", help="cpu, cuda or cuda:N (default: auto)")
    parser.add_argument(
        "--threads", type=options.count(1, 256), default=1, help="for torch on a CPU (default: 1)"
    )
    parser.add_argument("--video", action="store_true", help="film a game at each evaluation")
    keys = parser.add_argument_group("overrides of the config")
    keys.add_argument("--seed", type=options.seed)
    keys.add_argument("--steps", type=options.count(), help="decisions in all, imitation included")
    keys.add_argument("--init", metavar="WEIGHTS", help="start from these, and skip the teacher")
    keys.add_argument("--reward", help="wealth, lead, win, charter or district")
    rivals = keys.add_mutually_exclusive_group()
    rivals.add_argument("--opponents", nargs=3, metavar="PLAYER", help="the only fixed table")
    rivals.add_argument("--exploit", metavar="POLICY", help="meet only three copies of this player")
    keys.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="any other key, such as learning_rate=3e-4; may be repeated",
    )
    options.add_game_options(parser)


def run(arguments: argparse.Namespace) -> None:
    source = find_config(arguments.config or DEFAULT_PRESET, "preset")
    folder = RunFolder(arguments.out or f"runs/{source.stem}")
    preset, overrides = read_config(source, "config"), _overrides(arguments)
    resuming = arguments.resume and folder.is_started
    if resuming:
        config = _resumed(folder, preset if arguments.config else None, overrides)
    else:
        if arguments.resume and arguments.out and not arguments.config:
            raise ValueError(f"there is no run to resume in {folder.path}")
        config = make_config(preset, *overrides)
        if not arguments.overwrite:
            folder.require_unused()

    from ..training.run import Run

    training = Run(config, folder, arguments.device, arguments.threads, arguments.video, resuming)
    with folder.claimed():
        if not resuming:
            folder.start(training.config, preset, arguments.overwrite)
        training.train()


def _overrides(arguments: argparse.Namespace) -> list[dict[str, Any]]:
    names = ("seed", "steps", "init", "reward")
    given = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    given["game"] = options.game_settings(arguments)
    if "charter" in given["game"]:
        given["charters"] = given["game"].pop("charter")
    if arguments.opponents:
        given["opponents"] = [arguments.opponents]
    if arguments.exploit:
        given |= {"opponents": [arguments.exploit], "self_play": 0, "snapshots": 0}
    return [given, *(dict([parse_assignment(text)]) for text in arguments.set)]


def _resumed(
    folder: RunFolder, preset: dict[str, Any] | None, overrides: list[dict[str, Any]]
) -> Config:
    """The run's own config. The command may repeat any part of it, and change none."""
    config = folder.config()
    # The run's first command may have overridden its preset, so naming that again asks nothing.
    named = [] if preset is None or folder.began_with(preset) else [preset]
    stored = dataclasses.asdict(config)
    # Weights to start from overrule the width.
    settled = {"width": config.width} if config.init else {}
    asked = dataclasses.asdict(make_config(stored, *named, *overrides, settled))
    if changes := [f"{k} = {v!r}, not {asked[k]!r}" for k, v in stored.items() if v != asked[k]]:
        raise ValueError(
            f"the run in {folder.path} has {'; '.join(changes)}. --resume changes nothing: leave "
            "that out, or start a new run from its weights with --init"
        )
    return config
