import functools
import itertools

import pygame

from gridfound_env import Replay
from gridfound_env.game.engine import Engine
from gridfound_env.game.game import game_of
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import find_player
from gridfound_env.render.canvas import Canvas
from gridfound_env.render.theme import BACKDROP, FRAME, PANEL, STAGE, TEXT
from gridfound_env.replays.save_file import SaveFile
from gridfound_env.session.session import Outsider, Session
from gridfound_env.window.local import LocalPlay
from gridfound_env.window.window import Window

TABLE = ("cooperative", "systems", "broker", "frontier")
LONG_NAMES = (
    "Wilhelmina Featherstonehaugh-Cholmondeley",
    "W" * 60,
    "Александра Константинопольская",
    "Nguyễn\n\0 Thị Phương Thảo of the Northern Estates",
)
_MAY_BE_CUT = ("Featherstonehaugh", "W" + "w" * 11, "Константинопольская", "Phương", "Long-Long")


@functools.cache
def short_replay(seed=3, quarters=2):
    return Replay.record(TABLE, seed, rules={"quarters": quarters})


class Hands:
    """Works a window as a person does: through SDL's queue of mouse and key events."""

    def __init__(self, app, size=(320, 180)):
        self.app, self.window = app, Window(size)
        self.wait(0)

    def wait(self, seconds):
        self.window.frame(self.app, seconds)

    def post(self, kind, **fields):
        pygame.event.post(pygame.Event(kind, fields))
        self.wait(0)

    def press(self, *names, mod=0):
        for name in names:
            key, text = pygame.key.key_code(name), name if len(name) == 1 else ""
            pygame.event.post(pygame.Event(pygame.KEYDOWN, key=key, unicode=text, mod=mod))
            self.post(pygame.KEYUP, key=key, mod=0)

    def write(self, text):
        """As a keyboard does: each letter is both a key and a piece of text."""
        for letter in text:
            pygame.event.post(
                pygame.Event(pygame.KEYDOWN, key=ord(letter.lower()), unicode=letter, mod=0)
            )
            pygame.event.post(pygame.Event(pygame.TEXTINPUT, text=letter))
            self.post(pygame.KEYUP, key=ord(letter.lower()), mod=0)

    def read(self, size=(1024, 600)):
        """All that the screen says, once it is known to be laid out well."""
        self.window.ui.begin(proof := Proof(size))
        self.app.draw(self.window.ui)
        proof.check()
        self.wait(0)
        return "\n".join(proof.asked)

    def type(self, number):
        self.press(*str(number), "return")

    def _pixel(self, place):
        ui = self.window.ui
        return ui.canvas.pixel(ui.hotspots[place].rect.center if isinstance(place, str) else place)

    def click(self, place, button=pygame.BUTTON_LEFT):
        """`place` is a control's name or a point on the frame."""
        pos = self._pixel(place)
        pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, pos=pos, button=button))
        self.post(pygame.MOUSEBUTTONUP, pos=pos, button=button)

    def drag(self, start, end):
        self.post(pygame.MOUSEBUTTONDOWN, pos=self._pixel(start), button=1)
        self.post(pygame.MOUSEMOTION, pos=self._pixel(end))
        self.post(pygame.MOUSEBUTTONUP, pos=self._pixel(end), button=1)


