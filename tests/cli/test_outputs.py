"""No command loses finished work, replaces an input, or calls a failure a success."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import minari
import pytest

from arena import players
from arena.players import SHORT
from gridfound_agents.arena import evaluate, tournament
from gridfound_agents.arena.spreadsheet import as_text
from gridfound_agents.cli import main
from gridfound_env import PlayerError, Replay

RUN = Path(__file__).parents[1] / "fixtures" / "run-v1"
EVALUATE = "evaluate --rule quarters=1 --workers 1"
RENDER = "render --rule quarters=1 --speed 30 --size 320x180"
posix = pytest.mark.skipif(os.name != "posix", reason="needs pipes, signals or resource limits")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command):
    return main(command.split())


def read_json(path="out.json"):
    return json.loads(Path(path).read_text())


def test_a_tournament_writes_its_json():
    assert run(f"{EVALUATE} --tournament broker frontier random --games 8 --json out.json") == 0
    assert read_json() == tournament(["broker", "frontier", "random"], games=8, **SHORT)


@pytest.mark.parametrize("failure", ["raise", "exit"])
def test_a_player_that_fails_late_is_named_and_the_finished_games_are_kept(
    failure, monkeypatch, capsys
):
    monkeypatch.setenv("FAILURE", failure)
    assert run(f"{EVALUATE} --policy arena.players:FailsLate --json out.json --replays games") == 2
    printed = capsys.readouterr()
    assert "FailsLate failed" in printed.err and "of 8 games (interrupted)" in printed.out
    assert (read_json()["complete"], read_json()["games"]) == (False, 8)
    assert len(os.listdir("games")) == 3


def test_from_python_a_failure_carries_the_finished_games(monkeypatch):
    monkeypatch.setenv("FAILURE", "raise")
    with pytest.raises(PlayerError) as failure:
        evaluate(players.FailsLate, **SHORT)
    assert failure.value.results["win_rate"] == evaluate("broker", games=8, **SHORT)["win_rate"]


def test_a_dead_worker_costs_only_its_own_games():
    class Doomed(players.Adviser):
        deals = 0

        def act(self, game, seat):
            self.deals += game.moment == 1
            return players.crashes(None, None) if self.deals > 6 else super().act(game, seat)

    with pytest.raises(ChildProcessError):
        evaluate(Doomed(), workers=2, json="out.json", **SHORT)
    assert not read_json()["complete"] and read_json()["games"] >= 16


def test_one_output_that_fails_is_named_and_does_not_cost_the_others(capsys):
    os.mkdir("gone")
    Path("mine.py").write_text(
        "import shutil\n"
        "def act(observations, masks):\n"
        "    shutil.rmtree('gone', ignore_errors=True)\n"
        "    return masks.argmax(axis=1)\n"
    )
    assert run(f"{EVALUATE} --policy mine.py:act --games 4 --json gone/a.json --csv a.csv") == 2
    printed = capsys.readouterr()
    assert "gone/a.json" in printed.err.replace(os.sep, "/") and "wins" in printed.out
    assert len(Path("a.csv").read_text().splitlines()) == 5


@pytest.mark.parametrize(
    "command",
    [
        f"{EVALUATE} --policy run --json run/run.json",
        f"{EVALUATE} --policy broker --compare run --csv run/policy.safetensors",
        f"{EVALUATE} --policy mine.py:act --by-quarter mine.py",
        f"{EVALUATE} --policy broker --regulator mine.py:act --report mine.py",
        f"{EVALUATE} --policy broker --suite mine.toml --json run/config.toml",
        f"{EVALUATE} --policy broker --replays new --json new/best.replay.json",
        f"{EVALUATE} --mix broker run --json a.json --csv ./run/../a.json",
        f"{RENDER} --policy run --out a.png --save-replay run/policy.safetensors",
        f"{RENDER} --out a.png --save-replay run/../a.png",
        "render --replay game.png --out game.png",
    ],
)
def test_no_output_replaces_an_input_or_another_output(command, capsys):
    shutil.copytree(RUN, "run")
    Path("mine.py").write_text("def act(observations, masks): ...")
    Path("mine.toml").write_text("[[tables]]\nopponents = ['run']")
    Path("game.png").write_text("a replay")

    def contents():
        return {each: each.is_file() and each.read_bytes() for each in Path().rglob("*")}

    before = contents()
    assert run(command) == 2
    assert "named twice" in capsys.readouterr().err
    assert contents() == before


@posix
def test_a_pipe_is_written_through_and_a_private_file_stays_private():
    os.mkfifo("pipe")
    Path("out.csv").touch(0o600)
    read = []
    reader = threading.Thread(target=lambda: read.append(read_json("pipe")), daemon=True)
    reader.start()
    assert run(f"{EVALUATE} --policy broker --games 4 --json pipe --csv out.csv") == 0
    reader.join()
    assert read[0]["games"] == 4 and Path("pipe").is_fifo()
    assert Path("out.csv").stat().st_mode & 0o777 == 0o600


@posix
def test_files_are_whole_though_nobody_reads_the_terminal(monkeypatch):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as closed:
        monkeypatch.setattr(sys, "stdout", closed)
        assert run(f"{EVALUATE} --policy broker --games 4 --json out.json --replays games") == 141
    assert read_json()["complete"] and len(os.listdir("games")) == 3


# Runs each command once freely, so that all is compiled and cached, and then under a size limit.
LIMITED = """
import os, resource, sys
from gridfound_agents.cli import main

