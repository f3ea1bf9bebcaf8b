import pytest

from support.command import Command
from support.walkthrough import GHOST_MANIFEST, HELLO_WORLD, MORNING_CHECK, write_plugin


@pytest.fixture
def command(tmp_path):
    return Command(tmp_path)


@pytest.fixture
def clean(tmp_path):
    return write_plugin(tmp_path / "morning-check", MORNING_CHECK)


@pytest.fixture
def ghost(tmp_path):
    """One warning, with only unsafe fixes."""
    return write_plugin(tmp_path / "morning-check", {**MORNING_CHECK, "plugin.yaml": GHOST_MANIFEST})


@pytest.fixture
def hello(tmp_path):
    """Two warnings, with a safe fix."""
    return write_plugin(tmp_path / "hello-world", HELLO_WORLD)
