"""What agents are told, and what they may answer, wherever they sit."""

import gc
import sys

import gymnasium
import numpy as np
import pytest

from gridfound_agents.arena import evaluate
from gridfound_env import Game, IllegalMoveError, PlayerError, Replay, batch_env
from gridfound_env.game.game import engine_of
from gridfound_env.players.asking import row_seeds
from gridfound_env.players.lookup import find_player
from gridfound_env.players.table import Table

SHORT = {"rules": {"quarters": 2}}
RIVALS = ["systems", "broker", "frontier"]


class Diarist:
    """Keeps each game's events, and notes each that it finds to be another game's."""

    def __init__(self, profile="frontier"):
        self.profile, self.open, self.diaries, self.closed = profile, {}, [], 0

    def act(self, game, seat, game_id, episode_start, events):
        if episode_start:
            self.open[game_id] = {"seat": seat, "moment": -1, "events": []}
            self.diaries.append(self.open[game_id])
        diary = self.open[game_id]
        assert diary["seat"] == seat and diary["moment"] <= game.moment
        diary["moment"] = game.moment
        diary["events"] += events
        return game.suggest(seat, self.profile)

    def close(self):
        self.closed += 1


def finish(seats, seeds, **settings):
    games = batch_env(len(seeds), seats, **settings)
    step = games.reset(seed=list(seeds))
    if not all(step.terminated):
        step = games.step(np.zeros((len(seeds), 4), int))
    games.close()
    return step


@pytest.mark.parametrize("settings", [SHORT, {"charter": "classic-beginner"}])
def test_an_agent_is_told_just_what_its_seat_saw_in_a_batch_and_alone(settings):
    profile = "computer" if "charter" in settings else "frontier"
    many, alone = Diarist(profile), Diarist(profile)
    finish([profile, many, profile, profile], [5, 6, 7], **settings)
    replay = Replay.record([profile, alone, profile, profile], 6, **settings)
    told = alone.diaries[0]["events"]
    assert told in [each["events"] for each in many.diaries[:3]]

    game = Game(6, **replay.settings)
    happened = game.listen()
    for move in replay.moves:
        game.play(move.seat, move.name)
    seen = [event for event in happened if 1 in event["seen_by"]]
    # A `Game` cannot be listened to until its first quarter has opened.
    assert told[0]["event"] == "quarter" and told[1:] == seen[: len(told) - 1]
    assert len(told) > 0.8 * len(seen) and (len(seen) < len(happened) or profile == "computer")
    assert (many.closed, alone.closed) == (1, 1)


def test_events_and_starts_follow_an_automatic_reset():
    agent = Diarist()
    games = gymnasium.make_vec("Gridfound-v0", 2, opponents=agent, rules={"quarters": 1})
    games.reset(seed=0)
    endings = 0
    while endings < 4:
        endings += games.step(np.zeros(2, int))[2].sum()
    assert len(agent.diaries) >= 12
    for diary in agent.diaries:
        assert [each["event"] for each in diary["events"]].count("quarter") == 1
        assert diary["events"][0]["event"] == "quarter"


def test_an_agent_remembers_each_game_while_the_arena_interleaves_them():
    agent = Diarist()
    evaluate(agent, games=8, **SHORT)
    assert len(agent.diaries) == 8
    for diary in agent.diaries:
        opened = [each["quarter"] for each in diary["events"] if each["event"] == "quarter"]
        assert opened == [1, 2]


def test_every_event_carries_its_quarter():
    game = Game(3, rules={"quarters": 3})
    events, quarter = game.listen(), 1
    while not game.is_over:
        game.play(game.to_act[0], game.suggest(game.to_act[0], "broker"))
    for event in events:
        assert event["quarter"] == quarter
        quarter += event["event"] == "account"
    assert quarter == 4


class Bidder:
    def __init__(self, price):
        self.price = price

    def act(self, game, seat):
        if game.view(seat)["phase"] == "land_auction":
            return "bid", {"price": self.price}
        return "pass"


def test_an_exact_command_plays_alike_alone_and_in_a_batch():
    seats = [Bidder(1111), "systems", Bidder(333), "frontier"]
    replays = [Replay.record(seats, seed, **SHORT) for seed in range(3)]
    assert any(move.arguments == {"price": 1111} for move in replays[0].moves)
    results = finish(seats, range(3), **SHORT).results
    assert [results[index] for index in range(3)] == [each.result for each in replays]


