"""`review`: what each of a seat's decisions cost it, what luck did, and who was winning when."""

import contextlib
import itertools
from collections.abc import Callable

from gridfound_env import Replay, __version__
from gridfound_env.game.moves import seat_number
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import player_source
from gridfound_env.plumbing.checks import whole

from ..search.guide import Guide, Network
from ..search.worlds import joined
from .chances import chances_at, pioneer, win_chances
from .decisions import decisions_of
from .document import VERSION, Chances, Review, read_review, write_review
from .grading import FEWEST_WORLDS, Grader
from .steps import position_of, taken_apart, unregulated

__all__ = ["Review", "read_review", "review", "win_chances", "write_review"]

REVIEWER, DEFAULT_WORLDS, MAX_WORLDS = "pioneer", 96, 4096
# Given a label and a total, it yields a function that is told of each step forward.
Progress = Callable[[str, int], contextlib.AbstractContextManager[Callable[[int], object]]]


def review(
    replay: Replay,
    seat: int = 0,
    reviewer: Network = REVIEWER,
    worlds: int = DEFAULT_WORLDS,
    progress: Progress | None = None,
) -> Review:
    """Grade one seat, from what it knew. A doubtful decision is measured in `worlds` worlds."""
    if not isinstance(replay, Replay):
        raise ValueError("a review is made from a Replay: see Replay.record, .of and .load")
    seat, worlds = seat_number(seat), whole(worlds, "worlds", FEWEST_WORLDS, MAX_WORLDS)
    settings, last = unregulated(Settings(**replay.settings)), replay.game()
    guide = pioneer() if reviewer == REVIEWER else Guide(reviewer)
    if guide.pay.reward not in ("lead", "wealth"):
        raise ValueError(
            f"{guide.name} was paid the reward {guide.pay.reward}, and regret in credits needs a "
            "reviewer that was paid its lead or its wealth"
        )
    steps, fortunes = taken_apart(replay, seat)
    decisions, graded = decisions_of(settings, steps, last.is_over), []
    grader = Grader(guide, settings, replay.players, seat, worlds)
    bar = progress("Decisions", len(decisions)) if progress else contextlib.nullcontext(int)
    with bar as advance:
        for _, group in itertools.groupby(decisions, lambda d: d.position[0].district.quarter):
            for grade in grader.grades(list(group)):
                graded.append(grade)
                advance(1)
    positions = [each.position for each in decisions] + [each.after for each in fortunes]
    by_moment = {int(each["turn"]["moment"][0]): each for each in (*positions, position_of(last))}
    moments = sorted(by_moment)
    chances = chances_at(settings, joined([by_moment[each] for each in moments]), seat).round(3)
    return Review(
        format="gridfound-review",
        version=VERSION,
        release=__version__,
        reviewer=guide.name,
        reviewer_sha256=player_source(reviewer).sha256(),
        worlds=worlds,
        seat=seat,
        player=replay.players[seat],
        moment=replay.moment,
        valuations=list(replay.result.valuations),
        decisions=graded,
        luck=[grader.luck(each) for each in fortunes],
        chances=[
            Chances(moment=m, chances=c) for m, c in zip(moments, chances.tolist(), strict=True)
        ],
    )
