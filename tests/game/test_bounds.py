"""The fuzzer of saved games and the soak, with array bounds checked."""

import contextlib
import io
import runpy
from pathlib import Path

import pytest
from joblib.externals.loky import ProcessPoolExecutor

from game.fuzz import fuzz

SOAK = Path(__file__).parents[2] / "benchmarks" / "soak.py"


@pytest.fixture(scope="module")
def checked():
    """Calls a function where bounds are checked, in kernels that are compiled once for all calls.

    They play so few games that optimising them would take far longer than it saves.
    """
    with ProcessPoolExecutor(1, env={"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0"}) as process:
        yield lambda function, *arguments: process.submit(function, *arguments).result()


@pytest.mark.parametrize("variant", ["quick", "classic-standard", "treaties"])
def test_whatever_loads_plays_on_safely_to_its_end(checked, variant):
    assert 100 < checked(fuzz, variant, 700) < 600


def test_a_short_soak_finds_no_fault(checked):
    """The soak first makes sure that a stray index raises, which vouches for the fuzzer too."""

    def soak():
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            return runpy.run_path(SOAK)["main"](["--games", "500"]), printed.getvalue()

    status, printed = checked(soak)
    assert status == 0, printed
    assert "500 games" in printed and " 0 faults" in printed