commands = [each.split() for each in sys.argv[1:]]
os.mkdir("free")
for *command, out in commands:
    assert main([*command, "free/" + out]) == 0
resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
print("statuses", [main(command) for command in commands])
"""


@posix
def test_a_write_that_fails_names_the_file_and_keeps_the_old_one():
    old = ["a.png", "a.gif", "a.mp4", "a.csv"]
    commands = [f"{RENDER} --out {name}" for name in old[:3]]
    commands += [f"{EVALUATE} --policy broker --games 40 --csv a.csv"]
    commands += ["dataset --rule quarters=1 --policy broker --games 20 --out new/a-v0"]
    for name in old:
        Path(name).write_text("old")
    done = subprocess.run(
        [sys.executable, "-c", LIMITED, *commands], capture_output=True, text=True
    )
    assert done.stdout.endswith("statuses [2, 2, 2, 2, 2]\n"), done.stderr
    errors = [line for line in done.stderr.splitlines() if not line.startswith("gridfound: note:")]
    for name, line in zip([*old, "a-v0"], errors, strict=True):
        assert f"{name}: " in line
    assert sorted(os.listdir()) == sorted([*old, "free"])
    assert {Path(name).read_text() for name in old} == {"old"}


@posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_a_stop_inside_hdf5_ends_a_recording_and_keeps_its_games(stop, monkeypatch, capsys):
    from gridfound_agents.dataset.episode_file import _PatientFile

    write, sent = _PatientFile.write, []

    def interrupted(file, data):
        if file.tell() > 50_000 and not sent:
            sent.append(stop)
            signal.raise_signal(signal.Signals[stop])
        return write(file, data)

    monkeypatch.setattr(_PatientFile, "write", interrupted)
    # A shell starts background jobs with Ctrl-C ignored.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        status = run("dataset --rule quarters=1 --policy broker --games 999 --out a-v0")
    finally:
        signal.signal(signal.SIGINT, usual)
    assert status == 128 + signal.Signals[stop]
    assert os.listdir() == ["a-unfinished-v0"] and "a-unfinished-v0" in capsys.readouterr().err
    kept = minari.MinariDataset("a-unfinished-v0/data")
    assert 0 < kept.total_episodes < 999 and kept.total_steps == sum(map(len, kept))


def test_without_ffmpeg_nothing_is_played(monkeypatch, capsys):
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", "no-such-ffmpeg")
    policy = "--policy arena.players:raises"
    for command in (f"{RENDER} --out a.mp4", f"{EVALUATE} --replays games --videos"):
        assert run(f"{command} {policy}") == 2
        assert "videos need ffmpeg" in capsys.readouterr().err
    assert not os.listdir()


def test_a_game_is_saved_though_its_film_fails():
    assert run(f"{RENDER} --out a.mp4 --quarters 9 --save-replay a.json") == 2
    assert Replay.load("a.json").game().is_over


@pytest.mark.parametrize("name", [" =2+2", "\u00a0+1", "\u200b@x", "\uff1d1", "\n-1", "\tx"])
def test_no_name_reaches_a_spreadsheet_as_a_formula(name):
    assert as_text(name) == f"'{name}"
    assert as_text(f"a{name}") == f"a{name}"


def test_no_name_steers_the_terminal(capsys):
    Path("mine.toml").write_text('[[tables]]\nname = "\\u001b[2J"\ngames = 4')
    assert run(f"{EVALUATE} --policy broker --suite mine.toml") == 0
    assert "\x1b" not in capsys.readouterr().out
