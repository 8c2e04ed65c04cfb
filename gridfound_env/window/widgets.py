"""Buttons, number fields and keys. Each frame declares its own, and input goes to those."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import pygame
from pygame import Rect

from ..render.canvas import Canvas
from ..render.pen import Art
from ..render.theme import FAINT, INK, MUTED, PANEL, RAISED, TEXT, Colour, Point, mix

Action = Callable[[], object]
AtPoint = Callable[[Point], object]
_KEY_LABELS = {"return": "Enter", "escape": "Esc"}
_REPEAT_DELAY, _REPEAT_EVERY = 0.3, 0.06


class Hotspot(NamedTuple):
    name: str
    rect: Rect
    press: AtPoint | None
    drags: bool = False  # `press` is called again as the mouse moves
    right_click: Action | None = None
    wheel: Callable[[int], object] | None = None


def ignoring_place(action: Callable[..., object], *arguments: object) -> AtPoint:
    """A press that does the same wherever it lands."""
    return lambda _: action(*arguments)


class Field(NamedTuple):
    """A whole number that a person sets."""

    name: str
    value: int
    low: int
    high: int
    change: Callable[[int], object]
    step: int = 1


class TextField(NamedTuple):
    """A line of text that a person is typing. While one is declared, it alone has the keys."""

    text: str
    limit: int
    change: Callable[[str], object]
    keys: Mapping[str, Action]  # such as "return" and "escape"


class Ui:
    def __init__(self, canvas: Canvas) -> None:
        self.mouse: Point = (-1, -1)
        self._dragged: str | None = None
        self._typing: tuple[str, str] | None = None  # a field's name, and the digits so far
        # For each key that is down: its name, and the seconds until it repeats.
        self._held: dict[int, tuple[str, float]] = {}
        self._spent = ""  # what the latest key would type, if it was a command's
        self._shifted = False
        self.begin(canvas)

    def begin(self, canvas: Canvas) -> None:
        """Forget everything declared so far, for a new frame or a dialog over it."""
        self.canvas = canvas
        self.hotspots: dict[str, Hotspot] = {}
        self._keys: dict[str, tuple[Action, bool]] = {}
        self._fields: dict[str, Field] = {}
        self._entry: TextField | None = None

    def area(self, hotspot: Hotspot) -> bool:
        """Returns whether the mouse is over it. Later areas lie on top."""
        self.hotspots[hotspot.name] = hotspot
        return hotspot.rect.collidepoint(self.mouse)

    def key(self, name: str, action: Action, repeats: bool = False) -> None:
        """`name` is pygame's, such as "space" or "left", with "ctrl+" before it if need be."""
        self._keys[name] = action, repeats

    def button(
        self,
        rect: Rect,
        label: str,
        key: str | None,
        action: Action,
        *,
        enabled: bool = True,
        colour: Colour | None = None,
        icon: Art | None = None,
        name: str | None = None,
    ) -> None:
        """One that is not `enabled` looks it, but still acts, so that it can say why not."""
        hovered = self.area(Hotspot(name or label, rect, ignoring_place(action)))
        colour = colour if enabled else None
        fill = colour or (RAISED if enabled else mix(PANEL, RAISED, 0.4))
        canvas, ink = self.canvas, INK if colour else TEXT if enabled else FAINT
        canvas.box(rect, mix(fill, TEXT, 0.14) if hovered else fill, 8)
        left, right = rect.x + 10, rect.right - 7
        if key is not None:
            self.key(key, action)
            cap = _KEY_LABELS.get(key, key.title())
            plate = Rect(0, 0, max(canvas.measure(cap, 12, True) + 10, 20), 20)
            plate.midright = right, rect.centery
            canvas.box(plate, mix(fill, INK, 0.18 if colour else 0.5), 5)
            cap_ink = MUTED if ink == TEXT else ink
            canvas.text(cap, plate.center, 12, cap_ink, bold=True, align="centre")
            right = plate.x - 3
        if icon is not None:
            canvas.sprite(icon, (left + 8, rect.centery), 18)
            left += 23
        canvas.text(label, (left, rect.centery), 15, ink, bold=True, width=right - left)

    def number(self, rect: Rect, field: Field, keys: tuple[str, ...] = ()) -> None:
        """Set with − and +, their two `keys`, the wheel, or digits, which go to the first field."""
        for key, steps in zip(keys, (-1, 1), strict=False):
            self.key(key, partial(self.nudge, field, steps), repeats=True)
        self._fields[field.name] = field
        typed = self._typing[1] if self._typing and self._typing[0] == field.name else None
        self.area(
            Hotspot(
                field.name,
                rect,
                ignoring_place(setattr, self, "_typing", (field.name, "")),
                wheel=lambda steps: self.nudge(field, steps),
            )
        )
        canvas = self.canvas
        canvas.box(rect, INK, 8)
        for sign, steps, x in (("−", -1, rect.x), ("+", 1, rect.right - 32)):
            pad = Rect(x, rect.y, 32, rect.h)
            spot = Hotspot(f"{field.name} {sign}", pad, ignoring_place(self.nudge, field, steps))
            canvas.box(pad, mix(RAISED, TEXT, 0.14 * self.area(spot)), 8)
            canvas.text(sign, pad.center, 19, bold=True, align="centre")
        if typed is not None:
            canvas.box(rect, TEXT, 8, outline=2)
        text = f"{field.value:,}" if typed is None else f"{typed}_"
        taken = canvas.text(text, (rect.right - 40, rect.centery), 18, bold=True, align="right")
        canvas.text(field.name, (rect.x + 40, rect.centery), 13, MUTED, width=rect.w - 82 - taken)

    def entry(self, rect: Rect, entry: TextField, active: bool = True, prompt: str = "") -> None:
        """Shows the end of a text that is too long for it."""
        canvas, text = self.canvas, entry.text[-160:]
        canvas.box(rect, INK, 8)
        if active:
            self._entry = entry
            canvas.box(rect, TEXT, 8, outline=2)
        while canvas.measure(text, 16) > rect.w - 30:
            text = text[4:]
        at = rect.x + 10, rect.centery
        taken = canvas.text(text or prompt, at, 16, TEXT if text else FAINT, width=rect.w - 20)
        if active:
            canvas.fill(Rect(at[0] + taken * bool(text), rect.centery - 9, 2, 18), TEXT)

    def nudge(self, field: Field, steps: int) -> None:
        """Ten times as far with Shift."""
        value = field.value + steps * field.step * (10 if self._shifted else 1)
        field.change(min(max(value, field.low), field.high))

    def update(self, seconds: float) -> None:
        if self._typing and self._typing[0] not in self._fields:
            self._typing = None
        for key, (name, wait) in list(self._held.items()):
            self._held[key] = name, wait - seconds if wait > seconds else _REPEAT_EVERY
            action, repeats = self._keys.get(name, (None, False))
            if wait > seconds:
                continue
            if self._entry and name == "backspace":
                self._type(self._entry.text[:-1])
            elif action and repeats and not self._entry:
                action()

    def handle(self, event: pygame.Event) -> None:
        if hasattr(event, "pos"):
            self.mouse = self.canvas.point(event.pos)
        if hasattr(event, "mod"):
            self._shifted = bool(event.mod & pygame.KMOD_SHIFT)
        if event.type == pygame.KEYDOWN:
            self._press_key(event)
        elif event.type == pygame.KEYUP:
            self._held.pop(event.key, None)
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._held.clear()
        elif event.type == pygame.TEXTINPUT and self._entry and event.text != self._spent:
            self._type(self._entry.text + event.text)
        elif event.type == pygame.MOUSEBUTTONDOWN:
            self._click(event.button)
        elif event.type == pygame.MOUSEBUTTONUP:
            self._dragged = None
        elif event.type == pygame.MOUSEMOTION:
            if (spot := self.hotspots.get(self._dragged or "")) and spot.press:
                spot.press(self.mouse)
        elif event.type == pygame.MOUSEWHEEL and (spot := self._under_mouse()) and spot.wheel:
            spot.wheel(event.y)

    def _under_mouse(self) -> Hotspot | None:
        spots = reversed(self.hotspots.values())
        return next((spot for spot in spots if spot.rect.collidepoint(self.mouse)), None)

    def _click(self, button: int) -> None:
        self._finish_typing()
        spot = self._under_mouse()
        if spot and spot.press and button == pygame.BUTTON_LEFT:
            self._dragged = spot.name if spot.drags else None
            spot.press(self.mouse)
        elif spot and spot.right_click and button == pygame.BUTTON_RIGHT:
            spot.right_click()

    def _press_key(self, event: pygame.Event) -> None:
        # Digits go by what they type, which covers keypads and layouts that shift them.
        digit = event.unicode.isascii() and event.unicode.isdigit()
        name = event.unicode if digit or event.unicode == "/" else pygame.key.name(event.key)
        name = "return" if name == "enter" else name
        if event.mod & (pygame.KMOD_CTRL | pygame.KMOD_GUI):
            name = f"ctrl+{name}"
        self._spent = "" if self._entry else event.unicode
        if self._entry:
            self._edit(self._entry, name, event.key)
        elif digit and self._fields and (self._typing or name not in self._keys):
            field, digits = self._typing or (next(iter(self._fields)), "")
            self._typing = field, (digits + event.unicode)[:5]
        elif self._typing and name == "backspace":
            self._typing = self._typing[0], self._typing[1][:-1]
        elif self._typing and name == "escape":
            self._typing = None
        elif self._typing and name == "return":
            self._finish_typing()
        elif name in self._keys:
            self._finish_typing()
            action, repeats = self._keys[name]
            if repeats:
                self._held[event.key] = name, _REPEAT_DELAY
            action()

    def _edit(self, entry: TextField, name: str, key: int) -> None:
        if name == "backspace":
            self._held[key] = name, _REPEAT_DELAY
            self._type(entry.text[:-1])
        elif name == "ctrl+v":
            self._type(entry.text + pygame.scrap.get_text())
        elif name in entry.keys:
            entry.keys[name]()

    def _type(self, text: str) -> None:
        assert self._entry is not None
        self._entry = self._entry._replace(text=text[: self._entry.limit])
        self._entry.change(self._entry.text)

    def _finish_typing(self) -> None:
        (name, digits), self._typing = self._typing or ("", ""), None
        if digits and (field := self._fields.get(name)):
            field.change(min(max(int(digits), field.low), field.high))


def grid(rect: Rect, row: int, column: int = 0, columns: int = 1, titled: bool = True) -> Rect:
    """A cell of a panel: five rows under a title, or six without one."""
    top, height = (40, 42) if titled else (11, 40)
    width = (rect.w - 18) / columns
    return Rect(rect.x + 12 + column * width, rect.y + top + height * row, width - 6, height - 5)
