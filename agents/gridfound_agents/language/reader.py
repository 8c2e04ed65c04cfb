"""`reader`: a short script that sees only a prompt's text and writes only orders.

It shows that the prompts are enough to win from. It builds compute, and buys its utilities.
"""

import json
import math
import re
from typing import Any

from gridfound_env import TextPlayer

HUB = "C5"
LAND_LIMIT = 520
# Credits kept back for the next pod and its power.
FLOAT = 350
COMPUTE_FLOOR = 85
POWER_LIMIT, COOLANT_LIMIT = 160, 70


class Page:
    """What a prompt says. Quoted lines are other players' words, and are not read."""

    def __init__(self, prompt: str) -> None:
        self.text = re.sub(r"(?m)^>.*\n", "", prompt.partition("\n# Position\n")[2])
        quarter, quarters = self.numbers(r"Quarter (\d+) of (\d+)")
        self.quarters_left = quarters - quarter
        self.cash, self.power = self.numbers(r"\(you\).*? cash (\d+),.*? power (\d+)")
        self.land = self.groups(r"\(you\).*Land: (.*)\.")
        self.free = re.findall(r"[A-E]\d", self.find(r"Free parcels: (.*)\."))
        self.fibre = {at: int(g[-1]) for at, g in self.groups(r"Known fibre: (.*)\.").items()}

    def find(self, pattern: str) -> str:
        found = re.search(pattern, self.text)
        return found[1] if found else ""

    def numbers(self, pattern: str) -> list[int]:
        found = re.search(pattern, self.text)
        return [int(float(each)) for each in found.groups()] if found else []

    def groups(self, pattern: str) -> dict[str, str]:
        """`compute at A1 A2; empty at B1` as each parcel's word."""
        parts = (part.partition(" at ") for part in self.find(pattern).split("; "))
        return {parcel: word for word, _, parcels in parts for parcel in parcels.split()}

    def likely_fibre(self, parcel: str) -> float:
        """A grade differs by at most 1 from its neighbour's."""
        if parcel in self.fibre or is_canal(parcel):
            return self.fibre.get(parcel, -9)
        near = [(grade, steps(parcel, at)) for at, grade in self.fibre.items()]
        least = max([0, *(grade - away for grade, away in near)])
        most = min([3, *(grade + away for grade, away in near)])
        return least + (most - least) / 3


def place(parcel: str) -> tuple[int, int]:
    return ord(parcel[0]), int(parcel[1])


def steps(one: str, other: str) -> int:
    return sum(abs(a - b) for a, b in zip(place(one), place(other), strict=True))


def widths(one: str, other: str) -> float:
    return math.dist(place(one), place(other))


def is_canal(parcel: str) -> bool:
    return parcel[1] == HUB[1]


def appeal(page: Page, parcel: str) -> float:
    beside = any(steps(parcel, own) == 1 and not is_canal(own) for own in page.land)
    return page.likely_fibre(parcel) + beside - 0.15 * widths(HUB, parcel)


def grant(page: Page) -> dict[str, Any]:
    return {"claim": max(page.free, key=lambda parcel: appeal(page, parcel))}


def lot(page: Page) -> dict[str, Any]:
    (reserve,) = page.numbers(r"For sale: .* reserve (\d+)")
    limit = min(LAND_LIMIT, page.cash - FLOAT * bool(page.quarters_left))
    return (
        {"limit": limit, "opening": min(limit, reserve + 150)} if limit >= reserve else {"limit": 0}
    )


def shift(page: Page) -> dict[str, Any]:
    seconds, power_pod, compute_pod = page.numbers(
        r"Your shift: ([\d.]+) s.*power (\d+), hardware \d+, compute (\d+)"
    )
    (pods,), cash, left = page.numbers(r"pods (\d+)"), page.cash, float(seconds)
    spare_power = page.power - sum(use not in ("empty", "power") for use in page.land.values())
    at, jobs = page.find(r"rover at (\w+)"), list[dict[str, Any]]()
    empty = [parcel for parcel, use in page.land.items() if use == "empty"]
    for parcel in sorted(empty, key=lambda each: -page.likely_fibre(each)):
        is_power = is_canal(parcel) or spare_power < 1
        cost = power_pod if is_power else compute_pod
        takes = 1.7 * widths(at, HUB) + 2.3 * widths(HUB, parcel) + 2
        if pods and cost <= cash and takes < left and (page.quarters_left or not is_power):
            service = "power" if is_power else "compute"
            jobs.append({"job": "build", "parcel": parcel, "service": service})
            pods, cash, left, at = pods - 1, cash - cost, left - takes, parcel
            spare_power -= not is_power
    unseen = [each for each in page.free if each not in page.fibre and not is_canal(each)]
    for _ in range(min(len(unseen), 4) if page.quarters_left else 0):
        parcel = max(unseen, key=lambda each: appeal(page, each) - 0.3 * widths(at, each))
        unseen.remove(parcel)
        if (takes := 1.7 * widths(at, parcel) + 1.5) + 1.7 * widths(parcel, HUB) < left:
            jobs.append({"job": "survey", "parcel": parcel})
            left, at = left - takes, parcel
    return {"jobs": [*jobs, {"job": "packet", "until": 8}, {"job": "pitch"}]}


def exchange(page: Page) -> dict[str, Any]:
    markets = {}
    for good in re.findall(r"(?m)^(\w+): depot buys", page.text):
        bid, ask, held = page.numbers(rf"{good}: depot buys at (\d+), .* at (\d+)\. You hold (\d+)")
        (wanted,) = page.numbers(rf"{good}: depot .* takes (\d+)") or [0]
        wanted += 2 * (good == "power" and wanted > 0)
        if held < wanted:
            limit = POWER_LIMIT if good == "power" else COOLANT_LIMIT
            order = {"side": "buy", "quantity": wanted - held, "opening": min(ask, limit)}
            markets[good] = order | {"limit": limit}
        elif good == "compute" and (bid >= COMPUTE_FLOOR or held > 20 or page.cash < 3 * FLOAT):
            markets[good] = {"side": "sell", "quantity": held, "limit": bid}
    return {"markets": markets}


def read(prompt: str) -> str:
    page = Page(prompt)
    asked = page.text.rpartition("# Your orders\n")[2]
    for key, decide in (("claim", grant), ("limit", lot), ("jobs", shift), ("markets", exchange)):
        if f"\n{key}: " in asked or f". {key}: " in asked:
            return json.dumps(decide(page))
    return json.dumps({"talk": []})


def reader(option: str | None = None) -> TextPlayer:
    """The player named `reader`."""
    if option is not None:
        raise ValueError(f"the player reader takes no option, such as {option!r}")
    return TextPlayer(read)
