"""Each rule override takes effect. The odds of incidents and events are in `test_odds.py`."""

from pathlib import Path

import pytest

from district.helpers import Position, refused
from gridfound_env import Game
from gridfound_env.compiling.records import fields
from gridfound_env.district.settings import CHARTERS
from gridfound_env.district.state import Overrides


@pytest.mark.parametrize("quarters", [1, 24])
def test_quarters(quarters):
    position = Position(beat=10, rules={"quarters": quarters}).run(10**6)
    assert position.events("account", "quarter")[-1] == quarters


def test_starting_cash_and_goods():
    goods = {"coolant": 11, "power": 0, "hardware": 13, "compute": 14}
    rules = {"starting_cash": 7} | {f"starting_{good}": units for good, units in goods.items()}
    for founder in Game(rules=rules).view(0)["founders"]:
        assert (founder["cash"], founder["stock"]) == (7, goods)


def test_depot_stock():
    rules = {"depot_pods": 20, "depot_coolant": 1, "depot_power": 2, "depot_hardware": 3}
    stock = {"coolant": 1, "power": 2, "hardware": 3, "compute": 0}
    assert Game(rules=rules).view(0)["depot"] == {"stock": stock, "pods": 20}


def test_the_spreads():
    rules = {"depot_spread": 3, "compute_spread": 44}
    position = Position(rules=rules).market("power").command(0, "buy", price=99, quantity=1)
    assert position.run(5).events("trade", "price") == [25 + 3]
    assert Position(rules=rules).market("compute").view["market"]["depot_ask"] == 100 + 44


@pytest.mark.parametrize(
    ("valuation", "reliability", "certified"),
    [(6000, 100, True), (6001, 100, False), (6000, 61, False), (6000, 60, True)],
)
def test_the_certification_thresholds(valuation, reliability, certified):
    rules = {"certification_valuation": valuation, "certification_reliability": reliability}
    position = Position(6, rules=rules).market("compute")  # each is worth 1250 + 150 + 100
    position.district.reliability = 100 if reliability == 100 else 60
    assert position.finish_phase().game.result().certified == certified


def test_the_reliability_penalty_and_recovery():
    position = Position(rules={"reliability_penalty": 7, "reliability_recovery": 9})
    position.give(0, coolant=1, power=0).own(0, "A1", "hardware")
    assert position.shift().view["reliability"] == 100 - 2 * 7
    assert position.production().view["reliability"] == 100 - 3 * 7
    assert position.next_quarter().view["reliability"] == 100 - 3 * 7 + 9


def test_contracts_can_be_switched_off():
    position = Position(rules={"contracts": False}).market()
    assert not any(name.startswith("propose") for name in position.legal(0))
    with refused("switched off"):
        position.command(0, "propose", buyer=1, price=1, quantity=1)


def test_the_rules_page_lists_every_override_with_its_defaults_and_range():
    page = (Path(__file__).parents[2] / "docs" / "rules.md").read_text("utf-8")
    for name, spec, _ in fields(Overrides):
        if name == "starting_cash_by_seat":
            assert f"| `{name}` | Unset | Unset | Four of 0–{spec.high:,} |" in page
            continue
        cells = [f"{CHARTERS[charter][name]:,}" for charter in ("quick", "full")]
        cells.append(f"{spec.low:,}–{spec.high:,}")
        if name == "contracts":
            cells = ["True", "True", "True or False"]
        assert f"| `{name}` | {' | '.join(cells)} |" in page
