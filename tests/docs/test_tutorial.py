"""The tutorial works from its own page, at a small size, and a newcomer is shown where to start."""

import re
import runpy
from pathlib import Path

import pytest

from docs.pages import README, ROOT, TUTORIAL, blocks, commands
from gridfound_agents.cli import main
from gridfound_agents.config import CONFIGS
from gridfound_env.game.rulesets import CHARTERS, ruleset_of
from gridfound_env.players.lookup import built_in_names
from page.games import story_in

# Added to the end of each command, where the last value of an option counts.
SMALLER = {
    "train": "--steps 2048 --workers 1 --set games=16 --set rollout=1024 --set batch=512 "
    "--set evaluation_games=4",
    "evaluate": "--games 4 --rule quarters=1 --workers 1",
}
FIRST_PLAYERS = {"pioneer", "governor", "search:pioneer", "veteran", "frontier"}


def test_the_tutorial_runs_from_start_to_finish(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (script,) = blocks(TUTORIAL, "python")
    Path("a2c.py").write_text(script.replace("steps=1e6", "steps=4096, evaluation_games=4"))
    for program, *words in commands(TUTORIAL):
        if program == "gridfound":
            capsys.readouterr()
            assert main([*words, *SMALLER[words[0]].split()]) == 0, words
        elif program == "python":
            runpy.run_path(words[0], run_name="__main__")

    last_scores = capsys.readouterr().out
    assert "runs/a2c" in last_scores and "runs/first" in last_scores
    assert 'href="./games/worst.html"' in Path("report.html").read_text(encoding="utf-8")
    assert story_in(Path("games/worst.html"))["review"]


def names_on(page):
    return set(re.findall(r"`([\w:-]+)`", page.read_text(encoding="utf-8")))


def test_the_readme_and_the_help_name_the_first_players(capsys):
    with pytest.raises(SystemExit):
        main(["evaluate", "--help"])
    helped = set(re.findall(r"[\w:]+", capsys.readouterr().out))
    assert helped & names_on(README) & names_on(ROOT / "docs" / "players.md") >= FIRST_PLAYERS


def test_the_catalogue_names_every_player_and_preset():
    players = {name for charter in CHARTERS for name in built_in_names(ruleset_of(charter))}
    presets = {path.stem for path in CONFIGS.glob("*.toml")}
    listed = {name.partition(":")[0] for name in names_on(ROOT / "docs" / "catalogue.md")}
    assert players | presets <= listed
