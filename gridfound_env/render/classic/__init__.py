"""How the 1983 rules look and are played."""

from ..shot import Scenes
from .pacing import pace
from .scenes import draw, draw_desk
from .words import NAMES, caption

SCENES = Scenes(NAMES, draw, draw_desk, caption, pace, quarter=lambda view: view["quarter"])
