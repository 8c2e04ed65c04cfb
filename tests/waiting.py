"""Waiting for what another process does, however slow the machine is."""

import time

# Seconds. It only turns a hang into a failure.
PATIENCE = 600


def wait_until(has_happened, process, what):
    deadline = time.monotonic() + PATIENCE
    while not has_happened():
        assert process.poll() is None, f"the process ended before {what}"
        assert time.monotonic() < deadline, f"{PATIENCE} s passed before {what}"
        time.sleep(0.05)
