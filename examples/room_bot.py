"""A bot for a room, with nothing but websockets and JSON. docs/protocol.md has the messages.

python examples/room_bot.py ws://127.0.0.1:19830 [PASSWORD]
"""

import itertools
import json
import sys

from websockets.sync.client import connect


def choose(view, seat, legal):
    """Claim a parcel, put a power pod on it, pitch, and sell what is spare."""
    wishes = ["pass", *legal]
    if view["phase"] == "grant":
        wishes = [name for name in legal if name.startswith("parcel:")] + wishes
    elif view["phase"] == "market":
        wishes = [name for name in legal if name.startswith("sell:")] + wishes
    elif view["phase"] == "shift" and "rover" in view:
        mine = [each for each in view["parcels"] if each["owner"] == seat and not each["service"]]
        empty = [f"parcel:{each['label']}" for each in mine]
        if view["rover"]["towing"]:
            wishes = ["deploy", *empty, *wishes]
        elif not view["rover"]["destination"]:
            wishes = ["pod:power"] * bool(empty) + ["pitch", "parcel:C5", *wishes]
    return next(name for name in wishes if name in legal)


def main(url, password=""):
    ids, view = itertools.count(1), {}
    with connect(url, proxy=None, max_size=16 * 2**20) as room:
        room.send(
            json.dumps({"type": "hello", "version": 1, "password": password, "program": True})
        )
        room.send(json.dumps({"type": "claim", "id": next(ids), "name": "Bot"}))
        for message in map(json.loads, room):
            if message["type"] == "update":
                view |= message["view"]
            elif message["type"] == "reply" and message["refusal"]:
                print("Refused:", message["refusal"])
            elif message["type"] == "ask":
                action = choose(view, message["seat"], message["legal"])
                answer = {"seat": message["seat"], "number": message["number"], "action": action}
                room.send(json.dumps({"type": "answer", "id": next(ids), **answer}))
    print("Valuations:", view["result"] and view["result"]["valuations"])


if __name__ == "__main__":
    main(*sys.argv[1:])
