"""A live game's file is private, and costs no other game its own."""

import os
import stat

import pytest

from gridfound_env import Game, Replay
from gridfound_env.replays.save_file import SaveFile


def game(seed):
    return Replay.of(Game(seed))


@pytest.mark.parametrize("resumed", [False, True])
def test_two_games_that_want_one_file_each_keep_their_own(tmp_path, resumed):
    path = tmp_path / "a.replay.json"
    if resumed:
        game(0).save(path)
    first, second = SaveFile(path, resumed), SaveFile(path, resumed)
    for _ in range(2):
        first.write(game(1))
        second.write(game(2))
    seeds = {each.name: Replay.load(each).seed for each in tmp_path.iterdir()}
    assert seeds == {"a.replay.json": 1, "a-2.replay.json": 2}
    assert second.path.name == "a-2.replay.json"


@pytest.mark.skipif(os.name == "nt", reason="its files have no modes")
@pytest.mark.parametrize("resumed", [False, True])
def test_only_its_owner_can_read_it_even_through_a_link(tmp_path, resumed):
    (link := tmp_path / "link.json").symlink_to(path := tmp_path / "a.json")
    if resumed:
        game(0).save(path)
        path.chmod(0o644)
    SaveFile(link, resumed).write(game(1))
    assert link.is_symlink() and stat.S_IMODE(path.stat().st_mode) == 0o600


def test_it_removes_only_what_it_wrote_and_a_failed_first_write_leaves_nothing(
    tmp_path, monkeypatch
):
    file = SaveFile(path := tmp_path / "a.json")
    with monkeypatch.context() as patch, pytest.raises(ValueError, match="cannot save"):
        patch.setattr("gridfound_env.replays.replay.MAX_BYTES", 1)
        file.write(game(1))
    assert not list(tmp_path.iterdir())
    file.write(game(1))
    game(2).save(path)
    file.remove()
    assert Replay.load(path).seed == 2
