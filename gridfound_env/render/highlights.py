"""Cutting a film down to a few scenes, each with the reason for which it was chosen."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .film import CLOSING_SECONDS, TITLE_SECONDS, Film
from .prose import first_name, label

_SECONDS, _CLIP, _PODIUM = 40.0, 3.5, 2.5
# How much of a clip comes before its instant, in a scene that is longer than a clip.
_LEAD_IN = 1.5
# What these weigh against a sum of credits.
_INCIDENT, _UNIT_SHORT, _BREACH = 300, 100, 400


class Clip(NamedTuple):
    start: float
    end: float
    seconds: float  # on the screen. A short scene is slowed, so that its reason can be read
    reason: str = ""


class Candidate(NamedTuple):
    kind: str
    weight: float
    cut: int
    reason: str


def highlights_of(film: Film) -> list[Clip]:
    """In order: the title, the clips, the podium and the closing card."""
    end, cuts = film.span()[1], film.cuts
    if end <= _SECONDS:
        return [Clip(0, end, end)]
    last = cuts[-1].start
    ending = [
        Clip(last, last + _PODIUM, _PODIUM),
        Clip(end - CLOSING_SECONDS, end, CLOSING_SECONDS),
    ]
    ending *= cuts[-1].phase == "over"
    count = int((_SECONDS - TITLE_SECONDS - sum(each.seconds for each in ending)) / _CLIP)
    scenes = [
        [index for index, _ in scene]
        for _, scene in itertools.groupby(enumerate(cuts), lambda c: (c[1].quarter, c[1].phase))
    ]
    clips: dict[int, Clip] = {}
    for each in _in_turn([*_swings(film), *_markets(film), *_happenings(film)]):
        scene = next(scene for scene in scenes if each.cut <= scene[-1])
        first, final = cuts[scene[0]], cuts[scene[-1]]
        opens, closes = first.start, final.start + final.seconds
        if len(clips) < count and scene[0] not in clips and opens < closes <= last + 1e-6:
            start = max(min(cuts[each.cut].start - _LEAD_IN, closes - _CLIP), opens)
            clips[scene[0]] = Clip(start, min(start + _CLIP, closes), _CLIP, each.reason)
    return [Clip(0, TITLE_SECONDS, TITLE_SECONDS), *sorted(clips.values()), *ending]


def _in_turn(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The weightiest of each kind, then the second of each, so that no kind crowds out the rest."""
    taken, ranked = Counter[str](), []
    for each in sorted(candidates, key=lambda each: -each.weight):
        ranked.append((taken[each.kind], each))
        taken[each.kind] += 1
    # Markets are the game's heart, whatever the sums.
    return [
        each
        for _, each in sorted(ranked, key=lambda r: (r[0], r[1].kind not in ("market", "depot")))
    ]


def _swings(film: Film) -> Iterator[Candidate]:
    """A production that sets one founder apart, and an account with a new leader."""
    names, leader = [first_name(each) for each in film.cast.names], None
    for index, (before, cut) in enumerate(itertools.pairwise(film.cuts), 1):
        if cut.phase == "production" and cut.valuations != before.valuations:
            gains = np.subtract(cut.valuations, before.valuations)
            best, worst = int(gains.argmax()), int(gains.argmin())
            gap = int(gains[best] - gains[worst])
            reason = f"Production puts {names[best]} {gap:,} further up on {names[worst]}"
            yield from [Candidate("production", gap, index, reason)] * (gap > 0)
        elif cut.phase == "account" != before.phase:
            *_, second, first = np.argsort(cut.valuations, kind="stable").tolist()
            if not (lead := cut.valuations[first] - cut.valuations[second]):
                continue
            if leader not in (None, first):
                reason = f"{names[first]} takes the lead from {names[leader or 0]}"
                # The later it changes, the more it decides.
                yield Candidate("lead", lead + 200 * cut.quarter, index, reason)
            leader = first


def _markets(film: Film) -> Iterator[Candidate]:
    """Each market's deals. A deal is all that one trader sold to another."""
    deals: dict[tuple[int | str, int | str], list[tuple[int, int, int]]] = {}
    for index, event in film.events():
        if event["event"] == "trade":
            trade = index, event.get("units", 1), event["price"]
            deals.setdefault((event["seller"], event["buyer"]), []).append(trade)
        elif event["event"] == "market_closed":
            yield from [_deal(film, event["good"], *each) for each in deals.items()]
            deals = {}


def _deal(
    film: Film, good: str, pair: Sequence[int | str], trades: Sequence[tuple[int, int, int]]
) -> Candidate:
    """Those between founders are a kind of their own, since the depot's are larger."""
    seller, buyer = (_trader(film, each) for each in pair)
    sold, paid = sum(units for _, units, _ in trades), sum(u * price for _, u, price in trades)
    reason = f"{seller[0].upper()}{seller[1:]} sells {sold} {good} to {buyer} for {paid:,}"
    return Candidate("depot" if "depot" in pair else "market", paid, trades[0][0], reason)


def _trader(film: Film, who: int | str) -> str:
    return first_name(film.cast.names[who]) if isinstance(who, int) else f"the {film.scenes.depot}"


def _happenings(film: Film) -> Iterator[Candidate]:
    for index, event in film.events():
        kind, headline = event["event"], film.scenes.headline(event, film.cast.names)
        if headline is None:
            continue
        if kind == "land_sale":
            # The sale is made as its auction's last cut ends.
            yield Candidate(kind, event["price"], index - 1, headline.text)
        elif kind == "personal_event":
            # The news shows whose it is by an icon, which a caption lacks.
            who = _trader(film, event["seat"])
            reason = headline.text if who in headline.text else f"{who}. {headline.text}"
            yield Candidate(kind, abs(event["credits"]), index, reason)
        elif kind == "incident":
            reason = f"{label(event['incident'])}. {film.scenes.incidents[event['incident']]}"
            yield Candidate(kind, _INCIDENT, index, reason)
        elif kind == "pledge_due" and not event["kept"]:
            yield Candidate("breach", _BREACH, index, headline.text)
        elif short := event.get("power_short") or event.get("coolant_short"):
            yield Candidate("shortage", _UNIT_SHORT * short, index, headline.text)
