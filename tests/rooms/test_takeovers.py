"""Who may take a seat once the game has begun, and what is counted of those who hold one."""

import pytest

from gridfound_env import Game
from gridfound_env.rooms import protocol
from gridfound_env.rooms import room as rooms
from gridfound_env.rooms.protocol import Answer, Claim, Pause, Release, Say, Start
from gridfound_env.session.attendance import Attendance, holder_in
from rooms.helpers import CALM, Guest, room_of, run

ANOTHERS = "once the game has begun, a founder cannot take another's seat"


def fibre_known(view):
    return [each["label"] for each in view["parcels"] if each["fibre"] is not None]


@pytest.fixture
def surveyed():
    """Seat 3 has surveyed and been left to its AI. Ann holds seat 0, and moderates."""
    room = room_of()
    ann, surveyor = Guest(room, 0), Guest(room, 3)
    ann.ask(Start)
    run(room, lambda view: view["phase"] == "shift" and view["active"] == 3)
    assert surveyor.command(3, "drive", parcel="C4") is None
    run(room, lambda view: view["rover"]["at"] == "C4")
    assert surveyor.command(3, "survey") is None
    run(room, lambda view: view["phase"] == "production")
    assert fibre_known(surveyor.view) != fibre_known(ann.view)
    surveyor.ask(Release, 3)
    return room, ann, surveyor


@pytest.mark.parametrize("paused", [False, True])
@pytest.mark.parametrize("seat", [1, 3, None])
def test_a_founder_takes_no_other_seat_even_after_giving_up_its_own(surveyed, paused, seat):
    room, ann, _ = surveyed
    if paused:
        ann.ask(Pause)
    assert ann.ask(Claim, seat) == ANOTHERS
    ann.ask(Release, 0)
    assert ann.ask(Claim, seat) == (None if seat is None else ANOTHERS)
    assert seat is None or ann.ask(Claim, 0) is None
    assert ann.mirror.seats == [0] and fibre_known(ann.view) == fibre_known(room.session.view(()))


def test_a_seat_with_secrets_goes_to_a_newcomer_only_while_paused_and_never_with_another(surveyed):
    room, ann, surveyor = surveyed
    second, third = Guest(room), Guest(room)
    assert second.ask(Claim, 3) == "seat 3 knows secrets, so it is taken only while paused"
    second.ask(Claim, 3)
    knocks = [[e["seat"] for e in g.listen().news() if e["event"] == "knock"] for g in (ann, third)]
    assert knocks == [[3], []]
    assert surveyor.ask(Claim, 3) is None and surveyor.ask(Release, 3) is None
    ann.ask(Pause)
    assert third.ask(Claim, 1) is None and third.ask(Claim, 3) == ANOTHERS
    assert third.ask(Release, 1) is None and third.ask(Claim, 3) == ANOTHERS
    assert second.ask(Claim, 3) is None and second.ask(Claim, 1) == ANOTHERS


def test_the_order_behind_a_quote_is_a_secret_too():
    room = room_of(Game(3, rules=CALM), people=2)
    Guest(room, 0), (bidder := Guest(room, 1))
    run(room, lambda view: view["phase"] == "market")
    assert bidder.command(1, "buy", price=5, quantity=1) is None
    bidder.ask(Release, 1)
    assert "knows secrets" in Guest(room).ask(Claim, 1)


def test_a_newcomer_takes_several_seats_while_they_know_no_secrets():
    room = room_of(people=1)
    Guest(room, 0)
    run(room, lambda view: view["to_act"] == [0])
    assert Guest(room, 1, 2).mirror.seats == [1, 2]


def test_the_room_picks_no_seat_for_one_who_may_be_looking_for_its_own():
    room = room_of()
    ann, bob, lost = Guest(room, 0), Guest(room, 2), Guest(room, token="0" * 32)
    assert "does not know that token" in lost.ask(Claim, None)
    ann.ask(Start)
    room.leave(bob.member)
    again = Guest(room)
    assert "seat 2: reserved" in again.ask(Claim, None)
    assert again.ask(Claim, 1) is None


def test_spectators_cannot_keep_a_player_from_a_free_seat():
    room = room_of()

    def arrive():
        return room.admit(protocol.Hello(1))[0]

    watching = [arrive() for _ in range(60)]
    standing = [arrive() for _ in range(8)]
    player = Guest(room)
    room.update(119)
    assert [bool(each.dismissal) for each in standing] == [True] + [False] * 7
    assert player.ask(Claim, None) is None
    room.update(1)
    assert {each.dismissal for each in standing} == {"the room has 60 spectators already"}
    assert not any(each.dismissal for each in (*watching, player.member))
    Guest(room, 1, 2, 3)
    with pytest.raises(rooms.RefusedError, match="60 spectators already"):
        arrive()


def test_a_late_program_is_told_and_its_passes_and_its_cover_are_counted():
    told = []
    room = room_of(Game(3, rules={"quarters": 1}), people=1, report=told.append)
    program, spectator = Guest(room, 2, program=True), Guest(room)
    run(room, lambda view: view["to_act"] == [2])
    room.update(22)
    assert [e["seat"] for e in program.listen().news() if e["event"] == "timeout"] == [2]
    assert program.ask(Answer, 2, 0, "pass") == "that question is closed"
    assert (program.roster.seats[2].late, spectator.roster.seats[2].late) == (1, 0)
    assert sum("seat 2: has answered late" in line for line in told) == 1
    room.leave(program.member)
    run(room, lambda view: view["result"])
    covered = sum(move.seat == 2 for move in room.replay().moves) - 1
    assert covered and room.replay().players[1:3] == (
        "systems",
        f"program (1 late, {covered} by broker)",
    )
    assert (spectator.roster.seats[2].late, spectator.roster.seats[2].covered) == (1, covered)


def test_lateness_in_a_persons_auction_counts_too_and_is_told_only_to_the_program():
    room = room_of(people=2)
    person, program = Guest(room, 0), Guest(room, 2, program=True)
    run(room, lambda view: view["phase"] == "market")
    before = program.roster.seats[2].late
    person.listen().news(), program.mirror.news()
    run(room, lambda view: view["phase"] != "market")
    missed = [e for e in program.listen().news() if e["event"] == "timeout"]
    assert missed and program.roster.seats[2].late == before + len(missed)
    assert not [e for e in person.listen().news() if e["event"] == "timeout"]


@pytest.mark.parametrize("timed", [True, False])
def test_a_program_that_says_nothing_for_two_minutes_is_dismissed_if_there_are_clocks(timed):
    room = room_of(people=4, timed=timed)
    program = Guest(room, 0, 1, 2, 3, program=True)
    for _ in range(2):
        program.ask(Say, 0, "still here")
        for _ in range(110):
            room.update(1)
    assert program.member.dismissal is None
    for _ in range(15):
        room.update(1)
    assert program.member.dismissal == ("it answered nothing for 120 seconds" if timed else None)


@pytest.mark.parametrize("holder", ["person", "broker", "bots (old)/a.py:Bot"])
def test_a_label_gives_its_holder_back(holder):
    attendance = Attendance()
    attendance.count(holder)
    assert attendance.label(holder) == holder
    attendance.count("program")
    attendance.late += 1
    assert attendance.label(holder) == f"{holder} (1 late, 1 by program)"
    assert holder_in(attendance.label(holder)) == holder_in(holder) == holder
