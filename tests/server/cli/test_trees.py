import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest

from support.walkthrough import GHOST_MANIFEST, HELLO_WORLD, MORNING_CHECK, write_plugin


@pytest.fixture
def tree(tmp_path):
    kinds = [MORNING_CHECK, {**MORNING_CHECK, "plugin.yaml": GHOST_MANIFEST}, HELLO_WORLD, HELLO_WORLD]
    return [write_plugin(tmp_path / f"group{n // 50}/p{n:03}", kinds[n % 4]) for n in range(200)]


def on_a_terminal(command, *words, **variables):
    screen, terminal = pty.openpty()
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", "FORCE_COLOR": "", **variables}
    with subprocess.Popen([command.program, *words], cwd=command.folder, env=env, stdout=terminal, stderr=terminal):
        os.close(terminal)
        shown = b""
        with open(screen, "rb", buffering=0) as output, suppress(OSError):
            while chunk := output.read(4096):
                shown += chunk
    return shown.decode()


def test_a_tree_is_reported_in_order_and_summed_up_by_rule(command, tree):
    assert [command.folder / plugin["path"] for plugin in command.plugins("check", code=1)] == tree
    done = command("check", code=1)
    assert re.findall(r"^ +(\d+)  warning  (\S+)$", done.stdout, re.MULTILINE) == [
        ("100", "undeclared-hook"),
        ("100", "undeclared-tool"),
        ("50", "unregistered-tool"),
    ]
    assert "Checked 200 plugins" in done.stdout
    assert done.stderr == ""


def test_a_terminal_gets_progress_and_colour(command, tree):
    shown = on_a_terminal(command, "check")
    assert "] 100/200 plugins" in shown
    assert "\r\x1b[K\x1b[1;33mwarning[" in shown


def test_colour_can_be_refused(command, ghost):
    for shown in (on_a_terminal(command, "check", NO_COLOR="1"), on_a_terminal(command, "doctor", "--ci")):
        assert "warning[unregistered-tool]" in shown
        assert "\x1b" not in shown


def test_a_plugin_that_cannot_be_checked_does_not_stop_the_rest(command, tree):
    (command.folder / "group1/hermes-plugin-lsp.toml").write_text("fail_on = 'error'\n")
    report = command("check", "--fail-on", "error", code=2).stdout
    assert "Could not check group1/p050 and 49 other plugins: group1/hermes-plugin-lsp.toml:1:1: 'fail_on'" in report
    assert "Checked 150 plugins" in report
