"""Kept games stand in only for the very same games."""

import numpy as np

from arena.players import SHORT
from gridfound_agents.arena import workers
from gridfound_agents.arena.contest import Terms
from gridfound_agents.arena.exploits import Target
from gridfound_agents.arena.kept import KeptGames
from gridfound_agents.arena.matches import SCRIPTED_CHUNK


def test_only_missing_damaged_or_different_games_are_played(tmp_path, monkeypatch):
    sizes, play_chunk = [], workers.play_chunk

    def counted(chunk, players):
        sizes.append(len(chunk.seeds))
        return play_chunk(chunk, players)

    def play(attacker="broker", games=SCRIPTED_CHUNK + 4, seed=0, reuse=True):
        sizes.clear()
        match = Target("systems", SHORT, Terms()).match("", attacker, games, seed, detailed=False)
        runner = workers.MatchRunner([match], KeptGames(tmp_path, reuse))
        runner.play(workers.Workers())
        return runner.outcomes()[match]["valuation"], list(sizes)

    monkeypatch.setattr(workers, "play_chunk", counted)
    first, played = play()
    assert played == [SCRIPTED_CHUNK, 4] == play(reuse=False)[1]
    again, played = play()
    assert np.array_equal(first, again) and played == []
    assert play(games=SCRIPTED_CHUNK + 8)[1] == [8]
    assert play(seed=1)[1] == play("frontier")[1] == [SCRIPTED_CHUNK, 4]
    for file in tmp_path.glob("*-4.npz"):
        file.write_bytes(file.read_bytes()[:100])
    again, played = play()
    assert np.array_equal(first, again) and played == [4]

    def first_legal(observations, masks):
        return masks.argmax(axis=1)

    # An object has no file by which to tell it from another of its name.
    assert play(first_legal, 4)[1] == play(first_legal, 4)[1] == [4]
