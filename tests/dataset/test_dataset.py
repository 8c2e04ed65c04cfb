import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import minari
import numpy as np
import pytest

import gridfound_env
from gridfound_agents.cli import main
from gridfound_agents.dataset import record_dataset
from gridfound_agents.dataset import recording as module
from gridfound_env.plumbing.notices import Notice

SHORT = {"rules": {"quarters": 2}}
RIVALS = ["systems", "broker", "cooperative"]
SAMPLE = Path(__file__).parents[1] / "fixtures" / "dataset-v0"


def last_legal(observations, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


def episodes_of(dataset):
    about = dataset.storage.get_episode_metadata(dataset.episode_indices)
    return list(zip(list(about), dataset.iterate_episodes(), strict=True))


def assert_replays(dataset):
    """The environment that Minari rebuilds, given the stored actions, gives the stored rest."""
    env = dataset.recover_environment(strict=True)
    for about, episode in episodes_of(dataset):
        seen, info = env.reset(seed=about["seed"])
        steps = [env.step(action) for action in episode.actions]
        observations, rewards, terminations, truncations, infos = zip(*steps, strict=True)
        for key, stored in episode.observations.items():
            np.testing.assert_allclose(stored, [each[key] for each in (seen, *observations)], 1e-6)
        np.testing.assert_allclose(episode.rewards, rewards, atol=1e-5)
        assert episode.terminations.tolist() == list(terminations)
        assert episode.truncations.tolist() == list(truncations)
        assert about["seat"] == info["seat"]
        for key in ("valuation", "won", "certified"):
            assert about[key] == infos[-1][key]


@pytest.mark.parametrize("policy", ["frontier", "random", last_legal])
def test_an_episode_is_what_the_gymnasium_environment_gives(tmp_path, policy):
    dataset = record_dataset(tmp_path / "d-v0", policy, RIVALS, games=5, reward="lead", **SHORT)
    assert dataset.total_episodes == 5
    assert dataset.total_steps == sum(len(episode) for episode in dataset)
    assert set(dataset[0].observations) == {"observation", "action_mask"}
    assert_replays(dataset)


def test_every_seat_gets_its_own_players_choices_and_its_own_pay(tmp_path):
    table = ["frontier", last_legal, "broker", "systems"]
    dataset = record_dataset(
        tmp_path / "d-v0", table[0], table[1:], games=2, all_seats=True, **SHORT
    )
    episodes = episodes_of(dataset)
    assert len(episodes) == 8
    for first in (0, 4):
        about, seats = zip(*episodes[first : first + 4], strict=True)
        assert {each["player"] for each in about} == {"frontier", "last_legal", "broker", "systems"}
        game = gridfound_env.Game(about[0]["seed"], strict=True, **SHORT)
        opening = game.view(0)["founders"][0]["valuation"]
        turns = [0] * 4
        while not game.is_over:
            seat = game.to_act[0]
            seen, player = game.observe(seat), about[seat]["player"]
            if player == "last_legal":
                expected = np.flatnonzero(seen["action_mask"])[-1]
            else:
                expected = game.suggest(seat, player)
            assert seats[seat].actions[turns[seat]] == expected
            for key, stored in seats[seat].observations.items():
                np.testing.assert_array_equal(stored[turns[seat]], seen[key])
            game.play(seat, expected)
            turns[seat] += 1
        assert turns == [len(episode) for episode in seats]
        gains = [(valuation - opening) / 1000 for valuation in game.result().valuations]
        assert [episode.rewards.sum() for episode in seats] == pytest.approx(gains, abs=1e-3)


def test_games_rotate_the_seat_on_training_seeds_whatever_the_batch(tmp_path, monkeypatch):
    def games(name, seed):
        dataset = record_dataset(tmp_path / name, "random", games=8, seed=seed, **SHORT)
        return [(a["seed"], a["seat"], e.actions.tolist()) for a, e in episodes_of(dataset)]

    together = games("a-v0", 0)
    monkeypatch.setattr(module, "GAMES_AT_ONCE", 3)
    assert games("b-v0", 0) == together
    assert sorted(seat for _, seat, _ in together) == [0, 0, 1, 1, 2, 2, 3, 3]
    seeds = {seed for seed, _, _ in together + games("c-v0", 1)}
    assert len(seeds) == 16
    assert min(seeds) >= 2**63


def test_minari_finds_what_the_command_wrote(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "données brutes"))
    out = "~/données brutes/gridfound/mixed-v0"
    arguments = ["--policy", "Broker", "--all-seats", "--games", "2e0", "--rule", "quarters=1"]
    assert main(["dataset", *arguments, "--out", out]) == 0
    assert "8 episodes" in capsys.readouterr().out
    assert list(minari.list_local_datasets()) == ["gridfound/mixed-v0"]
    dataset = minari.load_dataset("gridfound/mixed-v0")
    assert dataset.spec.total_episodes == 8
    assert dataset.storage.metadata["gridfound"]["settings"]["rules"] == {"quarters": 1}


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("my games", {}, "such as my-games-v0"),
        ("d-v0", {"games": 0}, "games must be a whole number"),
        ("d-v0", {"seed": -1}, "seed must be a whole number"),
        ("d-v0", {"opponents": ["broker"] * 2}, "one player or a list of three"),
        ("d-v0", {"opponents": "brocker"}, "Did you mean 'broker'"),
        ("d-v0", {"opponents": lambda seen, masks: masks.argmin(axis=1)}, "chosen by <lambda>"),
        ("d-v0", {"policy": lambda seen, masks: masks.argmin(axis=1)}, "chosen by <lambda>"),
    ],
)
def test_bad_input_leaves_nothing(tmp_path, name, given, message):
    with pytest.raises(ValueError, match=message):
        record_dataset(tmp_path / name, **{"policy": "random", **given})
    assert not list(tmp_path.iterdir())


