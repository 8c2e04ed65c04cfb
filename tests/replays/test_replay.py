import json
import random
from pathlib import Path

import numpy as np
import pytest

import gridfound_env
from gridfound_env import Game, Replay
from gridfound_env.game.game import engine_of
from gridfound_env.game.saves import checksum
from gridfound_env.replays.replay import MAX_BYTES
from render.helpers import TABLE, short_replay

SAMPLE = Path(__file__).parents[1] / "fixtures" / "v1.replay.json"


@pytest.fixture
def path(tmp_path):
    short_replay().save(tmp_path / "a game é.replay.json")
    return tmp_path / "a game é.replay.json"


def forge(path, change):
    """Edit a replay and mend its checksum, so that the deeper checks are the ones tested."""
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document | {"checksum": checksum(document)}))


def seeded_policy(observations, masks, seeds, episode_starts):
    draws = [
        np.random.default_rng(seed).choice(np.flatnonzero(mask))
        for seed, mask in zip(seeds, masks, strict=True)
    ]
    return np.where(episode_starts, 0, draws)


def test_a_recorded_game_is_the_one_that_a_batch_plays():
    seats, rules = [seeded_policy, "random", None, "frontier"], {"quarters": 2}
    batch = gridfound_env.batch_env(1, seats, autoreset=False, rules=rules)
    step = batch.reset(seed=11)
    while not step.results:
        step = batch.step(batch.suggest("broker"))
    replay = Replay.record([seat or "broker" for seat in seats], 11, rules=rules)
    assert replay.result == step.results[0]
    assert replay.players == ("seeded_policy", "random", "broker", "frontier")


def test_a_file_gives_back_the_same_game(path):
    assert Replay.load(path) == short_replay()
    assert Replay.load(path).game().view(None) == short_replay().game().view(None)
    assert path.stat().st_size < 20_000


def test_exact_commands_between_ticks_are_replayed_to_the_byte(tmp_path):
    game, views = Game(5), {}
    while game.view(None)["phase"] != "market":
        game.play(game.to_act[0], game.suggest(game.to_act[0], "systems"))
    for seat in game.to_act:
        game.play(seat, "pass", skip=False)
    game.tick(7)
    views[game.moment] = game.view(None)
    game.command(2, "buy", price=77, quantity=3)
    game.tick(13)
    Replay.of(game).save(tmp_path / "r.json")
    replay = Replay.load(tmp_path / "r.json")
    assert engine_of(replay.game()).games.tobytes() == engine_of(game).games.tobytes()
    assert {moment: replay.game(moment).view(None) for moment in views} == views


def test_the_first_released_format_still_opens():
    replay = Replay.load(SAMPLE)
    assert replay.game().is_over
    assert replay.names[0] == "Zoë"
    assert any(move.arguments for move in replay.moves)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda d: d.update(version=3), "format version 3"),
        (lambda d: d.update(format="gridfound-game"), "not a GRIDFOUND replay"),
        (lambda d: d.update(env="Gridfound-v9"), "Gridfound-v9"),
        (lambda d: d.update(seed=4), "cannot be played|should be at moment"),
        (lambda d: d.update(seed=-1), "its seed"),
        (lambda d: d.update(names=["a", "b"]), "names must be 4 texts"),
        (lambda d: d["moves"].pop(40), "should be at moment"),
        (lambda d: d["moves"][0].__setitem__(2, "pitch"), r"move 1 \(pitch.*masked out"),
        (lambda d: d["end"]["valuations"].__setitem__(0, 99_999), "not the end that it records"),
        (lambda d: d["end"].update(moment=10**8), "should be at moment"),
    ],
)
def test_a_replay_that_cannot_be_reproduced_says_why(path, change, cause):
    forge(path, change)
    with pytest.raises(ValueError, match=cause):
        Replay.load(path)


def test_edited_cut_oversized_and_missing_files_are_refused(path):
    text = path.read_text()
    for content, cause in (
        (text.replace('"seed": 3', '"seed": 4'), "checksum"),
        (text[:-20], "cut short"),
        (text + " " * MAX_BYTES, "larger than the limit"),
    ):
        path.write_text(content)
        with pytest.raises(ValueError, match=cause):
            Replay.load(path)
    with pytest.raises(ValueError, match=r"cannot load the replay .*missing.json: No such file"):
        Replay.load(path.with_name("missing.json"))


def test_fuzzed_replays_load_or_raise_value_error(path):
    chance, text = random.Random(0), path.read_text()
    junk = [None, True, -1, 2**70, 1.5, float("nan"), "", "pass", [], [[]], {}, {"seat": 1}]

    def spoil(node):
        key = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if isinstance(node[key], dict | list) and node[key] and chance.random() < 0.8:
            spoil(node[key])
        else:
            node[key] = chance.choice(junk)

    refused = 0
    for _ in range(150):
        path.write_text(text)
        forge(path, spoil)
        try:
            assert Replay.load(path).result == short_replay().result
        except ValueError:
            refused += 1
    assert refused > 100


def test_a_game_without_its_moves_cannot_be_a_replay():
    with pytest.raises(ValueError, match="kept no moves"):
        Replay.of(Game(0).redeal(0, 1))
    with pytest.raises(ValueError, match="list of 4 players"):
        Replay.record(TABLE[:3])
