"""A game in a room: the same window, with the room's own screen in place of the pause screen."""

from functools import partial
from typing import ClassVar

from pygame import Rect

from ..players.protocols import Player
from ..render.art import crown, portrait
from ..render.prose import first_name
from ..render.theme import GOLD, GOOD, MUTED, RAISED, SEAT_COLOURS, TEXT, WARNING
from ..rooms import protocol
from ..rooms.client import Client
from .match import LiveMatch
from .play import DIALOG, Play, dialog_button
from .widgets import TextField, Ui

_TITLES = {"lobby": "Take your seats", "resume": "Reclaim your seats", "paused": "Paused"}
_STATES = {
    "free": "Free. {player} plays it meanwhile",
    "held": "A {player}",
    "away": "Away, and reserved",
    "covered": "Away, and reserved. {player} covers",
    "fixed": "The computer's",
}


class RoomPlay(Play):
    menu = "Room"
    menu_keys: ClassVar = (("Esc", "This screen. The game goes on"), ("Ctrl+S", "A checkpoint"))

    def __init__(
        self, client: Client, adviser: Player, invitation: str = "", is_open: bool = False
    ) -> None:
        """`invitation` is how others join, if this window's own process is the host."""
        super().__init__(LiveMatch(client, adviser))
        self.client, self._invitation = client, invitation or client.url
        self._is_open, self._page = is_open, "Seats"
        self._hosts, self._is_leaving = bool(invitation), False
        self._renaming: tuple[int, str] | None = None
        self._states = [place.state for place in client.roster.seats]

    def update(self, seconds: float) -> None:
        self.match.update(seconds)
        for seat, place in enumerate(self.client.roster.seats):
            was, self._states[seat] = self._states[seat], place.state
            name = first_name(self.match.cast.names[seat])
            if was != place.state == "covered":
                self.match.say(f"{name} is away, and the AI covers", GOLD)
            elif (was, place.state) == ("covered", "held"):
                self.match.say(f"{name} is back")
            elif (was, place.state) == ("free", "held") and self.client.roster.status != "lobby":
                self.match.say(f"{name}'s seat has been taken by a {place.player}", GOLD)

    def may_hurry(self) -> bool:
        return bool(self.client.seats)

    def toggle_menu(self) -> None:
        self._is_open = not self._is_open

    def _ask(self, kind: type[protocol.SomeRequest], *values: object) -> None:
        self.client.request(kind, *values)
        self._is_open &= kind is not protocol.Start
        if kind is protocol.Checkpoint and self.client.moderates:
            self.match.say("The host is asked for a checkpoint")

    def draw_over(self, ui: Ui) -> str | None:
        client, status = self.client, self.client.roster.status
        if status == "over":
            return "The game is over. The host keeps its replay."
        if not client.is_connected:
            return self._draw_absence(ui)
        if self._is_leaving:
            return self._draw_warning(ui)
        advice = self._draw_room(ui) if self._is_open or status != "playing" else None
        ui.key("ctrl+s", partial(self._ask, protocol.Checkpoint))
        return advice

    def _draw_absence(self, ui: Ui) -> str:
        client = self.client
        if client.host_has_stopped:
            title = "The host has closed the room"
            text = "The game is kept there, and your seats with it. " + (
                "Come back with your token once it is resumed."
                if client.failure
                else "If it is resumed within half a minute, this window comes back by itself."
            )
        elif client.failure:
            title, text = "The room is gone", client.failure
        else:
            title = "Reconnecting…"
            text = "Your seats stay reserved, and the AI covers them meanwhile."
        self._draw_text(ui, title, text)
        ui.button(dialog_button(4, 5), "Leave", "q", self.quit)
        return "You are not connected."

    def _draw_warning(self, ui: Ui) -> str:
        text = (
            "This window hosts it, so leaving ends play for everyone. A game that has begun is "
            "kept, and your terminal shows the command that resumes it."
        )
        self._draw_text(ui, "Close the room?", text)
        stay = partial(setattr, self, "_is_leaving", False)
        ui.button(dialog_button(0, 4), "Stay", "escape", stay, colour=GOOD)
        ui.button(dialog_button(3, 4), "Close the room", "y", self.quit, colour=WARNING)
        return "The game goes on meanwhile."

    def _draw_text(self, ui: Ui, title: str, text: str) -> None:
        self.open_dialog(ui, title)
        ui.canvas.paragraph(text, Rect(DIALOG.x + 32, DIALOG.y + 84, DIALOG.w - 64, 200), 17)

    def _draw_room(self, ui: Ui) -> str:
        roster, moderates = self.client.roster, self.client.moderates
        self.open_dialog(ui, _TITLES.get(roster.status, "The room"))
        watching = f"{roster.spectators} watching"
        ui.canvas.text(watching, (DIALOG.right - 32, DIALOG.y + 44), 16, MUTED, align="right")
        if self._page == "Seats":
            self._draw_seats(ui)
        else:
            (self.draw_keys if self._page == "Keys" else self.draw_rules)(ui.canvas)
        first, running = dialog_button(0, 6), roster.status == "playing"
        if running:
            ui.button(
                first, "Pause all", "p", partial(self._ask, protocol.Pause), enabled=moderates
            )
            ui.key("escape", self.toggle_menu)
        else:
            label, start = "Start" if roster.status == "lobby" else "Resume", protocol.Start
            ui.button(
                first, label, "return", partial(self._ask, start), enabled=moderates, colour=GOOD
            )
        keep = partial(self._ask, protocol.Checkpoint)
        ui.button(dialog_button(1, 6), "Save", "s", keep, enabled=moderates)
        ui.button(dialog_button(2, 6), "Chat", "/", self.chat.open)
        for place, (page, key) in enumerate((("Keys", "k"), ("Rules", "r")), 3):
            label = "Seats" if self._page == page else page
            ui.button(dialog_button(place, 6), label, key, partial(setattr, self, "_page", label))
        leave = partial(setattr, self, "_is_leaving", True) if self._hosts else self.quit
        ui.button(dialog_button(5, 6), "Leave", "q", leave)
        if running:
            return "The game goes on meanwhile. Esc returns to it."
        if moderates or roster.moderator is None:
            return "You moderate: Enter starts everyone." if moderates else "Claim a seat to play."
        return f"{self.match.cast.names[roster.moderator]} moderates, and will start everyone."

    def _draw_seats(self, ui: Ui) -> None:
        canvas, roster, names = ui.canvas, self.client.roster, self.match.cast.names
        left, width = DIALOG.x + 32, DIALOG.w - 64
        canvas.text(self._invitation, (left, DIALOG.y + 84), 16, MUTED, width=width)
        for seat, place in enumerate(roster.seats):
            row = Rect(left, DIALOG.y + 108 + 68 * seat, width, 62)
            canvas.box(row, SEAT_COLOURS[seat] if place.yours else RAISED, 10, outline=2)
            canvas.sprite(portrait(seat), (row.x + 36, row.centery), 48)
            if seat == roster.moderator:
                canvas.sprite(crown(), (row.x + 15, row.y + 13), 17)
            self._draw_name(ui, row, seat, names[seat])
            state = "You" if place.yours else _STATES[place.state].format(player=place.player)
            ink = WARNING if place.state in ("away", "covered") else MUTED
            canvas.text(state, (row.x + 72, row.y + 45), 14, ink, width=420)
            button, key = Rect(row.right - 150, row.y + 12, 138, 38), str(seat + 1)
            if place.state == "free":
                claim = partial(self._ask, protocol.Claim, seat)
                ui.button(button, "Claim", key, claim, name=f"claim {seat}")
            elif place.yours or (self.client.moderates and ink == WARNING):
                release = partial(self._ask, protocol.Release, seat)
                ui.button(button, "Release", None, release, name=f"release {seat}")
            if place.yours and roster.status == "lobby":
                rename = partial(setattr, self, "_renaming", (seat, ""))
                ui.button(button.move(-146, 0), "Rename", None, rename, name=f"rename {seat}")
        for line_number, said in enumerate(self.match.view["chat"][-3:]):
            whom = "" if said["to"] is None else f" to {first_name(names[said['to']])}"
            line = f"{first_name(names[said['seat']])}{whom}: {said['text']}"
            canvas.text(line, (left, DIALOG.y + 398 + 23 * line_number), 15, TEXT, width=width)

    def _draw_name(self, ui: Ui, row: Rect, seat: int, name: str) -> None:
        if self._renaming is None or self._renaming[0] != seat:
            ui.canvas.text(
                name, (row.x + 72, row.y + 21), 18, SEAT_COLOURS[seat], bold=True, width=420
            )
            return

        def change(text: str) -> None:
            self._renaming = seat, text

        def finish(keep: bool) -> None:
            if keep and self._renaming:
                self._ask(protocol.Rename, *self._renaming)
            self._renaming = None

        keys = {"return": partial(finish, True), "escape": partial(finish, False)}
        entry = TextField(self._renaming[1], protocol.MAX_NAME, change, keys)
        ui.entry(Rect(row.x + 66, row.y + 6, 420, 28), entry, prompt="Type a name, then Enter")
