"""A player named `file.py:object:ARGUMENT` is made from the argument, and recorded with it."""

import hashlib
import os
from pathlib import Path

import pytest

from arena.players import SHORT
from gridfound_agents.arena import evaluate
from gridfound_env.players.lookup import recall_player
from gridfound_env.plumbing.imports import split_argument
from gridfound_env.plumbing.names import StoredName

BOT = """
import pathlib

class Follower:
    def __init__(self, profile):
        self.profile = profile

    def act(self, game, seat):
        return game.suggest(seat, self.profile)

def load(checkpoint):
    return Follower(pathlib.Path(checkpoint).read_text())
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    Path("follower.py").write_text(BOT)
    for name, profile in (("a.json", "broker"), ("b é.pt", "systems")):
        Path(name).write_text(profile)
    return folder


def worth(policy, **more):
    return evaluate(policy, games=4, **more, **SHORT)["mean_valuation"]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("bot.py:Bot", ("bot.py:Bot", None)),
        ("my.bots:Bot.load:3", ("my.bots:Bot.load", "3")),
        ("a:b/bot.py:load:s3://x/y.py:z", ("a:b/bot.py:load", "s3://x/y.py:z")),
        (r"C:\bot.py:load:D:\a b.pt", (r"C:\bot.py:load", r"D:\a b.pt")),
        ("C:bot.py:Bot", ("C:bot.py:Bot", None)),
    ],
)
def test_the_argument_is_all_that_follows_the_object(text, parts):
    assert split_argument(text) == parts


def test_each_checkpoint_is_a_run_of_its_own_and_is_hashed():
    runs = ["follower.py:load:a.json", "follower.py:load:b é.pt"]
    results = evaluate(runs, games=4, workers=2, **SHORT)
    assert [run["mean_valuation"] for run in results["runs"]] == [worth("broker"), worth("systems")]
    digests = [hashlib.sha256(each).hexdigest() for each in (b"broker", b"systems")]
    assert results["weights_sha256"] == dict(zip(runs, digests, strict=True))
    assert results["sources"][runs[1]]["argument"]["path"] == "b é.pt"
    with pytest.raises(ValueError, match="named twice"):
        evaluate(runs[0], json="a.json")


def test_a_word_stays_as_typed_though_a_folder_has_that_name():
    os.mkdir("systems")
    assert worth(name := "follower.py:Follower:systems") == worth("systems")
    assert recall_player(StoredName.of(name, ".")).endswith(":Follower:systems")


def test_a_stored_name_finds_its_checkpoint_after_a_move_and_refuses_another(project, monkeypatch):
    stored = StoredName.from_data(StoredName.of("follower.py:load:a.json", ".").as_data())
    monkeypatch.chdir(project.parent)
    moved = project.rename("moved")
    assert worth(recall_player(stored, moved)) == worth("broker")
    Path("moved/a.json").write_text("systems")
    with pytest.raises(ValueError, match=r"a\.json has changed"):
        recall_player(stored, moved)


def test_a_suites_checkpoints_are_found_beside_it(project, monkeypatch):
    Path("suite.toml").write_text("[[tables]]\nopponents = ['follower.py:load:a.json']")
    monkeypatch.chdir(project.parent)
    assert worth("systems", suite="project/suite.toml", trust_code=True) == worth(
        "systems", opponents=["broker"]
    )


def test_a_loader_that_fails_is_named_with_the_cause():
    with pytest.raises(ValueError, match=r"cannot make the player .*load:c\.pt: FileNotFound"):
        evaluate("follower.py:load:c.pt")


@pytest.mark.parametrize(
    "maker", ["os:mkdir", f"{os.__file__}:makedirs", "follower.py:pathlib.os.mkdir"]
)
def test_no_librarys_function_is_called_with_an_argument(maker):
    with pytest.raises(ValueError, match="gives an argument to a library's object"):
        evaluate(f"{maker}:made")
    assert not os.path.exists("made")
