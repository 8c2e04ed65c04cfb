import pytest


@pytest.fixture(autouse=True)
def no_real_window(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
