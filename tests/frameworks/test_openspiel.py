"""The OpenSpiel game, its resampler and its bots, against the real package."""

import copy
import hashlib
import itertools
import pickle
import re

import gymnasium
import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms.generate_playthrough import playthrough
from open_spiel.python.observation import make_observation

import gridfound_env
from docs.pages import ROOT, blocks, commands
from gridfound_agents.arena import evaluate
from gridfound_agents.cli import main
from gridfound_agents.integrations.openspiel import BotPlayer, ScriptedEvaluator
from gridfound_env import IllegalMoveError

PAGE = ROOT / "docs" / "openspiel.md"
EXAMPLE = ROOT / "examples" / "openspiel_bots.py"
REWARDS = "win", "charter", "wealth", "lead", "district"
SEATS = range(4)


def load(quarters=1, rules=None, **params):
    return pyspiel.load_game(
        "gridfound", {"rules": {"quarters": quarters} | (rules or {})} | params
    )


def positions(game, seed=0):
    """Each decision of a game of random orders, and its end. It is one state, which moves on."""
    rng, state = np.random.default_rng(seed), game.new_initial_state()
    while not state.is_terminal():
        if state.is_player_node():
            yield state
        state.apply_action(rng.choice(state.legal_actions()))
    yield state


def knowledge(state, seat):
    return (
        state.information_state_string(seat),
        state.observation_string(seat),
        state.observation_tensor(seat),
    )


def resampled(state, seat, seed):
    return state.resample_from_infostate(seat, np.random.default_rng(seed).random)


def after(state, *orders):
    state = state.clone()
    for order in orders:
        state.apply_action(state.string_to_action(order))
    return state


@pytest.mark.parametrize(
    "name",
    [
        "gridfound",
        "gridfound(treaties=true,rules=(quarters=1))",
        "gridfound(charter=full,clocks=relaxed,beat=10,seed=7,rules=(quarters=1,contracts=false))",
        *(f"gridfound(reward={each},rules=(quarters=1))" for each in REWARDS[1:]),
    ],
)
def test_random_sim_test_with_serialisation(name):
    pyspiel.random_sim_test(pyspiel.load_game(name), num_sims=1, serialize=True, verbose=False)


def test_the_game_describes_itself():
    game, kinds = pyspiel.load_game("gridfound"), pyspiel.GameType
    assert (game.num_distinct_actions(), game.observation_tensor_shape()) == (246, [714])
    assert (game.min_utility(), game.max_utility(), game.utility_sum()) == (0, 1, 1)
    assert game.max_game_length() == 4 * 126
    assert pyspiel.load_game("gridfound(charter=full)").max_game_length() == 4 * 252
    assert game.get_type().chance_mode == kinds.ChanceMode.EXPLICIT_STOCHASTIC
    assert load(seed=0).get_type().chance_mode == kinds.ChanceMode.DETERMINISTIC
    assert load(reward="lead").get_type().utility == kinds.Utility.ZERO_SUM


def test_chance_deals_no_seed_that_evaluation_uses():
    game = load()
    state = game.new_initial_state()
    for byte in range(game.max_chance_nodes_in_history()):
        state.apply_action(byte)
    assert state.game.seed == 0x80_00_01_02_03_04_05_06


@pytest.mark.parametrize(
    ("reward", "target"),
    [*((each, 0) for each in REWARDS), ("charter", 10**6), ("district", 10**6)],
)
def test_it_is_our_envs_game_with_the_same_pay(reward, target):
    rules = {"quarters": 1, "certification_valuation": target}
    env = gridfound_env.env(orders=True, reward=reward, rules=rules)
    env.reset(seed=3)
    for state in positions(load(rules=rules, reward=reward, seed=3)):
        if state.history():
            env.step(state.history()[-1])
            assert state.rewards() == pytest.approx(list(env.rewards.values()), abs=1e-5)
        if not state.is_terminal():
            seen = env.observe(env.agent_selection)
            assert env.agent_selection == f"founder_{state.current_player()}"
            assert state.observation_tensor() == seen["observation"].tolist()
            assert state.legal_actions_mask() == seen["action_mask"].tolist()
    assert env.unwrapped.game.result().certified == (target == 0)


@pytest.mark.parametrize(
    "twin_of",
    [
        lambda state: state.clone(),
        lambda state: state.get_game().deserialize_state(state.serialize()),
        lambda state: pickle.loads(pickle.dumps(state)),
        copy.deepcopy,
    ],
    ids=["clone", "serialize", "pickle", "deepcopy"],
)
def test_a_copy_goes_the_same_way_on_its_own(twin_of):
    def everything(state):
        return str(state), state.history(), state.returns(), [knowledge(state, s) for s in SEATS]

    game = pickle.loads(pickle.dumps(load(reward="wealth")))
    state = next(itertools.islice(positions(game), 20, None))
    before, twin = everything(state), twin_of(state)
    while not twin.is_terminal():
        twin.apply_action(twin.legal_actions()[-1])
    assert everything(state) == before
    while not state.is_terminal():
        state.apply_action(state.legal_actions()[-1])
    assert everything(state) == everything(twin)


