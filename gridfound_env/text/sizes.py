"""Keeping a prompt within its tokens without a tokenizer, and quoting what players wrote."""

import json
import re

# Digits are counted singly, and so is the space before them, as the least thrifty tokenizers do.
_PIECE = re.compile(r"[A-Za-z]{1,7}| (?=\d)|[^ ]")
# These open the control tokens of chat templates, which servers honour even inside a message.
_DEFUSED = str.maketrans({"<": "\\u003c", "[": "\\u005b"})


def tokens(text: str) -> int:
    """An estimate from above, for the game's own words."""
    return len(_PIECE.findall(text))


def strange_tokens(text: str) -> int:
    """The same for any text: at worst each byte is a token, but for the space before a word."""
    return len(re.sub(" (?=[A-Za-z])", "", text).encode())


def quoted(text: str, room: int) -> str:
    """One JSON string on one line, cut short if it would take more than `room` tokens."""
    text = "".join(each if each.isprintable() else " " for each in text[: 2 * room + 1])
    kept = text
    while True:
        literal = json.dumps(kept + "..." * (kept != text), ensure_ascii=False).translate(_DEFUSED)
        if not kept or strange_tokens(literal) <= room:
            return literal
        kept = kept[: len(kept) * 9 // 10]
