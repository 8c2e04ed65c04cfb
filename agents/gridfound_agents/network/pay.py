"""What a network was paid for in training, and so what its critic's values mean."""

from dataclasses import dataclass, field
from typing import Annotated

from msgspec import Meta

# Above this reliability the grid is in no danger, and its changes are not paid for.
SAFE_RELIABILITY = 60
FULL_RELIABILITY = 100
Amount = Annotated[float, Meta(ge=0, le=1e9)]


@dataclass(frozen=True)
class Pay:
    """The keys of a run's config that bear these names, as they stood when it was saved."""

    reward: str = "lead"
    win_bonus: Amount = 0.0
    certified_win_bonus: Amount = 0.0
    grid_bonus: Amount = 0.0
    shortage_charge: dict[str, Amount] = field(default_factory=dict)  # by charter
    danger_line: Amount = FULL_RELIABILITY
