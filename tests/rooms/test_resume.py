"""`gridfound host` and its files: each seat, secret and game stays its owner's through a crash."""

import argparse
import contextlib
import os
import re
import shutil
import stat
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest

from gridfound_agents.cli import host, main, play
from gridfound_env import Replay
from gridfound_env.plumbing.notices import Notice
from gridfound_env.rooms import protocol
from gridfound_env.rooms.client import Client, RoomClosedError
from rooms.helpers import PATIENCE

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GRIDFOUND_ROOM_PASSWORD", raising=False)
    usual = os.umask(0o022)
    yield
    os.umask(usual)


def host_of(*words):
    host.add_arguments(parser := argparse.ArgumentParser())
    return host.Host(parser.parse_args(words))


@contextlib.contextmanager
def hosting(*words):
    """Yields the room's address once its host has printed all that it opens with."""
    room, port, stop, running = host_of("--port", "0", *words), Future(), Event(), Event()
    with ThreadPoolExecutor(1) as pool:
        serving = pool.submit(room.serve, port.set_result, lambda: running.set() or stop.is_set())
        try:
            assert running.wait(PATIENCE)
            yield f"ws://127.0.0.1:{port.result()}"
        finally:
            stop.set()
    serving.result()


def settled(client, kind, *values):
    client.request(kind, *values)
    client.wait_until(lambda: not client.unanswered)


def crashed(*words, started=True, password="sesame", then=lambda ann, bob: None):
    """Leaves a.json as a kill would. Returns the tokens of Ann, in seat 0, and Bob, in seat 2."""
    with (
        hosting("--save", "live.json", "--password", password, *words) as url,
        Client(url, password) as ann,
        Client(url, password) as bob,
    ):
        ann.take_seats([0], ["Ann"])
        bob.take_seats([2], ["Bob"])
        if started:
            settled(ann, protocol.Start)
        then(ann, bob)
        # A reply may overtake the checkpoint of its own frame, but not that of the one before.
        settled(ann, protocol.Proceed, 10**6)
        for ending in ("json", "json.keys"):
            shutil.copy(f"live.{ending}", f"a.{ending}")
        return ann.welcome.token, bob.welcome.token


def spare_tokens(capsys):
    return dict(re.findall(r"seat (\d): reserved.* --token (\w+)", capsys.readouterr().out))


@pytest.mark.parametrize("started", [True, False])
def test_after_a_crash_each_token_opens_its_own_seat_and_nothing_else_does(started):
    anns, bobs = crashed(started=started)
    with hosting("--resume", "a.json") as url:
        with Client(url, token=bobs) as bob, Client(url, "sesame") as stranger:
            assert (bob.seats, bob.moderates, bob.welcome.token) == ([2], False, bobs)
            assert bob.roster.status == ("resume" if started else "lobby")
            with pytest.raises(ValueError, match="seat 0 is taken or reserved"):
                stranger.take_seats([0])
        with Client(url, token=anns) as ann:
            assert (ann.seats, ann.moderates, ann.names[::2]) == ([0], True, ["Ann", "Bob"])


def test_a_token_outlasts_resumes_that_its_owner_misses_until_a_spare_is_used(capsys):
    anns, bobs = crashed()
    with hosting("--resume", "a.json"):
        pass
    capsys.readouterr()
    with hosting("--resume", "a.json") as url:
        spare = spare_tokens(capsys)
        with Client(url, token=bobs) as bob, Client(url, token=spare["0"]) as ann:
            assert (ann.seats, bob.seats) == ([0], [2])
        for void in (anns, spare["2"]):
            with pytest.raises(RoomClosedError, match="the token is unknown"):
                Client(url, token=void)


def test_join_with_an_unknown_token_takes_no_seat(capsys):
    crashed(password="")
    with hosting("--resume", "a.json") as url:
        assert main(["join", url, "--policy", "broker", "--token", "0" * 32]) == 2
        assert "no seat for that token" in capsys.readouterr().err
        assert main(["join", url, "--policy", "broker"]) == 2
        assert "seats 0, 2: reserved" in capsys.readouterr().err


@pytest.mark.parametrize(("given", "opens"), [((), "sesame"), (("--password", "new"), "new")])
def test_a_resumed_room_has_its_password_which_no_file_holds(given, opens):
    tokens = crashed()
    stored = Path("a.json").read_text() + Path("a.json.keys").read_text()
    assert not any(secret in stored for secret in ("sesame", *tokens))
    with hosting("--resume", "a.json", *given) as url:
        with pytest.raises(RoomClosedError, match="the password is wrong"):
            Client(url)
        with Client(url, opens):
            pass


def test_a_resumed_room_has_its_clocks_its_ai_and_its_chat_with_those_who_heard_it():
    def talk_and_change_hands(ann, bob):
        settled(ann, protocol.Say, 0, "for Bob", 2)
        settled(bob, protocol.Release, 2)
        with Client(ann.url, "sesame") as heir:
            heir.take_seats([2])
            heirs.append(heir.welcome.token)

    heirs = []
    anns, _ = crashed(
        "--no-clock", "--keep-chat", "--opponents", "random", then=talk_and_change_hands
    )
    with (
        hosting("--resume", "a.json") as url,
        Client(url, token=anns) as ann,
        Client(url, token=heirs[0]) as heir,
    ):
        assert [each["text"] for each in ann.view()["chat"]] == ["for Bob"]
        assert heir.seats == [2] and not heir.view()["chat"] and not heir.timing().timed
        assert "for Bob" not in str(heir.news())
        settled(ann, protocol.Release, 0)
        assert ann.labels[0] == "random"


