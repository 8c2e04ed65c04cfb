"""`gridfound train`: train a policy, in a run folder."""

import argparse
from typing import Any

from gridfound_env.plumbing.values import parse_assignment

from ..config import CONFIGS, MAX_SEEDS, MAX_WORKERS
from . import options

DEFAULT_PRESET = "quick"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    presets = ", ".join(sorted(each.stem for each in CONFIGS.glob("*.toml")))
    parser.epilog = f"All the presets: {presets}."
    parser.add_argument(
        "--config",
        metavar="PRESET",
        help="a preset or a TOML file. Start with orders, which learns from nothing in minutes "
        f"(default: {DEFAULT_PRESET}, or with --orders, orders)",
    )
    parser.add_argument("--out", metavar="DIR", help="the run folder (default: runs/PRESET)")
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("--resume", action="store_true", help="go on from the last checkpoint")
    existing.add_argument("--overwrite", action="store_true", help="replace the run in DIR")
    parser.add_argument(
        "--workers",
        type=options.count(1, MAX_WORKERS),
        help="processes that share the games and the gradient (default: 1, or torchrun's)",
    )
    parser.add_argument(
        "--seeds",
        type=options.count(1, MAX_SEEDS),
        metavar="N",
        help="train N runs, in DIR/seed-0 and so on, and draw them on one curve",
    )
    parser.add_argument(
        "--trust-code",
        action="store_true",
        help="let weights that you name import the network that they were trained with",
    )
    parser.add_argument("--device", default="auto", help="cpu, cuda or cuda:N (default: auto)")
    parser.add_argument(
        "--threads",
        type=options.count(1, 256),
        default=1,
        help="torch's threads in each worker (default: 1)",
    )
    parser.add_argument("--video", action="store_true", help="film a game at each evaluation")
    keys = parser.add_argument_group("overrides of the config")
    keys.add_argument("--seed", type=options.seed, help="of the run, or the first of --seeds")
    keys.add_argument("--steps", type=options.count(), help="how long to train, imitation included")
    keys.add_argument(
        "--init", metavar="WEIGHTS", help="start from these weights, and skip the teacher"
    )
    keys.add_argument("--reward", help="wealth, lead, win, charter, district or FILE.py:function")
    rivals = keys.add_mutually_exclusive_group()
    rivals.add_argument(
        "--opponents",
        nargs=3,
        metavar="PLAYER",
        help="one fixed table in place of the config's. Self-play keeps its share of the games, "
        "unless that is all of them: then this table gets them",
    )
    rivals.add_argument(
        "--exploit", metavar="POLICY", help="train only against three copies of this player"
    )
    keys.add_argument("--orders", action="store_true", help="learn orders, in place of actions")
    keys.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="any other key, such as network=FILE.py:Class; may be repeated",
    )
    options.add_game_options(parser)


def run(arguments: argparse.Namespace) -> None:
    # These need torch, which `--help` does not.
    from ..algorithms import algorithm_named
    from ..runs.request import Request
    from ..runs.start import RunOptions

    given = {name: getattr(arguments, name) for name in Request.OPTIONS}
    preset, out = arguments.config or None, arguments.out or None
    usual = "orders" if arguments.orders else DEFAULT_PRESET
    request = Request(preset, out, _overrides(arguments), usual=usual, **given)
    if arguments.opponents and request.preset.get("self_play") == 1:
        # Or the learner would never meet them.
        request.overrides = [{"self_play": 0}, *request.overrides]
    machine = RunOptions(arguments.workers, arguments.device, arguments.threads, arguments.video)
    algorithm_named(request.trainer()).carry_out([request], machine)


def _overrides(arguments: argparse.Namespace) -> list[dict[str, Any]]:
    names = ("seed", "steps", "init", "reward")
    given = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    given["game"] = options.game_settings(arguments) | (
        {"orders": True} if arguments.orders else {}
    )
    if "charter" in given["game"]:
        given["charters"] = given["game"].pop("charter")
    if arguments.opponents:
        given["opponents"] = [arguments.opponents]
    if arguments.exploit:
        given |= {"opponents": [arguments.exploit], "self_play": 0, "snapshots": 0, "exploiters": 0}
    return [given, *(dict([parse_assignment(text)]) for text in arguments.set)]
