"""The charters and the map (§1, §2, G4–G6)."""

import itertools

import pytest

from district.helpers import Position
from gridfound_env import Game
from gridfound_env.compiling.bits import members
from gridfound_env.game.game import engine_of


@pytest.mark.parametrize(
    ("charter", "quarters", "cash", "coolant", "power", "target"),
    [("quick", 6, 1250, 5, 4, 20_000), ("full", 12, 1000, 4, 3, 36_000)],
)
def test_each_charter_opens_as_the_manual_says(charter, quarters, cash, coolant, power, target):
    view = Game(charter=charter).view(0)
    assert (view["quarter"], view["quarters"], view["season"]) == (1, quarters, "spring")
    assert view["certification"] == {"valuation": target, "reliability": 25}
    assert view["reliability"] == 100
    for founder in view["founders"]:
        assert (founder["cash"], founder["parcels"]) == (cash, [])
        assert founder["stock"] == {"coolant": coolant, "power": power, "hardware": 0, "compute": 0}


def test_the_depot_opens_with_its_stock_and_prices():
    view = Game().view(0)
    assert view["depot"]["pods"] == 16
    assert view["depot"]["stock"] == {"coolant": 8, "power": 8, "hardware": 8, "compute": 0}
    assert [view["prices"][good] for good in ("coolant", "power", "hardware")] == [30, 25, 50]
    assert view["chassis"] == 190


@pytest.mark.parametrize("seed", range(25))
def test_the_map_has_a_hub_a_canal_and_two_brownfields_a_row(seed):
    cells = Game(seed).view(0)["parcels"]
    assert [cell["label"] for cell in cells] == [r + c for r in "ABCDE" for c in "123456789"]
    column_five = [cell["terrain"] for cell in cells[4::9]]
    assert column_five == ["canal", "canal", "hub", "canal", "canal"]
    for row in range(0, 45, 9):
        (left,) = [cell["brownfield"] for cell in cells[row : row + 4] if cell["brownfield"]]
        (right,) = [cell["brownfield"] for cell in cells[row + 5 : row + 9] if cell["brownfield"]]
        assert left + right == 4


@pytest.mark.parametrize("seed", range(25))
def test_fibre_falls_off_with_distance_from_four_peaks(seed):
    game = Game(seed)
    peaks = [divmod(cell, 9) for cell in members(engine_of(game).games[0].secrets.peaks)]
    assert len(peaks) == 4
    cells = game.view(None)["parcels"]
    for (row, column), cell in zip(itertools.product(range(5), range(9)), cells, strict=True):
        nearest = min(abs(row - r) + abs(column - c) for r, c in peaks)
        assert cell["fibre"] == (None if column == 4 else max(3 - nearest, 0))


def test_fibre_starts_hidden():
    assert {cell["fibre"] for cell in Game().view(0)["parcels"]} == {None}


def test_the_fixed_map_is_the_one_drawn_in_the_helpers():
    cells = Position().view["parcels"]
    drawn = "2321~1232 1210~0121 0100~0010 1210~0121 2321~1232".replace(" ", "")
    assert "".join("~" if cell["fibre"] is None else str(cell["fibre"]) for cell in cells) == drawn
