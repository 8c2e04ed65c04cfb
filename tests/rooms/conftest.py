import threading

import pytest

from gridfound_env.rooms.client import Client
from rooms.helpers import PATIENCE


@pytest.fixture(autouse=True)
def bounded_waits(monkeypatch):
    """A client that waits too long fails the test."""
    wait_until = Client.wait_until

    def bounded(client, condition):
        late = threading.Event()
        (timer := threading.Timer(PATIENCE, late.set)).start()
        try:
            wait_until(client, lambda: condition() or late.is_set())
        finally:
            timer.cancel()
        assert not late.is_set()

    monkeypatch.setattr(Client, "wait_until", bounded)