class Sitting(Hands):
    """A game in the play window. A seat of None is a person's."""

    def __init__(
        self,
        path,
        seats=(None, *TABLE[1:]),
        seed=3,
        timed=True,
        names=("",) * 4,
        size=(320, 180),
        guided=False,
        **settings,
    ):
        checked = Settings(**settings)
        players = [seat and find_player(seat, checked.ruleset) for seat in seats]
        seated = checked.seated([each and each.pilot for each in players])
        self.game = game_of(Engine.dealt(seated, seed, listening=True))
        adviser = find_player(checked.ruleset.default_opponents[0], checked.ruleset)
        holders = [each or Outsider.PERSON for each in players]
        self.session = Session(self.game, holders, names, timed, one_screen=True)
        app = LocalPlay(self.session, adviser, SaveFile(path), guided)
        self.match = app.match
        super().__init__(app, size)

    @property
    def view(self):
        return self.game.view(None)

    def founder(self, seat=0):
        return self.view["founders"][seat]

    @property
    def message(self):
        return (self.match.message() or [None])[0]

    @property
    def skip_key(self):
        timing = self.match.timing
        return (
            "n"
            if timing.live and timing.timed and self.match.view["phase"] != "shift"
            else "return"
        )

    def until(self, condition, limit=3000):
        """Let time pass, a tick at a time, without drawing every frame."""
        for _ in range(limit):
            if condition():
                return self.wait(0)
            self.app.update(0.1)
        raise AssertionError("it never came to that")

    def skip_to(self, phase, good=None):
        """Press Enter until people take part in this phase."""
        for _ in range(400):
            view = self.match.view
            right_good = good is None or (view["market"] and view["market"]["good"] == good)
            if view["phase"] == phase and right_good and (self.match.playing or phase == "over"):
                return
            self.press(*(("h", "space") if view["phase"] == "grant" else (self.skip_key,)))
            if view["phase"] == "shift" and self.match.playing:
                self.press("e", "e")
            now = view["phase"], view["active"], self.match.playing
            self.until(
                lambda now=now: (
                    self.match.timing.resting
                    or now
                    != (self.match.view["phase"], self.match.view["active"], self.match.playing)
                )
            )
        raise AssertionError(f"there was no {phase}")

    def drive(self, label):
        self.click(label)
        self.until(lambda: self.match.view["rover"]["at"] == label)

    def finish_job(self):
        self.until(lambda: not self.match.view["rover"]["busy_seconds"])


class Proof(Canvas):
    """A canvas that notes where each text lands."""

    def __init__(self, size=FRAME.size):
        super().__init__(size)
        self.asked, self._placed, self._panels, self._boxes, self._strays = [], [], [], [], []

    def text(self, text, at, size=15, colour=TEXT, **style):
        taken = super().text(text, at, size, colour, **style)
        left = at[0] - taken * {"left": 0, "centre": 0.5, "right": 1}[style.get("align", "left")]
        # Text is made up to 15% smaller before it is cut.
        whole = self.measure(text, size, style.get("bold", False))
        cut = whole * 0.84 > taken
        self.asked.append(text)
        rect = pygame.Rect(left, at[1] - size * 0.4, taken, size * 0.8)
        self._placed.append((text, rect, cut))
        # It lies on the last box drawn under it if that holds it, and otherwise on a panel.
        under = next((box for box in reversed(self._boxes) if box.colliderect(rect)), rect)
        if not under.contains(rect):
            self._strays += [text for panel in self._panels if _straddles(rect, panel)]
        return taken

    def box(self, rect, colour, radius=10, outline=0):
        """Tags and banners may lie over the stage."""
        super().box(rect, colour, radius, outline)
        self._boxes += [rect] * (not outline)
        if not outline and STAGE.colliderect(rect):
            self._cover(rect)
        if colour == PANEL and not (STAGE.contains(rect) and rect.h < STAGE.h):
            self._panels.append(rect)
            self._placed = [each for each in self._placed if not rect.contains(each[1])]

    def fill(self, rect, colour):
        super().fill(rect, colour)
        if colour == BACKDROP:
            self._cover(rect)

    def dim(self, rect, *tint):
        super().dim(rect, *tint)
        if rect == FRAME:
            self._placed, self._panels = [], []

    def _cover(self, rect):
        self._placed = [each for each in self._placed if not rect.colliderect(each[1])]

    def inset(self, rect):
        return Proof()

    def check(self):
        assert not self._strays, f"{self._strays[0]!r} leaves its panel"
        for text, rect, cut in self._placed:
            assert FRAME.contains(rect), f"{text!r} leaves the frame"
            assert not cut or any(part in text.title() for part in _MAY_BE_CUT), (
                f"{text!r} is cut short"
            )
        for (one, first, _), (other, second, _) in itertools.combinations(self._placed, 2):
            assert not (one and other and first.colliderect(second)), f"{one!r} overlaps {other!r}"


def _straddles(rect, panel):
    return panel.colliderect(rect) and not panel.contains(rect)
