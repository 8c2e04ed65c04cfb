"""Why one play did better than another: how the worlds differ after each, in plain words."""

from typing import Any, NamedTuple

import numpy as np

from gridfound_env.compiling.records import Records
from gridfound_env.core.board import CELLS, SEATS
from gridfound_env.core.yields import Good

from ..search.guide import Values

# A difference is told if it is worth this many credits, and is three times its standard error.
WORTH_TELLING, GAINS_TOLD = 60, 2
NOTABLE_WINS = 0.15
_CELLS = 1 << np.arange(CELLS)
_GOODS = list(enumerate(Good.labels()))


class Fact(NamedTuple):
    words: str  # with places for how much it differs by, and for `more` or `less`
    credits: float  # roughly what one more is worth, which only decides what is told
    values: Any  # in each world
    less: str = "less"


class Outlook(NamedTuple):
    """What follows from one play, in each of some worlds."""

    values: Values  # in credits
    soon: list[Fact]
    later: list[Fact]
    wins: float | None  # the share of them won, if they were played to the end


def holdings(worlds: Records, seat: int) -> list[Fact]:
    """What the seat has, as its decision's auction or shift is over."""
    own = worlds["district"]["founders"][:, seat]
    fibre = (_land(own) * worlds["secrets"]["fibre"]).sum(axis=1)
    return [
        *_estate(own),
        Fact("{} {} fibre under its land", 150, fibre),
        *(
            Fact(f"{{}} {{}} {name} in stock", 70, own["stock"][:, at].copy())
            for at, name in _GOODS
        ),
        Fact("{} {} cash", 1, own["cash"].copy()),
    ]


def consequences(worlds: Records, valuations: Any, seat: int) -> list[Fact]:
    founders, rivals = worlds["district"]["founders"], np.arange(SEATS) != seat
    facts = [
        Fact("is worth {} {}", 1, valuations[:, seat]),
        Fact("has rivals worth {} {} each", -1, valuations[:, rivals].mean(axis=1)),
        *(fact._replace(words=f"has {fact.words}") for fact in _estate(founders[:, seat])),
    ]
    for good in ("coolant", "power"):
        short = founders["tally"][f"{good}_shortage"]
        facts.append(Fact(f"has lacked {{}} {{}} {good}", -200, short[:, seat]))
        theirs = short[:, rivals].sum(axis=1)
        facts.append(Fact(f"has rivals who lacked {{}} {{}} {good}", 70, theirs))
    return facts


def _land(own: Records) -> Any:
    return own["land"][:, None] & _CELLS != 0


def _estate(own: Records) -> list[Fact]:
    output = own["usual_output"].copy()
    return [
        Fact("{} {} parcels", 900, _land(own).sum(axis=1), "fewer"),
        *(Fact(f"{{}} {{}} {name} a quarter", 150, output[:, at]) for at, name in _GOODS),
    ]


def reason(played: Outlook, better: Outlook) -> str:
    soon, later = _differences(played.soon, better.soon), _differences(played.later, better.later)
    when = "Two quarters on" if better.wins is None else "At the end"
    sentences = [f"The better order leaves it {soon}."] * bool(soon)
    sentences += [f"{when}, it {later}."] * bool(later)
    if (better.wins or 0) - (played.wins or 0) >= NOTABLE_WINS:
        sentences.append(f"It wins {better.wins:.0%} of the time, not {played.wins:.0%}.")
    return " ".join(sentences) or "The better order gains a little in several ways."


def _differences(played: list[Fact], better: list[Fact]) -> str:
    """The largest gains, and then what is given up for them."""
    found = []
    for theirs, fact in zip(played, better, strict=True):
        gaps = fact.values.astype(float) - theirs.values
        gap, worth = abs(gaps.mean()), gaps.mean() * fact.credits
        if abs(worth) >= WORTH_TELLING and gap > 3 * gaps.std() / len(gaps) ** 0.5:
            number = f"{round(gap, -1):,.0f}" if gap >= 20 else f"{round(gap, 1):g}"
            words = fact.words.format(number, "more" if gaps.mean() > 0 else fact.less)
            found.append((worth, words.replace("parcels", "parcel") if number == "1" else words))
    gains = [words for worth, words in sorted(found, reverse=True)[:GAINS_TOLD] if worth > 0]
    losses = [words for worth, words in sorted(found)[:1] if worth < 0]
    return ", but ".join([" and ".join(gains)] * bool(gains) + losses)
