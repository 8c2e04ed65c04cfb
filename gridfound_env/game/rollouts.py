"""Scripted profiles, asked for one action or left to finish games."""

import numpy as np

from ..compiling.records import Indices, Records, blank
from ..core.pilots import RANDOM
from ..core.rewards import Account
from ..core.ruleset import Ruleset
from ..core.turn import SILENT_LOG
from ..plumbing.checks import choose
from .regulating import Auditor
from .settings import Settings


def pilot_of(ruleset: Ruleset, profile: object) -> int:
    name = choose(profile, ("random", *ruleset.scripted), "profile")
    return RANDOM if name == "random" else ruleset.scripted.index(name)


def suggest(settings: Settings, games: Records, rows: Indices, pilots: int | Indices) -> Indices:
    """What the pilots would do at these rows, `game * 4 + seat`. An idle seat passes."""
    advice, each = np.empty(rows.shape, np.int64), np.full(rows.shape, pilots, np.int64)
    highest = pilots if type(pilots) is int else each.max(initial=RANDOM)
    if settings.orders and highest != RANDOM:
        raise ValueError(
            f"{settings.ruleset.scripted[highest]} plays by actions, and cannot give orders. "
            "It can sit at any table, but only `random` or a player made for orders can advise one"
        )
    kernels = (
        settings.interface if settings.orders else settings.ruleset.piloting(highest)
    ).kernels
    kernels.suggest(games, rows.ravel(), each.ravel(), advice.ravel())
    return advice


def play_out(settings: Settings, games: Records, pilots: Indices) -> Records:
    """Finish `games` in place with scripted pilots, `[game, seat]`, and return their accounts."""
    finish = settings.ruleset.piloting(pilots.max()).kernels.finish
    accounts = blank(Account, len(games))
    finish(games, accounts, SILENT_LOG, pilots)
    if settings.regulator is not None:
        auditor = Auditor(settings, len(games))
        while auditor.regulate(games, SILENT_LOG) is not None:
            finish(games, accounts, SILENT_LOG, pilots)
    return accounts
