"""What happened since a seat's last prompt, and what was said, within the room that is left."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..game.moves import Event
from .scene import NAMES
from .sizes import quoted, strange_tokens, tokens

# Events that are left out are in the position, or only lead up to one of these.
_WORDS = {
    "grant": "{seat} claimed {parcel}",
    "land_sale": "{buyer} bought {parcel} for {price}",
    "unsold": "{parcel} was not sold",
    "deploy": "{seat} installed {service} at {parcel}",
    "lift": "{seat} lifted the pod at {parcel}",
    "finding": "{seat} found fibre {fibre} at {parcel}",
    "bounty": "{seat} caught the packet for {credits}",
    "lost_pod": "{seat} lost a pod in tow",
    "cooling_fire": "The pod at {parcel} burned",
    "overflow": "{seat} had no room for {units} {good}",
    "proposal": "{seller} offered {buyer} {quantity} {good} at {price}",
    "contract": "{buyer} accepted {quantity} {good} at {price} from {seller}",
    "contract_failed": "A contract between {buyer} and {seller} failed",
    "transfer": "The regulator changed the cash of {seat} by {credits}",
    "remark": "{text}",
}
_OWN_WORDS = {"pitch": "{seat} pitched for {credits}", "punt": "{seat} punted for {credits}"}
# Events that share these values make one line.
_TOGETHER = {"trade": ("buyer", "seller", "good"), "site": ("seat",), "survey": ("seat",)}
_GIFTS = ("credits", "coolant", "power", "hardware")
_NAMES: dict[object, str] = dict(enumerate(NAMES))
_NAMES |= {"depot": "the depot", None: "the district"}
_PEOPLE = ("seat", "buyer", "seller")
# A message is cut no shorter than this many tokens, or it is left out.
_LEAST_QUOTE = 20
_LEFT_OUT = 12


class Line(NamedTuple):
    text: str
    is_urgent: bool  # it concerns the reader, or everyone


def news(events: Sequence[Event], seat: int, room: int) -> list[str]:
    """If not all fits, rivals' doings go before the seat's own, and older before newer."""
    lines = list(_lines(events, seat))
    kept, room = set(), room - _LEFT_OUT
    for index in sorted(range(len(lines)), key=lambda at: (not lines[at].is_urgent, -at)):
        if (cost := tokens(lines[index].text) + 2) <= room:
            kept.add(index)
            room -= cost
    more = [f"({len(lines) - len(kept)} more left out)"] * (len(kept) < len(lines))
    return [f"{lines[index].text}." for index in sorted(kept)] + more


def _lines(events: Sequence[Event], seat: int) -> Iterator[Line]:
    runs: dict[tuple[Any, ...], list[Event]] = {}
    for index, event in enumerate(events):
        keys = [event[key] for key in _TOGETHER.get(event["event"], ())] or [index]
        runs.setdefault((event["event"], event["quarter"], *keys), []).append(event)
    for run in runs.values():
        people = [run[0][key] for key in _PEOPLE if key in run[0]]
        if text := _words(run, seat):
            text = text if text.startswith(NAMES) else text[0].upper() + text[1:]
            yield Line(text, seat in people or not people)


def _words(run: list[Event], seat: int) -> str | None:
    event, kind = run[0], run[0]["event"]
    names = _NAMES | {seat: "you"}
    values = event | {key: names[event[key]] for key in _PEOPLE if key in event}
    who, is_own = values.get("seat"), event.get("seat") == seat
    if kind == "trade":
        mean = round(sum(each["price"] for each in run) / len(run))
        return "{seller} sold {buyer} {} {good} at {}".format(len(run), mean, **values)
    if kind == "site":
        return f"{who} made {_output(run, is_own)}"
    if kind == "survey" and not is_own:
        return f"{who} surveyed {' '.join(each['parcel'] for each in run)}"
    if kind in ("shift", "upkeep"):
        good = "coolant" if kind == "shift" else "power"
        return f"{who} lacked {short} {good}" if (short := event[f"{good}_short"]) else None
    if kind == "incident":
        return None if event[kind] == "none" else f"incident: {event[kind].replace('_', ' ')}"
    if kind == "personal_event":
        changes = ", ".join(f"{event[key]:+} {key}" for key in _GIFTS if event[key])
        return f"{event[kind].replace('_', ' ')} for {who}: {changes or 'no change'}"
    if kind == "pledge_due":
        term = event["kind"] + (f":{event['good']}" if event["good"] else "")
        return f"{who} {'kept' if event['kept'] else 'broke'} a pledge of {term}"
    words = _WORDS.get(kind) or (_OWN_WORDS.get(kind) if is_own else None)
    return words and words.format(**values)


def _output(sites: list[Event], is_own: bool) -> str:
    made: dict[str, int] = {}
    for site in sites:
        made[site["service"]] = made.get(site["service"], 0) + site["output"]
    idle = [site["parcel"] for site in sites if is_own and not site["powered"]]
    text = ", ".join(f"{units} {good}" for good, units in made.items())
    return text + f", with no power at {' '.join(idle)}" * bool(idle)


def chat(messages: Sequence[Event], room: int) -> list[str]:
    """The newest that fit. Each speaker has a share of the room, so none can drown another."""
    speakers = [[m for m in messages if m["seat"] == each] for each in range(len(NAMES))]
    speakers = sorted(filter(None, speakers), key=lambda said: sum(len(m["text"]) for m in said))
    lines, room = {}, room - _LEFT_OUT
    for place, said in enumerate(speakers):
        share = room // (len(speakers) - place)
        room -= share
        for message in reversed(said):
            to = "all" if message["to"] is None else f"{NAMES[message['to']]} in private"
            start = f"> Quarter {message['quarter']}, {NAMES[message['seat']]} to {to}: "
            if (left := share - tokens(start) - 2) < _LEAST_QUOTE:
                break
            text = quoted(message["text"], left)
            lines[id(message)], share = start + text, left - strange_tokens(text)
        room += share
    more = [f"({len(messages) - len(lines)} more left out)"] * (len(lines) < len(messages))
    return [lines[id(each)] for each in messages if id(each) in lines] + more
