import os

import pytest

from support.command import SCRIPTS
from support.walkthrough import MORNING_CHECK, write_plugin


@pytest.fixture
def root(tmp_path):
    return write_plugin(tmp_path / "plugins" / "morning-check", MORNING_CHECK)


@pytest.fixture
def environment(tmp_path):
    """An empty home, and the server on PATH."""
    (tmp_path / "home").mkdir()
    return {**os.environ, "HOME": str(tmp_path / "home"), "PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
