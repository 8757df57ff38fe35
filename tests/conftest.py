import os
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data sets, which carry other licences and are not in the repository."""
    if "CONJUGO_SHARED" not in os.environ:
        pytest.skip("CONJUGO_SHARED does not name the folder of reference data")
    return Path(os.environ["CONJUGO_SHARED"])
