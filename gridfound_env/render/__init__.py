"""What does a game look like? Frames and video, with no window. Needs the `render` extra."""

import os

from ..plumbing.extras import needs

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

with needs("render"):
    from .video import write_video

__all__ = ["write_video"]
