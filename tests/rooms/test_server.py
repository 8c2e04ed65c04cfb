"""A room on loopback: who gets in, who is dropped, and whole games among processes."""

import asyncio
import contextlib
import json
import re
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import Future
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import connect

from gridfound_agents.cli import host, main
from gridfound_env import Game, Replay
from gridfound_env.rooms import program, protocol, server
from gridfound_env.rooms.client import Client, RoomClosedError
from gridfound_env.rooms.keys import Password
from gridfound_env.window.window import Window
from render.helpers import Hands
from rooms.helpers import PATIENCE, room_of

TABLE = ["cooperative", "systems", "broker", "frontier"]
HELLO = {"type": "hello", "version": 1}
BOT = Path(__file__).parents[2] / "examples" / "room_bot.py"


@contextlib.contextmanager
def serving(room, password=""):
    """Yields the room's address, and the lines that its host is told."""
    port, stop, told = Future(), threading.Event(), []
    run = server.RoomServer(room, Password.of(password) if password else None, told.append).run
    thread = threading.Thread(
        target=lambda: asyncio.run(run(server.LOOPBACK, 0, port.set_result, stop.is_set))
    )
    thread.start()
    try:
        yield f"ws://127.0.0.1:{port.result(PATIENCE)}", told
    finally:
        stop.set()
        thread.join(PATIENCE)


def farewell(url, *messages):
    """The code and the reason with which the room ends a connection that sends these."""
    with connect(url, proxy=None, max_queue=None) as line, pytest.raises(ConnectionClosed) as end:
        for message in messages:
            line.send(message if isinstance(message, str | bytes) else json.dumps(message))
        for _ in range(2000):
            line.recv(PATIENCE)
    return line.close_code, line.close_reason or str(end.value)


def test_a_bad_client_is_dropped_with_a_reason_and_the_others_play_on(monkeypatch):
    monkeypatch.setattr(server, "HELLO_SECONDS", 2)
    with serving(room_of()) as (url, told), Client(url) as player:
        player.take_seats([0])
        flood = [{"type": "pause", "id": number} for number in range(1, 1500)]
        for messages, code, reason in (
            (["not JSON"], 1008, "malformed"),
            ([b"\x80\x04pickle"], 1008, "malformed"),
            (['{"a":' + "[" * 8000], 1008, "malformed"),
            ([HELLO | {"version": 2}], 1008, "speaks version 1"),
            ([{"type": "start", "id": 1}], 1008, "must be a hello"),
            ([HELLO, {"type": "claim", "id": 1, "seat": 4}], 1008, "$.seat"),
            ([HELLO, {"type": "checkpoint", "id": 1, "path": "a"}], 1008, "unknown field"),
            ([HELLO, " " * 8193], 1009, "8192"),
            ([HELLO, *flood], 1008, "flooding"),
            ([], 1008, "no hello"),
        ):
            assert (ending := farewell(url, *messages))[0] == code and reason in ending[1]
        with pytest.raises(InvalidStatus, match="403"):
            connect(url, proxy=None, origin="https://example.org")
        player.request(protocol.Start)
        player.wait_until(lambda: player.roster.status == "playing")
        assert player.seats == [0] and sum("dropped" in line for line in told) == 10


def test_a_client_that_never_reads_is_dropped_and_its_seat_is_reserved(monkeypatch):
    monkeypatch.setattr(server, "PING_SECONDS", 0.5)
    monkeypatch.setattr(server, "PONG_SECONDS", 2)
    with serving(room_of()) as (url, told), Client(url) as player:
        # With a full queue the library reads no more from its socket.
        with connect(url, proxy=None, max_queue=1, ping_interval=None, close_timeout=0) as deaf:
            deaf.send(json.dumps(HELLO))
            deaf.send(json.dumps({"type": "claim", "id": 1, "seat": 1}))
            player.wait_until(lambda: player.roster.seats[1].state == "away")
        assert told == ["a client was dropped: keepalive ping timeout"]


def test_connections_and_spectators_are_limited(monkeypatch):
    monkeypatch.setattr(server, "MAX_FROM_ONE_ADDRESS", 3)
    monkeypatch.setattr("gridfound_env.rooms.room.MAX_SPECTATORS", 1)
    monkeypatch.setattr("gridfound_env.rooms.room.STANDING_SECONDS", 0)
    with (
        serving(room_of()) as (url, _),
        Client(url),
        connect(url, proxy=None),
        connect(url, proxy=None) as third,
    ):
        with pytest.raises((OSError, WebSocketException)):
            connect(url, proxy=None)
        third.send(json.dumps(HELLO))
        with pytest.raises(ConnectionClosed, match="spectators already"):
            for _ in range(10):
                third.recv(PATIENCE)


