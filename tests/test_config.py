"""Configs as people really write them."""

import codecs

import pytest

from gridfound_agents.algorithms.ppo import Config
from gridfound_agents.config import CONFIGS, find_config
from gridfound_env.plumbing.documents import MAX_BYTES, read_toml
from gridfound_env.plumbing.values import parse_assignment, parse_value

TEXT = '# café\nsteps = 1e7\nname = "Zoë"\n\n[game]\nbeat = 3\n'
VALUES = {"steps": 10_000_000, "name": "Zoë", "game": {"beat": 3}}


def read_config(path, what):
    return read_toml(path, what, dict)


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "c.toml").write_bytes(data.encode() if isinstance(data, str) else data)
        return read_config(tmp_path / "c.toml", "config")

    return read


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "utf-16-le"),
        (b"", "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
    ],
)
def test_any_editors_encoding_and_line_ends(read, mark, encoding, newline):
    assert read(mark + TEXT.replace("\n", newline).encode(encoding)) == VALUES


@pytest.mark.parametrize("count", ["1e7", "1E7", "10_000_000", "10000000", "1.0e+7"])
def test_a_count_in_any_notation(read, count):
    steps = Config.of(read(f"steps = {count}")).steps
    assert (steps, type(steps)) == (10_000_000, int)


def test_names_in_any_letter_case(read):
    shouted = Config.of(read('Version = 1\nSTEPS = 5000\nReward = "WIN"\n[Game]\nBeat = 3'))
    assert shouted == Config.of(read('steps = 5000\nreward = "win"\n[game]\nbeat = 3'))


def test_an_unknown_key_gets_the_nearest_one(read):
    with pytest.raises(ValueError, match="Did you mean 'learning_rate'"):
        Config.of(read("learnig_rate = 0.1"))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("steps = ", "not valid TOML"),
        ("a = 1\nb == 2", "line 2"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("a = " + "9" * 5000, "not valid TOML"),
        ("version = 2", "newer than this release"),
        ('version = "one"', "its version must be a whole number"),
        ('name = "Zoë"'.encode("latin-1"), "not UTF-8 or UTF-16"),
        (TEXT.encode("utf-16")[:-1], "not UTF-8 or UTF-16"),
        ("#" * (MAX_BYTES + 1), "larger than the limit of 1,048,576 bytes"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_by_name_with_the_cause(read, data, message):
    with pytest.raises(ValueError, match=message) as caught:
        read(data)
    assert "c.toml" in str(caught.value)


def test_a_path_with_a_tilde_spaces_and_accents(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "mes expériences").mkdir()
    (tmp_path / "mes expériences" / "été 1.toml").write_text("steps = 7")
    assert read_config(find_config("~/mes expériences/été 1.toml", "preset"), "x") == {"steps": 7}


@pytest.mark.parametrize("name", ["smoke", "SMOKE", "Smoke.toml", "configs/smoke.toml"])
def test_a_preset_is_found_by_name_from_any_folder(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert find_config(name, "preset") == CONFIGS / "smoke.toml"


def test_a_users_own_file_wins_over_a_preset(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "smoke.toml").write_text("steps = 7")
    assert read_config(find_config("smoke.toml", "preset"), "preset") == {"steps": 7}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("smoek", "Did you mean 'smoke'"),
        ("configs/smoek.toml", "no preset file at .* smoke"),
        ("elsewhere/smoke.toml", "no preset file at elsewhere"),
    ],
)
def test_a_missing_config_is_never_replaced_by_a_preset(name, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=message):
        find_config(name, "preset")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2_000", 2000),
        ("007", 7),
        ("3e-4", 0.0003),
        (" False ", False),
        ("[1, 2]", [1, 2]),
        ("Frontier", "Frontier"),
        ("~/my runs/a", "~/my runs/a"),
        ("1,5", "1,5"),
    ],
)
def test_values_on_the_command_line(text, value):
    found = parse_value(text)
    assert (found, type(found)) == (value, type(value))


def test_an_assignment_splits_at_its_first_equals_sign():
    assert parse_assignment(" init = runs/lr=3") == ("init", "runs/lr=3")
    with pytest.raises(ValueError, match="expected NAME=VALUE"):
        parse_assignment("quarters")
