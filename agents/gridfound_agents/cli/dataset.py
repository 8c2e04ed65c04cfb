"""`gridfound dataset`: record games for offline learning."""

import argparse

from . import options
from .progress import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = options.PLAYERS
    parser.add_argument("--policy", required=True, metavar="PLAYER", help="the player to record")
    parser.add_argument(
        "--opponents", nargs=3, metavar="PLAYER", help="three players (default: the mixed table)"
    )
    parser.add_argument("--all-seats", action="store_true", help="record the opponents too")
    parser.add_argument(
        "--orders",
        action="store_true",
        help="record orders in place of actions, of players that give them",
    )
    parser.add_argument(
        "--games", type=options.count(), default=100, help="how many (default: 100)"
    )
    parser.add_argument("--seed", type=options.seed, default=0, help="picks the games (default: 0)")
    parser.add_argument(
        "--reward", default="wealth", help="wealth (the default), lead, win, charter or district"
    )
    parser.add_argument(
        "--out", required=True, metavar="FOLDER", help="a new folder, such as data/frontier-v0"
    )
    options.add_trust_options(parser)
    options.add_game_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from ..dataset import record_dataset

    with progress_bar("Recording", arguments.games) as advance:
        dataset = record_dataset(
            arguments.out,
            arguments.policy,
            arguments.opponents,
            games=arguments.games,
            seed=arguments.seed,
            all_seats=arguments.all_seats,
            progress=advance,
            keep_unfinished=True,
            trust_pickle=arguments.trust_pickle,
            trust_code=arguments.trust_code,
            reward=arguments.reward,
            orders=arguments.orders,
            **options.game_settings(arguments),
        )
    print(
        f"Wrote {dataset.total_episodes:,} episodes of {dataset.total_steps:,} steps in all "
        f"({dataset.storage.get_size():,} MB). To load them:\n"
        f"minari.MinariDataset({str(dataset.storage.data_path)!r})"
    )
