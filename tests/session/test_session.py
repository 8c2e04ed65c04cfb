"""A live game on a made-up clock. The seconds are the manual's."""

import subprocess
import sys
from concurrent.futures import Future

import pytest

from gridfound_env import Game, Replay
from gridfound_env.game.game import engine_of
from gridfound_env.players.lookup import find_player
from gridfound_env.session.books import changes_in, idle_sites, sources_of
from gridfound_env.session.controller import LocalController
from gridfound_env.session.session import Outsider, Session

PERSON, PROGRAM = Outsider
CALM = {"incident_percent": 0, "event_percent": 0}


def session_of(*holders, timed=True, seed=3, **settings):
    game = Game(seed, **settings)
    ruleset = engine_of(game).ruleset
    held = [each if isinstance(each, Outsider) else find_player(each, ruleset) for each in holders]
    return Session(game, held, timed=timed)


def run_to(session, phase, seats=(0, 1)):
    for _ in range(20_000):
        if session.view(())["phase"] == phase and session.timing(seats).playing:
            return
        session.update(0.1)
    raise AssertionError(f"there was no {phase}")


def play_a_whole_timed_game():
    """Two people each build power on every grant, and otherwise let the clocks run out."""
    session = session_of(PERSON, PERSON, "broker", "frontier", rules=CALM | {"quarters": 2})
    people = [LocalController(session, [seat]) for seat in (0, 1)]
    seconds, stages = {}, set()
    while not session.game.is_over:
        for seat, person in enumerate(people):
            view, timing = person.view(), person.timing()
            if not timing.playing:
                continue
            key = seat, timing.stage, view["phase"]
            seconds[key] = seconds.get(key, 0) + 0.25
            if view["phase"] == "shift" and timing.stage not in stages:
                stages.add(timing.stage)
                site = next(p for p in view["parcels"] if p["owner"] == seat and not p["service"])
                assert person.command(seat, "pod", {"service": "power"}) is None
                assert person.command(seat, "drive", {"parcel": site["label"]}, queue=True) is None
            elif (
                view["phase"] == "shift"
                and view["rover"]["destination"]
                and view["rover"]["towing"]
            ):
                assert person.command(seat, "deploy", {}, queue=True) is None
        session.update(0.25)
    lengths = {"grant": 20, "land_auction": 15, "handoff": 25, "production": 20}
    lengths |= {"declaration": 7, "market": 35, "account": 20}
    assert {phase for _, _, phase in seconds} == {*lengths, "shift"}
    for (_, _, phase), taken in seconds.items():
        assert phase == "shift" or abs(taken - lengths[phase]) <= 0.5, (phase, taken)
    assert [each["sites"]["power"] for each in session.view(())["founders"][:2]] == [2, 2]
    assert sum(event["event"] == "timeout" for event in people[0].news()) == 4
    assert session.replay().players[:2] == ("person", "person")
    assert session.replay().game().view(None) == session.view(None)


def test_two_people_play_a_whole_timed_game_with_pygame_and_sockets_blocked():
    blocked = "import sys; sys.modules.update(pygame=None, websockets=None)"
    script = f"{blocked}; import runpy; runpy.run_path({__file__!r})['play_a_whole_timed_game']()"
    subprocess.run([sys.executable, "-c", script], check=True, timeout=600)


def test_who_is_watching_is_explicit():
    session = session_of(*["frontier"] * 4, rules={"quarters": 4})
    session.update(1000)

    def finders(watchers):
        news = LocalController(session, watchers).news()
        return {event["seat"] for event in news if event["event"] == "finding"}

    assert (finders(None), finders((1, 2)), finders(())) == ({0, 1, 2, 3}, {1, 2}, set())
    assert not any(each["private"] for each in session.view(())["founders"])


def test_a_report_and_an_auction_go_on_only_when_every_person_is_ready():
    session = session_of(PERSON, PERSON, "broker", "frontier")
    for phase, hurry in (("production", False), ("market", True)):
        run_to(session, phase)
        stage = session.stage
        session.proceed([0], hurry)
        session.update(5)
        assert (session.stage, session.timing([0]).ready) == (stage, True)
        session.proceed([1], hurry)
        session.update(5)
        assert session.stage > stage


def test_a_pause_stops_the_clock_and_commands_but_not_chat():
    session = session_of(PERSON, "systems", "broker", "frontier")
    run_to(session, "market")
    session.paused, before = True, session.view(None)
    session.update(100)
    assert session.command(0, "buy", {"price": 5, "quantity": 1}) == "the game is paused"
    assert session.view(None) == before
    assert [session.say(0, "hello") is None for _ in range(6)] == [True] * 5 + [False]
    session.update(10.1)
    assert session.say(0, "again") is None


