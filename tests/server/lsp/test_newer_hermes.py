"""A Hermes that is newer than our data is read beside the typing."""

import venv

import pytest

from support.lsp import start_editor
from support.walkthrough import GHOST_MANIFEST, MORNING_CHECK, write_plugin

SLOW_HERMES = """
import os, time
while not os.path.exists(__file__ + ".go"):
    time.sleep(0.02)
VALID_HOOKS = {"pre_tool_call", "on_sunrise"}
class PluginContext: ...
"""
HOOKS = "".join(f"    ctx.register_hook({name!r}, lambda **kwargs: None)\n" for name in ("on_sunrise", "on_eclipse"))


@pytest.fixture
def hermes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hermes")
    venv.create(folder / "venv", symlinks=True)
    (folder / "hermes_cli").mkdir()
    (folder / "hermes_cli" / "__init__.py").write_text('__version__ = "0.90.0"')
    (folder / "hermes_cli" / "plugins.py").write_text(SLOW_HERMES)
    return folder


@pytest.fixture
def source(tmp_path):
    manifest = f"{GHOST_MANIFEST}provides_hooks: [on_sunrise, on_eclipse]\n"
    files = MORNING_CHECK | {"plugin.yaml": manifest, "plugin.py": MORNING_CHECK["plugin.py"] + HOOKS}
    return write_plugin(tmp_path / "morning-check", files) / "plugin.py"


async def test_findings_come_at_once_and_unknown_names_wait_for_the_survey(tmp_path, hermes, source):
    async with start_editor(tmp_path, options={"hermes": str(hermes), "doctorOnSave": False}) as editor:
        await editor.open(source)
        assert editor.findings() == [("unregistered-tool", "ghost_tool")]
        (steps,) = await editor.until(editor.client.progress_reports.values)
        await editor.until(lambda: [step.title for step in steps] == ["Reading Hermes 0.90.0"])

        (hermes / "hermes_cli" / "plugins.py.go").touch()
        await editor.until(lambda: "unknown-hook" in dict(editor.findings()))
        (unknown,) = (found.message for found in editor.diagnostics[source] if "unknown to Hermes" in found.message)
        assert "on_eclipse" in unknown
        await editor.until(lambda: steps[-1].kind == "end")


async def test_it_is_not_started_in_an_untrusted_workspace(tmp_path, hermes, source):
    async with start_editor(tmp_path, options={"hermes": str(hermes), "trusted": False}) as editor:
        await editor.open(source)
        assert "unknown-hook" in dict(editor.findings())
        assert not editor.client.progress_reports
