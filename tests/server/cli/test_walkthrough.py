import pytest

from support import journey
from support.command import CHECKOUT


@pytest.mark.parametrize("step", journey.STEPS, ids=lambda step: step.__name__)
def test_walk_through(command, step):
    step(command)


def test_plugins_that_ship_with_hermes(command):
    journey.bundled_plugins(command)


def test_the_example_of_the_readme_drifts(command):
    rules = command.rules("check", CHECKOUT / "docs/examples/morning-check", code=1)
    assert sorted(rules) == ["undeclared-hook", "unregistered-tool"]
