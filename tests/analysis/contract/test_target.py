import pytest

from hermes_plugin_lsp.analysis.contract import Availability, Target, Version, read_clauses


def choose(setting, installed, requirement):
    return Target.choose(setting and Version.parse(setting), installed and Version.parse(installed), requirement)


@pytest.mark.parametrize(
    ("setting", "installed", "requirement", "target", "floor"),
    [
        (None, None, "", "Hermes 0.20.2 (default)", "0.19.0"),
        (None, "0.19.1", "", "Hermes 0.19.1 (installed)", "0.19.0"),
        ("v0.22", "0.19.0", ">=0.20, <1", "Hermes 0.22.0 (setting)", "0.20.0"),
        ("0.19.0", None, ">0.21.2", "Hermes 0.21.3 (requires_hermes)", "0.21.3"),
        ("0.17.0", None, "", "Hermes 0.17.0 (setting)", "0.17.0"),
        (None, None, "~=0.22, >=2026.8.13", "Hermes 0.20.2 (default)", "0.19.0"),
    ],
)
def test_choosing_the_target(setting, installed, requirement, target, floor):
    chosen = choose(setting, installed, requirement)
    assert (str(chosen), str(chosen.floor)) == (target, floor)


@pytest.mark.parametrize(
    ("setting", "requirement", "needs", "severity"),
    [
        ("0.20.2", "", "0.21.3", "error"),
        (None, "", "0.21.3", "warning"),
        (None, ">=0.21", "0.21.3", "error"),
        (None, "", "0.20.1", "info"),
        (None, ">=0.20.1", "0.20.1", None),
        (None, "", "0.18.0", None),
        (None, ">=0.17", "0.18.0", "info"),
        ("0.20.2", "", "0.20.2..0.22.0", "error"),
        ("0.21.0", "", "0.20.2..0.22.0", "info"),
        ("0.21.0", ">=0.21", "0.20.2..0.22.0", None),
    ],
)
def test_severity_of_needing_a_version(setting, requirement, needs, severity):
    gap = choose(setting, None, requirement).shortfall(Availability.parse(needs))
    assert (gap and gap.severity) == severity


def test_an_unknown_name_is_no_error_on_a_hermes_newer_than_the_contract():
    assert choose("0.20.2", None, "").unknown_severity == "error"
    assert choose("1.0", None, "").unknown_severity == "warning"


def test_clauses_are_read_as_leniently_as_hermes_reads_them():
    clauses = read_clauses("0.20, >= v0.21.0rc1,, <0.22.1.5, ==0.20.*, ^1, >=")
    assert [clause.version for clause in clauses] == [(0, 20, 0), (0, 21, 0), (0, 22, 1), None, None, None]


@pytest.mark.parametrize("text", ["", "latest", "0.20.x", ">=0.20", "1" * 5000], ids=range(5))
def test_a_bad_version_is_refused(text):
    with pytest.raises(ValueError, match="not a Hermes version"):
        Version.parse(text)