def test_a_resumed_room_has_its_port_and_certificate_and_says_that_it_is_off_the_network():
    """Nothing listens here."""
    crashed()
    keys = Path("a.json.keys")
    port = int(re.search(r'"port": (\d+)', keys.read_text())[1])
    keys.write_text(keys.read_text().replace('"lan": false', '"lan": true'))
    with pytest.warns(Notice, match="give --lan again"):
        room = host_of("--resume", "a.json")
    assert (room.address, vars(room)["_arguments"].port) == ("127.0.0.1", port)
    keys.write_text(keys.read_text().replace('"lan": true', '"lan": false'))
    keys.write_text(keys.read_text().replace('"cert": null', '"cert": "gone.pem"'))
    with pytest.raises(ValueError, match=r"cannot use gone\.pem"):
        host_of("--resume", "a.json")


@pytest.mark.parametrize("stale_keys", [False, True])
def test_a_checkpoint_of_1_1_opens_with_a_new_password_and_new_tokens(stale_keys, capsys):
    if stale_keys:
        crashed(password="")
    Path("a.json").write_bytes((FIXTURES / "room-1.1.replay.json").read_bytes())
    capsys.readouterr()
    with pytest.warns(Notice, match="has no keys"), hosting("--resume", "a.json") as url:
        spare = spare_tokens(capsys)
        with pytest.raises(RoomClosedError, match="the password is wrong"):
            Client(url)
        with Client(url, token=spare["0"]) as ann:
            view = ann.view()
            assert (list(spare), ann.seats, ann.names[0]) == (["0", "2"], [0], "Ann")
            assert (view["quarter"], view["phase"], view["moment"]) == (2, "market", 4707)
            assert [each["cash"] for each in view["founders"]] == [1250, 114, 1250, 948]
    assert Replay.load("a.json").players == ("person", "systems", "program", "frontier")
    assert os.name == "nt" or stat.S_IMODE(os.stat("a.json").st_mode) == 0o600


def test_keys_of_version_1_open():
    for ending in ("json", "json.keys"):
        shutil.copy(FIXTURES / f"room-keys-v1.{ending}", f"a.{ending}")
    with hosting("--resume", "a.json") as url, Client(url, token="2" * 32) as bob:
        assert (bob.seats, bob.names[2], bob.timing().timed) == ([2], "Bob", False)
        with Client(url, "sesame") as spectator:
            assert spectator.roster.moderator == 0


@pytest.mark.parametrize("damage", [("}\n", ""), ('"version": 1', '"version": 2'), ("  2\n", "0")])
def test_damaged_keys_are_refused_and_left_alone(damage, capsys):
    shutil.copy(FIXTURES / "room-keys-v1.json", "a.json")
    text = (FIXTURES / "room-keys-v1.json.keys").read_text().replace(*damage)
    Path("a.json.keys").write_text(text)
    assert main(["host", "--resume", "a.json"]) == 2
    assert "a.json.keys" in capsys.readouterr().err and Path("a.json.keys").read_text() == text


@pytest.mark.skipif(os.name == "nt", reason="its files have no modes")
def test_only_the_owner_can_read_a_checkpoint_or_its_keys():
    crashed()
    for name in ("live.json", "live.json.keys"):
        assert stat.S_IMODE(os.stat(name).st_mode) == 0o600


def test_two_hosts_that_start_in_one_second_leave_two_games(monkeypatch):
    monkeypatch.setattr("time.strftime", lambda *_: "20270105-193000")
    rooms = [host_of("--port", "0", "--people", "0") for _ in range(2)]
    for each in rooms:
        each.serve(lambda port: None, lambda each=each: each.room.has_begun)
    seeds = {Replay.load(each).seed for each in Path().glob("*.replay.json")}
    assert seeds == {each.room.session.game.seed for each in rooms} and len(seeds) == 2


def test_play_leaves_a_rooms_game_to_its_owners(capsys):
    for ending in ("json", "json.keys"):
        shutil.copy(FIXTURES / f"room-keys-v1.{ending}", f"gridfound-1.replay.{ending}")
    assert vars(play)["_latest_game"]() is None
    assert main(["play", "--resume", "gridfound-1.replay.json"]) == 2
    assert "gridfound host --resume" in capsys.readouterr().err


def test_a_game_does_not_go_on_without_its_regulator(capsys):
    Path("tax.py").write_text("def tax(features):\n    return 0 * features.cash - 5\n")
    crashed("--regulator", "tax.py:tax")
    before = Path("a.json").read_bytes()
    assert main(["host", "--resume", "a.json"]) == 2
    assert "name it again with --regulator" in capsys.readouterr().err
    assert Path("a.json").read_bytes() == before
    room = host_of("--resume", "a.json", "--regulator", "tax.py:tax").room
    assert room.replay().moves == Replay.load("a.json").moves


def test_a_client_whose_seats_are_gone_is_told_and_takes_none_in_another_game():
    with contextlib.ExitStack() as stack:
        with hosting() as url:
            client = stack.enter_context(Client(url))
            client.take_seats([2])
        client.wait_until(lambda: client.host_has_stopped)
        with hosting("--port", url.rpartition(":")[2]), pytest.raises(RoomClosedError) as end:
            client.wait_until(lambda: False)
    assert "no longer knows this client" in str(end.value) and not list(Path().iterdir())
