import base64
import csv
import io
import json
import os
import signal
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import imageio_ffmpeg
import numpy as np
import pytest

from gridfound_agents.arena import evaluate
from gridfound_agents.cli import main
from gridfound_env import Replay
from waiting import wait_until

ROOT = Path(__file__).parents[2]
SHORT = ("--rule", "quarters=1")
HOSTILE = "=1+1 <script>[/b] $\\x$ 名/.."


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return main(["evaluate", *map(str, arguments)])


def read_json():
    return json.loads(Path("out.json").read_text())


def read_csv():
    with open("out.csv", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def rounded(results):
    return json.loads(json.dumps(results), parse_float=lambda text: f"{float(text):.4g}")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.addresses, self.links, self.text = [], [], ""
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.addresses += [value for name, value in attrs if name == "src"]
        self.links += [value for name, value in attrs if name == "href"]

    def handle_data(self, data):
        self.text += data

    def plotted(self):
        """All the text in its images, which must be inline SVG."""
        images = [each.removeprefix("data:image/svg+xml;base64,") for each in self.addresses]
        trees = [ElementTree.fromstring(base64.b64decode(each, validate=True)) for each in images]
        return " ".join(text for tree in trees for text in tree.itertext())


def test_the_json_csv_and_terminal_agree(capsys):
    table = ("--policy", "Frontier", "--opponents", "systems", "broker", "cooperative")
    outputs = ("--json", "out.json", "--csv", "out.csv")
    assert run(*table, "--charter", "quick", "--games", 24, "--seed", 3, *outputs) == 0
    results, rows = read_json(), read_csv()
    low, high = results["win_rate_ci"]
    assert low < results["win_rate"] < high
    assert f"{results['win_rate']:.1%} ({low:.1%} to {high:.1%})" in capsys.readouterr().out
    assert [(int(row["seed"]), int(row["seat"])) for row in rows] == [
        (seed, seat) for seed in results["seeds"] for seat in range(4)
    ]
    assert all(row[f"player_{row['seat']}"] == "frontier" for row in rows)
    for column, name in (("won", "win_rate"), ("valuation", "mean_valuation")):
        assert np.mean([float(row[column]) for row in rows]) == pytest.approx(results[name])


def test_a_stored_result_holds_what_is_needed_to_repeat_it():
    stored = json.loads((ROOT / "tests" / "fixtures" / "evaluation-v1.json").read_text())
    given = {name: stored[name] for name in ("policy", "opponents", "games", "seed")}
    again = evaluate(**given, **stored["settings"])
    del stored["versions"]
    # It was sure of a reliability that never varied, and let certified wins reach above wins.
    assert again.pop("reliability_ci")[0] < stored.pop("reliability_ci")[0]
    stored["certified_win_rate_ci"][1] = stored["win_rate_ci"][1]
    assert rounded({name: again[name] for name in stored}) == rounded(stored)


def test_names_stay_text_in_every_output(capsys):
    Path("mine.toml").write_text(f"[[tables]]\nname = '{HOSTILE}'\ngames = 8", "utf-8")
    outputs = ("--csv", "out.csv", "--report", "out.html", "--replays", "games")
    assert run("--policy", "broker", "--suite", "mine.toml", *SHORT, *outputs) == 0
    page = Page("out.html")
    assert Path("out.html").read_text("utf-8").count("<script") == 1
    assert all(HOSTILE in text for text in (page.text, page.plotted(), capsys.readouterr().out))
    assert read_csv()[0]["table"] == f"'{HOSTILE}"
    assert "01-1-1-script-b-x-best.replay.json" in os.listdir("games")


def test_the_report_links_its_replays_and_explains_possible_figures():
    os.mkdir("site")
    outputs = ("--report", "site/out.html", "--replays", "my games#1", "--json", "out.json")
    assert run("--policy", "broker", "--games", 8, "--rule", "quarters=2", *outputs) == 0
    page, results = Page("site/out.html"), read_json()
    linked = [Path("site", unquote(urlsplit(each).path)) for each in page.links[:3]]
    for path, game in zip(linked, results["replays"], strict=True):
        assert path.samefile(game["page"]) and f"seed {game['seed']}<" in path.read_text("utf-8")
    assert "In credits: a seat's cash, goods, land and pods" in page.text
    low, high = results["mean_rank_ci"]
    assert low < 1 and f"1.00 to {min(high, 4):.2f}" in page.text


def test_a_terminal_that_lacks_a_names_letters_still_gets_the_results(monkeypatch):
    Path("mine.toml").write_text("[[tables]]\nname = 'été'\ngames = 4", "utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(screen := io.BytesIO(), "ascii"))
    assert run("--policy", "broker", "--suite", "mine.toml", *SHORT) == 0
    assert b"(?t?)" in screen.getvalue()


@pytest.mark.parametrize(
    ("contest", "scale"),
    [
        (("--policy", "broker", "--compare", "random"), "Win rate, with 95% intervals"),
        (("--tournament", "broker", "random"), "Rating, with 95% intervals"),
    ],
)
def test_the_report_is_one_page_with_its_plots_inside(contest, scale):
    assert run(*contest, "--games", 8, *SHORT, "--report", "out.html", "--csv", "out.csv") == 0
    plotted = Page("out.html").plotted()
    for title in (scale, "valuation by quarter", "prices by quarter", "Behaviour", "random"):
        assert title in plotted
    assert len(read_csv()) == (16 if "--compare" in contest else 8)


@pytest.mark.parametrize("game", [SHORT, ("--charter", "classic-beginner")])
def test_replays_are_the_best_median_and_worst_of_the_scored_games(game):
    policy = ("--policy", "arena.players:careless")
    assert run(*policy, "--games", 13, *game, "--csv", "out.csv", "--replays", "a/b") == 0

    def lead(row):
        rivals = [int(row[f"valuation_{seat}"]) for seat in range(4) if seat != int(row["seat"])]
        return float(row["valuation"]) - max(rivals)

    rows = sorted(read_csv(), key=lead)
    for kind, row in (("worst", rows[0]), ("median", rows[6]), ("best", rows[12])):
        replay = Replay.load(f"a/b/{kind}.replay.json")
        assert replay.seed == int(row["seed"])
        assert replay.players == tuple(row[f"player_{seat}"] for seat in range(4))
        assert replay.result.valuations == tuple(int(row[f"valuation_{n}"]) for n in range(4))


def test_those_games_can_be_filmed(monkeypatch):
    from gridfound_env import render

    write_video = render.write_video
    small = {"speed": 50, "size": (320, 180)}
    monkeypatch.setattr(render, "write_video", lambda *given: write_video(*given, **small))
    assert run("--policy", "broker", "--games", 4, *SHORT, "--replays", ".", "--videos") == 0
    for kind in ("best", "median", "worst"):
        assert imageio_ffmpeg.count_frames_and_secs(f"{kind}.mp4")[0] > 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--json", "missing/out.json"), "there is no folder"),
        (("--json", "out", "--csv", "out"), "named twice"),
        (("--suite", "mine.toml", "--json", "mine.toml"), "named twice"),
        (("--replays", "mine.toml"), "exists"),
        (("--compare", "mine.toml"), "name that as file.py:object"),
        (("--videos",), "--replays FOLDER"),
        (("--compare", "model.zip"), "--trust-pickle"),
        (("--compare", "model.zip", "--trust-pickle"), "not a whole zip file"),
    ],
)
def test_bad_input_fails_before_any_game(arguments, message, capsys):
    Path("mine.toml").write_text("[[tables]]")
    Path("model.zip").write_text("PK")
    assert run("--policy", "arena.players:raises", *arguments) == 2
    assert message in capsys.readouterr().err
    assert sorted(os.listdir()) == ["mine.toml", "model.zip"]


