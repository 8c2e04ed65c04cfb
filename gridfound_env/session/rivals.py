"""The AI that a live game seats unasked, and what people are told of it meanwhile."""

import random

from ..game.settings import Settings
from ..replays.replay import short_label

# They differ in whether they keep their word, which is for their rivals to find out.
SPEAKERS = ("honest", "enforcer", "cheat")


def usual_rivals(settings: Settings, seed: int, count: int) -> list[str]:
    """For the last `count` seats. With pledges, the seed decides which speaker sits where."""
    table = settings.ruleset.default_table
    if not settings.of_play().get("treaties"):
        return list(table[len(table) - count :])
    return random.Random(seed).sample([*SPEAKERS, SPEAKERS[0]][: max(count, 3)], count)


def label_in_play(player: str) -> str:
    """It gives away neither a path on the host, nor which speaker this is."""
    return "speaker" if player in SPEAKERS else short_label(player)
