"""Drawing, video and the windows for watching and playing. Needs the `render` extra."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

from .video import write_video

__all__ = ["write_video"]