def test_a_seat_recalls_all_that_it_knew_and_ordered():
    last = {}
    for state in positions(load(2)):
        if state.full_history()[-1].player in SEATS:
            mover, order = state.full_history()[-1].player, state.history()[-1]
            recalled = f"{last[mover]} {state.action_to_string(mover, order)}\n"
            assert state.information_state_string(mover).startswith(recalled)
        last = {seat: state.information_state_string(seat) for seat in SEATS}


def test_information_states_tell_apart_what_the_tensor_does_not():
    """Which parcel a rival claimed is public, and is not in the tensor at a lot."""
    start = load(seed=0).new_initial_state()
    one, other = (
        after(start, "parcel:A5", "parcel:B5", "parcel:D5", each)
        for each in ("parcel:A1", "parcel:E9")
    )
    first = start.current_player()
    assert one.observation_tensor(first) == other.observation_tensor(first)
    assert one.information_state_string(first) != other.information_state_string(first)


@pytest.mark.parametrize("treaties", [False, True])
def test_a_sealed_choice_reaches_nobody_else(treaties):
    rng, phases = np.random.default_rng(0), set()
    for state in positions(load(treaties=treaties)):
        if len(state.game.to_act) < 2 or len(state.legal_actions()) < 2:
            continue
        mover = state.current_player()
        one, other = map(state.child, rng.choice(state.legal_actions(), 2, replace=False))
        phases.add(state.game.view(mover)["phase"])
        assert one.legal_actions() == other.legal_actions()
        for seat in SEATS:
            assert (knowledge(one, seat) == knowledge(other, seat)) == (seat != mover)
        # Nor does it get out through a resampled state.
        worlds = (resampled(each, one.current_player(), 0) for each in (one, other))
        assert len({(str(each), *each.recalled, *each.history()) for each in worlds}) == 1
    assert phases >= {"land_auction", "declaration", "market", *["talk"] * treaties}


def test_a_private_offer_is_hidden_even_while_its_buyer_is_asked():
    def asked_next(state, order):
        """Everybody else passes, until the buyer would have heard of the offer."""
        state = after(state, order)
        while state.game.view(0)["phase"] == "declaration":
            state = after(state, "pass")
        return state

    for state in positions(load(rules={"starting_power": 20})):
        names = [state.action_to_string(each) for each in state.legal_actions()]
        if state.game.view(0)["phase"] == "declaration" and state.current_player() == 0:
            offers = [each for each in names if each.startswith("offer:")]
            if offers:
                break
    by_buyer = {}
    for offer in offers:
        offered = asked_next(state, offer)
        if offered.game.view(0)["founders"][0]["private"]["proposal"]:
            by_buyer.setdefault(offered.current_player(), offered)
    one, other = by_buyer[1], by_buyer[2]
    assert knowledge(one, 3) == knowledge(other, 3)
    assert all(knowledge(one, seat) != knowledge(other, seat) for seat in (0, 1, 2))


@pytest.mark.parametrize("params", [{"quarters": 2}, {"treaties": True}], ids=str)
def test_resampling_keeps_all_that_the_seat_knows(params):
    for seed, state in enumerate(positions(load(reward="wealth", **params))):
        before = str(state)
        for seat in SEATS:
            world = resampled(state, seat, seed)
            assert knowledge(world, seat) == knowledge(state, seat)
            assert world.current_player() == state.current_player()
            assert world.legal_actions(seat) == state.legal_actions(seat)
            assert world.returns() == state.returns()
            if not world.is_terminal():
                world.apply_action(world.legal_actions()[-1])
        assert str(state) == before


def test_resampling_redraws_unseen_fibre_and_future_luck():
    state = next(itertools.islice(positions(load(2)), 30, None))
    seat, maps, prices = state.current_player(), set(), set()
    for seed in range(8):
        world = resampled(state, seat, seed)
        assert world.history() == []
        maps.add(tuple(parcel["fibre"] for parcel in world.game.view(None)["parcels"]))
        while not world.is_terminal():
            world.apply_action(world.legal_actions()[0])
        # Quarter 2's export price is luck alone.
        prices.add(world.game.view(None)["prices"]["compute"])
    assert len(maps) > 4 and len(prices) > 4


def test_a_resampled_state_does_not_depend_on_the_true_deal():
    state = next(itertools.islice(positions(load()), 30, None))
    seat = state.current_player()
    other = resampled(state, seat, 1)
    assert str(other) != str(state)
    assert resampled(state, seat, 2).serialize() == resampled(other, seat, 2).serialize()


