"""The parts of a game, and a seat that several players share by them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ..compiling.records import Indices, Records
from ..core.board import SEATS
from ..game.settings import Settings
from .asking import own_decisions
from .protocols import Player

# Every ruleset's `Phase` begins with the grant, land auction, shift, declaration and market.
_PHASES = {"land": (0, 1), "shift": (2,), "market": (3, 4)}
PARTS = tuple(_PHASES)
# An addition's own decisions, which the seat's holder keeps.
_TALK = "talk"


def shared_seat(name: str, holder: Player, delegates: Mapping[str, Player]) -> Player:
    """`holder`, with other players for some of `PARTS`. Their names must tell them apart."""
    members = {each.name: replace(each, shares_seat=True) for each in (holder, *delegates.values())}
    parts = [(part, members[delegates.get(part, holder).name]) for part in (*PARTS, _TALK)]
    return Player(name, parts=tuple(parts))


def deciders(
    player: Player, settings: Settings, games: Records, rows: Indices
) -> Iterator[tuple[Player, Indices]]:
    """Who decides now at these rows of `player`, each with its share of them."""
    if not player.parts:
        yield player, rows
        return
    phases = games[settings.ruleset.quarter.partition(".")[0]]["phase"][rows // SEATS]
    is_talk = sum(own_decisions(settings, games, rows).values(), np.zeros_like(rows)) != 0
    due = {part: np.isin(phases, each) & ~is_talk for part, each in _PHASES.items()}
    due[_TALK] = is_talk
    for member in player.members:
        own = np.any([due[part] for part, each in player.parts if each.name == member.name], axis=0)
        if own.any():
            yield member, rows[own]
