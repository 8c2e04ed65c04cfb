"""Drawing, video and the windows for watching and playing. Needs the `render` extra."""

import os

from ..extras import needs

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

with needs("render"):
    from .video import write_video

__all__ = ["write_video"]
