"""A replay as a notebook shows it."""

import base64
import tempfile
from pathlib import Path

from ..replays.replay import Replay
from .video import write_video

SIZE, FPS = (768, 432), 12


def inline_video(replay: Replay) -> str:
    """The highlights, held in the page itself so that they are saved with the notebook."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "replay.mp4")
        write_video(replay, path, size=SIZE, fps=FPS, highlights=True)
        data = base64.b64encode(path.read_bytes()).decode()
    return f'<video controls width="{SIZE[0]}" src="data:video/mp4;base64,{data}"></video>'
