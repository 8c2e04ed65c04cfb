"""§9 of the manual, sentence by sentence, on a made-up clock."""

import json
import random

import msgspec
import pytest

from gridfound_env import Game, Replay
from gridfound_env.game.game import engine_of
from gridfound_env.rooms import protocol
from gridfound_env.rooms.protocol import (
    Answer,
    Checkpoint,
    Claim,
    Command,
    Pause,
    Proceed,
    Release,
    Rename,
    Say,
    Start,
)
from rooms.helpers import CALM, Guest, room_of, run


def started(*seats, **options):
    room = room_of(**options)
    guests = [Guest(room, seat) for seat in seats]
    assert guests[0].ask(Start) is None
    return room, *guests


def test_the_moderator_starts_and_pauses_everyone():
    room = room_of()
    first, second = Guest(room, 2), Guest(room, 0)
    room.update(100)
    assert (second.roster.status, second.roster.moderator, second.view["moment"]) == ("lobby", 2, 1)
    for kind in (Start, Pause, Checkpoint):
        assert second.ask(kind) == "only the moderator may do that"
    first.ask(Start)
    run(room, lambda view: view["phase"] == "market")
    first.ask(Pause)
    before = second.view
    room.update(100)
    assert (second.roster.status, second.view) == ("paused", before)
    assert second.command(0, "buy", price=5, quantity=1) == "the game is paused"
    first.ask(Start)
    room.update(1.05)
    assert second.view["seconds_left"] == pytest.approx(before["seconds_left"] - 1, abs=0.11)


def test_after_30_seconds_away_moderation_passes_to_a_connected_founder():
    room, first, second, third = started(0, 1, 2)
    spectator = Guest(room)
    room.leave(first.member), room.leave(second.member)
    room.update(29.9)
    assert spectator.roster.moderator == 0
    room.update(0.2)
    assert spectator.roster.moderator == 2
    first.connect()
    assert first.ask(Pause) and third.ask(Pause) is None


def test_a_lost_seat_is_covered_after_six_seconds_and_reserved_and_restored_as_it_stands():
    room, owner = started(0, timed=False)
    stranger = Guest(room)
    run(room, lambda view: view["to_act"] == [0])
    room.leave(owner.member)
    room.update(5.9)
    assert (stranger.roster.seats[0].state, stranger.view["to_act"]) == ("away", [0])
    room.update(0.2)
    assert stranger.roster.seats[0] == protocol.Place("", "cooperative", "covered", False)
    run(room, lambda view: view["phase"] == "production")
    assert stranger.ask(Claim, 0) == "seat 0 is taken or reserved"
    stands = room.session.game.view(0)
    owner.connect()
    assert owner.view == stands and stands["founders"][0]["parcels"]
    room.update(100)
    assert owner.view == stands and owner.mirror.timing().playing == (0,)


def test_a_released_seat_is_free_for_another_who_cannot_read_its_private_chat():
    room, owner, friend = started(0, 1)
    stranger = Guest(room)
    owner.ask(Say, 0, "a secret", 1)
    assert friend.ask(Release, 0) == stranger.ask(Release, 0) == "that seat is not yours"
    assert owner.ask(Release, 0) is None
    assert owner.view["founders"][0]["private"] is None
    assert stranger.ask(Claim, 0) is None
    assert b"a secret" not in b"".join(stranger.traffic) and friend.view["chat"]
    assert friend.ask(Release, 0)
    room.leave(stranger.member)
    assert friend.ask(Release, 0) is None


def test_an_ai_seat_is_open_for_three_quarters_and_later_only_while_paused():
    """With a founder in the room, its secrets would call for a pause sooner."""
    room = room_of(people=0)
    run(room, lambda view: (view["quarter"], view["phase"]) == (3, "account"))
    early, late = Guest(room, 1), Guest(room)
    run(room, lambda view: view["quarter"] == 4)
    assert late.ask(Claim, 2) == "after quarter 3 a seat is taken only while paused"
    early.ask(Pause)
    assert late.ask(Claim, 2) is None


