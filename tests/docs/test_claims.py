"""Lists and numbers that the pages state in their own words agree with the product."""

import re
import tomllib

import pytest

from docs.pages import ROOT, blocks
from gridfound_agents.algorithms import mappo, ppo, psro
from gridfound_agents.config import CONFIGS
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import built_in_names

PRESETS = {each.stem: tomllib.loads(each.read_text("utf-8")) for each in CONFIGS.glob("*.toml")}


def text(page):
    return (ROOT / "docs" / f"{page}.md").read_text("utf-8")


def rows(section):
    """Each table row that begins with a name: the names in its first cell, and its other cells."""
    found = (line.strip("|").split("|") for line in re.findall(r"(?m)^\| `.*", section))
    return [(names(first), [each.strip() for each in rest]) for first, *rest in found]


def names(cell):
    return re.findall(r"`([\w-]+)", cell)


def test_the_catalogue_names_every_built_in_player():
    listed = {name for row, _ in rows(text("catalogue").partition("\n## ")[0]) for name in row}
    rulesets = (Settings(charter=each).ruleset for each in ("quick", "classic-standard"))
    assert listed == {name for each in rulesets for name in built_in_names(each)}


def test_every_preset_is_in_the_catalogue_with_its_steps_or_makes_a_trained_player():
    listed = rows(text("catalogue").partition("## Presets")[2])
    steps = {
        name: cells[-1].replace(",", "").replace("M", "e6") for n, cells in listed for name in n
    }
    assert {name: float(each) for name, each in steps.items()} == {
        name: PRESETS[name]["steps"] for name in steps
    }
    trained = rows(text("trained-players"))
    shipped = (ROOT / "agents/gridfound_agents/shipped").glob("*.safetensors")
    assert {name for row, _ in trained for name in row} == {each.stem for each in shipped}
    makers = (re.findall(r"Its preset is `(.+?)`", cells[0]) or row for row, cells in trained)
    assert {*steps, *(name for each in makers for name in each)} == set(PRESETS)


def test_the_keys_page_has_every_numbers_default():
    defaults = psro.Config.of().as_data() | mappo.Config.of().as_data() | ppo.Config.of().as_data()
    stated = {
        key: value
        for keys, (cell, _) in rows(text("training-keys"))
        for key, value in zip(keys, cell.split(", "), strict=False)
    }
    for key, value in defaults.items():
        if isinstance(value, bool):
            assert stated[key] == str(value).lower(), key
        elif isinstance(value, int | float):
            assert float(stated[key].replace(",", "")) == value, key


@pytest.mark.parametrize(
    ("page", "settings"),
    [
        ("observations", {}),
        ("orders", {"orders": True}),
        ("classic", {"charter": "classic-standard"}),
    ],
)
def test_a_table_of_actions_gives_each_its_index(page, settings):
    actions, covered = Settings(**settings).interface.action_names, []
    for span, cell in re.findall(r"(?m)^\| (\d[\d–, ]*) \| (`.*?) \|", text(page)):
        bounds = re.findall(r"\d+", span)
        indices = range(int(bounds[0]), int(bounds[-1]) + 1)
        covered += indices
        # A part in capitals stands for any value.
        patterns = [re.sub(r"[A-Z]{3,}", ".+", re.escape(n)) for n in re.findall("`(.+?)`", cell)]
        assert re.fullmatch(patterns[0], actions[indices[0]]), span
        assert re.fullmatch(patterns[-1], actions[indices[-1]]), span
    assert covered == list(range(len(actions)))


def test_the_architecture_draws_the_layers_that_the_linter_enforces():
    (diagram,) = blocks(ROOT / "docs" / "architecture.md", "text")
    drawn = [set(each.split()) for each in re.findall(r"(?m)^  (\w+(?:  \w+)*)", diagram)]
    linter = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]
    game, agents = (each["layers"] for each in linter["contracts"] if each["type"] == "layers")
    assert drawn == [set(each.split(" | ")) for each in agents + game if each != "__main__"]
