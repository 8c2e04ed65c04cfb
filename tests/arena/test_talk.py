"""Pledges in results, and the controls that mute or shuffle talk."""

import csv
from collections import Counter

import minari
import pytest

from arena import players
from gridfound_agents.arena import evaluate
from gridfound_agents.arena.talk import donor_seed
from gridfound_agents.cli import main
from gridfound_env import Game, Replay
from gridfound_env.plumbing.notices import Notice
from gridfound_env.replays.replay import Playback

GAME = {"treaties": True, "rules": {"quarters": 2}}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Talker:
    """Plays as `broker`, and makes a pledge that depends on the game in each round."""

    def __init__(self, exact=False):
        self.exact = exact

    def act(self, game, seat):
        legal = [game.action_names[each] for each in game.legal_actions(seat)]
        if not (pledges := [name for name in legal if name.startswith("pledge:")]):
            return game.suggest(seat, "broker")
        name = pledges[int(game.observe(seat)["observation"][:400].sum() * 100) % len(pledges)]
        term = name.removeprefix("pledge:")
        return ("pledge", {"term": term}) if self.exact and term.startswith("build") else name


def events_of(replay, name):
    playback = Playback(replay, listening=True)
    playback.run_to(replay.moment, len(replay.moves))
    return [each for each in playback.game.listen() if each["event"] == name]


def test_results_count_the_pledges_that_fell_due_in_the_game(capsys):
    command = "evaluate --policy arena.test_talk:Talker --treaties --rule quarters=2 --games 1"
    assert main(f"{command} --replays games --csv a.csv".split()) == 0
    assert "Pledges. Made by a seat" in capsys.readouterr().out
    due = Counter(
        (each["kind"], each["kept"])
        for each in events_of(Replay.load("games/best.replay.json"), "pledge_due")
    )
    results = evaluate(Talker(), games=1, **GAME)
    assert due.total() == 6 and len(due) > 1
    for kind in ("grid", "build", "supply", "peace"):
        kept, broken = due[kind, True], due[kind, False]
        assert results["pledges"][kind] == {"made": kept + broken, "kept": kept, "broken": broken}
    with open("a.csv", newline="") as file:
        assert int(next(csv.DictReader(file))["build_pledges_broken_0"]) == due["build", False]


def test_muted_talk_is_the_game_without_treaties():
    rivals = ["random", "systems", players.passer]
    results = evaluate(Talker(), rivals, games=4, talk="mute", by_quarter="a.csv", **GAME)
    assert results["talk"] == "mute"
    for side in (results, results["rivals"]):
        assert not any(each["made"] for each in side["pledges"].values())
    muted = evaluate(Talker(), games=4, talk="mute", **GAME)
    plain = evaluate("broker", games=4, rules=GAME["rules"])
    assert muted["mean_valuation_ci"] == plain["mean_valuation_ci"]
    assert muted["valuation_by_quarter"] == plain["valuation_by_quarter"]


@pytest.mark.parametrize("speaker", [Talker(), Talker(exact=True), "random"])
def test_shuffled_talk_is_what_the_seat_said_in_another_game(speaker):
    def words(replay):
        keys = "quarter", "seat", "kind", "good", "rival"
        return [tuple(each[key] for key in keys) for each in events_of(replay, "pledge")]

    results = evaluate(speaker, [], games=1, talk="shuffle", replays="games", **GAME)
    (seed,) = results["seeds"]
    heard = words(Replay.load("games/best.replay.json"))
    own, donors = (words(Replay.record([speaker] * 4, n, **GAME)) for n in (seed, donor_seed(seed)))
    assert heard and set(heard) <= set(donors) and not set(heard) <= set(own)
    assert results["illegal_actions"] == 0


def test_a_control_silences_chat():
    class Gossip(players.Adviser):
        def __init__(self):
            self.heard = set()

        def act(self, game, seat):
            speakers = {each["seat"] for each in game.view(seat)["chat"]}
            self.heard |= speakers - {seat}
            return super().act(game, seat) if seat in speakers else ("say", {"text": "hello"})

    evaluate(free := Gossip(), [], games=1, **players.SHORT)
    with pytest.warns(Notice, match="only silences chat"):
        evaluate(muted := Gossip(), [], games=1, talk="mute", **players.SHORT)
    assert (free.heard, muted.heard) == ({0, 1, 2, 3}, set())


def test_a_sweep_of_talk_plays_each_control(capsys):
    points = evaluate("random", games=8, sweep={"talk": ["open", "mute"]}, **GAME)["points"]
    assert [bool(each["pledges"]["build"]["made"]) for each in points] == [True, False]
    assert main(["evaluate", "--policy", "broker", "--talk", "muted"]) == 2
    assert "Did you mean 'mute'" in capsys.readouterr().err


def test_a_dataset_with_treaties_holds_the_pledges_and_rebuilds_its_env():
    command = "dataset --policy random --treaties --rule quarters=2 --games 1 --out a-v0"
    assert main(command.split()) == 0
    dataset, names = minari.MinariDataset("a-v0/data"), Game(treaties=True).action_names
    episode, (about,) = dataset[0], dataset.storage.get_episode_metadata([0])
    assert any(names[each].startswith("pledge:") for each in episode.actions)
    env = dataset.recover_environment()
    first, _ = env.reset(seed=about["seed"])
    assert (first["observation"] == episode.observations["observation"][0]).all()
    assert [env.step(each)[1] for each in episode.actions] == pytest.approx(episode.rewards)
