"""How soon a command shows on a screen in a full room, and whether the room's clock keeps time.

A host, 50 spectators and three players each have a process of their own kind. The fourth player
has the real window, off screen, at 60 frames a second. Throughout the markets each rival enters
and withdraws a quote, and a delay runs from its command to the first frame that shows the quote.
"""

import argparse
import asyncio
import json
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time

import numpy as np
from websockets.asyncio.client import connect

from gridfound_env import Game
from gridfound_env.game.game import engine_of
from gridfound_env.players.lookup import find_player
from gridfound_env.rooms.client import Client
from gridfound_env.rooms.program import rehearse

RIVALS = (1, 2, 3)


def spectate(url, count):
    async def one():
        async with connect(url, proxy=None, max_size=None) as room:
            await room.send(json.dumps({"type": "hello", "version": 1}))
            async for message in room:
                json.loads(message)

    async def everyone():
        await asyncio.gather(*(one() for _ in range(count)), return_exceptions=True)

    asyncio.run(everyone())


def hurry_to_markets(client, seat):
    """Returns whether a market is open."""
    view = client.view()
    if view["phase"] == "market":
        return True
    if client.timing().playing and not (client.unanswered or client.timing().ready):
        if view["phase"] == "grant":
            free = (p for p in view["parcels"] if p["owner"] is None and p["terrain"] != "hub")
            client.command(seat, "claim", {"parcel": next(free)["label"]})
        elif view["phase"] == "shift":
            client.command(seat, "end_shift", {})
        else:
            client.proceed(hurry=True)
    return False


def play_rivals(url, commands):
    """Each bids 1, which trades nothing, or withdraws, two or three times a second."""
    clients, due, chance = {seat: Client(url) for seat in RIVALS}, {}, random.Random(0)
    for seat, client in clients.items():
        client.take_seats([seat])
    while not any(client.failure for client in clients.values()):
        for seat, client in clients.items():
            client.update(0)
            view, now = client.view(), time.monotonic()
            is_open = hurry_to_markets(client, seat) and view["seconds_left"] > 1
            if is_open and now > due.get(seat, 0) and not client.unanswered:
                due[seat], enters = (
                    now + chance.uniform(0.3, 0.5),
                    not view["founders"][seat]["quote"],
                )
                order = ("buy", {"price": 1, "quantity": 1}) if enters else ("withdraw", {})
                if client.command(seat, *order) is None:
                    commands.put((seat, enters, now))
                    client.update(0)
        time.sleep(0.005)


def watch(url, adviser, commands, seconds):
    """The delays, and how far each market's clock fell behind the wall's. Both are in seconds."""
    from gridfound_env.window.room import RoomPlay
    from gridfound_env.window.window import FPS, Window

    delays, unseen, drifts, timed = [], [], {}, 0.0
    with Window((1280, 720)) as window, Client(url) as client:
        client.take_seats([0])
        app, starts = RoomPlay(client, adviser), {}
        while timed < seconds and not client.failure:
            window.frame(app, passed := window.clock.tick(FPS) / 1000)
            view, now = app.match.view, time.monotonic()
            while not commands.empty():
                unseen.append(commands.get())
            for seat, enters, given in unseen[:]:
                if bool(view["founders"][seat]["quote"]) == enters:
                    unseen.remove((seat, enters, given))
                    delays.append(now - given)
            if hurry_to_markets(client, 0) and view["seconds_left"]:
                timed += passed
                bell = now + view["seconds_left"]
                # The view changes ten times a second, so the earliest of a second is the clock's.
                key = app.match.timing.stage, int(view["seconds_left"])
                drifts[key] = min(drifts.get(key, np.inf), bell - starts.setdefault(key[0], bell))
        return delays, list(drifts.values()), client.roster.spectators


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spectators", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=60, help="of open markets (default: 60)")
    arguments = parser.parse_args()
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    game = Game(0)
    adviser = find_player("cooperative", engine_of(game).ruleset)
    rehearse(game, adviser)
    spawn = multiprocessing.get_context("spawn")
    command = [
        sys.executable,
        "-m",
        "gridfound_agents",
        "host",
        "--port=0",
        "--people=4",
        "--seed=0",
    ]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as host,
    ):
        url, commands = host.stdout.readline().split()[-1], spawn.SimpleQueue()
        others = [
            spawn.Process(target=spectate, args=(url, arguments.spectators), daemon=True),
            spawn.Process(target=play_rivals, args=(url, commands), daemon=True),
        ]
        try:
            for each in others:
                each.start()
            delays, drifts, spectators = watch(url, adviser, commands, arguments.seconds)
        finally:
            for each in (*others, host):
                each.kill()
    median, p99, worst = 1000 * np.percentile(delays, [50, 99, 100])
    print(f"4 players, {spectators} spectators, {len(delays)} commands")
    print(f"Command to a rival's screen: median {median:.0f} ms, p99 {p99:.0f}, most {worst:.0f}")
    print(f"A market's clock is at most {1000 * np.abs(drifts).max():.0f} ms off the wall's")


if __name__ == "__main__":
    main()
