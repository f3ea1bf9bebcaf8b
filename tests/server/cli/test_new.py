import subprocess
import sys

import pytest

from hermes_plugin_lsp.server.scaffold import KINDS
from support.command import contents
from support.journey import use_in_hermes


@pytest.mark.parametrize("kind", KINDS)
def test_a_template_has_no_finding_and_passes_its_own_tests(command, kind):
    command("new", "my-plugin", "--kind", kind, code=0)
    for version in ("0.19.0", "0.20.2", "0.23.5"):
        (plugin,) = command.plugins("check", "my-plugin", "--hermes-version", version, code=0)
        assert (plugin["findings"], plugin["complete"]) == ([], True)
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=command.folder / "my-plugin", capture_output=True)
    assert b" 2 passed" in done.stdout, done.stdout.decode()


@pytest.mark.parametrize("kind", KINDS)
def test_a_template_works_in_real_hermes(command, kind):
    command("new", "my-plugin", "--kind", kind, code=0)
    use_in_hermes(command, kind)


def test_nothing_is_overwritten(command, clean):
    before = contents(command.folder)
    for name in ("morning-check", "morning-check/../morning-check/"):
        assert "already exists" in command("new", name, code=2).stderr
    assert contents(command.folder) == before


def test_an_empty_folder_is_filled_and_a_name_stays_a_string(command):
    command.folder /= "no"
    (command.folder / ".git").mkdir(parents=True)
    command("new", ".", code=0)
    assert command.plugins("check", code=0)[0]["name"] == "no"


@pytest.mark.parametrize("name", ["My Plugin", "9lives", 'a"b', "朝", "x" * 49])
def test_a_name_that_hermes_would_trip_over_is_refused(command, name):
    assert "cannot name a plugin" in command("new", name, code=2).stderr
    assert list(command.folder.iterdir()) == []