def test_an_existing_folder_is_never_touched(tmp_path):
    (tmp_path / "d-v0").mkdir()
    (tmp_path / "d-v0" / "notes.txt").write_text("mine")
    with pytest.raises(ValueError, match="already exists"):
        record_dataset(tmp_path / "d-v0", "random")
    assert [path.name for path in tmp_path.rglob("*")] == ["d-v0", "notes.txt"]


def test_an_interruption_leaves_nothing(tmp_path):
    def interrupt(games):
        assert not (tmp_path / "d-v0").exists()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        record_dataset(tmp_path / "d-v0", "random", games=40, progress=interrupt, **SHORT)
    assert not list(tmp_path.iterdir())


def test_a_filling_disk_is_reported_and_leaves_nothing(tmp_path, monkeypatch, capsys):
    free = iter([2**30, 2**30, 2**20])
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=next(free)))
    assert main(["dataset", "--policy", "random", "--out", str(tmp_path / "d-v0")]) == 2
    assert "nearly full after 2 episodes" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_kill_leaves_nothing_that_minari_lists(tmp_path, monkeypatch):
    script = (
        "import os; from gridfound_agents.dataset import record_dataset; "
        "record_dataset('d-v0', 'random', progress=lambda games: os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 9
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    assert minari.list_local_datasets() == {}
    with pytest.warns(Notice, match=r"\.d-v0\..*\.part is no dataset"):
        assert record_dataset(tmp_path / "d-v0", "random", games=1, **SHORT).total_episodes == 1


def test_a_stop_after_the_last_game_costs_none_of_them(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "_dataset_id", lambda folder: signal.raise_signal(2) or folder.name)
    with pytest.raises(KeyboardInterrupt):
        record_dataset(tmp_path / "d-v0", "random", games=2, **SHORT)
    dataset = minari.MinariDataset(tmp_path / "d-v0/data")
    assert dataset.total_episodes == 2 and dataset.storage.metadata["gridfound"]["complete"]


def test_what_is_kept_after_a_stop_says_that_it_is_unfinished(tmp_path):
    given = {"progress": lambda games: signal.raise_signal(2), "keep_unfinished": True, **SHORT}
    with pytest.raises(KeyboardInterrupt):
        record_dataset(tmp_path / "d-v0", "random", games=40, all_seats=True, **given)
    (kept,) = tmp_path.iterdir()
    about = minari.MinariDataset(kept / "data").storage.metadata
    assert (kept.name, about["gridfound"]["complete"]) == ("d-unfinished-v0", False)
    assert about["description"].endswith("Unfinished: 16 of 40 games.")


def test_the_stored_sample_still_loads_and_replays():
    assert json.loads((SAMPLE / "data/metadata.json").read_text())["gridfound"]["version"] == 1
    dataset = minari.MinariDataset(SAMPLE / "data")
    assert dataset.total_episodes == 1
    assert_replays(dataset)


def test_a_sample_that_names_its_rivals_weights_by_path_still_replays(monkeypatch):
    monkeypatch.chdir(SAMPLE.parent)
    assert_replays(minari.MinariDataset("dataset-with-run-v0/data"))


def test_the_sample_in_orders_replays():
    dataset = minari.MinariDataset(SAMPLE.with_name("dataset-orders-v0") / "data")
    [(about, episode)], env = episodes_of(dataset), dataset.recover_environment(strict=True)
    first, _ = env.reset(seed=int(about["seed"]))
    *_, (_, _, is_over, _, info) = [env.step(action) for action in episode.actions]
    assert (first["observation"] == episode.observations["observation"][0]).all()
    assert is_over and info["valuation"] == about["valuation"]


def test_orders_are_recorded_and_replay_in_their_own_environment(tmp_path):
    dataset = record_dataset(tmp_path / "a-v0", "random", RIVALS, games=2, orders=True, **SHORT)
    env = dataset.recover_environment()
    assert env.spec.id == "GridfoundOrders-v0"
    for about, episode in episodes_of(dataset):
        env.reset(seed=int(about["seed"]))
        rewards = [env.step(action)[1] for action in episode.actions]
        assert len(rewards) <= 42 and env.unwrapped.game.is_over
        assert rewards == pytest.approx(episode.rewards.tolist())
    with pytest.raises(ValueError, match="frontier plays by actions"):
        record_dataset(tmp_path / "b-v0", "frontier", orders=True)
    assert not (tmp_path / "b-v0").exists()
