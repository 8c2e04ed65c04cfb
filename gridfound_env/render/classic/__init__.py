"""How the 1983 rules look and are played."""

from ..shot import Scenes
from .art import GOODS
from .scenes import draw, draw_desk
from .words import NAMES, ROUND_EVENTS, caption, headline

SCENES = Scenes(
    NAMES, draw, draw_desk, caption, headline, GOODS, ROUND_EVENTS, "round", "mules", "store"
)
