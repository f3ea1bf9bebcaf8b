import pickle
import subprocess
import sys

import pytest

from hermes_plugin_lsp.server.api import CheckError, Severity, check, doctor, repairs
from support.command import contents
from support.walkthrough import GHOST_MANIFEST, HELLO_WORLD, MORNING_CHECK, RAISING_PLUGIN, write_plugin


@pytest.fixture
def ghost(tmp_path):
    return write_plugin(tmp_path / "morning-check", {**MORNING_CHECK, "plugin.yaml": GHOST_MANIFEST})


def test_results_are_plain_frozen_values(ghost):
    result = check(ghost)
    (finding,) = result.findings
    assert (finding.rule, finding.severity) == ("unregistered-tool", Severity.WARNING)
    assert finding.place[:3] == (ghost / "plugin.yaml", 6, 5)
    assert not result
    assert pickle.loads(pickle.dumps(result)) == result == check(str(ghost))
    assert hash(result) == hash(check(ghost))
    assert check(ghost, ignore=["unregistered-tool"]).passed


def test_doctor_loads_the_plugin(ghost):
    assert doctor(ghost).plugins[0].run.tools == 1
    (ghost / "plugin.py").write_text(RAISING_PLUGIN)
    assert doctor(ghost).exit_code == 1


def test_repairs_write_nothing(tmp_path):
    before = contents(write_plugin(tmp_path, HELLO_WORLD))
    (repair,) = repairs(tmp_path)
    assert "provides_hooks" in repair.changes[0].new
    assert contents(tmp_path) == before


def test_a_contract_test_cannot_pass_by_checking_nothing(tmp_path, ghost):
    with pytest.raises(CheckError, match="does not exist"):
        check(tmp_path / "moved")
    with pytest.raises(CheckError, match="not a level"):
        check(ghost, fail_on="never")
    with pytest.raises(TypeError, match="errors"):
        check(ghost, errors=["unregistered-tool"])


def test_a_failing_contract_test_shows_the_report(tmp_path, ghost):
    (tmp_path / "test_contract.py").write_text(
        "from hermes_plugin_lsp.server.api import check\ndef test_it():\n    check('morning-check').assert_passed()\n"
    )
    shown = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True).stdout
    assert "--> morning-check/plugin.yaml:6:5" in shown
    assert "6 |   - ghost_tool" in shown
    assert "results.py" not in shown