# `gridfound evaluate`, leaving a file in `counted` for each chunk that has come back to it.
COUNTS = """
import os, pathlib, sys
from gridfound_agents.arena.workers import MatchRunner
from gridfound_agents.cli import main

def play(runner, workers, advance, play=MatchRunner.play):
    def count(games):
        advance(games)
        pathlib.Path("counted", str(len(os.listdir("counted")))).touch()

    play(runner, workers, count)

MatchRunner.play = play
sys.exit(main(["evaluate", *sys.argv[1:]]))
"""


@pytest.mark.skipif(os.name != "posix", reason="sends a signal to a process group")
@pytest.mark.parametrize(
    ("workers", "stop", "to_all"), [(1, "SIGINT", True), (2, "SIGINT", True), (2, "SIGTERM", False)]
)
def test_a_stop_keeps_the_finished_games_and_ends_the_workers(workers, stop, to_all, tmp_path):
    stalled, counted = tmp_path / "stalled", tmp_path / "counted"
    stalled.mkdir()
    counted.mkdir()
    command = [sys.executable, "-c", COUNTS, "--workers", str(workers), *SHORT]
    command += ["--policy", f"{ROOT / 'tests' / 'arena' / 'players.py'}:Stalls"]
    process = subprocess.Popen(
        [*command, "--json", "out.json", "--csv", "out.csv"],
        env=os.environ | {"STALLED": str(stalled)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        # A shell starts background jobs with Ctrl-C ignored, and that is inherited.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    wait_until(lambda: len(os.listdir(stalled)) == workers, process, "every worker stalled")
    wait_until(lambda: len(os.listdir(counted)) == 2 * workers, process, "their games were counted")
    (os.killpg if to_all else os.kill)(process.pid, signal.Signals[stop])
    # The output ends only when the workers, which share it, have ended too.
    output, _ = process.communicate(timeout=120)
    assert process.returncode == 128 + signal.Signals[stop]
    assert "(interrupted)" in output
    assert "Traceback" not in output and "Warning" not in output
    assert (read_json()["complete"], read_json()["games"]) == (False, 8 * workers)
    assert len(read_csv()) == 8 * workers
