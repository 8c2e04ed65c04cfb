"""Reading and writing users' files without losing any."""

import codecs
import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

PathLike = str | os.PathLike[str]


def user_path(path: PathLike) -> Path:
    return Path(os.path.expanduser(path))


def check_writable(path: PathLike) -> Path:
    """Fail now, before any work, if `path` could not be written later."""
    target = user_path(path)
    if target.is_dir():
        raise IsADirectoryError(f"cannot write {target}: it is a folder")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {target}: there is no folder {target.parent}")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"cannot write {target}: the folder {target.parent} is read-only")
    return target


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds."""
    target = check_writable(path).resolve()
    # The suffix stays last because encoders choose their format by it.
    scratch = target.with_name(f".{target.stem[:64]}.{secrets.token_hex(4)}.part{target.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(path: PathLike, data: bytes | str) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(data.encode() if isinstance(data, str) else data)


def read_text(path: PathLike, what: str, limit: int) -> str:
    """The text of a UTF-8, UTF-16 or UTF-32 file of at most `limit` bytes."""
    source = user_path(path)
    try:
        with source.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise ValueError(f"cannot read the {what} {source}: {error.strerror}") from error
    if len(data) > limit:
        raise ValueError(f"the {what} {source} is larger than the limit of {limit:,} bytes")
    try:
        return data.decode(_encoding(data))
    except UnicodeDecodeError:
        raise ValueError(f"the {what} {source} is not UTF-8 or UTF-16 text") from None


def _encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if data[:1] == b"\0":
        return "utf-16-be"
    if data[1:2] == b"\0":
        return "utf-16-le"
    return "utf-8-sig"