def test_one_client_pools_its_seats_and_a_spectator_sees_what_is_public():
    room = room_of()
    both, other, spectator = Guest(room, 0, 2), Guest(room, 1), Guest(room)
    other.ask(Say, 1, "for 2", 2), other.ask(Say, 1, "for 3", 3), other.ask(Say, 1, "for all")
    for guest, seats, chat in ((both, [0, 2], ["for 2", "for all"]), (spectator, [], ["for all"])):
        assert [each["seat"] for each in guest.view["founders"] if each["private"]] == seats
        assert [each["text"] for each in guest.view["chat"]] == chat
    assert spectator.ask(Say, 3, "hello") and spectator.ask(Proceed, 0)


def test_owners_rename_their_seats_before_the_start():
    room = room_of()
    owner, other = Guest(room, 0), Guest(room, 1)
    assert owner.ask(Rename, 0, "Zoë\n\x1b[2J") is None
    assert other.ask(Rename, 0, "Mine") == "that seat is not yours"
    owner.ask(Start)
    assert owner.ask(Rename, 0, "Later") == "seats are renamed before the start"
    assert other.roster.seats[0].name == room.replay().names[0] == "Zoë [2J"


def test_checkpoints_come_each_quarter_and_on_demand_and_load_as_a_paused_room(tmp_path):
    room, owner = started(2)
    owner.ask(Say, 2, "off the record")
    run(room, lambda view: (view["quarter"], view["phase"]) == (2, "market"))
    assert owner.ask(Checkpoint) is None
    stages = [(view["quarter"], view["phase"]) for view in (c.game().view(0) for c in room.kept)]
    assert stages == [(1, "grant"), (2, "grant"), (2, "market")]
    room.kept[-1].save(path := tmp_path / "a.json")
    assert not {"off the record", owner.member.token} & set(path.read_text().split('"'))
    loaded = room_of(Replay.load(path).game(), seating=room.seating())
    back = Guest(loaded, token=owner.member.token)
    loaded.update(100)
    assert (back.roster.status, back.mirror.seats) == ("resume", [2])
    assert back.view == owner.view | {"chat": []}


def test_a_command_is_applied_neither_twice_nor_late():
    room, owner = started(0)
    run(room, lambda view: view["phase"] == "shift" and view["active"] == 0)
    stage = owner.listen().timing().stage
    assert "too late" in owner.ask(Command, stage - 1, 0, "pod", {"service": "power"})
    request = Command(100, stage, 0, "pod", {"service": "power"})
    assert room.receive(owner.member, request) is None
    room.update(3)
    assert "has been used" in room.receive(owner.member, request)
    assert owner.view["founders"][0]["cash"] == 1250 - 240


def test_an_answer_that_crosses_a_pause_is_kept():
    room = room_of(timed=False)
    person, program = Guest(room, 0), Guest(room, 1, 2, 3, program=True)
    person.ask(Start)
    person.command(0, "claim", parcel="A1")
    room.update(10)
    ask = program.listen().asks[-1]
    person.ask(Pause)
    assert program.ask(Answer, ask.seat, ask.number + 1, "parcel:B1") == "that question is closed"
    assert program.ask(Answer, ask.seat, ask.number, "parcel:B1") is None
    person.ask(Start)
    room.update(10)
    assert person.view["founders"][ask.seat]["parcels"] == ["B1"]


SECRETS = {
    "talk": ({"treaties": True}, lambda n: [(1, "pledge", {"term": ("grid", "build:power")[n]})]),
    "market": (
        {"rules": CALM | {"starting_hardware": 3}},
        lambda n: [
            (1, "propose", {"buyer": 2, "price": 10 + n, "quantity": 1}),
            (2, "buy", {"price": 2, "quantity": 1 + n}),
        ],
    ),
    "grant": ({"charter": "classic-standard"}, lambda n: [(1, "claim", {"parcel": "E9"})] * n),
}


