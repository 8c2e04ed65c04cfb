"""Writing a replay as MP4, GIF or PNG."""

import bisect
import io
import math
import numbers
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pygame

from ..players.protocols import PlayerLike
from ..plumbing.checks import choose, flag, whole
from ..plumbing.files import PathLike, check_writable, replacing
from ..replays.replay import Replay
from .canvas import Canvas
from .encoder import Size, encode_gif, encode_mp4, find_ffmpeg
from .film import Film
from .highlights import Clip, highlights_of
from .shot import SETTLED

# Each format's usual size and frames a second.
FORMATS = {".mp4": ((1280, 720), 30), ".gif": ((640, 360), 10), ".png": ((1280, 720), 1)}
SMALLEST, LARGEST = (160, 90), (3840, 2160)
SLOWEST, FASTEST = 0.05, 100
_PALETTE_SAMPLES = 40


def write_video(
    replay: Replay,
    path: PathLike,
    *,
    speed: float = 1.0,
    quarters: tuple[int, int] | None = None,
    seat: int | None = None,
    size: Size | None = None,
    fps: int | None = None,
    overlay: tuple[int, PlayerLike] | None = None,
    moment: int | None = None,
    highlights: bool = False,
    progress: Callable[[Sequence[float]], Iterable[float]] = iter,
) -> float:
    """Write the format that the suffix of `path` names, and return its length in seconds.

    `seat` draws only what that seat knows. `overlay` is a seat and the network whose choices to
    show for it. A PNG shows `moment`, or else the end. `progress` may be `tqdm` or the like.
    `highlights` keeps about 40 seconds, of the scenes that mattered most, each with its reason.
    """
    suffix, speed, quarters, size, fps = checked_request(
        path, speed, quarters, size, fps, moment, highlights
    )
    if not isinstance(replay, Replay):
        raise ValueError("a video is made from a Replay: see Replay.record, .of and .load")
    if moment is not None:
        moment = whole(moment, "the moment", 0, replay.moment)
    film, canvas = Film(replay, seat, overlay), Canvas(size)
    start, end = film.span(quarters)
    clips = highlights_of(film) if highlights else [Clip(start, end, end - start)]
    reasons = {
        clip.start + frame * speed / fps * _pace(clip): clip.reason
        for clip in clips
        for frame in range(max(math.ceil(clip.seconds * fps / speed), 1))
    }
    times = list(reasons)

    def frames(times: Iterable[float]) -> Iterator[pygame.Surface]:
        for time in times:
            film.draw(canvas, time, reasons.get(time, ""))
            yield canvas.surface

    with replacing(path) as scratch:
        if suffix == ".png":
            _write_still(film, canvas, moment, end, scratch)
            return 0
        if suffix == ".gif":
            samples = frames(np.linspace(start, times[-1], _PALETTE_SAMPLES).tolist())
            encode_gif(frames(progress(times)), samples, size, fps, scratch)
        else:
            encode_mp4(frames(progress(times)), size, fps, scratch)
    return len(times) / fps


def _pace(clip: Clip) -> float:
    return (clip.end - clip.start) / clip.seconds if clip.seconds else 1


def _write_still(film: Film, canvas: Canvas, moment: int | None, end: float, path: Path) -> None:
    if moment is None:
        index = film.index_at(end - 1e-6)
    else:
        index = bisect.bisect_left(film.cuts, moment, key=lambda cut: cut.moment)
        # The moment may fall within a stride, so it gets a cut of its own.
        if index and film.cuts[index].moment != moment:
            film.cuts.insert(index, film.cuts[index - 1]._replace(moment=moment))
    film.draw_cut(canvas, index, film.cuts[index].start + SETTLED)
    # pygame does not notice when it cannot write a file to its end.
    pygame.image.save(canvas.surface, picture := io.BytesIO(), path.name)
    path.write_bytes(picture.getvalue())


def checked_request(
    path: PathLike,
    speed: object,
    quarters: object,
    size: object,
    fps: object,
    moment: object,
    highlights: object,
) -> tuple[str, float, tuple[int, int] | None, Size, int]:
    """All that can be checked without the game: the suffix, speed, quarters, size and rate."""
    suffix = choose(check_writable(path).suffix, FORMATS, "file type")
    if moment is not None and (suffix != ".png" or quarters is not None):
        raise ValueError("a moment goes with a PNG, and not with a video or a range of quarters")
    if flag(highlights, "highlights") and (suffix == ".png" or quarters is not None):
        raise ValueError("highlights are a video of the whole game: not a PNG, nor some quarters")
    size = FORMATS[suffix][0] if size is None else checked_size(size)
    if suffix == ".mp4" and (size[0] % 2 or size[1] % 2):
        raise ValueError(f"an MP4's width and height must be even, not {size[0]}x{size[1]}")
    # Viewers slow down a GIF that is any faster.
    fastest = 50 if suffix == ".gif" else 120
    fps = FORMATS[suffix][1] if fps is None else whole(fps, "fps", 1, fastest)
    if suffix != ".png":
        find_ffmpeg()
    return suffix, checked_speed(speed), _checked_quarters(quarters), size, fps


def checked_size(size: object) -> Size:
    if not isinstance(size, tuple | list) or len(size) != 2:
        raise ValueError(f"a size is a width and a height, not {size!r}")
    width = whole(size[0], "the width", SMALLEST[0], LARGEST[0])
    return width, whole(size[1], "the height", SMALLEST[1], LARGEST[1])


def checked_speed(speed: object) -> float:
    if not isinstance(speed, numbers.Real) or not SLOWEST <= float(speed) <= FASTEST:
        raise ValueError(f"the speed must be from {SLOWEST} to {FASTEST}, not {speed!r}")
    return float(speed)


def _checked_quarters(quarters: object) -> tuple[int, int] | None:
    if quarters is None:
        return None
    if not isinstance(quarters, tuple | list) or len(quarters) != 2:
        raise ValueError(f"quarters are a first and a last, such as (2, 3), not {quarters!r}")
    first = whole(quarters[0], "the first quarter", 1, 99)
    return first, whole(quarters[1], "the last quarter", first, 99)
