"""A replay taken apart: one seat's moves with their positions, and the turns of fortune."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from gridfound_env import Game, Replay
from gridfound_env.compiling.records import Records, duplicate
from gridfound_env.game.game import engine_of
from gridfound_env.game.moves import Event, Move
from gridfound_env.game.settings import Settings
from gridfound_env.replays.replay import Playback

# The events that chance alone decides: the export price, a founder's event, and production.
_FORTUNES = ("quarter", "personal_event", "incident", "upkeep")


class Step(NamedTuple):
    """One move, and what happened from then until the seat's next."""

    move: Move
    before: Records
    after: Records  # no time has passed
    events: list[Event]

    @property
    def district(self) -> Any:
        return self.before[0].district

    @property
    def is_asked(self) -> bool:
        """A person may also give commands between decisions."""
        return bool(self.before["turn"]["deciding"][0] >> self.move.seat & 1)


class Fortune(NamedTuple):
    """One moment in which chance spoke, and nobody chose."""

    before: Records
    after: Records
    events: list[Event]


def unregulated(settings: Settings) -> Settings:
    """Those of a playout. A replay's regulator is a list of transfers, which would be hindsight."""
    if settings.ruleset.orders is None:
        raise ValueError(
            f"a review needs a network that plays orders, and the charter {settings.charter} has "
            "none. They are for the charters quick and full"
        )
    return (settings.changed(regulator=None) if settings.regulator else settings).with_orders(True)


def position_of(game: Game) -> Records:
    position = duplicate(engine_of(game).games)
    position["turn"]["regulated"] = 0
    return position


def taken_apart(replay: Replay, seat: int) -> tuple[list[Step], list[Fortune]]:
    playback, steps, fortunes = Playback(replay, listening=True), list[Step](), list[Fortune]()
    game, log = playback.game, playback.game.listen()
    for taken, move in enumerate((*replay.moves, None)):
        earlier, heard = game.copy(), len(log)
        playback.run_to(move.moment if move else replay.moment, taken)
        if any(event["event"] in _FORTUNES for event in log[heard:]):
            fortunes += _fortunes(earlier, game.moment)
        is_own = move is not None and move.seat == seat
        if is_own or move is None:
            if steps:
                steps[-1].events.extend(log)
            log.clear()
        if move is not None:
            before = position_of(game) if is_own else None
            playback.run_to(move.moment, taken + 1)
            if before is not None:
                steps.append(Step(move, before, position_of(game), []))
    return steps, fortunes


def _fortunes(game: Game, until: int) -> Iterator[Fortune]:
    log = game.listen()
    while game.moment < until:
        before = position_of(game)
        game.tick()
        if events := [event for event in log if event["event"] in _FORTUNES]:
            yield Fortune(before, position_of(game), events)
        log.clear()
