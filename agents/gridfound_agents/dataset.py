"""Recording games for offline learning, as a Minari dataset."""

import contextlib
import dataclasses
import errno
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import gridfound_env
from gridfound_env.core.board import SEATS
from gridfound_env.envs import common
from gridfound_env.envs.learner import rivals_of
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import find_player
from gridfound_env.players.protocols import Player, PlayerLike
from gridfound_env.plumbing.checks import MAX_SEED, flag, whole
from gridfound_env.plumbing.extras import needs
from gridfound_env.plumbing.files import PathLike, user_path

from .episodes import Episode, play_episodes

with needs("dataset"):
    import h5py
    import minari
    import PIL  # noqa: F401  (Minari would miss it only once the folder is made)
    from minari.dataset.minari_storage import MinariStorage

VERSION = 1
MAX_GAMES = 10**7
# Only this many games are in memory at a time.
GAMES_AT_ONCE = 16
# More than the longest episode and all that HDF5 may hold back.
SPARE_BYTES = 64 * 2**20


def record_dataset(
    out: PathLike,
    policy: PlayerLike,
    opponents: Sequence[PlayerLike] | PlayerLike | None = None,
    *,
    games: int = 100,
    seed: int = 0,
    all_seats: bool = False,
    progress: Callable[[int], None] | None = None,
    **settings: Any,
) -> minari.MinariDataset:
    """Write a new folder `out`, such as `data/frontier-v0`, with an episode for each recorded seat.

    The policy's seat is recorded, and with `all_seats` its opponents' too. `progress` is told how
    many more games have been written.
    """
    folder = user_path(out).absolute()
    name = _dataset_id(folder)
    games = whole(games, "games", 1, MAX_GAMES)
    recorded = SEATS if flag(all_seats, "all_seats") else 1
    # Strict, since a masked-out action would be stored beside the effects of a pass.
    checked = Settings(**settings | {"strict": True})
    specs = [policy, *rivals_of(opponents, checked.ruleset)]
    players = [find_player(spec, checked.ruleset) for spec in specs]
    seed = whole(seed, "seed", 0, MAX_SEED)
    seeds = _training_seeds(seed)

    def episodes() -> Iterator[Episode]:
        for done in range(0, games, GAMES_AT_ONCE):
            batch = [next(seeds) for _ in range(min(GAMES_AT_ONCE, games - done))]
            yield from play_episodes(checked, players, recorded, batch)
            if progress is not None:
                progress(len(batch))

    with _new_folder(folder) as scratch:
        storage = _new_storage(scratch / "data", checked, specs[1:])
        sizes = _write_episodes(storage, episodes())
        about = _provenance(checked, players, recorded, seed)
        storage.update_metadata(
            {"dataset_id": name, "dataset_size": storage.get_size(), **sizes, **about}
        )
    return minari.MinariDataset(folder / "data")


def _dataset_id(folder: Path) -> str:
    """Minari names a dataset by its path under the folder of all datasets."""
    if not re.fullmatch(r"[-\w]+-v\d+", folder.name):
        stem = re.sub(r"[^-\w]+", "-", folder.name) or "games"
        raise ValueError(
            f"Minari needs a dataset's folder to be named NAME-vNUMBER, such as {stem}-v0, "
            f"not {folder.name!r}"
        )
    root = user_path(os.environ.get("MINARI_DATASETS_PATH", "~/.minari/datasets")).absolute()
    inside = folder.relative_to(root).as_posix() if folder.is_relative_to(root) else ""
    return inside if re.fullmatch(r"[-\w][-\w/]+/[-\w]+", inside) else folder.name


def _training_seeds(seed: int) -> Iterator[int]:
    """The games that autoresets would deal, which no evaluation plays."""
    while True:
        seed = common.following_seed(None, seed)
        yield seed


@contextlib.contextmanager
def _new_folder(folder: Path) -> Iterator[Path]:
    """Yield a hidden folder that becomes `folder` only if the block succeeds."""
    if os.path.lexists(folder):
        raise ValueError(f"{folder} already exists. Remove it, or raise the number in its name")
    scratch = folder.with_name(f".{folder.name[:64]}.{secrets.token_hex(4)}.part")
    scratch.mkdir(parents=True)
    try:
        yield scratch
        for path in filter(Path.is_file, scratch.rglob("*")):
            with path.open("rb+") as written:
                os.fsync(written.fileno())
        scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _new_storage(path: Path, settings: Settings, opponents: list[Any]) -> MinariStorage:
    ruleset, spec = settings.ruleset, None
    # An environment can be rebuilt only from names, not from objects or a reward function.
    named = all(isinstance(each, str | os.PathLike) for each in opponents)
    if named and settings.reward_function is None:
        given = {**settings.as_data(), "strict": False, "opponents": [*map(os.fspath, opponents)]}
        spec = dataclasses.replace(gymnasium.spec(ruleset.env_id), kwargs=given)
    observations = common.observation_space(ruleset, with_mask=True)
    return MinariStorage.new(path, observations, common.action_space(ruleset), spec, "hdf5")


def _write_episodes(storage: MinariStorage, episodes: Iterable[Episode]) -> dict[str, int]:
    """Minari's own writer cannot compress, and observations are mostly zeros."""
    count = steps = 0
    with h5py.File(storage.data_path / "main_data.hdf5", "w", track_order=True) as file:
        for episode in episodes:
            # HDF5 crashes the process when a write fails, so stop short of a full disk.
            if shutil.disk_usage(storage.data_path).free < SPARE_BYTES:
                raise OSError(errno.ENOSPC, f"the disk is nearly full after {count:,} episodes")
            _write_episode(file, count, episode)
            count, steps = count + 1, steps + len(episode.actions)
    return {"total_episodes": count, "total_steps": steps}


def _write_episode(file: h5py.File, number: int, episode: Episode) -> None:
    steps, result = len(episode.actions), episode.result
    group = file.create_group(f"episode_{number}")
    group.attrs.update(
        id=number,
        seed=np.uint64(episode.seed),
        total_steps=steps,
        rewards_sum=episode.rewards.sum(dtype=float),
        seat=episode.seat,
        player=episode.player,
        valuation=result.valuations[episode.seat],
        won=result.winner == episode.seat,
        certified=result.certified,
    )
    for key, data in (("observation", episode.observations), ("action_mask", episode.masks)):
        group.create_dataset(f"observations/{key}", data=data, chunks=data.shape, compression=1)
    group["actions"], group["rewards"] = episode.actions, episode.rewards
    group["terminations"] = np.arange(steps) == steps - 1
    group["truncations"] = np.zeros(steps, bool)


def _provenance(
    settings: Settings, players: list[Player], recorded: int, seed: int
) -> dict[str, Any]:
    names = [player.name for player in players]
    return {
        "minari_version": minari.__version__,
        "algorithm_name": ", ".join(names[:recorded]),
        "description": f"GRIDFOUND's {settings.charter} charter, played by {', '.join(names)}.",
        "gridfound": {
            "version": VERSION,
            "release": gridfound_env.__version__,
            "env_id": settings.ruleset.env_id,
            "settings": settings.as_data() | ({"reward": None} if settings.reward_function else {}),
            "players": names,
            "seed": seed,
        },
    }
