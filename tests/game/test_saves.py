"""Saved games: the fixture, damaged and edited files, and interrupted writes."""

import json
import random
import signal
import sys
from pathlib import Path

import pytest

from game.fuzz import holder, leaves
from gridfound_env import Game, Replay
from gridfound_env.compiling.records import to_data
from gridfound_env.game import saves
from gridfound_env.game.game import engine_of
from gridfound_env.game.settings import Settings
from properties.helpers import every_charter, play_on, python, record

FIXTURE = Path(__file__).parents[1] / "fixtures" / "game-v1.json"
JUNK = [None, True, -1, 1.5, 2**64, 1e400, "", "pass", [], [[]], {}, {"self": 1}, [0, 0, 0, 0]]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my gäme.json"


def load_edited(path, place, value):
    """The fixture with one value changed, and its checksum made right again."""
    document = json.loads(FIXTURE.read_text())
    holder(document, place)[place[-1]] = value
    path.write_text(json.dumps(document | {"checksum": saves.checksum(document)}))
    return Game.load(path)


def test_the_fixture_opens_plays_on_and_is_written_the_same(path):
    game = Game.load(FIXTURE)
    view = game.view(0)
    assert (game.seed, view["quarter"], view["phase"], game.to_act) == (7, 2, "market", (2, 3))
    assert game.settings["rules"] == {"quarters": 3}
    assert record(Replay.of(game).game()) == record(game)
    game.save(path)
    assert path.read_text() == FIXTURE.read_text()
    play_on(game)
    assert game.is_over


def test_the_fixtures_with_pledges_drawn_rules_and_a_regulator_open(path):
    fixture = FIXTURE.with_name("game-1.1.json")
    game = Game.load(fixture, regulator=lambda features: 0 * features.cash)
    talk, settings = game.view(0)["talk"], game.settings
    assert (talk["kept"], talk["broken"], len(talk["pledges"])) == ([3, 1, 2, 0], [0, 0, 0, 1], 7)
    assert (settings["rules"]["depot_spread"], settings["regulator"]) == (5, [[15, 5, -5, -15]])
    game.save(path)
    assert path.read_text() == fixture.read_text()
    replay = Replay.load(FIXTURE.with_name("1.1.replay.json"))
    assert replay.game().result().valuations == (2732, 3273, 3841, 3962)


def test_the_fixture_with_a_standing_order_carries_it_out(path):
    fixture = FIXTURE.with_name("game-orders-1.2.json")
    game = Game.load(fixture)
    game.save(path)
    assert path.read_text() == fixture.read_text()
    # Seat 0 is seven ticks into `build:coolant`.
    assert game.view(0)["founders"][0]["sites"]["coolant"] == 0
    game.tick(None)
    assert game.view(0)["founders"][0]["sites"]["coolant"] == 1


def test_settings_travel_with_the_game_and_a_redealt_game_can_be_saved(path):
    rules = {"contracts": False, "depot_pods": 0}
    game = Game(3, charter="full", clocks="relaxed", beat=2, reward="win", strict=True, rules=rules)
    for saved in (game, game.redeal(1, 2**64 - 1)):
        saved.save(path)
        loaded = Game.load(path)
        assert (loaded.settings, loaded.seed) == (game.settings, saved.seed)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_laid_out_again_still_opens(path, encoding):
    text = json.dumps(json.loads(FIXTURE.read_text()), indent=1, sort_keys=True)
    path.write_text(text, encoding, newline="\r\n")
    assert record(Game.load(path)) == record(Game.load(FIXTURE))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda good: b"", "cut short"),
        (lambda good: good[:3000], "cut short"),
        (lambda good: b"\x80\x04\x95 a pickle", "not UTF-8"),
        (lambda good: b"[1, 2]", "not a GRIDFOUND saved game"),
        (lambda good: b"[" * 100_000, "nested too deeply"),
        (lambda good: good + b" " * saves.MAX_BYTES, "larger than the limit of 8,388,608 bytes"),
        (lambda good: good.replace(b'"cash":', b'"cash":1'), "checksum is wrong"),
        (lambda good: good.replace(b'"version":1', b'"version":2'), "format version 2"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(path, content, cause):
    path.write_bytes(content(FIXTURE.read_bytes()))
    with pytest.raises(ValueError, match=cause) as error:
        Game.load(path)
    assert str(path) in str(error.value)


def test_a_missing_file_and_a_folder_are_refused(path):
    for place in (path, path.parent):
        with pytest.raises(ValueError, match=r"cannot load the saved game .*: (No such|Is a|Perm)"):
            Game.load(place)


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (("env",), "Gridfound-v9", "this release plays Gridfound-v0"),
        (("settings", "charter"), "endless", "unknown charter"),
        (("settings", "beat"), 3, "not dealt with its settings"),
        (("settings", "rules", "contracts"), False, "not dealt with its settings"),
        (("state", "district", "relaxed"), 1, "not dealt with its settings"),
        (("state", "district", "founders", 0, "cash"), -1, r"founders\[0\].cash must be"),
        (("state", "district", "by_rank"), [0, 0, 1, 2], "ranks are not an order"),
        (("state", "district", "free"), 2**45 - 1, "land and installations"),
        (("state", "district", "quarter"), 4, "quarter, phase and clock"),
        (("state", "district", "market", "buyer"), 4, "lock"),
        (("state", "secrets", "peaks"), 15, "fibre"),
        (("state", "turn", "deciding"), 15, "wrong founders are to act"),
        (("state", "private", 1, "offers", 1, "price"), 5, "proposal"),
        (("moves", 0, 2), "fly", "unknown action"),
    ],
)
def test_an_edit_under_a_fresh_checksum_is_refused_with_the_cause(path, place, value, cause):
    with pytest.raises(ValueError, match=cause):
        load_edited(path, place, value)


