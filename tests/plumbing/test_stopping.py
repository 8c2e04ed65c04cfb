import os
import signal
import subprocess
import sys
import time

import pytest

from gridfound_env.plumbing.stopping import SIGNALS, exit_status, stop_signals, uninterrupted


@pytest.fixture(autouse=True)
def usual_handlers():
    """A test run in the background inherits ignored signals."""
    before = {number: signal.signal(number, signal.SIG_DFL) for number in SIGNALS}
    yield
    for number, handler in before.items():
        signal.signal(number, handler)


@pytest.mark.parametrize("number", SIGNALS)
def test_each_signal_waits_for_a_save_and_then_stops(number):
    saved = []
    with pytest.raises(KeyboardInterrupt) as caught, stop_signals(), uninterrupted() as is_waiting:
        saved.append(is_waiting())
        signal.raise_signal(number)
        saved.append(is_waiting())
    assert saved == [False, True] and exit_status(caught.value) == 128 + number
    assert signal.getsignal(number) == signal.SIG_DFL


@pytest.mark.parametrize(("number", "finishes"), [(signal.SIGINT, False), (signal.SIGTERM, True)])
def test_a_second_ctrl_c_does_not_wait_but_an_echo_does(number, finishes):
    finished = False
    with pytest.raises(KeyboardInterrupt), stop_signals(), uninterrupted():
        signal.raise_signal(number)
        signal.raise_signal(number)
        finished = True
    assert finished == finishes


def test_a_stop_that_a_finaliser_swallows_is_asked_again():
    class Swallower:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    with pytest.raises(KeyboardInterrupt) as caught, stop_signals():
        Swallower()
        for _ in range(6000):
            time.sleep(0.01)
    assert exit_status(caught.value) == 143


@pytest.mark.skipif(os.name != "posix", reason="Windows reports a closed pipe otherwise")
def test_a_closed_pipe_is_a_quiet_stop():
    read, write = os.pipe()
    os.close(read)
    code = (
        "import sys; from gridfound_agents import cli; "
        "cli._run = lambda _: print('x' * 10**5); sys.exit(cli.main([]))"
    )
    done = subprocess.run([sys.executable, "-c", code], stdout=write, stderr=subprocess.PIPE)
    os.close(write)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(os.name != "posix", reason="It stands in for Windows' own calls")
def test_a_worker_on_windows_ends_with_its_parents_handle_though_its_parents_id_stays():
    code = """
import os, sys, time, types
from gridfound_env.plumbing.stopping import follow_parent
sys.platform, sys.modules["_winapi"] = "win32", types.SimpleNamespace(
    SYNCHRONIZE=0, INFINITE=0, OpenProcess=lambda access, inherits, process: process,
    WaitForSingleObject=lambda handle, limit: print(handle, flush=True),
)
follow_parent(os.getppid())
time.sleep(60)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, f"{os.getpid()}\n")
