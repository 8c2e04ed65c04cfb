"""Streaming frames to ffmpeg, which imageio-ffmpeg supplies."""

import contextlib
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

import imageio_ffmpeg
import pygame

Frames = Iterable[pygame.Surface]
Size = tuple[int, int]

_H264 = (
    *("-vf", "scale=out_color_matrix=bt709,format=yuv420p", "-colorspace", "bt709"),
    *("-color_primaries", "bt709", "-color_trc", "iec61966-2-1"),
    *("-c:v", "libx264", "-preset", "veryfast", "-crf", "20", "-movflags", "+faststart"),
)


def find_ffmpeg() -> str:
    try:
        program = imageio_ffmpeg.get_ffmpeg_exe()
    except RuntimeError:
        program = "ffmpeg"
    if not shutil.which(program):
        raise FileNotFoundError(
            f"videos need ffmpeg, and there is no program {program}. Install it, or set "
            "IMAGEIO_FFMPEG_EXE to its path"
        )
    return program


def encode_mp4(frames: Frames, size: Size, fps: int, path: Path) -> None:
    _encode(frames, size, fps, *_H264, "-f", "mp4", f"file:{path}")


def encode_gif(frames: Frames, samples: Frames, size: Size, fps: int, path: Path) -> None:
    """The palette comes from `samples`: ffmpeg would hold every frame to make one from them all."""
    with tempfile.TemporaryDirectory() as folder:
        palette = f"file:{Path(folder, 'palette.png')}"
        _encode(samples, size, fps, "-vf", "palettegen", "-update", "1", palette)
        colours = ("-i", palette, "-lavfi", "paletteuse=dither=none:diff_mode=rectangle")
        _encode(frames, size, fps, *colours, "-f", "gif", f"file:{path}")


def _encode(frames: Frames, size: Size, fps: int, *output: str) -> None:
    command = [
        *(find_ffmpeg(), "-v", "error", "-y", "-f", "rawvideo"),
        *("-pix_fmt", "bgr0", "-s", f"{size[0]}x{size[1]}", "-r", str(fps), "-i", "-", *output),
    ]
    with tempfile.TemporaryFile() as log:
        ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log)
        assert ffmpeg.stdin is not None
        try:
            # If ffmpeg stops reading, its own message says why.
            with contextlib.suppress(BrokenPipeError), ffmpeg.stdin as pipe:
                for frame in frames:
                    pipe.write(frame.get_buffer().raw)
        except BaseException:
            ffmpeg.kill()
            raise
        finally:
            ffmpeg.wait()
        log.seek(0)
        said = log.read().decode(errors="replace").strip()[-500:]
    if ffmpeg.returncode < 0:
        said = signal.strsignal(-ffmpeg.returncode) or said
    # Some versions exit with 0 when the last of a file cannot be written.
    if ffmpeg.returncode or "Error writing" in said or "Error closing" in said:
        raise OSError(f"ffmpeg failed: {said or f'status {ffmpeg.returncode}'}")
