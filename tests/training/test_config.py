import re
import tomllib
from pathlib import Path

import pytest

from gridfound_agents.config import read_config
from gridfound_agents.training.config import make_config
from gridfound_agents.training.schedule import plan_at


def test_a_config_may_be_written_loosely(tmp_path):
    text = (
        'Steps = 1e7\r\nImitation-Steps = "1_000"\r\nREWARD = "Wealth"\r\n'
        'charters = "Quick, FULL"\r\nteacher = "Broker"\r\n'
        'greedy = "False"\r\n[Game]\r\nBeat = 2\r\n'
    )
    (tmp_path / "mon réglage.toml").write_text(text, "utf-16", newline="")
    config = make_config(read_config(tmp_path / "mon réglage.toml", "config"))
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
        ({"trainer": "sb3", "self_play": 0.5}, "the sb3 trainer has no self_play"),
        ({"rollout": 64}, "rollout must be at least"),
        ({"game": {"charter": "full"}}, "set charters at the top"),
        ({"game": {"rules": {"quartrs": 2}}}, "Did you mean 'quarters'"),
    ],
)
def test_a_bad_config_names_its_fault(keys, cause):
    with pytest.raises(ValueError, match=cause):
        make_config(keys)


def test_later_layers_win_and_rules_add_up():
    first = {"steps": 5, "game": {"beat": 2, "rules": {"quarters": 2}}}
    config = make_config(first, {"steps": 7, "game": {"rules": {"contracts": False}}})
    assert config.steps == 7
    assert config.game == {"beat": 2, "rules": {"quarters": 2, "contracts": False}}


def test_weights_to_start_from_dismiss_the_teacher_unless_asked():
    preset = {"imitation_steps": 9, "pull": 0.5}
    config = make_config(preset, {"init": "champion"})
    assert (config.imitation_steps, config.pull) == (0, 0)
    assert make_config(preset, {"init": "champion"}, {"pull": 0.1}).pull == 0.1


def test_the_resolved_config_reads_back_the_same():
    config = make_config(
        {
            "seed": 2**64 - 1,
            "init": 'C:\\a "b" é',
            "learning_rate": 1e-5,
            "opponents": ["mixed", ["broker", "self", "random"]],
            "game": {"rules": {"contracts": False}},
        }
    )
    values = tomllib.loads(config.as_toml())
    assert values.pop("version") == 1
    assert make_config(values) == config


def test_the_manual_describes_every_key():
    manual = (Path(__file__).parents[2] / "docs" / "training.md").read_text("utf-8")
    described = set(re.findall(r"`(\w+)`", "".join(re.findall(r"^\| `.*?\|", manual, re.M))))
    assert set(make_config().as_data()) <= described


def test_the_entropy_bonus_falls_to_its_floor():
    config = make_config({"teacher": "none", "steps": 100, "entropy": 0.04, "entropy_floor": 0.015})
    bonuses = [plan_at(config, steps).entropy for steps in (0, 50, 75, 99)]
    assert bonuses == pytest.approx([0.04, 0.02, 0.015, 0.015])
