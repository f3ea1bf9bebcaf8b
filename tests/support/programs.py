"""Programs that some tests need. A test whose program is missing skips, except in CI, where it fails."""

import os
import shutil

import pytest


def missing(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def program(name):
    return shutil.which(name) or missing(f"{name} is not on PATH")


def hermes_python():
    """The interpreter of real Hermes 0.19.0."""
    return os.environ.get("HERMES_TEST_PYTHON") or missing("HERMES_TEST_PYTHON is not set: run `python3 dev.py test`")
