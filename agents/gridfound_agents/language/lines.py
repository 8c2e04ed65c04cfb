"""Writing JSON Lines that take long to make, without losing those that are finished."""

from collections.abc import Callable, Iterable

from gridfound_env.plumbing.files import PathLike, replacing
from gridfound_env.plumbing.stopping import uninterrupted


def write_lines(
    out: PathLike, groups: Iterable[list[str]], what: str, progress: Callable[[int], None] | None
) -> int:
    """Write each group of lines whole, and return how many lines there were.

    After a stop or a failure, `out` holds the finished groups, which are `what`, if there are any.
    """
    written, done, failure = 0, 0, None
    with replacing(out) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        try:
            for lines in groups:
                with uninterrupted():
                    file.writelines(lines)
                    written, done = written + len(lines), done + 1
                if progress is not None:
                    progress(1)
        except BaseException as error:
            if isinstance(error, OSError) or not done:
                raise
            failure = error
    if failure is not None:
        failure.add_note(f"The {done:,} finished {what} are in {out}")
        raise failure
    return written
