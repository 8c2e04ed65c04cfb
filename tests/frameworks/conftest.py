import os

import pytest

# No test logs to the server, or the account, of whoever runs it.
for name in [each for each in os.environ if each.startswith(("MLFLOW_", "WANDB_"))]:
    del os.environ[name]
# No library reports its use, or looks anything up. Some read these as they are imported.
os.environ.update(
    DO_NOT_TRACK="1",
    MLFLOW_DISABLE_TELEMETRY="true",
    WANDB_ERROR_REPORTING="false",
    WANDB_MODE="offline",
    # Looking for a TPU asks a cloud's metadata server.
    JAX_PLATFORMS="cpu",
)


@pytest.fixture(autouse=True)
def nothing_in_the_home_folder(tmp_path_factory, monkeypatch):
    for kind in ("CACHE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"WANDB_{kind}_DIR", str(tmp_path_factory.getbasetemp() / "wandb"))
