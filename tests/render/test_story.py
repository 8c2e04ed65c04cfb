"""What a video says of who played and why the winner won, and its short forms."""

import base64
import itertools

import numpy as np
import pytest

from gridfound_agents.cli import main
from gridfound_env import Replay
from gridfound_env.render.film import Film
from gridfound_env.render.highlights import highlights_of
from render.helpers import TABLE, Proof, short_replay


def said_at(film, time):
    film.draw(proof := Proof(), time)
    proof.check()
    return proof.asked


def test_the_title_and_the_podium_name_the_players_and_the_changed_rules():
    film = Film(Replay.record(TABLE, 1, clocks="relaxed", rules={"quarters": 1}))
    film.span()
    for time in (1, film.cuts[-1].start + 3):
        said = " ".join(said_at(film, time))
        assert "Changed: quarters 1, clocks relaxed" in said and all(n in said for n in TABLE)
    assert "Changed" not in " ".join(said_at(Film(Replay.record(TABLE, 1)), 1))


def test_the_closing_cards_rows_add_up_to_the_winners_margin():
    replay = short_replay()
    film = Film(replay)
    said = said_at(film, film.span()[1] - 1)
    worths, winner = replay.result.valuations, replay.result.winner
    first, last = said.index("Coolant made"), said.index("Valuation")
    numbers = [text.replace("−", "-").replace(",", "") for text in said[first : last + 4]]
    *rows, total = np.array(numbers).reshape(-1, 4)[:, 1:].astype(int)
    rivals = (sum(worths) - worths[winner]) / 3
    assert tuple(total) == (worths[winner], round(rivals), worths[winner] - round(rivals))
    assert np.sum(rows, axis=0) == pytest.approx(total, abs=4)
    assert {"Valuation by quarter".upper(), "Shortages: times a site stood idle"} <= set(said)


def test_highlights_last_about_40_seconds_and_hold_the_largest_swing():
    film = Film(Replay.record(TABLE, 2, rules={"quarters": 3}))
    spans = highlights_of(film)
    assert 35 <= sum(end - start for start, end in spans) <= 40 < film.span()[1]
    assert all(a[1] <= b[0] for a, b in itertools.pairwise(spans))
    steps = [(np.subtract(b.valuations, a.valuations), b) for a, b in itertools.pairwise(film.cuts)]
    _, cut = max(steps, key=lambda each: np.ptp(each[0]) * (each[1].phase != "grant"))
    assert any(start <= cut.start < end for start, end in spans)


def test_an_overlay_gives_a_recurrent_policy_its_extras_and_speaks_in_words():
    class Counter:
        def __call__(self, observations, masks, game_ids, episode_starts):
            return masks.argmax(axis=1)

        def explain(self, observations, masks, game_ids, episode_starts):
            self.decisions = 1 if episode_starts[0] else self.decisions + 1
            return masks / masks.sum(), np.array([self.decisions])

    replay = Replay.record([Counter(), *TABLE[1:]], 0, rules={"quarters": 1})
    film = Film(replay, overlay=(0, Counter()))
    film.span()
    thoughts = [cut.thought for cut in film.cuts if cut.thought]
    assert thoughts[-1].value == sum(move.seat == 0 for move in replay.moves)
    assert "Claim A1" in thoughts[0].words
    assert not any(":" in words for each in thoughts for words in each.words)


def test_the_command_writes_highlights(tmp_path, capsys):
    small = ["render", "--highlights", "--rule", "quarters=2", "--size", "160x90", "--fps", "1"]
    assert main([*small, "--out", str(tmp_path / "a.png")]) == 2
    assert main([*small, "--out", str(tmp_path / "a.mp4")]) == 0
    assert capsys.readouterr().out.endswith(("(40 s)\n", "(41 s)\n", "(42 s)\n"))


def test_a_notebook_shows_a_replay_as_a_video(monkeypatch):
    monkeypatch.setattr("gridfound_env.render.notebook.FPS", 1)
    page = short_replay(quarters=1)._repr_html_()
    assert page.startswith("<video controls")
    assert base64.b64decode(page.partition("base64,")[2].partition('"')[0])[4:8] == b"ftyp"
