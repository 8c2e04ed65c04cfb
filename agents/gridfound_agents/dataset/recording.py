"""Recording games for offline learning, as a Minari dataset."""

import base64
import contextlib
import dataclasses
import itertools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import gymnasium

import gridfound_env
from gridfound_env.core.board import SEATS
from gridfound_env.envs import common
from gridfound_env.envs.learner import rivals_of
from gridfound_env.game.settings import Settings
from gridfound_env.players.protocols import PlayerLike
from gridfound_env.plumbing.checks import MAX_SEED, flag, whole
from gridfound_env.plumbing.extras import needs
from gridfound_env.plumbing.files import PathLike, naming, new_folder, user_path
from gridfound_env.plumbing.notices import kept_notices, notice
from gridfound_env.plumbing.stopping import uninterrupted

from ..arena.entrants import Entrant, Entrants
from ..results.conditions import conditions_of, described
from .episodes import play_episodes

with needs("dataset"):
    import minari
    import PIL  # noqa: F401  (Minari would miss it only once the folder is made)
    from minari.dataset.minari_storage import MinariStorage

    from .episode_file import EpisodeFile

VERSION = 1
MAX_GAMES = 10**7
# Only this many games are in memory at a time.
GAMES_AT_ONCE = 16


def record_dataset(
    out: PathLike,
    policy: PlayerLike,
    opponents: Sequence[PlayerLike] | PlayerLike | None = None,
    *,
    games: int = 100,
    seed: int = 0,
    all_seats: bool = False,
    progress: Callable[[int], None] | None = None,
    keep_unfinished: bool = False,
    trust_pickle: bool = False,
    trust_code: bool = False,
    **settings: Any,
) -> minari.MinariDataset:
    """Write a new folder `out`, such as `data/frontier-v0`, with an episode for each recorded seat.

    The policy's seat is recorded, and with `all_seats` its opponents' too. `progress` is told how
    many more games have been written. `out` appears only when it is whole. After a stop or a
    failing player, `keep_unfinished` keeps the finished games in `frontier-unfinished-v0`.
    """
    folder = user_path(out).absolute()
    _check_folder(folder)
    keep_unfinished = flag(keep_unfinished, "keep_unfinished")
    games = whole(games, "games", 1, MAX_GAMES)
    recorded = SEATS if flag(all_seats, "all_seats") else 1
    # Strict, since a masked-out action would be stored beside the effects of a pass.
    checked = Settings(**settings | {"strict": True})
    finder = Entrants(trust_pickle, trust_code)
    with kept_notices() as notes:
        table = [finder.find(x, checked) for x in (policy, *rivals_of(opponents, checked.ruleset))]
    players = [entrant.player for entrant in table]
    seed = whole(seed, "seed", 0, MAX_SEED)
    seeds, failure = _training_seeds(seed), None
    about = _provenance(checked, table, recorded, seed, finder.sources(folder / "data"))

    with (
        contextlib.closing(finder),
        contextlib.ExitStack() as ending,
        new_folder(folder) as draft,
    ):
        with naming(folder):
            storage = _new_storage(draft.path / "data", checked, table[1:], folder / "data")
            file = EpisodeFile(storage.data_path / "main_data.hdf5")
        try:
            for done in range(0, games, GAMES_AT_ONCE):
                batch = [next(seeds) for _ in range(min(GAMES_AT_ONCE, games - done))]
                episodes = list(play_episodes(checked, players, recorded, batch))
                with naming(folder):
                    file.add(episodes)
                if progress is not None:
                    progress(len(batch))
        except BaseException as error:
            if isinstance(error, OSError) or not (keep_unfinished and file.episodes):
                raise
            failure, draft.target = error, _unfinished_name(folder)
        finally:
            # A stop from here on waits until the folder has its name, or it would cost every game.
            ending.enter_context(uninterrupted())
            with naming(folder):
                file.close()
        about["gridfound"] |= {"complete": failure is None, "notes": notes}
        if failure is not None:
            finished = file.episodes // recorded
            about["description"] += f" Unfinished: {finished:,} of {games:,} games."
        sizes = {"total_episodes": file.episodes, "total_steps": file.steps}
        with naming(folder):
            sizes["dataset_size"] = storage.get_size()
            storage.update_metadata({"dataset_id": _dataset_id(draft.target), **sizes, **about})
    if failure is not None:
        failure.add_note(f"The {file.episodes:,} finished episodes are in {draft.target}")
        raise failure
    with uninterrupted():
        return minari.MinariDataset(folder / "data")


