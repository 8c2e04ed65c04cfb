import pytest

from gridfound_agents.arena import evaluate
from gridfound_agents.planner import Planner
from gridfound_agents.planner.candidates import candidates
from gridfound_env import Game
from gridfound_env.game.game import engine_of


def choices(game, seat=0):
    """Play `game` with scripted founders, stopping wherever the planner would have to think."""
    while not game.is_over:
        acting = game.to_act[-1]
        if acting == seat and len(candidates(game, seat)) > 1:
            yield game
        game.play(acting, game.suggest(acting, "frontier"))


@pytest.mark.parametrize("beat", [1, 5, 7, 10])
def test_it_plans_grants_each_land_auction_once_pods_and_stock(beat):
    game = Game(1, beat=beat, rules={"starting_cash": 10_000})
    events = game.listen()
    phases = [each.view(0)["phase"] for each in choices(game)]
    assert set(phases) == {"grant", "land_auction", "shift", "declaration"}
    assert phases.count("grant") == 6
    assert phases.count("land_auction") == sum(event["event"] == "lot" for event in events)


def test_hidden_state_never_changes_its_choice():
    planner, picks, differing = Planner(24), set(), 0
    for game in choices(Game(2, rules={"quarters": 3})):
        # Two games that this seat cannot tell apart, with the same seed for the planner's luck.
        first, second = game.redeal(0, 1), game.redeal(0, 2)
        engine_of(second).games["secrets"]["seed"] = first.seed
        before = engine_of(first).games.tobytes()
        differing += before != engine_of(second).games.tobytes()
        picks.add(pick := planner.act(first, 0))
        assert planner.act(second, 0) == pick
        assert engine_of(first).games.tobytes() == before
    assert len(picks) > 3 and differing > 3


@pytest.mark.parametrize("settings", [{"beat": 10, "clocks": "relaxed"}, {"charter": "full"}])
def test_its_actions_are_legal(settings):
    assert evaluate("planner:1", ["random"] * 3, games=2, **settings)["illegal_actions"] == 0


def test_it_does_better_than_the_profile_that_it_improves_on():
    results = evaluate("planner:64", games=24, compare=["frontier"])
    assert results["compared"][0]["difference"]["mean_valuation_ci"][0] > 0


@pytest.mark.parametrize("budget", ["0", "lots", "1e9", ""])
def test_a_bad_budget_is_refused(budget):
    with pytest.raises(ValueError, match="budget must be a whole number"):
        evaluate(f"planner:{budget}")


def test_it_refuses_the_classic_rules():
    with pytest.raises(ValueError, match="planner was made for Gridfound-v0"):
        evaluate("planner", charter="classic-standard")
