"""Why one play did better than another: how the worlds differ after each, in plain words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gridfound_env.compiling.records import Records
from gridfound_env.core.board import CELLS, SEATS
from gridfound_env.core.yields import Good

from ..search.guide import Values
from .document import Effect

# A difference is told if it is worth this many credits. A cause must be beyond its noise too.
WORTH_TELLING = 60
# Less of anything than this is told as a fraction, and only if it comes at once.
NEARLY_ONE = 0.75
# A later price is told if it differs from the present one by this share.
PRICE_MOVE = 0.1
SOON, AT_THE_END, LATER = "Right away", "By the end", "Two quarters on"
_CELLS = 1 << np.arange(CELLS)
_GOODS = list(enumerate(Good.labels()))


class Fact(NamedTuple):
    about: str  # of the facts about one thing, only the first that differs is told
    words: str  # with places for the difference, and for words that depend on it
    credits: float  # roughly what one more is worth, which only decides what is told
    values: Any  # in each world


class Facts(NamedTuple):
    """How a seat stands at one time."""

    when: str
    causes: list[Fact]  # of which only the weightiest are told
    sums: Sequence[Fact] = ()
    prices: Mapping[str, float] = {}  # by good


class Difference(NamedTuple):
    worth: float
    gap: float
    is_sure: bool
    about: str
    words: str


class Outlook(NamedTuple):
    """What follows from one play, in each of some worlds."""

    values: Values  # in credits
    soon: Facts
    later: Facts


def holdings(worlds: Records, seat: int, prices: Sequence[int]) -> Facts:
    """What the seat has, as its decision's auction or shift is over. `prices` are those it saw."""
    own = worlds["district"]["founders"][:, seat]
    fibre = (_land(own) * worlds["secrets"]["fibre"]).sum(axis=1)
    causes = [
        *_estate(own),
        Fact("fibre", "{n} {less} fibre (it yields compute)", 150, fibre),
        *(
            Fact(name, f"{{n}} {{less}} {name} in stock", 70, own["stock"][:, at].copy())
            for at, name in _GOODS
        ),
        Fact("cash", "{n} {less} cash", 1, own["cash"].copy()),
    ]
    return Facts(SOON, causes, prices={name: int(prices[at]) for at, name in _GOODS})


def consequences(worlds: Records, valuations: Any, seat: int, when: str) -> Facts:
    founders, rivals = worlds["district"]["founders"], np.arange(SEATS) != seat
    idle, dry = (founders["tally"][f"{good}_shortage"] for good in ("power", "coolant"))
    prices = worlds["district"]["price"]
    # A seat that makes less hardware may get nearly as much for it, since a glut lowers its price.
    made = float(founders["usual_output"][:, seat, Good.HARDWARE].mean())
    causes = [
        *_estate(founders[:, seat]),
        Fact("glut", "its hardware selling for {n} {less} a unit", made, prices[:, Good.HARDWARE]),
        Fact("idle", "{n} {fewer} power cut{s} at its sites", -200, idle[:, seat]),
        Fact("dry", "{n} {fewer} unit{s} short of coolant", -100, dry[:, seat]),
        Fact("theirs", "{n} {fewer} power cut{s} for rivals", 70, idle[:, rivals].sum(axis=1)),
    ]
    sums = [
        Fact("valuation", "a valuation {n} {lower}", 1, valuations[:, seat]),
        Fact("rivals", "rivals' valuations {n} {lower}", -1, valuations[:, rivals].mean(axis=1)),
    ]
    return Facts(when, causes, sums, {name: float(prices[:, at].mean()) for at, name in _GOODS})


def _land(own: Records) -> Any:
    return own["land"][:, None] & _CELLS != 0


def _estate(own: Records) -> list[Fact]:
    output = own["usual_output"].copy()
    return [
        Fact("land", "{n} {fewer} parcel{s}", 900, _land(own).sum(axis=1)),
        *(
            Fact(name, f"{{n}} {{less}} {name} a quarter{{price}}", 150, output[:, at])
            for at, name in _GOODS
        ),
    ]


def effects_of(played: Outlook, better: Outlook) -> list[Effect]:
    """At each time: the better order's largest gains, what it gives up, and what that comes to."""
    effects, told = list[Effect](), set[str]()
    for theirs, ours in ((played.soon, better.soon), (played.later, better.later)):
        is_soon, causes = ours.when == SOON, dict[str, Difference]()
        for each in _differences(theirs.causes, ours.causes):
            if each.is_sure and (is_soon or abs(each.gap) >= NEARLY_ONE) and each.about not in told:
                causes.setdefault(each.about, each)
        found = sorted(causes.values(), reverse=True)
        chosen = [each for each in found[: 1 + is_soon] if each.worth > 0]
        # A later loss is told only as the price of a later gain.
        chosen += [each for each in found[-1:] if each.worth < 0 and (chosen or is_soon)]
        chosen += _differences(theirs.sums, ours.sums)
        told |= {each.about for each in chosen}
        for each in chosen:
            price = _price(each.about, better if each.gap > 0 else played) if is_soon else ""
            what = each.words.format(price=price)
            effects.append(Effect(when=ours.when, what=what, gain=each.worth > 0))
    return effects


def _price(good: str, maker: Outlook) -> str:
    """What it costs now, and later in the worlds where more of it is made."""
    if (now := maker.soon.prices.get(good)) is None:
        return ""
    later = _rounded(maker.later.prices[good])
    return f" (price {now}{f', later {later:.0f}' * (abs(later / now - 1) >= PRICE_MOVE)})"


def _differences(played: Sequence[Fact], better: Sequence[Fact]) -> Iterator[Difference]:
    for theirs, fact in zip(played, better, strict=True):
        gaps = fact.values.astype(float) - theirs.values
        if abs(worth := (gap := float(gaps.mean())) * fact.credits) >= WORTH_TELLING:
            is_sure = abs(gap) > 3 * gaps.std() / len(gaps) ** 0.5
            yield Difference(worth, gap, is_sure, fact.about, _in_words(fact, gap))


def _rounded(size: float) -> float:
    return round(size, -1 if size >= 20 else 0)


def _in_words(fact: Fact, gap: float) -> str:
    size = abs(gap)
    n = f"{_rounded(size):,.0f}" if size >= NEARLY_ONE else f"{size:.1f}"
    less, fewer, lower = ("less", "fewer", "lower") if gap < 0 else ("more", "more", "higher")
    forms = {"s": "s" * (n != "1"), "less": less, "fewer": fewer, "lower": lower}
    words = fact.words.format(n=n, price="{price}", **forms)
    return "on average " * (size < NEARLY_ONE) + words


def reason(effects: Sequence[Effect]) -> str:
    """The same, as sentences."""
    sentences: list[str] = []
    for when in dict.fromkeys(each["when"] for each in effects):
        gains, losses = (
            _listed([e["what"] for e in effects if (e["when"], e["gain"]) == (when, gain)])
            for gain in (True, False)
        )
        subject = "it" if sentences else "the better order"
        sentences.append(f"{when}, {subject} means {', but '.join(filter(None, (gains, losses)))}.")
    return " ".join(sentences) or "The better order gains a little in several ways."


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))
