import re
import tomllib
from pathlib import Path

import pytest

from gridfound_agents.algorithms import algorithm_named
from gridfound_agents.algorithms.ppo import Config
from gridfound_agents.config import CONFIGS
from gridfound_agents.runs import Run
from gridfound_agents.runs.folder import RunFolder
from gridfound_agents.runs.request import Request
from gridfound_env.plumbing.documents import read_toml
from gridfound_env.plumbing.notices import Notice
from runs.helpers import NETWORKS, SMALL, preset, train


def test_a_config_may_be_written_loosely(tmp_path):
    text = (
        'Steps = 1e7\r\nImitation-Steps = "1_000"\r\nREWARD = "Wealth"\r\n'
        'charters = "Quick, FULL"\r\nteacher = "Broker"\r\n'
        'greedy = "False"\r\n[Game]\r\nBeat = 2\r\n'
    )
    (tmp_path / "mon réglage.toml").write_text(text, "utf-16", newline="")
    config = Config.of(read_toml(tmp_path / "mon réglage.toml", "config", dict))
    assert (config.steps, config.imitation_steps, config.greedy) == (10_000_000, 1000, False)
    assert (config.reward, config.teacher) == ("wealth", "broker")
    assert [(each.charter, each.of_play()["beat"]) for each in config.settings()] == [
        ("quick", 2),
        ("full", 2),
    ]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"learning_rat": 1}, "Did you mean 'learning_rate'"),
        ({"steps": 1.5}, "steps must be a whole number"),
        ({"steps": 1, "STEPS": 2}, "steps is set twice"),
        ({"entropy": float("nan")}, "entropy must be a number from 0 to 1"),
        ({"discount": True}, "discount must be a number"),
        ({"teacher": "fronteir"}, "Did you mean 'frontier'"),
        ({"opponents": [["broker", "systems"]]}, "one player or a list of three"),
        ({"charters": []}, "at least one"),
        ({"charters": ["quick", "classic-standard"]}, "one network cannot play all"),
        ({"charters": "classic-standard", "nudge": 1}, "not defined for GridfoundClassic-v0"),
        ({"reward": "win", "shaping": 1}, "shaping is not defined for the win reward"),
        ({"self_play": 0.6, "snapshots": 0.6}, "add up to over 1"),
        ({"self_play": 0.6, "exploiters": 0.6}, "add up to over 1"),
        ({"network": "mine.py"}, "network must be FILE.py:NAME"),
        ({"seed": 2**64}, "seed must be a whole number"),
        ({"reward": len}, "reward must be a name or a path"),
        ({"rollout": 64}, "rollout must be at least"),
        ({"beat": 2, "game": {"Beat": 3}}, "a setting is given twice"),
        ({"game": {"charter": "full"}}, "set charters at the top"),
        ({"game": {"rules": {"quartrs": 2}}}, "Did you mean 'quarters'"),
    ],
)
def test_a_bad_config_names_its_fault(keys, cause):
    with pytest.raises(ValueError, match=cause):
        Config.of(keys)


def test_later_layers_win_and_rules_add_up():
    first = {"steps": 5, "game": {"beat": 2, "rules": {"quarters": 2}}}
    config = Config.of(first, {"steps": 7, "game": {"rules": {"contracts": False}}})
    assert config.steps == 7
    assert config.game == {"beat": 2, "rules": {"quarters": 2, "contracts": False}}


def test_a_setting_of_the_game_may_stand_among_the_keys():
    config = Config.of({"Orders": True, "game": {"beat": 2}}, {"rules": {"quarters": 2}})
    assert config.game == {"orders": True, "beat": 2, "rules": {"quarters": 2}}


def test_a_refusal_names_the_config_file_that_caused_it(tmp_path, capsys):
    assert train(tmp_path, config="stpes = 1") == 2
    assert "tiny.toml: unknown key 'stpes'" in capsys.readouterr().err


def test_weights_to_start_from_dismiss_the_teacher_unless_asked():
    preset = {"imitation_steps": 9, "pull": 0.5}
    config = Config.of(preset, {"init": "champion"})
    assert (config.imitation_steps, config.pull) == (0, 0)
    assert Config.of(preset, {"init": "champion"}, {"pull": 0.1}).pull == 0.1


def test_the_resolved_config_reads_back_the_same(tmp_path):
    config = Config.of(
        {
            "seed": 2**64 - 1,
            "init": 'C:\\a "b" é',
            "learning_rate": 1e-5,
            "opponents": ["mixed", ["broker", "self", "random"]],
            "game": {"rules": {"contracts": False}},
        }
    )
    RunFolder(tmp_path).start(config, {}, {})
    values = tomllib.loads((tmp_path / "config.toml").read_text("utf-8"))
    assert values.pop("version") == 1
    assert Config.of(values) == config


def test_the_manual_describes_every_key():
    manual = (Path(__file__).parents[2] / "docs" / "training-keys.md").read_text("utf-8")
    described = set(re.findall(r"`(\w+)`", "".join(re.findall(r"^\| `.*?\|", manual, re.M))))
    assert set(Config.of().as_data()) <= described


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.toml")), ids=lambda path: path.stem)
def test_no_preset_meets_a_held_out_founder_or_rival(path):
    keys = preset(path.stem)
    config = algorithm_named(keys.get("trainer")).config.of(keys)
    met = {seat.name for table in Run(config).league.fixed for seat in table.seats if seat}
    allowed = {"cooperative", "systems", "broker", "frontier", "computer", "none"}
    allowed |= {"specialist", "veteran", "reeve", "huckster", "honest"}
    allowed |= {"champion", "journeyman", "tycoon", "patron", "magnate", "pioneer"}
    assert met | {config.teacher, config.init or "none"} <= allowed


def test_a_config_with_no_keys_gets_a_note(tmp_path, capsys):
    assert (
        train(tmp_path, "--steps", 64, "--set", "evaluation_games=4", "--set=games=8", config="")
        == 0
    )
    assert "tiny.toml sets no keys, so each has its default" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("keys", "unused"),
    [
        ({"teacher": "none", "pull": 0.5}, "pull"),
        ({"nudge_steps": 9, "Exploiter-Steps": 9}, "exploiter_steps, nudge_steps"),
        ({"network": f"{NETWORKS}:Plain", "rescale_inputs": True}, "rescale_inputs, width"),
        ({"league_weight": 0.5, "sequence": 2}, "league_weight, sequence"),
    ],
)
def test_a_key_that_has_no_effect_gets_a_note(tmp_path, keys, unused):
    with pytest.warns(Notice, match=f"have no effect: {unused}$"):
        Request(SMALL, tmp_path, [keys]).jobs(Config, "gridfound")


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.toml")), ids=lambda path: path.stem)
def test_every_key_of_a_preset_has_an_effect(path):
    keys = preset(path.stem)
    assert not algorithm_named(keys.get("trainer")).config.of(keys).unused() & set(keys)
