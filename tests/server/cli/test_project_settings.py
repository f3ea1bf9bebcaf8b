import pytest

from support.walkthrough import HELLO_WORLD, write_plugin

PYPROJECT = """\
[tool.hermes-plugin-lsp]
hermes-version = "0.19.0"
fail-on = "error"
exclude = ["vendor/"]
severity = { undeclared-tool = "info", undeclared-hook = "ignore" }
"""


@pytest.fixture(autouse=True)
def project(tmp_path, ghost, hello):
    (tmp_path / "pyproject.toml").write_text(PYPROJECT)
    write_plugin(tmp_path / "vendor/theirs", HELLO_WORLD)


def test_settings_apply(command):
    hello, ghost = command.plugins("check", code=0)
    assert [(finding["rule"], finding["severity"]) for finding in hello["findings"]] == [("undeclared-tool", "info")]
    assert ghost["target"] == {"version": "0.19.0", "origin": "setting"}
    assert len(ghost["findings"]) == 1


def test_options_win_over_settings(command):
    command("check", "--fail-on", "warning", code=1)
    (hello,) = command.plugins(
        "check", "hello-world", "--error", "undeclared-hook", "--hermes-version", "0.20.1", code=1
    )
    assert hello["target"]["version"] == "0.20.1"


def test_an_excluded_plugin_is_checked_when_it_is_named(command):
    assert command.rules("check", "vendor/theirs") == ["undeclared-tool"]