@pytest.mark.parametrize("phase", SECRETS)
def test_traffic_is_the_same_in_two_games_that_differ_only_in_secrets(phase):
    settings, deeds = SECRETS[phase]

    def traffic(variant):
        room = room_of(Game(3, **settings))
        rival, guests = Guest(room, 1, 2, 3), [Guest(room, 0), Guest(room)]
        rival.ask(Start)
        run(room, lambda view: view["phase"] == phase and (phase == "talk" or not view["to_act"]))
        # Another seed, other fibre and other luck.
        game = room.session.game
        engine_of(game).games[:] = engine_of(game.redeal(0, variant)).games
        for seat, name, arguments in deeds(variant):
            assert rival.command(seat, name, **arguments) is None
        for _ in range(variant):
            assert rival.ask(Say, 1, "psst", 2) is None
        for _ in range(20):
            room.update(0.1)
            for guest in (*guests, rival):
                guest.listen()
        return [guest.traffic for guest in (*guests, rival)]

    (own, public, rivals), (own_again, public_again, rivals_again) = traffic(0), traffic(1)
    assert (own, public) == (own_again, public_again)
    assert rivals != rivals_again and b'"positions":{"0"' in own[-1]


def mangled(chance, message):
    odd = [None, True, -1, 0, 1, 3, 4, 2**70, 1.5, "", "A1", "power", "\0", "é" * 600, [], {}]
    for _ in range(chance.choice([0, 0, 1, 2])):
        part = chance.choice([message, message.get("arguments")])
        if isinstance(part, dict):
            part[chance.choice([*part, "seat", "name", "self"])] = chance.choice(odd)
    return json.dumps(message).encode()


@pytest.mark.parametrize("settings", [{"treaties": True}, {"charter": "classic-standard"}])
def test_fuzzed_messages_never_end_the_room_or_touch_anothers_seat(settings):
    room, victim = started(0, game=Game(3, **settings), keeps_chat=True)
    guests = [Guest(room, 1), Guest(room, 2, program=True), Guest(room)]
    session, chance, taken = room.session, random.Random(0), set()
    commands = engine_of(session.game).ruleset.commands
    for number in range(100, 4100):
        seat, name = chance.randrange(4), chance.choice(list(commands))
        arguments = {
            key: chance.choice(each.choices or [1, 2, 30, 300])
            for key, each in commands[name].arguments.items()
        }
        action = chance.choice(session.game.legal_actions(seat) or [0])
        request = chance.choice(
            [
                *[Command(number, session.stage, seat, name, arguments, chance.random() < 0.5)] * 9,
                *[Answer(number, seat, session.decisions[seat], action)] * 3,
                Answer(number, seat, session.decisions[seat], name, arguments),
                Proceed(number, session.stage, True),
                *(kind(number, seat) for kind in (Claim, Claim, Release)),
                *(kind(number, seat, "text") for kind in (Rename, Say)),
                *(kind(number) for kind in (Start, Pause, Checkpoint)),
            ]
        )
        try:
            request = protocol.from_client(mangled(chance, msgspec.to_builtins(request)))
        except msgspec.DecodeError:
            continue
        guest = chance.choice(guests)
        guest.member.last_id = 0
        if room.receive(guest.member, request) is None:
            taken.add(type(request))
        room.update(chance.choice([0, 0, 0.5, 1]))
        if number % 100 == 0:
            guest.listen()
    assert taken == {Command, Answer, Proceed, Claim, Release, Say}
    assert (victim.mirror.seats, victim.roster.moderator, victim.roster.status) == (
        [0],
        0,
        "playing",
    )
    assert victim.view["quarter"] > 1 and room.replay().game().view(0)["moment"]
    assert {move.name for move in room.replay().moves if move.seat == 0} == {"pass"}
    assert all(each["seat"] for each in room.replay().chat)
