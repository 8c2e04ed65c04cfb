"""The three levels as charters, and the settings that change them."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..compiling.jit import jit
from ..compiling.records import Records, blank
from ..core.board import SEATS
from ..plumbing.checks import choose, whole
from .state import State
from .words import Level, Species

CHARTERS = {f"classic-{level.label}": level for level in Level}
OPTIONS: dict[str, Any] = {"species": "regular", "beat": 10}
PROFILES = ("computer",)
COMPUTER = PROFILES.index("computer")
ATU_PER_SECOND = 2  # at standard level


def configure(charter: str, options: Mapping[str, Any]) -> tuple[dict[str, Any], Records]:
    species = _checked_species(options["species"])
    beat = whole(options["beat"], "beat", 1, 10)
    template = blank(State)
    colony = template["colony"]
    colony["level"], colony["beat"] = CHARTERS[charter], beat * ATU_PER_SECOND
    for seat, name in enumerate(species):
        if name == "computer":
            colony["players"]["computer"][:, seat] = 1
        else:
            colony["players"]["species"][:, seat] = Species.labels().index(name)
    return {"species": species, "beat": beat}, template


def _checked_species(species: object) -> list[str]:
    names = [species] * SEATS if isinstance(species, str) else species
    if not isinstance(names, Sequence) or len(names) != SEATS:
        raise ValueError(f"species must be one name or a list of {SEATS}, not {species!r:.80}")
    return [choose(name, (*Species.labels(), "computer"), "species") for name in names]


def seated(options: Mapping[str, Any], pilots: Sequence[int | None]) -> dict[str, Any]:
    """A seat that the computer player holds is a computer's, whatever its species."""
    pairs = zip(options["species"], pilots, strict=True)
    return {"species": ["computer" if pilot == COMPUTER else name for name, pilot in pairs]}


@jit
def take_seat(game: State, seat: int, pilot: int) -> None:
    """`seated`, for a batch."""
    if pilot == COMPUTER:
        player = game.colony.players[seat]
        player.computer, player.species = 1, Species.REGULAR
