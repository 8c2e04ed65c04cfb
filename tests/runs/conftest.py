import shutil

import pytest

from runs.helpers import train


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("une séance")
    assert train(folder) == 0
    return folder


@pytest.fixture
def copy(finished, tmp_path):
    shutil.copytree(finished / "run", tmp_path / "run")
    return tmp_path
