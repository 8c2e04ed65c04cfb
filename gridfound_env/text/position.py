"""The position as one seat knows it, in lines that need no map to be drawn."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..core.board import LABELS
from .scene import NAMES, Scene

View = dict[str, Any]


def position(scene: Scene) -> dict[str, str]:
    """A line for each topic. Listings and pledges have none when there is nothing to tell."""
    return dict(_lines(scene))


def _lines(scene: Scene) -> Iterator[tuple[str, str]]:
    view, depot, parcels = scene.view, scene.view["depot"], scene.view["parcels"]
    yield (
        "Time",
        (
            f"You are {NAMES[scene.seat]}. Quarter {view['quarter']} of {view['quarters']}, "
            f"{view['season']}. Reliability {view['reliability']}."
        ),
    )
    yield (
        "Prices",
        (
            f"Prices: {_goods(view['prices'])}. Depot: {_goods(depot['stock'])}, "
            f"pods {depot['pods']}, chassis price {view['chassis']}."
        ),
    )
    for founder in view["founders"]:
        owned = (each for each in parcels if each["owner"] == founder["seat"])
        land = _grouped((each["service"] or "empty", each["label"]) for each in owned)
        yield (
            NAMES[founder["seat"]],
            (
                f"{NAMES[founder['seat']]}{' (you)' * (founder is scene.me)}: valuation "
                f"{founder['valuation']}, cash {founder['cash']}, {_goods(founder['stock'])}. "
                f"Land: {land}."
            ),
        )
    yield "Free parcels", f"Free parcels: {' '.join(free_parcels(view)) or 'none'}."
    for title, key, least in (("Brownfields", "brownfield", 1), ("Known fibre", "fibre", 0)):
        graded = (each for each in parcels if each[key] is not None and each[key] >= least)
        grades = _grouped((f"grade {each[key]}", each["label"]) for each in graded)
        yield title, f"{title}: {grades}."
    if listings := view["listings"]:
        lots = ", ".join(f"{each['parcel']} at {each['reserve']}" for each in listings)
        yield "Listed for auction", f"Listed for auction: {lots}."
    if "talk" in view:
        yield from _pledges(view["talk"], scene.seat)


def free_parcels(view: View) -> list[str]:
    parcels = view["parcels"]
    return [each["label"] for each in parcels if each["owner"] is None and each["terrain"] != "hub"]


def parcel_text(view: View, label: str) -> str:
    parcel = view["parcels"][LABELS.index(label)]
    facts = [parcel["terrain"]]
    facts += [f"fibre {parcel['fibre']}"] * (parcel["fibre"] is not None)
    facts += [f"with a {parcel['service']} pod"] * (parcel["service"] is not None)
    return f"{label} ({', '.join(facts)})"


def _goods(amounts: dict[str, int]) -> str:
    return ", ".join(f"{good} {amount}" for good, amount in amounts.items())


def _grouped(pairs: Iterable[tuple[str, str]]) -> str:
    groups: dict[str, list[str]] = {}
    for name, label in sorted(pairs):
        groups.setdefault(name, []).append(label)
    return "; ".join(f"{name} at {' '.join(labels)}" for name, labels in groups.items()) or "none"


def _pledges(talk: dict[str, Any], observer: int) -> Iterator[tuple[str, str]]:
    def term(said: dict[str, Any]) -> str:
        return said["term"] + ("" if said["rival"] is None else f" to {NAMES[said['rival']]}")

    for seat, name in enumerate(NAMES):
        pledged = [term(e) for e in talk["pledges"] if e["seat"] == seat and e["kept"] is None]
        asked = [e["term"] for e in talk["asks"] if (e["seat"], e["rival"]) == (seat, observer)]
        kept, broken = talk["kept"][seat], talk["broken"][seat]
        parts = [f"has kept {kept} pledges and broken {broken}"] * bool(kept + broken)
        parts += [f"pledges {', '.join(pledged)}"] * bool(pledged)
        parts += [f"asks you for {', '.join(asked)}"] * bool(asked)
        if parts:
            yield f"Pledges and requests of {name}", f"{name} {'; '.join(parts)}."
