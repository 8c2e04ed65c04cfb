"""Text in the bundled font, so that frames look the same on every machine."""

import functools
from pathlib import Path

import pygame

from .theme import Colour

_FONTS = Path(__file__).with_name("fonts")


@functools.cache
def font(pixels: int, bold: bool) -> pygame.font.Font:
    if not pygame.font.get_init():
        pygame.font.init()
    if not font.cache_info().currsize:
        # A user's `pygame.quit()` closes every font.
        pygame.register_quit(font.cache_clear)
    return pygame.font.Font(_FONTS / f"Inter-{'Bold' if bold else 'Medium'}.otf", max(pixels, 4))


@functools.lru_cache(maxsize=1024)
def lettered(
    text: str, pixels: int, colour: Colour, bold: bool, width: int | None
) -> pygame.Surface:
    """One line. If it is wider than `width` it is made a little smaller, and then cut short."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    if width is not None:
        smallest = round(pixels * 0.85)
        while pixels > smallest and font(pixels, bold).size(text)[0] > width:
            pixels -= 1
        while len(text) > 1 and font(pixels, bold).size(text)[0] > width:
            text = text[:-2].rstrip() + "…"
    return font(pixels, bold).render(text or " ", True, colour)


@functools.lru_cache(maxsize=128)
def wrapped(text: str, pixels: int, width: int) -> tuple[str, ...]:
    lines: list[str] = []
    for word in text.split():
        if lines and font(pixels, False).size(f"{lines[-1]} {word}")[0] <= width:
            lines[-1] += f" {word}"
            continue
        lines.append("")
        # A word that is wider than a line is broken.
        for letter in word:
            if lines[-1] and font(pixels, False).size(lines[-1] + letter)[0] > width:
                lines.append("")
            lines[-1] += letter
    return tuple(lines)
