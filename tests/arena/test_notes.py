"""A result holds every note that was printed, and says what is missing from it."""

import json
import re
import shutil
from pathlib import Path

import pytest

from arena.players import SHORT
from gridfound_agents.arena import evaluate, mix, tournament
from gridfound_agents.cli import main
from gridfound_agents.weights import read_weights, write_weights
from gridfound_env import TextPlayer
from gridfound_env.plumbing.notices import Notice, notice

RUN = Path(__file__).parents[1] / "fixtures" / "run-v1"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def killed_seeds(name):
    """The first of three runs has weights, the second only a folder, and the third nothing."""
    shutil.copytree(RUN, f"{name}/seed-0")
    Path(name, "seed-1").mkdir()
    Path(name, "seeds.json").write_text('{"version": 1, "seeds": [0, 1, 2]}')


@pytest.mark.parametrize(
    "given", ["--policy a", "--policy broker --compare a", "--policy a --sweep beat=4,5"]
)
def test_a_folder_of_seeds_whose_training_was_killed_is_incomplete(given, capsys):
    killed_seeds("a")
    more = "--games 8 --games 4 --workers 1 --rule quarters=1 --json a.json"
    assert main(f"evaluate {given} {more}".split()) == 0
    results, (out, err) = json.loads(Path("a.json").read_text()), capsys.readouterr()
    assert not results["complete"] and "2 runs missing" in out.splitlines()[-1]
    assert [Path(run).as_posix() for run in results["missing_runs"]] == ["a/seed-1", "a/seed-2"]
    assert results["notes"] == re.findall("gridfound: note: (.*)", err)
    for words in ("only 1 of the 3 runs in a", "--games is given more than once"):
        assert any(words in note for note in results["notes"])


def test_a_folder_of_seeds_with_no_run_begun_is_refused():
    Path("a").mkdir()
    Path("a/seeds.json").write_text('{"version": 1, "seeds": [0]}')
    with pytest.raises(ValueError, match="no run in a has weights yet"):
        evaluate("a")


def remarks(observations, masks):
    notice("said in play")
    return masks.argmax(axis=1)


def replies(prompt):
    notice("said in play")
    return "{}"


@pytest.mark.parametrize(
    "contest",
    [
        lambda: evaluate(remarks, games=4, workers=2, **SHORT),
        lambda: evaluate(TextPlayer(replies, concurrency=2), games=2, **SHORT),
        lambda: mix(remarks, "random", games=1, **SHORT),
        lambda: tournament([remarks, "random"], games=6, **SHORT),
    ],
    ids=["processes", "threads", "mix", "tournament"],
)
def test_notes_are_given_once_and_kept_wherever_they_arise(contest):
    with pytest.warns(Notice) as given:
        notes = contest()["notes"]
    assert notes == [str(each.message) for each in given if each.category is Notice]
    assert notes.count("said in play") == 1
    assert evaluate("broker", games=1)["notes"] == []


def test_a_run_that_met_a_held_out_rival_is_pointed_out_where_that_rival_sits():
    def notes(run, **table):
        return [each for each in evaluate(run, games=1, **table, **SHORT)["notes"] if "met" in each]

    config = Path(shutil.copytree(RUN, "run"), "config.toml")
    config.write_text(config.read_text().replace('["mixed"]', '["mixed", ["self", "Warden"]]'))
    assert notes("run", suite="ladder") == [
        "run met warden in training, so its score here is not against held-out rivals"
    ]
    assert not notes("run")
    training = {"steps": 1, "charters": ["quick"], "game": {}, "met": ["broker", "gouger"]}
    weights = read_weights(RUN / "policy.safetensors")
    write_weights("alone.safetensors", weights._replace(training=training))
    assert "met gouger in" in notes("alone.safetensors", opponents=["gouger", "broker"])[0]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({"quarters": 2}, True),
        ({"quarters": [6, 2]}, True),
        ({"starting_cash": 0}, True),
        ({"quarters": 6}, False),
        ({"quarters": 2, "certification_valuation": 20_000}, False),
    ],
)
def test_a_target_that_no_longer_fits_the_game_is_pointed_out(rules, expected):
    notes = evaluate("broker", games=1, rules=rules)["notes"]
    assert ["quick charter's valuation of 20,000" in each for each in notes] == [True] * expected


@pytest.mark.parametrize("name", ["mappo.pt", "bot.py", "other.safetensors", "checkpoint/"])
def test_a_file_that_is_not_our_weights_points_to_a_policy_of_ones_own(name, capsys):
    Path(name).mkdir() if name.endswith("/") else Path(name).write_bytes(b"PK\x03\x04 and more")
    assert main(["evaluate", "--policy", name]) == 2
    assert "file.py:object" in capsys.readouterr().err


def test_a_player_of_ones_own_may_not_pass_for_a_built_in_rival():
    def broker(observations, masks):
        return masks.argmax(axis=1)

    with pytest.raises(ValueError, match="a player of yours is called broker"):
        evaluate(broker)