@pytest.mark.parametrize("settings", [{"rules": {"quarters": 1}}, {"charter": "classic-beginner"}])
def test_programs_play_the_game_that_an_environment_would(settings):
    session = session_of(*[PROGRAM] * 4, **settings)
    session.paced = False
    while not session.game.is_over:
        for seat in session.awaited:
            assert session.answer(seat, session.game.suggest(seat, "random")) is None
        session.update(0)
    assert session.game.result() == Replay.record(["random"] * 4, 3, **settings).result


def test_a_silent_program_holds_up_an_auction_for_a_second_and_people_lose_no_order():
    session = session_of(PERSON, PROGRAM, "broker", "frontier")
    run_to(session, "market")
    assert session.awaited == [1]
    assert session.answer(1, "deploy") == "that action is masked out"
    assert session.command(0, "buy", {"price": 2, "quantity": 3}) is None
    session.update(0.9)
    assert session.view(())["seconds_left"] == 35
    session.update(1.05)
    assert 33 <= session.view(())["seconds_left"] < 35
    assert session.view([0])["founders"][0]["private"]["order"]["quantity"] == 3


class Errands(list):
    """An executor that does its work only when told to."""

    def submit(self, function, *arguments):
        self.append((future := Future(), lambda: function(*arguments)))
        return future

    def run(self):
        while self:
            future, work = self.pop(0)
            future.set_result(work())


class Greeter:
    def __init__(self):
        self.greeted = set()

    def act(self, game, seat):
        if (key := (seat, game.view(seat)["phase"])) not in self.greeted:
            self.greeted.add(key)
            return "say", {"text": key[1]}
        return game.suggest(seat, "broker")


def test_a_slow_agent_stops_the_clock_but_not_the_session_and_plays_the_same_game():
    def played(errands):
        game = Game(3, treaties=True, rules={"quarters": 1})
        agent = find_player(Greeter(), engine_of(game).ruleset)
        session, stalls = Session(game, [PERSON, agent, agent, agent], executor=errands), 0
        while not game.is_over:
            session.proceed([0], hurry=True)
            session.update(1)
            if errands:
                before = session.view(()), session.timing([0]).age
                session.update(100)
                assert (session.view(()), session.timing([0]).age) == before
                stalls += session.timing([0]).stalled
                errands.run()
        return session.replay(chat=True), stalls

    (slow, stalls), (quick, _) = played(Errands()), played(None)
    assert stalls > 20 and slow.result == quick.result
    assert {(e["seat"], e["text"]) for e in slow.chat} == {
        (e["seat"], e["text"]) for e in quick.chat
    }


def test_a_valuations_change_is_explained_by_hand_for_a_founder_who_only_builds():
    session = session_of(PERSON, "systems", "broker", "frontier", seed=5, rules=CALM)
    opening = session.view(())
    run_to(session, "shift")
    session.command(0, "pod", {"service": "power"})
    session.update(2)
    session.command(0, "drive", {"parcel": session.view(())["founders"][0]["parcels"][0]})
    session.command(0, "deploy", {}, queue=True)
    run_to(session, "account")
    view = session.view(())
    stock, old = view["founders"][0]["stock"], opening["founders"][0]["stock"]
    grown = sum((stock[good] - old[good]) * price for good, price in opening["prices"].items())
    moved = sum(stock[good] * (view["prices"][good] - p) for good, p in opening["prices"].items())
    # A chassis is 190 and its power outfit 50. A parcel counts 500, and a pod 100.
    # The rover's way crosses the packet.
    (bounty,) = [e["credits"] for e in session.log if e["event"] == "bounty" and e["seat"] == 0]
    assert changes_in(view, session.log)[0] == (bounty, -240, 500, 100 + grown, moved)
    assert moved


@pytest.mark.parametrize("settings", [{"rules": {"quarters": 3}}, {"charter": "classic-beginner"}])
def test_the_books_agree_with_the_cash_and_land_of_every_founder(settings):
    profile = "computer" if "charter" in settings else "broker"
    session = session_of("random", profile, profile, "random", **settings)
    before, quarters = session.view(()), 0
    while not session.game.is_over:
        session.update(0.5)
        view = session.view(())
        if len(view["history"]) > quarters and view["phase"] in ("account", "over"):
            for seat, change in enumerate(changes_in(view, session.log)):
                now, then = view["founders"][seat], before["founders"][seat]
                assert change.income + change.spending == now["cash"] - then["cash"]
                assert quarters == 0 or change.land == now["parts"]["land"] - then["parts"]["land"]
            before, quarters = view, quarters + 1
    assert quarters == view["quarters"]
    sites = [e for e in session.log if e["event"] == "site" and e["seat"] == 1]
    made = sum(
        e["output"] * view["history"][e["quarter"] - 1]["prices"][e["service"]] for e in sites
    )
    sources = sources_of(view, session.log, 1)
    assert sum(sources[good] for good in view["prices"]) == made > 0
    assert sources.total() == view["result"]["valuations"][1]
    assert idle_sites(session.log, 1) == len([e for e in sites if not e["powered"]])
