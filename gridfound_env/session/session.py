"""A live game with no input or output: commands and seconds go in, views and events come out."""

import enum
import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

from ..core.board import SEATS
from ..core.turn import FOREVER, PASS
from ..core.viewing import Observers
from ..game.game import Game, engine_of, pooled_view
from ..game.moves import SAY, Answer, Event, IllegalMoveError, checked_answer
from ..players.protocols import Player
from ..players.table import Table
from ..replays.replay import UNNAMED, Replay
from .attendance import Attendance
from .books import opening_of
from .tempo import View, may_skip, scene_of, tempo_of
from .thinking import Thinking
from .timing import HeldCommand, Timing

# What concerns no person takes this many times as long as it would in a video.
LEISURE = 2
HURRY = 12
# People who bid are shown how the lot went for this many seconds, however they hurried.
SALE_SECONDS = 3.0
# The seconds that a program has to answer: while people's clock runs, and otherwise.
HASTY_ANSWER, ANSWER = 1.0, 20.0
# An agent that thinks for this many seconds is said to hold the game up.
STALL = 0.7
# For each seat in a game, so that its replay stays within the size that can be loaded.
MAX_COMMANDS = 20_000
# A person may say this many messages in this many seconds.
CHAT_BURST, CHAT_SECONDS = 5, 10.0


class Outsider(enum.StrEnum):
    """Who holds a seat from outside the session. The value is its label in a replay."""

    # Never asked. A person gives commands at any tick, and the session passes for them.
    PERSON = "person"
    # Awaited at each decision, as a player in an environment is.
    PROGRAM = "program"


Holder = Player | Outsider


