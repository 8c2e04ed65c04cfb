import os
import signal

import pytest

# One thread for each test process, so that parallel workers do not fight over cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# A shell's background job ignores Ctrl-C, and so would every command that a test interrupts.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def no_real_window(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
