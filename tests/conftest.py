import os
import signal
import sys

import pytest

# One thread for each test process, so that parallel workers do not fight over cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# A shell's background job ignores Ctrl-C, and so would every command that a test interrupts.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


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