def _unfinished_name(folder: Path) -> Path:
    stem, _, number = folder.name.rpartition("-v")
    names = (folder.with_name(f"{stem}-unfinished-v{n}") for n in itertools.count(int(number)))
    return next(name for name in names if not os.path.lexists(name))


def _check_folder(folder: Path) -> None:
    if not re.fullmatch(r"[-\w]+-v\d+", folder.name):
        stem = re.sub(r"[^-\w]+", "-", folder.name) or "games"
        raise ValueError(
            f"Minari needs a dataset's folder to be named NAME-vNUMBER, such as {stem}-v0, "
            f"not {folder.name!r}"
        )
    if os.path.lexists(folder):
        raise ValueError(f"{folder} already exists. Remove it, or raise the number in its name")
    for draft in folder.parent.glob(f".{folder.name}.*.part"):
        notice(f"{draft} is no dataset. Delete it, unless another command is still recording")


def _dataset_id(folder: Path) -> str:
    """Minari names a dataset by its path under the folder of all datasets."""
    root = user_path(os.environ.get("MINARI_DATASETS_PATH", "~/.minari/datasets")).absolute()
    inside = folder.relative_to(root).as_posix() if folder.is_relative_to(root) else ""
    return inside if re.fullmatch(r"[-\w][-\w/]+/[-\w]+", inside) else folder.name


def _training_seeds(seed: int) -> Iterator[int]:
    """The games that autoresets would deal, which no evaluation plays."""
    while True:
        seed = common.following_seed(None, seed)
        yield seed


def _new_storage(
    path: Path, settings: Settings, opponents: list[Entrant], final_path: Path
) -> MinariStorage:
    interface, spec = settings.interface, None
    given: dict[str, Any] = settings.as_data() | {"strict": False}
    given["opponents"] = [_lasting_name(each, final_path) for each in opponents]
    # An environment can be rebuilt only from names and data, not from objects or functions.
    is_data = settings.regulator is None or "regulator" in given
    if all(given["opponents"]) and settings.reward_function is None and is_data:
        spec = dataclasses.replace(gymnasium.spec(interface.env_id), kwargs=given)
    observations = common.observation_space(interface, with_mask=True)
    return MinariStorage.new(path, observations, common.action_space(interface), spec, "hdf5")


def _lasting_name(entrant: Entrant, folder: Path) -> str | dict[str, Any] | None:
    if (stored := entrant.stored) is None or stored.path is None:
        return stored.name if stored else None
    data, file = stored.kept_in(folder).as_data(), entrant.source.file
    # Minari does not tell an environment where its dataset lies, so weights go inside its spec.
    # Code does not, or sharing a dataset would publish it, and opening one would run it.
    if file and file.suffix == ".safetensors" and not entrant.other_files:
        data["weights"] = base64.b64encode(file.read_bytes()).decode()
        stored.require_same(entrant.source)
    return data


def _provenance(
    settings: Settings, table: list[Entrant], recorded: int, seed: int, sources: dict[str, Any]
) -> dict[str, Any]:
    names, conditions = [entrant.name for entrant in table], conditions_of(settings)
    reward = {"reward": None} if settings.reward_function else {}
    return {
        "minari_version": minari.__version__,
        "algorithm_name": ", ".join(names[:recorded]),
        "description": f"GRIDFOUND ({described(conditions)}), played by {', '.join(names)}.",
        "gridfound": {
            "version": VERSION,
            "release": gridfound_env.__version__,
            "env_id": settings.interface.env_id,
            "settings": settings.as_data() | conditions | reward,
            "players": names,
            "sources": sources,
            "seed": seed,
        },
    }