def test_no_other_kind_of_observer_is_given_a_seats_secrets():
    nobody = pyspiel.PrivateInfoType.NONE
    public = pyspiel.IIGObservationType(perfect_recall=False, private_info=nobody)
    assert make_observation(load(), public) is None
    assert make_observation(load()).dict["founders"].shape == (4, 23)


def test_its_playthrough_lists_the_parameters():
    text = playthrough("gridfound(seed=1,rules=(quarters=1))", None, seed=0)
    assert "reward=win,rules=(quarters=1),seed=1" in text and "IsTerminal() = True" in text


def test_its_rl_environment_plays_a_game():
    env = rl_environment.Environment(load())
    env.seed(0)
    step = env.reset()
    while not step.last():
        seat = step.observations["current_player"]
        assert len(step.observations["info_state"][seat]) == 714
        step = env.step(step.observations["legal_actions"][seat][-1:])
    assert sorted(step.rewards) == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"reward": "glory"}, "reward"),
        ({"rules": {"quarter": 1}}, "quarters"),
        ({"rules": {"quarters": 0}}, "quarters"),
        ({"charter": "classic-tournament"}, "has no orders"),
        ({"seed": -2}, "seed"),
    ],
)
def test_a_bad_parameter_is_named(params, cause):
    with pytest.raises(ValueError, match=cause):
        pyspiel.load_game("gridfound", params)


def test_an_illegal_order_changes_nothing():
    state = load(seed=0).new_initial_state()
    before = state.serialize()
    with pytest.raises(IllegalMoveError, match=r"'pass' .* is masked out"):
        state.apply_action(0)
    with pytest.raises(ValueError, match="from 0 to 245"):
        state.apply_action(246)
    assert state.serialize() == before


class Tabular:
    """Its order is a function of its information state, as a solved policy's is."""

    def __init__(self):
        self.met, self.seeds = [], set()

    def step(self, state):
        self.met.append(known := state.information_state_string())
        self.seeds.add(state.game.seed)
        legal = state.legal_actions()
        return legal[int.from_bytes(hashlib.sha256(known.encode()).digest()) % len(legal)]


def test_a_seated_bot_meets_the_information_states_of_openspiel_in_redeals():
    native, seated = Tabular(), Tabular()
    player = BotPlayer(lambda game, seat, seed: seated)
    settings = {"rules": {"quarters": 2}, "strict": True}
    env = gymnasium.make("GridfoundOrders-v0", opponents=player, seat=0, **settings)
    for seed in (11, 12):
        env.reset(seed=seed)
        state = load(2, seed=seed).new_initial_state()
        while not state.is_terminal():
            order = native.step(state)
            if state.current_player() == 0:
                env.step(order)
            state.apply_action(order)
    assert set(seated.met) == {each for each in native.met if not each.startswith("founder_0")}
    assert native.seeds == {11, 12} and seated.seeds.isdisjoint({11, 12})


def test_a_bot_plays_under_rules_that_openspiel_cannot_name():
    class Checking(Tabular):
        def step(self, state):
            assert len(state.observation_tensor()) == 714
            assert state.game.settings["rules"]["starting_cash_by_seat"] == cash
            return super().step(state)

    cash, bot = [900, 800, 700, 600], Checking()
    rules = {"quarters": [1, 2], "starting_cash_by_seat": cash}
    player = BotPlayer(lambda game, seat, seed: bot)
    evaluate(player, games=4, workers=1, rules=rules, observe_rules=True, strict=True)
    assert bot.met


def test_the_scripted_evaluator_pays_as_the_games_end_would():
    state = load(reward="wealth", seed=5).new_initial_state()
    opening, end = state.game.result().valuations, state.game.rollout("broker").valuations
    assert ScriptedEvaluator("broker").evaluate(state) == pytest.approx(
        np.subtract(end, opening) / 1000
    )


def test_is_mcts_beats_random_orders():
    """Random orders are a harder test than the player `random`, which takes random actions."""
    rivals = [f"{EXAMPLE}:uniform"] * 3
    results = evaluate(
        f"{EXAMPLE}:searcher:40", rivals, games=16, workers=1, rules={"quarters": 1}, strict=True
    )
    assert results["win_rate_ci"][0] > 0.25


def test_the_pages_code_and_command_run(monkeypatch, capsys):
    namespace = {}
    for block in blocks(PAGE, "python"):
        exec(compile(block, PAGE, "exec"), namespace)
    assert namespace["state"].is_terminal()
    monkeypatch.chdir(ROOT)
    (words,) = (words for program, *words in commands(PAGE) if program == "gridfound")
    assert main([*words, "--games", "1", "--workers", "1", "--rule", "quarters=1"]) == 0
    assert re.search(r"Illegal actions +0 ", capsys.readouterr().out)
