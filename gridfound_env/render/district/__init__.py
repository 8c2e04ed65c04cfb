"""How GRIDFOUND's own rules look and are played."""

from ..shot import Scenes
from .art import GOODS
from .scenes import draw, draw_desk
from .words import INCIDENTS, NAMES, caption, headline

SCENES = Scenes(NAMES, draw, draw_desk, caption, headline, GOODS, INCIDENTS)