def test_a_wrong_password_is_slowed_and_a_token_brings_back_the_newest_connection(monkeypatch):
    naps, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda s: naps.append(s) or sleep(0 if s == 1 else s))
    with serving(room_of(), "sésame") as (url, _):
        for guess in ({}, {"password": "sesame"}, {"token": "0" * 32}):
            with pytest.raises(RoomClosedError, match="the password is wrong"):
                Client(url, **guess)
        assert naps.count(1) == 3
        with Client(url, "sésame") as old:
            old.take_seats([1, 3])
            with Client(url, token=old.welcome.token) as new:
                assert new.seats == [1, 3]
                with pytest.raises(RoomClosedError, match="a newer connection"):
                    old.wait_until(lambda: False)


def test_it_listens_on_loopback_and_beyond_that_only_with_a_password(tmp_path, monkeypatch, capsys):
    """Nothing listens here: the server is a stand-in."""
    served = []

    async def run(self, address, port, listening, stopping, tls):
        served.append((address, vars(self)["_password"]))
        listening(port)

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GRIDFOUND_ROOM_PASSWORD", raising=False)
    monkeypatch.setattr(server.RoomServer, "run", run)
    monkeypatch.setattr(socket, "gethostbyname_ex", lambda name: (name, [], ["192.0.2.7"]))
    assert main(["host"]) == main(["host", "--lan"]) == main(["host", "--lan"]) == 0
    assert served[0] == ("127.0.0.1", None)
    out, err = capsys.readouterr()
    made_up = re.findall(rf"gridfound join ws://192.0.2.7:{host.PORT} --password (\w{{10}})\n", out)
    assert [served[1][1].matches(each) for each in made_up] == [True, False]
    assert "without --cert" in err and not list(tmp_path.iterdir())


@pytest.fixture
def spawn(tmp_path):
    processes = []

    def start(*words):
        program = [] if words[0] == BOT else ["-m", "gridfound_agents"]
        command = [sys.executable, *program, *map(str, words)]
        processes.append(subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True))
        return processes[-1]

    # Ending them ends any wait for their output.
    (deadline := threading.Timer(5 * PATIENCE, lambda: [p.kill() for p in processes])).start()
    yield start
    deadline.cancel()
    for process in processes:
        with process:
            process.kill()


def address_of(hosting):
    return hosting.stdout.readline().split()[4]


def test_four_processes_finish_a_game_and_its_replay_gives_their_result(spawn, tmp_path):
    game = ["--treaties", "--rule", "quarters=2", "--no-clock", "--save", "a.json"]
    hosting = spawn("host", "--port", 0, "--people", 4, "--password", "pw", *game)
    url = address_of(hosting)
    joins = [
        ("join", url, "--password", "pw", "--policy", p) for p in ("champion", "random", "broker")
    ]
    clients = [spawn(BOT, url, "pw"), *(spawn(*words) for words in joins)]
    outputs = [each.communicate()[0] for each in (*clients, hosting)]
    assert [each.returncode for each in (*clients, hosting)] == [0] * 5
    replay = Replay.load(tmp_path / "a.json")
    assert replay.game().is_over and replay.players == ("program",) * 4
    assert outputs[0] == f"Valuations: {list(replay.result.valuations)}\n"
    worths = ", ".join(f"{each:,}" for each in replay.result.valuations)
    assert all(worths in each for each in outputs[1:4])
    assert replay.game().view(0)["founders"][replay.names.index("Bot")]["sites"]["power"]


def test_after_a_killed_host_and_a_killed_client_the_game_is_the_one_that_was_begun(
    spawn, tmp_path
):
    """Every seat's player is also its cover, so the end is known."""
    options = ["--people", 2, "--no-clock"]
    hosting = spawn(
        "host", "--port", 0, "--seed", 5, "--rule", "quarters=3", "--save", "a.json", *options
    )
    url = address_of(hosting)
    other = spawn("join", url, "--policy", "systems", "--seat", 1)

    def play_until(reached):
        while True:
            client.wait_until(lambda: client.asks or client.view()["result"])
            if reached(client.view()):
                return
            ask = client.asks.pop()
            action = client.restored(ask.position).suggest(0, "cooperative")
            client.request(protocol.Answer, 0, ask.number, action)

    with Client(url, program=True) as client:
        client.take_seats([0])
        play_until(lambda view: (view["quarter"], view["phase"]) == (2, "market"))
        hosting.kill()
        hosting.wait()
        client.asks.clear()
        hosting = spawn("host", "--resume", "a.json")
        play_until(lambda view: True)
        assert (client.view()["quarter"], client.view()["phase"]) == (2, "grant")
        play_until(lambda view: view["quarter"] == 3)
        other.kill()
        play_until(lambda view: view["result"])
        assert client.roster.seats[1].state == "covered"
    assert hosting.wait(PATIENCE) == 0
    expected = Replay.record(TABLE, 5, rules={"quarters": 3})
    replay = Replay.load(tmp_path / "a.json")
    assert replay.result == expected.result and replay.players[0] == "program"
    assert re.fullmatch(r"program \(\d+ by systems\)", replay.players[1])
    assert f"seat 1: played by {replay.players[1]}" in hosting.stdout.read()
    assert [each.name for each in tmp_path.iterdir()] == ["a.json"]


