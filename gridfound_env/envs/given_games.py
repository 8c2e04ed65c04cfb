"""Starting an environment from given games: `reset(options={"games": [...], "redeal": seat})`."""

from collections.abc import Sequence

import numpy as np

from ..compiling.records import Records
from ..game.game import Game, engine_of
from ..game.moves import seat_number
from ..game.settings import Settings
from .common import checked_options


def given_games(settings: Settings, options: object, seeds: Sequence[int]) -> Records | None:
    """A copy of each lane's game, if `options` gives any. A redeal draws from the lane's seed."""
    given = checked_options(options)
    games, redeal = given.get("games"), given.get("redeal")
    if games is None:
        if redeal is not None:
            raise ValueError("the option `redeal` needs `games` to redeal")
        return None
    if given.get("rules") is not None:
        raise ValueError("given games keep their own rules, so `rules` cannot go with `games`")
    if not isinstance(games, Sequence) or len(games) != len(seeds):
        found = f"of {len(games)}" if isinstance(games, list | tuple) else type(games).__name__
        raise ValueError(f"`games` must be a list of {len(seeds)}, one for each lane, not {found}")
    # Search repeats one game in many lanes.
    distinct = {id(game): (index, game) for index, game in enumerate(games)}
    for index, game in distinct.values():
        _check(settings, index, game)
    data = bytearray().join(engine_of(game).games.data.cast("B") for game in games)
    records = np.frombuffer(data, settings.template.dtype)
    records["turn"]["regulated"] = settings.regulator is not None
    if redeal is not None:
        signed = np.array(seeds, np.uint64).view(np.int64)
        for lane, seat in enumerate(_seats(redeal, len(games))):
            settings.ruleset.kernels.redeal(records[lane : lane + 1], seat, signed[lane : lane + 1])
    return records


def _check(settings: Settings, index: int, game: object) -> None:
    if not isinstance(game, Game):
        raise ValueError(f"games[{index}] must be a Game, not {game!r:.60}")
    if game.is_over:
        raise ValueError(f"games[{index}] is over")
    theirs, ours = engine_of(game).settings.of_play(), settings.of_play()
    # A game may have rules of its own, and a regulator and what is observed are the env's affair.
    for name in sorted({*theirs, *ours} - {"rules", "regulator", "observe_rules"}):
        if theirs.get(name, False) != ours.get(name, False):
            raise ValueError(
                f"games[{index}] has {name}={theirs.get(name, False)!r}, and this environment has "
                f"{name}={ours.get(name, False)!r}"
            )


def _seats(redeal: object, count: int) -> list[int]:
    if not isinstance(redeal, list | tuple | np.ndarray):
        return [seat_number(redeal)] * count
    if len(redeal) != count:
        raise ValueError(f"`redeal` must be one seat, or a list of {count}, not of {len(redeal)}")
    return [seat_number(seat) for seat in redeal]
