import pytest

from gridfound_agents.review.decisions import decisions_of
from gridfound_agents.review.steps import taken_apart, unregulated
from gridfound_env import Game, Replay
from gridfound_env.game.game import engine_of


def recovered(game, seat=0):
    steps, _ = taken_apart(Replay.of(game), seat)
    return decisions_of(unregulated(engine_of(game).settings), steps, game.is_over)


def until(game, phase, seat=0, good=None):
    """Everybody passes, or pitches."""
    while True:
        view = game.view(seat)
        is_here = view["phase"] == phase and good in (None, (view["market"] or {}).get("good"))
        if game.is_over or (is_here and seat in game.to_act):
            return game
        game.play(game.to_act[0], "pitch" if view["phase"] == "shift" else "pass")


def drive(game, parcel):
    game.command(0, "drive", parcel=parcel)
    game.tick(None)
    while game.view(0)["rover"]["destination"]:
        game.play(0, "pass")


def do(game, name, **arguments):
    game.command(0, name, **arguments)
    game.tick(None)


@pytest.fixture
def shift():
    """Seat 0 owns C4, and its shift has just opened."""
    game = until(Game(0, rules={"quarters": 2}), "grant")
    game.play(0, "parcel:C4")
    return until(game, "shift")


@pytest.mark.parametrize("seed", range(3))
def test_the_orders_of_an_auction_come_back_where_they_were_given(seed):
    game, given = Game(seed, orders=True, rules={"quarters": 2}), {}
    while not game.is_over:
        order = game.action_names[game.suggest(seat := game.to_act[0], "random")]
        if seat == 0 and game.view(0)["phase"] in ("land_auction", "declaration"):
            given[game.moment] = [order]
        game.play(seat, order)
    found = {each.position[0].turn.moment: list(each.orders) for each in recovered(game)}
    assert len(given) > 6 and {moment: found[moment] for moment in given} == given


@pytest.mark.parametrize(("price", "orders"), [(1, ["accept:next"]), (1000, [])])
def test_an_acceptance_that_no_order_makes_is_graded_as_it_was_played(price, orders):
    game = until(Game(0, rules={"quarters": 1}), "market", good="power")
    game.command(1, "propose", buyer=0, price=price, quantity=1)
    game.play(0, "pass")
    assert until(game, "market").play(0, "accept:next")
    (found,) = (each for each in recovered(until(game, "over")) if "ccept" in each.played)
    assert list(found.orders) == orders and bool(found.beats) == (not orders)


def test_a_job_driven_by_hand_is_one_order(shift):
    do(shift, "pod", service="power")
    drive(shift, "C4")
    do(shift, "deploy")
    do(shift, "survey")
    drive(shift, "C5")
    do(shift, "pitch")
    jobs = [each for each in recovered(until(shift, "over")) if each.kind == "shift"][:3]
    assert [(each.played, each.orders) for each in jobs] == [
        ("Build power on C4", ["build:power:at", "parcel:C4"]),
        ("Survey C4 for fibre", ["survey:at", "parcel:C4"]),
        ("End the shift, and pitch to investors", ["pitch"]),
    ]


def test_dawdling_and_a_lost_pod_are_graded_as_they_were_driven(shift):
    for _ in range(10):
        shift.play(0, "pass")
    do(shift, "pod", service="power")
    drive(shift, "C4")
    do(shift, "deploy")
    do(shift, "lift")
    do(shift, "end_shift")
    slow, lost = [each for each in recovered(until(shift, "over")) if each.kind == "shift"][:2]
    assert slow.played == "Build power on C4, in 10 seconds more than it needs"
    assert lost.played == "End the shift with a power pod in tow, and lose it"
    assert not slow.orders and slow.outcome[0].district.sites[1]
    assert not lost.orders and lost.outcome[0].district.rover.towing == 1


def test_a_persons_commands_between_beats_are_what_was_played():
    game = until(Game(0, rules={"quarters": 1}), "declaration", good="coolant")
    for seat in game.to_act:
        game.play(seat, "pass", skip=False)
    game.tick(20)
    game.command(0, "buy", price=17, quantity=3)
    game.tick(None)
    first = next(each for each in recovered(until(game, "over")) if each.subject == "coolant")
    assert first.played == "Buy 3 coolant at up to 17"
    assert first.beats[0].arguments == {"price": 17, "quantity": 3}
    assert {move.name for move in first.beats[1:]} == {"pass"}


def test_what_a_replay_does_not_finish_is_left_out(shift):
    do(shift, "pod", service="power")
    assert "shift" not in {each.kind for each in recovered(shift)}
