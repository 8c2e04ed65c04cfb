"""Playing a contest, and keeping what was finished however it ends."""

import contextlib
from collections.abc import Callable

from gridfound_env.plumbing.stopping import uninterrupted

from .contest import Contest, R
from .kept import KeptGames
from .outputs import Outputs, Progress, no_progress
from .regrets import review_games
from .text_players import resumable
from .workers import MatchRunner, Workers


def run_contest(
    contest: Contest[R],
    workers: Workers,
    outputs: Outputs,
    progress: Progress = no_progress,
    show: Callable[[R], None] | None = None,
    kept: KeptGames | None = None,
) -> R:
    """Play, write the outputs, and then `show` the results.

    After a stop or a failure the finished games are still written and shown. The exception is
    then raised again, with the results so far, or None, as its `results`.
    """
    outputs.prepare(contest)
    run = resumable(contest.matches)
    runner, results = MatchRunner(contest.matches, kept), None
    failures: list[BaseException] = []

    def attempt(step: Callable[[], object]) -> None:
        try:
            step()
        except BaseException as failure:
            failures.append(failure)

    def play() -> None:
        with progress("Playing", sum(match.games for match in contest.matches)) as advance:
            runner.play(workers, advance)

    def review() -> None:
        if count := sum(len(match.reviews) for match in contest.matches):
            with progress("Reviewing", count) as advance:
                for _ in review_games(runner.outcomes()):
                    advance(1)

    def sum_up() -> None:
        nonlocal results
        with uninterrupted():
            results = contest.results(runner.outcomes(), outputs.json_folder)

    attempt(play)
    if not failures:
        attempt(review)
    attempt(sum_up)
    if (found := results) is not None:
        films = None if failures else progress
        attempt(lambda: outputs.write(contest, found, runner.outcomes(), films))
        if show:
            attempt(lambda: show(found))
    attempt(contest.terms.entrants.close)
    if failures:
        # A file that could not be written matters more than the stop that came before it.
        failure = next(
            (each for each in failures[::-1] if isinstance(each, Exception)), failures[0]
        )
        for other in failures:
            if other is not failure and isinstance(other, Exception):
                failure.add_note(f"Before that: {other}")
        with contextlib.suppress(AttributeError):
            failure.results = results  # type: ignore[attr-defined]
        raise failure
    assert results is not None
    run.finish()
    return results