def test_a_refused_command_is_a_pass_and_is_counted():
    class Early:
        def act(self, game, seat):
            return "accept", {"seller": 1}

    idle = Replay.record([lambda seen, masks: [0] * len(seen), *RIVALS], 1, **SHORT)
    rules = {"rules": {"quarters": 2, "contracts": False}}
    passed = Replay.record([lambda seen, masks: [0] * len(seen), *RIVALS], 1, **rules)
    assert Replay.record([Early(), *RIVALS], 1, **rules).moves == passed.moves
    step = finish([Early(), *RIVALS], [1], **rules)
    assert step.results[0] == passed.result and idle.result.valuations[0] > 0
    assert step.illegal_actions[0, 0] == sum(move.seat == 0 for move in passed.moves)
    for play in (Replay.record, lambda seats, **more: finish(seats, [0], **more)):
        with pytest.raises(IllegalMoveError):
            play([Early(), *RIVALS], strict=True)


@pytest.mark.parametrize("answer", [("bid",), ("bid", 3), ("bribe", {}), ("bid", {"price": "x"})])
def test_a_malformed_command_names_its_player(answer):
    class Garbled:
        def act(self, game, seat):
            return answer

    with pytest.raises(PlayerError, match="Garbled failed in the game with seed 2, at seat 0"):
        Replay.record([Garbled(), *RIVALS], 2)


def test_a_player_that_exits_is_blamed():
    class Quitter:
        def act(self, game, seat):
            sys.exit()

    for player in (Quitter(), lambda seen, masks: sys.exit(0)):
        with pytest.raises(PlayerError, match="SystemExit"):
            Replay.record([player, *RIVALS])


def test_one_object_in_two_envs_gets_ids_that_differ():
    ids = []

    def policy(seen, masks, game_ids):
        ids[-1].update(game_ids.tolist())
        return np.zeros(len(seen), int)

    def played():
        ids.append(set())
        env = gymnasium.make("Gridfound-v0", opponents=policy, seat=0)
        env.reset(seed=0)
        for _ in range(5):
            env.step(0)
        return env

    first, second = played(), played()
    first.close()
    del second
    gc.collect()
    played()
    assert ids == [{1, 2, 3}, {5, 6, 7}, {1, 2, 3}]


def test_a_new_holder_starts_an_episode():
    game, agent = Game(0), Diarist()
    player = find_player(agent, engine_of(game).ruleset)
    table = Table(game, [player] * 4)
    for _ in range(12):
        table.decide()
    table.seat(2, player)
    for _ in range(200):
        table.decide()
    assert sorted(each["seat"] for each in agent.diaries) == [0, 1, 2, 2, 3]


def test_a_decisions_seed_is_not_the_games_mixed():
    """Undoing the mix for every guess at the 12 dropped bits used to give the game's seed."""

    def unmix(word):
        for shift, factor in ((31, 0x94D049BB133111EB), (27, 0xBF58476D1CE4E5B9), (30, 1)):
            word ^= word >> shift ^ word >> 2 * shift
            word = word * pow(factor, -1, 2**64) % 2**64
        return (word - 0xD1B54A32D192ED03) % 2**64

    game = Game(123456789)
    given = row_seeds(engine_of(game).games, np.array([0])).item()
    guesses = {unmix(unmix(given << 12 | low) ^ game.moment * 4) for low in range(4096)}
    assert game.seed not in guesses


def test_listening_to_a_batchs_game_is_pointed_out():
    env = gymnasium.make("Gridfound-v0")
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="adds no events"):
        env.unwrapped.game.listen()


@pytest.mark.parametrize(
    "call",
    [
        lambda: Game().rollout(None),
        lambda: Game().save(None),
        lambda: Game.load(None),
        lambda: Replay.of(gymnasium.make("Gridfound-v0")),
        lambda: Replay.of(Game(), players=None),
        lambda: Replay.of(Game(), players=[1, 2, 3, 4]),
        lambda: Replay.of(Game()).save(None),
    ],
)
def test_bad_arguments_are_value_errors(call):
    with pytest.raises(ValueError):
        call()


def test_a_later_profile_plays_alike_everywhere_and_is_compiled_only_when_seated():
    seats = ["veteran", "specialist", "random", "frontier"]
    results = finish(seats, [8], **SHORT).results
    assert results[0] == Replay.record(seats, 8, **SHORT).result == Game(8, **SHORT).rollout(seats)
    ruleset = engine_of(Game()).ruleset
    assert not any("veterans" in file.parts for file in ruleset.sources)
    assert any("veterans" in file.parts for file in ruleset.piloting(len(ruleset.profiles)).sources)
