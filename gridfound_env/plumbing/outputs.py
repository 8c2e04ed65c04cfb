"""A command's outputs as a whole: checked together before the work, and each tried after it."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from .files import PathLike, check_writable, is_stream, real_path
from .stopping import uninterrupted

Writer = Callable[[PathLike], object]


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike] = ()) -> None:
    """Fail unless each output can be written, and is neither another output nor an input."""
    read = {_identity(each): each for each in inputs}
    written: dict[object, PathLike] = {}
    for path in outputs:
        if path is None or is_stream(check_writable(path)):
            continue
        identity = _identity(path)
        if identity in read:
            raise ValueError(
                f"{path} is named twice: it is the input {read[identity]}, and an output needs a "
                "file of its own"
            )
        if identity in written:
            raise ValueError(f"{path} is named twice: an output needs a file of its own")
        written[identity] = path


def _identity(path: PathLike) -> object:
    """The same for two names of one file, whether through links or letter case."""
    real = real_path(path)
    try:
        found = real.stat()
    except OSError:
        return Path(os.path.normcase(real))
    return found.st_dev, found.st_ino


def write_outputs(writers: Iterable[tuple[PathLike | None, Writer]]) -> None:
    """Call each writer that has a path. One failure does not cost the others, nor does a stop."""
    wanted = [(path, write) for path, write in writers if path is not None]
    failures: list[Exception] = []

    def write_all(streams: bool) -> None:
        for path, write in wanted:
            if is_stream(path) == streams:
                try:
                    write(path)
                except Exception as error:
                    failures.append(error)

    with uninterrupted():
        write_all(streams=False)
    # A pipe waits for its reader, perhaps for ever, so pipes come last and can be interrupted.
    write_all(streams=True)
    if len(failures) > 1 and all(isinstance(each, OSError) for each in failures):
        raise OSError("; ".join(map(str, failures))) from failures[0]
    if failures:
        raise failures[0]
