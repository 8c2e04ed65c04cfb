"""Streaming frames to ffmpeg, which imageio-ffmpeg supplies."""

import contextlib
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
        *(imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", "-f", "rawvideo"),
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
        if ffmpeg.returncode:
            log.seek(0)
            raise OSError(f"ffmpeg failed: {log.read().decode(errors='replace').strip()[-500:]}")
