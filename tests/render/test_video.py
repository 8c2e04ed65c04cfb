import itertools

import imageio_ffmpeg
import numpy as np
import pygame
import pytest

from gridfound_agents.cli import main
from gridfound_env import Replay
from gridfound_env.render import write_video
from gridfound_env.render.canvas import Canvas
from gridfound_env.render.film import Film
from gridfound_env.render.theme import BACKDROP, DESK
from render.helpers import TABLE, short_replay

TINY = {"size": (160, 90), "speed": 5, "fps": 10}


def decode(path):
    reader = imageio_ffmpeg.read_frames(str(path))
    facts = next(reader)
    return facts, [
        np.frombuffer(frame, np.uint8).reshape(*facts["size"][::-1], 3) for frame in reader
    ]


def still(path):
    return pygame.surfarray.array3d(pygame.image.load(path))


class Network:
    """Takes the last legal action, and says that it was sure."""

    def __call__(self, observations, masks):
        return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)

    def explain(self, observations, masks):
        return np.eye(masks.shape[1])[self(observations, masks)], np.array([-1.5])


@pytest.mark.parametrize("suffix", ["mp4", "GIF"])
def test_a_video_has_its_size_rate_and_length_and_moves(tmp_path, suffix):
    path = tmp_path / f"-a: 100% é.{suffix}"
    seconds = write_video(short_replay(quarters=1), path, **TINY)
    facts, frames = decode(path)
    assert (facts["size"], facts["fps"]) == ((160, 90), 10)
    assert len(frames) == round(seconds * 10) > 20
    changes = [np.abs(a.astype(int) - b).max() > 40 for a, b in itertools.pairwise(frames)]
    # The title and the podium stand nearly still, and the closing card's 14 frames quite still.
    assert np.mean(changes[:-14]) > 0.6
    assert np.abs(frames[0][2, 2].astype(int) - BACKDROP).max() <= 6
    assert [each.name for each in tmp_path.iterdir()] == [path.name]


def test_a_quick_charter_lasts_two_to_three_minutes():
    start, end = Film(Replay.record(TABLE, 0)).span()
    assert 120 <= end - start - 7 <= 180


def test_quarters_divide_the_film_and_every_phase_gets_time():
    film = Film(short_replay())
    first, second, (_, end) = film.span((1, 1)), film.span((2, 2)), film.span()
    assert first[1] == pytest.approx(second[0])
    assert second[1] == pytest.approx(end - 7)
    shown = {film._view(film.index_at(time))["phase"] for time in np.arange(first[0], end, 0.09)}
    assert shown == {
        "grant",
        "land_auction",
        "handoff",
        "shift",
        "production",
        "declaration",
        "market",
        "account",
        "over",
    }


def test_the_rover_moves_between_one_view_and_the_next():
    film, canvas = Film(short_replay()), Canvas((640, 360))
    film.span((1, 1))
    index = next(
        i for i in itertools.count(1) if (film._view(i - 1)["rover"] or {}).get("destination")
    )
    frames = []
    for share in (0.1, 0.5, 0.9):
        film.draw(canvas, film.cuts[index].start + share * film.cuts[index].seconds)
        frames.append(canvas.array().tobytes())
    assert len(set(frames)) == 3


def test_a_frame_is_the_same_however_it_is_reached():
    film, used = Film(short_replay()), Canvas((320, 180))
    end = film.span()[1]
    for time in np.random.default_rng(0).uniform(0, end, 12):
        film.draw(used, time)
        fresh = Canvas((320, 180))
        film.draw(fresh, time)
        assert np.array_equal(used.array(), fresh.array())


def test_an_overlay_shows_the_choice_that_was_taken():
    replay = Replay.record([Network(), *TABLE[1:]], 0, rules={"quarters": 1})
    film, plain = Film(replay, overlay=(0, Network())), Film(replay)
    film.span(), plain.span()
    thoughts = [cut.thought for cut in film.cuts if cut.thought]
    assert thoughts[0].taken == next(move.name for move in replay.moves if move.seat == 0)
    assert all(each.choices[0] == (each.taken, 1.0) and each.value == -1.5 for each in thoughts)
    desks = []
    for each in (film, plain):
        each.draw(canvas := Canvas(), each.cuts[-1].start)
        desks.append(pygame.image.tobytes(canvas.surface.subsurface(DESK), "RGB"))
    assert desks[0] != desks[1]


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.avi", {}, "unknown file type"),
        ("missing/a.mp4", {}, "no folder"),
        ("a.mp4", {"size": (321, 180)}, "must be even"),
        ("a.gif", {"size": (10, 10)}, "the width"),
        ("a.gif", {"fps": 60}, "fps"),
        ("a.mp4", {"speed": float("nan")}, "the speed"),
        ("a.mp4", {"quarters": (2, 1)}, "last quarter"),
        ("a.mp4", {"quarters": (1, 2)}, "no quarter 2"),
        ("a.mp4", {"seat": 4}, "seat"),
        ("a.mp4", {"moment": 5}, "goes with a PNG"),
        ("a.png", {"moment": 10**7}, "the moment"),
        ("a.mp4", {"overlay": (0, "broker")}, "no choices to show"),
        ("a.mp4", {"overlay": (0, Network()), "seat": 1}, "another seat's network"),
    ],
)
def test_a_bad_request_fails_and_leaves_nothing(tmp_path, name, options, cause):
    with pytest.raises((ValueError, OSError), match=cause):
        write_video(short_replay(quarters=1), tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_an_interrupted_video_keeps_the_old_file(tmp_path):
    def interrupted(times):
        yield from times[:3]
        raise KeyboardInterrupt

    (path := tmp_path / "a.mp4").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_video(short_replay(quarters=1), path, progress=interrupted, **TINY)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_the_command_films_a_policy_and_its_replay_alike(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    picture = ["render", "--size", "320x180", "--moment", "301", "--out"]
    game = ["--policy", "Random", "--seed", "6", "--rule", "quarters=1", "--save-replay", "r.json"]
    assert main([*picture, "a.png", *game]) == 0
    assert Replay.load("r.json").players == ("broker", "frontier", "random", "systems")
    assert main([*picture, "b.png", "--replay", "r.json"]) == 0
    assert main([*picture, "c.png", "--replay", "r.json", "--view", "1"]) == 0
    assert still("a.png").shape == (320, 180, 3)
    assert np.array_equal(still("a.png"), still("b.png"))
    assert not np.array_equal(still("a.png"), still("c.png"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--replay", "r.json", "--seed", "1"], "its own seed"),
        (["--replay", "r.json", "--overlay"], "holds no network"),
        (["--replay", "r.json", "--overlay", "random"], "--seat"),
        (["--policy", "brokr"], "Did you mean 'broker'"),
        (["--opponents", *TABLE], "at most 3"),
        (["--save-replay", "a.mp4"], "a.mp4 is named twice"),
    ],
)
def test_the_command_names_a_mistake(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    short_replay(quarters=1).save("r.json")
    assert main(["render", "--out", "a.mp4", *arguments]) == 2
    assert cause in capsys.readouterr().err
    assert [each.name for each in tmp_path.iterdir()] == ["r.json"]