class Session:
    def __init__(
        self,
        game: Game,
        holders: Sequence[Holder],
        names: Sequence[str] = UNNAMED,
        timed: bool = True,
        paused: bool = False,
        one_screen: bool = False,
        executor: Executor | None = None,
    ) -> None:
        """Everyone hears the pace, so it follows only what is public, unless the people share
        `one_screen`. With an `executor`, agents think there while the clocks stand still."""
        self.game, self.holders, self.names = game, list(holders), list(names)
        self.paused, self._timed, self._one_screen = paused, timed, one_screen
        # False runs what concerns no person at once, for a game that nobody watches.
        self.paced = True
        # The game's events, chat, and the session's own `opening`, `timeout` and `refused`.
        self.log: list[Event] = [opening_of(game)]
        self.stage = self._step = 0
        self.revision = 0  # goes up at each change to the game
        # How many decisions each seat has made, which tells one question from the next.
        self.decisions = [0] * SEATS
        self.attendance = [Attendance() for _ in range(SEATS)]
        self._table = Table(game, [_player(each) for each in holders])
        self._thinking = None if executor is None else Thinking(self._table, executor)
        self._tempo, self._fresh = tempo_of(engine_of(game).ruleset.name), game.listen()
        self._views: dict[Observers, View] = {}
        self._now = self._start = self._wall = self._stall = 0.0
        self._playing: list[int] = []
        # The people who would end this wait, pass over the next rest, and run to the bell.
        self._ready, self._early, self._hurrying = set[int](), set[int](), set[int]()
        self._hurried = self._resting = False
        self._had_part = False  # a person has taken part in this scene
        self._answers: dict[int, Answer] = {}
        self._queued: HeldCommand | None = None
        self._deferred: list[HeldCommand] = []
        self._said: list[list[float]] = [[] for _ in range(SEATS)]
        self._commands = Counter(m.seat for m in engine_of(game).history() or () if m.arguments)
        self._asked: Game | None = None  # the game as it last stood when a person was to decide
        self._gather()
        self._shown = self._common_view()
        self._show(0)

    @property
    def people(self) -> tuple[int, ...]:
        return tuple(seat for seat, each in enumerate(self.holders) if each is Outsider.PERSON)

    @property
    def quarter(self) -> int:
        return engine_of(self.game).quarter

    @property
    def labels(self) -> list[str]:
        return [each.name if isinstance(each, Player) else each.value for each in self.holders]

    @property
    def awaited(self) -> list[int]:
        """The programs' seats that have yet to answer."""
        return [] if self.paused else self._unanswered()

    def _unanswered(self) -> list[int]:
        asked = [seat for seat in self.game.to_act if self.holders[seat] is Outsider.PROGRAM]
        return [seat for seat in asked if seat not in self._answers]

    def view(self, watchers: Observers) -> View:
        """What these seats know between them. No seats are the public, and None is all-seeing."""
        key = None if watchers is None else tuple(watchers)
        if key not in self._views:
            self._views[key] = pooled_view(self.game, key)
        return self._views[key]

    def timing(self, seats: Collection[int]) -> Timing:
        return Timing(
            self.stage,
            self._step,
            round(self._now - self._start, 3),
            None if self._seconds == math.inf else self._seconds,
            tuple(seat for seat in self._playing if seat in seats),
            bool((self._ready | self._hurrying) & set(seats)) and not self._hurried,
            self._is_live,
            self._resting,
            self._hurried,
            self.paused,
            self._stall >= STALL,
            self._timed,
            self._queued if self._queued and self._queued.seat in seats else None,
            self._holding_up(),
        )

    def _holding_up(self) -> tuple[int, ...]:
        """Whether a program has a decision in an auction is its own affair."""
        people = set(self._playing) - self._ready - self._hurrying - self._early
        return tuple(sorted(people.union(() if may_skip(self._shown) else self.awaited)))

    def position(self, seat: int, as_asked: bool = False) -> Game:
        """A redealt copy that is safe to hand to `seat`: its seed owes nothing to the game's."""
        asked = self._asked if as_asked else None
        game = asked if asked is not None and asked.moment == self.game.moment else self.game
        return game.redeal(seat, game.moment)

    def replay(self, chat: bool = False) -> Replay:
        return Replay.of(self.game, self.labels, self.names, chat=chat)

    def update(self, seconds: float) -> None:
        """Let real time pass."""
        self._wall += seconds
        is_thinking = bool(self._thinking and self._thinking.is_under_way)
        is_thinking = is_thinking and self._is_thought_about()
        self._now += 0 if self.paused or is_thinking else seconds
        was_stalled, self._stall = self._stall >= STALL, (self._stall + seconds) * is_thinking
        self.revision += was_stalled != (self._stall >= STALL)
        while not (self.paused or self.game.is_over):
            if self._is_live and self.game.to_act and not self._settle():
                break
            due = self._start + self._seconds
            if self._resting or self._now < due:
                break
            if not self.game.to_act:
                self.game.tick(self._stride if self.paced or self._playing else FOREVER)
            elif self._waits(due):
                break
            else:
                due = self._now if self._answers or self.awaited else due
                self._report_timeouts()
                self._decide()
            self._show(due)

    def seat(self, seat: int, holder: Holder) -> None:
        """Hand a seat over as it stands."""
        if holder is self.holders[seat]:
            return
        self.holders[seat] = holder
        self._table.seat(seat, _player(holder))
        self._answers.pop(seat, None)
        if self._thinking:
            self._thinking.forget(seat)
        self._deferred = [each for each in self._deferred if each.seat != seat]
        self._queued = None if self._queued and self._queued.seat == seat else self._queued
        self._reconsider()

    def forget_chat(self, seat: int, count: int | None = None) -> int:
        """Hide from a seat the private ones of the first `count` messages, or of all so far.

        Returns how many messages that was.
        """
        said = engine_of(self.game).chat[:count]
        logged = [event for event in self.log if event["event"] == "chat"][:count]
        for event in (*logged, *said):
            if event["to"] is not None:
                event["seen_by"] = [each for each in event["seen_by"] if each != seat]
        self._changed()
        return len(said)

    def set_timed(self, timed: bool) -> None:
        self._timed, self._resting = timed, self._resting and not timed
        self._show(self._now)

    def refusal(self, seat: int, name: str, arguments: Mapping[str, Any]) -> str | None:
        return self.game.refusal(seat, name, **arguments)

    def command(
        self, seat: int, name: str, arguments: Mapping[str, Any], queue: bool = False
    ) -> str | None:
        """Give a person's exact command, or return why not.

        With `queue`, a job that cannot be done yet waits until the trip or job under way ends.
        """
        reason = self.refusal(seat, name, arguments)
        order = HeldCommand(seat, name, dict(arguments))
        if self.paused:
            return "the game is paused"
        if self.holders[seat] is not Outsider.PERSON:
            return "only a person commands between decisions"
        if self._commands[seat] >= MAX_COMMANDS:
            return f"a seat may give {MAX_COMMANDS:,} commands in a game"
        self._commands[seat] += 1
        if self._is_live and self.game.to_act:
            self._deferred.append(order)
        elif reason and queue and self._playing == [seat]:
            self._queued = order
        elif reason:
            return reason
        else:
            self._queued = None
            self._carry_out(order)
            if not self._is_live:
                self._reconsider(restart=self._shown["phase"] == "shift")
        return None

    def answer(self, seat: int, answer: Any) -> str | None:
        """Take an awaited program's action or exact command, or return why not.

        One that comes during a pause is kept, since it may have been on its way.
        """
        if seat not in self._unanswered():
            return "that seat is not being asked"
        checked = checked_answer(engine_of(self.game).ruleset, answer)
        if isinstance(checked, tuple):
            if checked[0] == SAY:
                return "chat is not an answer"
            if reason := self.refusal(seat, *checked):
                return reason
        elif checked not in self.game.legal_actions(seat):
            return "that action is masked out"
        self._answers[seat] = checked
        return None

    def say(self, seat: int, text: str, to: int | None = None) -> str | None:
        """Chat, which a pause does not stop. Returns why not."""
        recent = [at for at in self._said[seat] if self._wall - at < CHAT_SECONDS]
        if len(recent) >= CHAT_BURST and self.holders[seat] is Outsider.PERSON:
            return f"a person may say {CHAT_BURST} messages in {CHAT_SECONDS:.0f} seconds"
        try:
            self.game.say(seat, text, to)
        except IllegalMoveError as error:
            return str(error)
        self._said[seat] = [*recent, self._wall]
        self._gather()
        return None

    def proceed(self, seats: Collection[int], hurry: bool = False) -> None:
        """These people are ready to end a handoff, a report or a rest. It ends when all are.

        With `hurry` they would run on to the next phase that people take part in.
        """
        if self.paused:
            return
        if self._resting and not self._playing:
            self._resting, self._seconds = False, self._now - self._start
            return
        voters = set(self._playing or self.people)
        skips = not self._playing or may_skip(self._shown)
        if hurry and skips:
            self._hurrying |= voters & set(seats)
        if self._resting or (skips and not self._is_live):
            self._ready |= set(self._playing) & set(seats)
        elif skips and not hurry:
            self._early |= set(self._playing) & set(seats)
        if (hurry or self._hurrying) and skips and voters <= self._hurrying:
            self._hurried = True
        elif not (self._playing and voters <= self._ready | self._hurrying):
            return
        if self._resting or not self._is_live:
            self._resting, self._seconds = False, self._now - self._start
            self._ready = set(self._playing)

    @property
    def _is_live(self) -> bool:
        return bool(self._playing) and self._shown["seconds_for_people"] is None

    def _concerned(self) -> list[int]:
        return [seat for seat in self._tempo.concerned(self._common_view()) if seat in self.people]

    def _common_view(self) -> View:
        return self.view(self.people if self._one_screen else ())

    def _reconsider(self, restart: bool = False) -> None:
        """Show the view afresh after a change that took no time. Other people keep their clock."""
        waiting = self._concerned()
        if restart or not waiting or not self._playing:
            if restart or waiting != self._playing:
                self._show(self._now)
        else:
            self._playing = waiting
        if self._ready or self._hurrying:
            self.proceed(())

    def _gather(self) -> list[Event]:
        """Take in what the game has just done."""
        events = self._fresh[:]
        self._fresh.clear()
        self._changed()
        self._table.tell(events)
        self.log += events
        return events

    def _changed(self) -> None:
        self._views.clear()
        self.revision += 1

    def note(self, name: str, seat: int, seen_by: Sequence[int], **values: Any) -> None:
        """Log an event that is not the game's own."""
        about = {"event": name, "quarter": self._shown["quarter"], "seat": seat}
        self.log.append(about | values | {"seen_by": list(seen_by)})

    def _show(self, start: float) -> None:
        """Take up the view that the game has reached, and settle how long it stays."""
        public = [event for event in self._gather() if len(event["seen_by"]) == SEATS]
        before, view = self._shown, self._common_view()
        had_part = self._had_part or bool(self._playing)
        self._shown, self._start, self._playing = view, start, self._concerned()
        self._step += 1
        self._had_part = had_part and scene_of(view) == scene_of(before)
        if scene_of(view) != scene_of(before):
            self.stage += 1
            self._hurrying.clear()
            self._early.clear()
        is_sold = any(event["event"] in ("land_sale", "unsold") for event in public)
        shows_sale = is_sold and had_part and not self._playing
        if self._hurried and (shows_sale or not self._may_hurry_on(before)):
            self._hurried = False
            self._hurrying.clear()
        if not may_skip(view):
            self._hurrying -= set(self._playing)
        self._resting = shows_sale and self._one_screen and not self._timed
        self._ready.clear()
        seconds, self._stride = self._tempo.pace(before, view, public)
        if not self._playing:
            self._queued = None
            self._seconds = max(seconds * LEISURE * self.paced, SALE_SECONDS * shows_sale)
        elif self._is_live:
            self._seconds, self._stride = self._tempo.moment_seconds(view), 1
        else:
            # At one screen a report keeps nobody else waiting.
            is_report = self._one_screen and view["phase"] in ("production", "account")
            self._seconds = (
                view["seconds_for_people"] if self._timed and not is_report else math.inf
            )
        self._seconds /= HURRY if self._hurried else 1
        if self._is_live and self.game.to_act:
            self._settle()

    def _may_hurry_on(self, before: View) -> bool:
        """To the end of a phase, and then through any that concern no person."""
        view = self._shown
        same_phase = before["phase"] == view["phase"] and bool(before["seconds_left"])
        return same_phase and may_skip(view) if self._playing else same_phase or bool(self.people)

    def _waits(self, since: float) -> bool:
        """Whether an agent is thinking, or a program still has time to answer."""
        if self._is_thought_about():
            return True
        patience = HASTY_ANSWER if self._is_live else ANSWER
        return bool(self.awaited) and not (self._timed and self._now >= since + patience)

    def _is_thought_about(self) -> bool:
        """Take in what agents have answered. Chat is said at once, and its seat is asked again."""
        if self._thinking is None:
            return False
        seats, spoke = [seat for seat in self.game.to_act if seat not in self._answers], False
        for seat, answer in list(self._thinking.answers(seats)):
            if not (isinstance(answer, tuple) and answer[0] == SAY):
                self._answers[seat] = answer
            elif self.say(seat, **answer[1]):
                self._answers[seat] = PASS
            else:
                spoke = True
        return self._is_thought_about() if spoke else self._thinking.is_under_way

    def _settle(self) -> bool:
        """Answer this instant's decisions, so that people can command between ticks."""
        if self.paused or self._waits(self._start):
            return False
        rests = any(seat in self._playing for seat in self.game.to_act)
        rests = rests and self._tempo.rests(self._shown)
        if rests and (queued := self._queued):
            self._queued = None
            rests = not self._carry_out(queued)
        self._asked = self.game.copy()
        self._decide()
        while self.game.to_act:
            if self._is_thought_about() or self.awaited:
                return False
            self._decide()
        while self._deferred:
            self._carry_out(self._deferred.pop(0))
        self._ready, self._early = self._early, set()
        waited_for = set(self._playing) - self._ready - self._hurrying
        self._resting = rests and bool(waited_for) and not (self._timed or self._hurried)
        return True

    def _carry_out(self, order: HeldCommand) -> bool:
        if reason := self.refusal(order.seat, order.name, order.arguments):
            self.note("refused", order.seat, [order.seat], reason=reason)
            return False
        self.game.command(order.seat, order.name, **order.arguments)
        self._hurried, self._asked = False, None
        self._hurrying.discard(order.seat)
        # What waits for people is paced by its events, which `_show` gathers.
        if self._is_live:
            self._gather()
        self._changed()
        return True

    def _report_timeouts(self) -> None:
        for seat in self._playing:
            if seat not in self._ready and seat in self.game.to_act:
                self.note("timeout", seat, range(SEATS), phase=self._shown["phase"])

    def _decide(self) -> None:
        """Play this instant. Whoever holds a seat from outside and gave no answer passes."""
        for seat in self.awaited:
            self.attendance[seat].late += 1
            # Whether a seat has a decision in an auction is its own affair.
            seen_by = [seat] if self._is_live else range(SEATS)
            self.note("timeout", seat, seen_by, phase=self._shown["phase"])
        seats, answers, self._answers = self.game.to_act, self._answers, {}
        inside = [seat for seat in seats if isinstance(self.holders[seat], Player)]
        inside = [seat for seat in inside if seat not in answers]
        self._table.decide(inside, skip=False)
        for seat in seats:
            if seat not in inside:
                self._table.play(seat, answers.get(seat, PASS), skip=False)
            self.decisions[seat] += 1
            self.attendance[seat].count(self.labels[seat])
        self._changed()
        if self._is_live:
            self._gather()


def _player(holder: Holder) -> Player | None:
    return holder if isinstance(holder, Player) else None
