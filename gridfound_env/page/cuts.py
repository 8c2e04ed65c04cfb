"""The instants of a replay that a page shows.

A film looks at the game every few ticks. A page glides between its pictures, so it needs only
those at which something happens, and a few each second while something moves.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..game.game import Game
from ..game.listening import witnessed
from ..game.moves import Event
from ..replays.replay import Playback, Replay
from ..session.tempo import View, scene_of, tempo_of

# The game's seconds between two looks at it. A lock in a market can be brief.
_STRIDE, _HAGGLING = 1.5, 0.6
# Seconds on the screen: the least that motion alone earns a cut for, and the least that any lasts.
_MOTION, _SHORTEST = 0.22, 0.1
_READING = 1.8
# These show in the next cut, and need none of their own.
_MINOR = ("trade", "packet", "survey", "finding")
_AUCTIONS = ("land_auction", "market")


class Cut(NamedTuple):
    game: Game  # which stands at this instant until the next cut is asked for
    view: View
    events: list[Event]  # since the last cut
    seconds: float
    opens_scene: bool


def cuts_of(replay: Replay, seat: int | None, moments: Collection[int]) -> Iterator[Cut]:
    """With one at each of `moments`. Where they fall rests only on what `seat` knows."""
    playback = Playback(replay, listening=True)
    game, watchers = playback.game, None if seat is None else (seat,)
    log, before = game.listen(), game.view(seat)
    tempo, wanted = tempo_of(before["ruleset"]), set(moments)
    events: list[Event] = []
    seconds, next_look, scene = 0.0, 0, None
    for is_last in _beats(playback, replay):
        news = witnessed(log, watchers) if log else []
        log.clear()
        events += news
        is_due = is_last or game.moment in wanted or any(e["event"] not in _MINOR for e in news)
        if not is_due and game.moment < next_look:
            continue
        wanted.discard(game.moment)
        view = game.view(seat)
        seconds += tempo.pace(before, view, news).seconds
        seconds += _READING * any(event["event"] == "chat" for event in news)
        opens_scene = scene_of(view) != scene
        at_bell = not view["seconds_left"] and (events or view["phase"] in _AUCTIONS)
        if is_due or opens_scene or at_bell or seconds >= _MOTION:
            yield Cut(game, view, events, max(seconds, _SHORTEST), opens_scene)
            events, seconds = [], 0.0
        is_haggling = view["phase"] == "market" and _quotes(view) != _quotes(before)
        stride = min(_HAGGLING if is_haggling else _STRIDE, view["seconds_left"])
        next_look = game.moment + max(round(stride and stride / tempo.moment_seconds(view)), 1)
        before, scene = view, scene_of(view)


def _quotes(view: View) -> list[View | None]:
    return [founder["quote"] for founder in view["founders"]]


def _beats(playback: Playback, replay: Replay) -> Iterator[bool]:
    """Play the replay one move or one tick at a time. True at its end."""
    game, moves = playback.game, replay.moves
    playback.run_to(game.moment, 0)
    while playback.taken < len(moves) or game.moment < replay.moment:
        yield False
        if playback.taken < len(moves) and moves[playback.taken].moment == game.moment:
            playback.run_to(game.moment, playback.taken + 1)
        else:
            playback.run_to(game.moment + 1, playback.taken)
    yield True
