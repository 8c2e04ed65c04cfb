"""A game at one computer: its pause screen, its guide, and the file that keeps it."""

from collections.abc import Sequence
from functools import partial

from pygame import Rect

from ..core.board import SEATS
from ..players.protocols import Player
from ..render.prose import first_name
from ..render.theme import CAPTION, GOLD, GOOD, WARNING
from ..replays.save_file import SaveFile
from ..session.controller import LocalController
from ..session.session import Session
from .guide import Guide
from .match import LiveMatch
from .play import Play, dialog_button
from .reviewing import Reviewing
from .widgets import Ui


class LocalPlay(Play):
    def __init__(
        self,
        session: Session,
        adviser: Player,
        file: SaveFile,
        guided: bool = False,
        keeps_chat: bool = False,
        review_command: Sequence[str] = (),
    ) -> None:
        """The game is kept in `file`, as a replay from which it can also be resumed.

        With `review_command`, which starts `gridfound review`, a finished game can be reviewed.
        """
        # People at one screen share what they know. With none, it is all-seeing.
        super().__init__(LiveMatch(LocalController(session, session.people or None), adviser))
        self.session, self.file, self._keeps_chat = session, file, keeps_chat
        self.timed = self.match.timing.timed
        self._has_run = not session.paused
        self._shows_rules = False
        self._saved = self._stage()
        self._guide = Guide(self.match) if guided and session.people else None
        self._review_command, self._reviews = review_command, dict[int, Reviewing]()
        self._reviewed: int | None = None  # the seat whose review is open
        self._set_clocks()

    def _stage(self) -> tuple[int, bool]:
        return self.match.view["quarter"], self.session.game.is_over

    def _set_clocks(self) -> None:
        """A guided quarter has none."""
        if (
            timed := self.timed and (self._guide is None or self._guide.is_timed)
        ) != self.match.timing.timed:
            self.session.set_timed(timed)
            self.match.refresh()

    def update(self, seconds: float) -> None:
        self._has_run |= not self.session.paused
        self._set_clocks()
        self.match.update(0 if self.is_teaching() else seconds)
        if self._saved != self._stage():
            self._saved = self._stage()
            self.save(quietly=True)
        for each in self._reviews.values():
            each.poll()

    def close(self) -> None:
        """Stop any review that is under way."""
        for each in self._reviews.values():
            each.close()

    def is_teaching(self) -> bool:
        return self._guide is not None and self._guide.is_open

    def keep(self) -> None:
        self.file.write(self.session.replay(self._keeps_chat))

    def save(self, quietly: bool = False) -> None:
        try:
            self.keep()
        except (OSError, ValueError) as error:
            self.match.say(f"Not saved: {error}", WARNING)
        else:
            if not quietly:
                self.match.say(f"Saved as {self.file.path.name}")

    def toggle_menu(self) -> None:
        self.session.paused = not self.session.paused

    def _toggle_clocks(self) -> None:
        self.timed = not self.timed

    def draw_over(self, ui: Ui) -> str | None:
        advice = None
        if self.session.paused:
            advice = self._draw_pause(ui)
        elif self._reviewed is not None:
            advice = self._draw_review(ui, self._reviewed)
        elif self.session.game.is_over:
            advice = f"The game is over. It is kept as {self.file.path.name}."
        elif self._guide:
            advice = self._guide.draw(ui, self.timed)
        ui.key("ctrl+s", self.save)
        return advice

    def draw_ending(self, ui: Ui) -> None:
        if not self._review_command:
            return super().draw_ending(ui)
        start = partial(self._review, self.match.focus)
        ui.button(Rect(1070, CAPTION.y, 112, 34), "Review", "r", start, colour=GOLD)
        ui.button(Rect(1188, CAPTION.y, 76, 34), "Close", None, self.quit)

    def _review(self, seat: int) -> None:
        try:
            if seat not in self._reviews:
                self.keep()
                self._reviews[seat] = Reviewing(self._review_command, self.file.path, seat)
            self._reviewed = seat
        except (OSError, ValueError) as error:
            self.match.say(f"There is no review: {error}", WARNING)

    def _open_page(self, review: Reviewing) -> None:
        if review.found and not review.open_page():
            self.match.refuse(f"no browser would open. The page is {review.page.name}")

    def _draw_review(self, ui: Ui, seat: int) -> str:
        review, seats = self._reviews[seat], [*(self.session.people or range(SEATS))]
        self.open_dialog(ui, f"{first_name(self.match.cast.names[seat])}'s costliest decisions")
        review.draw(ui.canvas, self.match.now)
        show, is_ready = partial(self._open_page, review), review.found is not None
        ui.button(dialog_button(0, 3), "Open its page", "o", show, enabled=is_ready, colour=GOOD)
        if len(seats) > 1:
            following = partial(self._review, seats[(seats.index(seat) + 1) % len(seats)])
            ui.button(dialog_button(1, 3), "The next founder", "tab", following)
        ui.button(dialog_button(2, 3), "Back", "escape", partial(setattr, self, "_reviewed", None))
        return f"The page, {review.page.name}, has the whole game and every mistake." * is_ready

    def _draw_pause(self, ui: Ui) -> str:
        self.open_dialog(ui, "Paused" if self._has_run else "Ready when you are")
        (self.draw_rules if self._shows_rules else self.draw_keys)(ui.canvas)
        label = "Resume" if self._has_run else "Start"
        ui.button(dialog_button(0, 5), label, "return", self.toggle_menu, colour=GOOD)
        ui.key("escape", self.toggle_menu)
        turn = partial(setattr, self, "_shows_rules", not self._shows_rules)
        ui.button(dialog_button(1, 5), "Keys" if self._shows_rules else "Rules", "r", turn)
        clocks = f"Clock: {'on' if self.timed else 'off'}"
        ui.button(dialog_button(2, 5), clocks, "c", self._toggle_clocks)
        ui.button(dialog_button(3, 5), "Save", "ctrl+s", self.save)
        ui.button(dialog_button(4, 5), "Save and quit", "q", self.quit)
        return "No clock is running."