def test_damaged_bytes_are_refused_unless_they_leave_the_game_the_same(path):
    rng, good, game = random.Random(0), FIXTURE.read_bytes(), Game.load(FIXTURE)
    for _ in range(300):
        start = rng.randrange(len(good))
        end = start + rng.choice([0, 1, 1, 20, len(good)])
        path.write_bytes(good[:start] + rng.choice([b"", b"7", rng.randbytes(1)]) + good[end:])
        try:
            loaded = Game.load(path)
        except ValueError:
            continue
        assert (record(loaded), engine_of(loaded).history()) == (
            record(game),
            engine_of(game).history(),
        )


def places(value, path=(), is_move=False):
    """Every key of a document, the first place in each list, and each part of the first move."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value))[: 4 if is_move else 1]:
            yield (*path, key)
            yield from places(value[key], (*path, key), path == ("moves",))


def test_junk_of_any_type_in_any_place_raises_nothing_but_value_errors(path):
    rng, refused = random.Random(0), 0
    for place in places(json.loads(FIXTURE.read_text())):
        for junk in rng.sample(JUNK, 1) if place[0] == "state" else JUNK:
            try:
                load_edited(path, place, junk)
            except ValueError:
                refused += 1
    assert refused > 300


@every_charter
def test_a_ruleset_names_every_field_that_its_settings_fill(charter):
    settings = Settings(charter=charter)
    data = to_data(settings.ruleset.record, settings.template[0])
    for place, _ in leaves(settings.ruleset.record):
        if holder(data, place)[place[-1]]:
            assert ".".join(map(str, place)).startswith(settings.ruleset.configured), place


def test_a_game_too_long_to_load_is_not_saved(path, monkeypatch):
    monkeypatch.setattr(saves, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match="over 1,000 bytes"):
        Game().save(path)
    assert not path.exists()


def test_saving_where_there_is_no_folder(path):
    with pytest.raises(FileNotFoundError, match="there is no folder"):
        Game().save(path / "game.json")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize("killed", [False, True], ids=["full disk", "kill"])
def test_an_interrupted_write_leaves_the_earlier_file_whole(path, killed):
    """Past a file size limit, the system fails the write or, if allowed to, ends the process."""
    path.write_bytes(FIXTURE.read_bytes())
    script = f"""
import resource, signal, sys
from gridfound_env import Game
game = Game()
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
signal.signal(signal.SIGXFSZ, signal.{"SIG_DFL" if killed else "SIG_IGN"})
game.save(sys.argv[1])
"""
    done = python("-c", script, path)
    assert path.read_bytes() == FIXTURE.read_bytes()
    scraps = [each.stat().st_size for each in path.parent.iterdir() if each != path]
    if killed:
        assert (done.returncode, scraps) == (-signal.SIGXFSZ, [1000])
    else:
        assert "OSError" in done.stderr and scraps == []
