"""Worlds: copies of a position in which all that one seat cannot know has been drawn afresh."""

from collections.abc import Sequence

import numpy as np

from gridfound_env.compiling.bits import NONE
from gridfound_env.compiling.records import Indices, Records
from gridfound_env.core.board import SEATS
from gridfound_env.district.orders.questions import occasion
from gridfound_env.district.words import Do, Phase
from gridfound_env.game.settings import Settings

_NO_CHOICE = Do.PASS, NONE, 0, 0, 0


def joined(games: Sequence[Records]) -> Records:
    """A copy of these records, in one array."""
    return np.frombuffer(bytearray().join(each.data.cast("B") for each in games), games[0].dtype)


def picked(games: Records, places: Indices) -> Records:
    """`games[places]`, copied as bytes, which is many times faster than field by field."""
    return games.view((np.void, games.itemsize))[places].view(games.dtype)


def deal_worlds(settings: Settings, games: Records, seats: Indices, seeds: Indices) -> Records:
    """A world for each of `seeds`, which are `[position, world]`, in one flat array."""
    count = seeds.shape[1]
    worlds = picked(games, np.arange(len(games)).repeat(count))
    for place, seat in enumerate(seats.tolist()):
        own = worlds[place * count : (place + 1) * count]
        settings.ruleset.kernels.redeal(own, seat, np.ascontiguousarray(seeds[place]))
        _seat_rivals(own, seat)
    return worlds


def _seat_rivals(worlds: Records, seat: int) -> None:
    """A redeal leaves rivals with no orders and with a script's choices. These play by orders."""
    district, orders, private = worlds["district"], worlds["orders"], worlds["private"]
    public, rivals = worlds[0].district, [each for each in range(SEATS) if each != seat]
    # How often they have been asked is hidden, and is about as often as this seat has.
    orders["asked"] = orders["asked"][0, seat]
    if public.phase in (Phase.LAND_AUCTION, Phase.DECLARATION, Phase.MARKET):
        # Those who have chosen at this instant choose again, so that it tells nothing who has.
        worlds["turn"]["deciding"] |= public.sealed & ~(1 << seat)
        district["sealed"] &= 1 << seat
        private["choice"][:, rivals] = _NO_CHOICE
        if public.tick or public.phase == Phase.MARKET:
            # Their orders stand, and by now nearly every quote has reached its target.
            orders["occasion"][:, rivals] = occasion(public, 0)
            private["target"][:, rivals] = district["founders"]["quote"][:, rivals]
