"""Reading and writing users' files without losing any."""

import contextlib
import os
import reprlib
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

PathLike = str | os.PathLike[str]


def user_path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"expected the path of a file, not {reprlib.repr(path)}")
    return Path(os.path.expanduser(path))


def real_path(path: PathLike) -> Path:
    """Absolute, with links followed. Unlike `Path.resolve`, it never raises on a loop."""
    return Path(os.path.realpath(user_path(path)))


def path_from(folder: PathLike, path: PathLike) -> str:
    """The way from `folder` to `path`, with forward slashes."""
    try:
        return Path(os.path.relpath(real_path(path), real_path(folder))).as_posix()
    except ValueError:
        # Windows has no path from one drive to another.
        return real_path(path).as_posix()


def is_stream(path: PathLike) -> bool:
    """A pipe, a device or this process's own output, which is written through, never replaced."""
    try:
        found = user_path(path).stat()
    except OSError:
        return False
    plain = stat.S_ISREG(found.st_mode) or stat.S_ISDIR(found.st_mode)
    return not plain or _own_descriptor(found) is not None


def _own_descriptor(found: os.stat_result) -> int | None:
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            if os.path.samestat(found, os.fstat(descriptor)):
                return descriptor
    return None


@contextlib.contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Make a failure to write say which file it was, keeping its class and number."""
    try:
        yield
    except OSError as error:
        if str(error).startswith("cannot write "):
            raise
        named = type(error)(f"cannot write {path}: {error.strerror or error}")
        named.errno = error.errno
        raise named from error


def check_writable(path: PathLike) -> Path:
    """Fail now, before any work, if `path` could not be written later."""
    target = user_path(path)
    if not os.fspath(path):
        raise ValueError("the name of a file to write is empty")
    with naming(target):
        # A loop of links, or a name that is too long, fails here.
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            if stat.S_ISSOCK(target.stat().st_mode):
                raise OSError("it is a socket")
        if is_stream(target):
            if not os.access(target, os.W_OK):
                raise PermissionError("it is read-only")
            return target
        folder = real_path(target).parent if target.is_symlink() else target.parent
        if target.is_dir():
            raise IsADirectoryError("it is a folder")
        if not folder.is_dir():
            raise FileNotFoundError(f"there is no folder {folder}")
        if not os.access(folder, os.W_OK):
            raise PermissionError(f"the folder {folder} is read-only")
    return target


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path whose contents go to `path` only if the block succeeds.

    A file keeps its mode, a link stays a link, and a pipe is written through.
    """
    target = check_writable(path)
    with naming(target), (_through if is_stream(target) else _instead_of)(target) as scratch:
        yield scratch


@contextlib.contextmanager
def _instead_of(path: Path) -> Iterator[Path]:
    target = real_path(path)
    # The suffix stays last because encoders choose their format by it.
    scratch = target.with_name(f"{_scratch_name(target.stem)}{target.suffix[:16]}")
    old = target.stat() if target.exists() else None
    try:
        # A private file's new contents are private from their first byte.
        scratch.touch(0o600 if old else 0o666, exist_ok=False)
        yield scratch
        _flush(scratch)
        if old:
            # Windows has no owners, and some file systems have no modes.
            with contextlib.suppress(OSError, AttributeError):
                os.chown(scratch, old.st_uid, old.st_gid)
            with contextlib.suppress(OSError):
                scratch.chmod(stat.S_IMODE(old.st_mode))
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


@contextlib.contextmanager
def _through(stream: Path) -> Iterator[Path]:
    """Encoders seek, which a pipe cannot, so the contents are made whole elsewhere first."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder, f"whole{stream.suffix}")
        yield scratch
        own = _own_descriptor(stream.stat())
        with scratch.open("rb") as source, open(own or stream, "wb", closefd=not own) as sink:
            shutil.copyfileobj(source, sink)


@contextlib.contextmanager
def made_folder(path: PathLike | None) -> Iterator[None]:
    """Make a folder for outputs, and take it away again if the block fails."""
    if path == "":
        raise ValueError("the name of a folder to write is empty")
    folder = Path() if path is None else user_path(path)
    new = [each for each in (folder, *folder.parents) if not os.path.lexists(each)]
    try:
        with naming(folder):
            folder.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException:
        for each in new:
            with contextlib.suppress(OSError):
                each.rmdir()
        raise


@dataclass
class Draft:
    """A hidden folder, and the name that it is to get."""

    path: Path
    target: Path


@contextlib.contextmanager
def new_folder(path: PathLike) -> Iterator[Draft]:
    """Yield a hidden folder that gets its name only if the block succeeds."""
    folder = user_path(path)
    draft = Draft(folder.with_name(_scratch_name(folder.name)), folder)
    with made_folder(folder.parent):
        try:
            with naming(folder):
                draft.path.mkdir()
            yield draft
            with naming(draft.target):
                for each in filter(Path.is_file, draft.path.rglob("*")):
                    _flush(each)
                draft.path.rename(draft.target)
        finally:
            shutil.rmtree(draft.path, ignore_errors=True)


def _scratch_name(stem: str) -> str:
    # Short enough for any file system, at four bytes a character.
    return f".{stem[:40]}.{secrets.token_hex(4)}.part"


def _flush(path: Path) -> None:
    with path.open("rb+") as written:
        os.fsync(written.fileno())


def write_atomically(path: PathLike, data: bytes | str) -> None:
    with replacing(path) as scratch:
        # A file's name may hold bytes that are no text, and may be quoted in `data`.
        scratch.write_bytes(data.encode(errors="replace") if isinstance(data, str) else data)
