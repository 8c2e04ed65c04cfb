"""Language models: players that read prompts, games to imitate, and positions to be graded on."""

from .grading import Assessment, assess, grade
from .positions import make_positions, read_positions, write_positions

__all__ = ["Assessment", "assess", "grade", "make_positions", "read_positions", "write_positions"]
