import re
import shlex
import subprocess
import sys
from importlib.metadata import version

import pytest

from hermes_plugin_lsp.analysis.rules import RULES
from hermes_plugin_lsp.server.cli.arguments import parse
from support.walkthrough import MORNING_CHECK, write_plugin


def test_version(command):
    assert command("--version", code=0).stdout == f"hermes-plugin-lsp {version('hermes-plugin-lsp')}\n"


@pytest.mark.parametrize("name", ["", "check", "doctor", "status", "new", "explain", "serve"])
def test_help_has_examples_that_parse(command, name):
    examples = re.findall(r"^  hermes-plugin-lsp (.*)", command(*name.split(), "--help", code=0).stdout, re.MULTILINE)
    assert examples
    assert all(parse(shlex.split(example)).command == example.split()[0] for example in examples)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("", "usage:"),
        ("check nowhere", "'nowhere' does not exist"),
        ("check empty", "no Hermes plugin was found in 'empty'"),
        ("check --formt json", "unrecognized arguments: '--formt'"),
        ("check --ignore unregistered-tol", "Did you mean 'unregistered-tool'?"),
        ("check --hermes-version latest", "'latest' is not a Hermes version"),
        ("check --hermes nowhere", "'nowhere' does not exist"),
        ("check --unsafe-fixes", "needs --fix or --diff"),
        ("check --diff --format json", "takes no --format"),
        ("doctor nowhere", "neither a path nor the id of an installed plugin"),
        ("doctor --call morning_ping [1]", "as a JSON object"),
        ("doctor --call morning_ping {", "as a JSON object"),
        ("explain undeclard-hook", "Did you mean 'undeclared-hook'?"),
    ],
)
def test_bad_usage_is_explained(command, clean, words, said):
    (command.folder / "empty").mkdir()
    done = command(*words.split(), code=2)
    assert said in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("words", "code", "severities"),
    [
        ("", 1, ["warning"]),
        ("--fail-on error", 0, ["warning"]),
        ("--fail-on error --error unregistered-tool", 1, ["error"]),
        ("--ignore undeclared-hook,unregistered-tool", 0, []),
    ],
)
def test_what_fails(command, ghost, words, code, severities):
    assert [finding["severity"] for finding in command.findings("check", *words.split(), code=code)] == severities


def test_a_plugin_is_checked_once_however_it_is_named(command, ghost, hello):
    plugins = command.plugins("check", "morning-check/tools.py", "--fail-on", "error", ".", ghost, code=0)
    assert [plugin["path"] for plugin in plugins] == ["morning-check", "hello-world"]


def test_explain(command):
    assert re.findall(r"^  (\S+)", command("explain", code=0).stdout, re.MULTILINE) == list(RULES)
    entry = command("explain", "unregistered-tool", code=0).stdout
    assert entry.startswith("# unregistered-tool")
    assert "provides_tools" in entry


def test_check_runs_nothing_and_imports_no_more_than_it_needs(command):
    marker = command.folder / "ran"
    trap = f"open({str(marker)!r}, 'w')\n"
    write_plugin(command.folder, {**MORNING_CHECK, "json.py": trap, "tools.py": trap + MORNING_CHECK["tools.py"]})
    imported = set(re.findall(r"\| +(\S+)\n", command("check", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr))
    assert "libcst" in imported
    assert not imported & {"pygls", "lsprotocol", "multiprocessing", "hermes_plugin_lsp.runtime.doctor"}
    assert not marker.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
def test_a_reader_that_leaves_early_causes_no_traceback(command):
    with subprocess.Popen([command.program, "explain"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
