"""What a video says of who played and why the winner won, and its short forms."""

import base64
import itertools

import numpy as np
import pytest

from gridfound_agents.cli import main
from gridfound_env import Replay
from gridfound_env.render.charts import draw_podium
from gridfound_env.render.classic.words import PLAYER_EVENTS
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
    assert {"Valuation by quarter".upper(), "Times a site stood unpowered"} <= set(said)


@pytest.mark.parametrize("game", [{"rules": {"quarters": 3}}, {"charter": "classic-beginner"}])
def test_highlights_last_about_40_seconds_and_each_clip_is_one_scene_with_a_reason(game):
    film = Film(Replay.record(TABLE if "rules" in game else ["computer"] * 4, 2, **game))
    clips = highlights_of(film)
    assert 35 <= sum(each.seconds for each in clips) <= 40 < film.span()[1]
    assert all(a.end <= b.start + 1e-6 for a, b in itertools.pairwise(clips))
    phases = []
    for clip in clips[1:-2]:
        first, last = (film.cuts[film.index_at(at)] for at in (clip.start, clip.end - 1e-6))
        assert (first.quarter, first.phase) == (last.quarter, last.phase)
        film.draw(proof := Proof(), clip.start, clip.reason)
        proof.check()
        assert clip.reason and proof.asked[-1] == clip.reason
        assert (first.phase == "market") == (" sells " in clip.reason)
        phases.append(first.phase)
    assert "market" in phases and len(set(phases)) >= 3
    steps = [(np.subtract(b.valuations, a.valuations), b) for a, b in itertools.pairwise(film.cuts)]
    _, cut = max(steps, key=lambda each: np.ptp(each[0]) * (each[1].phase == "production"))
    assert any(clip.start <= cut.start < clip.end for clip in clips)


def test_the_podium_counts_up_in_order_and_the_last_chart_has_a_legend():
    film = Film(short_replay())
    for age in (0.2, 0.5, 0.9):
        draw_podium(proof := Proof(), film.cast, (5000, 5010, 4990, 4980), 1, age)
        counts = [int(each.replace(",", "")) for each in proof.asked[::3]]
        assert counts == sorted(counts, reverse=True) and counts[0]
    assert {"Mira", "Jun", "Ivo", "Tess"} <= set(said_at(film, film.span()[1]))


def test_a_classic_event_names_the_player_whom_it_befalls():
    for story in PLAYER_EVENTS.values():
        assert "Bram" in story.format("Bram") and " you" not in f" {story.lower()}"
    film = Film(Replay.record(["computer"] * 4, 2, charter="classic-beginner"))
    film.span()
    index, event = next(each for each in film.events() if each[1]["event"] == "personal_event")
    name = film.cast.names[event["seat"]].split()[0]
    story = PLAYER_EVENTS[event["personal_event"]].format(name)
    assert story in said_at(film, film.cuts[index].start)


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
