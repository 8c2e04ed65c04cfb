import gc
import os
import signal
import sys

import pytest

# One thread for each test process, so that parallel workers do not fight over cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# A shell's background job ignores Ctrl-C, and so would every command that a test interrupts.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)

# With PyTorch, Numba and every test loaded, the usual sweeps for garbage take a tenth of the time.
gc.set_threshold(50_000)

# Files run in this order, and then the rest. One process starts on the kernels that check bounds,
# while another compiles the usual ones, so neither repeats the other's work or is left with a long
# file at the end.
FIRST = ("game/test_bounds.py", "properties/", "envs/", "docs/", "install/", "window/", "learn/")


def pytest_collection_modifyitems(items):
    def place(item):
        name = item.nodeid.removeprefix("tests/")
        return next((at for at, start in enumerate(FIRST) if name.startswith(start)), len(FIRST))

    items.sort(key=place)
    gc.freeze()


@pytest.fixture(autouse=True)
def no_real_window(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")


@pytest.fixture(autouse=True, scope="module")
def no_bots_left_over(tmp_path_factory):
    """A bot's folder stays on the path, where it would lend its modules to a later file's bots."""
    yield
    temporary = str(tmp_path_factory.getbasetemp())
    sys.path[:] = [each for each in sys.path if not each.startswith(temporary)]
    for name, module in list(sys.modules.items()):
        if temporary in repr(getattr(module, "__dict__", {}).get("__spec__")):
            del sys.modules[name]