@pytest.mark.skipif(not shutil.which("openssl"), reason="it makes the certificate")
def test_tls_and_a_classic_game(spawn, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout k.pem -out c.pem -subj /CN=room"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*make.split(), *names], check=True, capture_output=True, timeout=PATIENCE)
    game = ["--charter", "classic-beginner", "--no-clock", "--save", "a.json"]
    hosting = spawn("host", "--port", 0, "--people", 1, "--cert", "c.pem", "--key", "k.pem", *game)
    join = ["join", address_of(hosting), "--policy", "computer"]
    assert main(join) == 2 and "CERTIFICATE_VERIFY_FAILED" in capsys.readouterr().err
    assert main([*join, "--ca", "c.pem"]) == hosting.wait(PATIENCE) == 0
    assert f"Seat {Replay.load('a.json').result.winner} wins" in capsys.readouterr().out


def test_join_tells_a_slow_player_of_its_passes(tmp_path, monkeypatch, capsys):
    """The room's clock runs past the limit while the first answer is being thought out."""
    room = room_of(Game(3, rules={"quarters": 1}), people=1)
    update, answer, leaps, leapt = room.update, vars(program)["_answer"], [], threading.Event()

    def on_a_made_up_clock(seconds):
        update(leap := leaps.pop() if leaps else 0)
        if leap:
            leapt.set()

    def slow_at_first(*given):
        if not leapt.is_set():
            leaps.append(22)
            assert leapt.wait(PATIENCE)
        return answer(*given)

    room.update = on_a_made_up_clock
    monkeypatch.setattr(program, "_answer", slow_at_first)
    with serving(room) as (url, _):
        assert main(["join", url, "--policy", "broker", "--seat", "2"]) == 0
    out, err = capsys.readouterr()
    assert "seat 2 answered too late" in err and "Seat 2: 1 late" in out
    assert room.replay().players[2] == "program (1 late)"


def test_a_mistake_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with serving(room_of(Game(0))) as (url, _), Client(url) as owner:
        owner.take_seats([2])
        port = url.rpartition(":")[2]
        for words, cause in (
            (["join", "127.0.0.1", "--policy", "random"], "ws://HOST:PORT"),
            (["join", url, "--policy", "random", "--seat", "1", "2"], "seat 2 is taken"),
            (["join", url, "--policy", "classic-champion"], "was made for GridfoundClassic"),
            (["join", url, "--watch", "--seat", "1"], "a spectator has no seat"),
            (["host", "--port", port], "address already in use"),
            (["host", "--cert", "none.pem"], "cannot use none.pem"),
            (["host", "--resume", "none.json"], "none.json"),
        ):
            assert main(words) == 2 and cause in capsys.readouterr().err
        owner.update(0)
        owner.wait_until(lambda: owner.roster.seats[1].state == "free")


def test_the_start_screen_hosts_a_room_that_a_second_window_joins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")

    def settle(hands, condition):
        hands.app.client.wait_until(condition)
        hands.wait(0)

    def mistype_then_host(hands):
        if not hands.app.trouble:
            hands.press("j")
            hands.write("ws://")
            return hands.press("return")
        assert "ws://HOST:PORT" in hands.read()
        hands.press("escape", "h")

    def moderate(hands):
        own = hands.app.client
        assert f"Others run: gridfound join {own.url}" in hands.read()
        hands.click("rename 0")
        hands.write("Zoe 2")
        hands.press("return")
        settle(hands, lambda: own.names[0] == "Zoe 2")
        scripts.append(lambda guest: visit(guest, own))
        assert main(["join", own.url, "--seat", "2"]) == 0

    def visit(hands, moderator):
        client = hands.app.client
        assert "Zoe 2 moderates, and will start everyone." in hands.read()
        moderator.request(protocol.Start)
        moderator.say(0, "your turn", 2)
        moderator.wait_until(lambda: not moderator.unanswered)
        # Of equals, the higher seat has the first grant.
        settle(hands, lambda: client.timing().playing and client.view()["chat"])
        assert "Zoe to Ivo, in private:\nyour turn" in hands.read()
        hands.click("C5")
        assert hands.app.match.message() and not client.unanswered
        hands.click("E9")
        moderator.wait_until(lambda: client.update(0) or moderator.view()["founders"][2]["parcels"])
        assert moderator.view()["founders"][2]["parcels"] == ["E9"]

    scripts = [mistype_then_host, mistype_then_host, moderate]
    monkeypatch.setattr(Window, "run", lambda window, app: scripts.pop(0)(Hands(app)))
    assert main(["play"]) == 0 and not scripts
    (path,) = tmp_path.glob("*.json")
    assert Replay.load(path).players == ("person", "systems", "person", "frontier")
