"""The main job, from the editor's side: drift as you type, a quick fix, and the doctor on save."""

import pytest
from lsprotocol import types

from support.lsp import path_of, start_editor
from support.walkthrough import GHOST_MANIFEST, HELLO_WORLD, MORNING_CHECK, RAISING_PLUGIN, write_plugin

CLIENTS = pytest.mark.parametrize("client", ["visual-studio-code", "neovim"])


@pytest.fixture
def root(tmp_path):
    return write_plugin(tmp_path / "morning-check", MORNING_CHECK)


async def test_a_correct_plugin_has_no_finding_and_loads(tmp_path, root):
    async with start_editor(tmp_path) as editor:
        await editor.open(root / "plugin.py")
        assert list(editor.client.diagnostics[(root / "plugin.py").as_uri()]) == []
        await editor.save(root / "plugin.py")
        await editor.until_state("passed")

        assert editor.diagnostics == {}
        (lens,) = await editor.lenses(root / "plugin.py")
        assert editor.marked(root / "plugin.py", lens.range) == "register"
        assert "1 tool, 0 hooks" in lens.command.title


@CLIENTS
@pytest.mark.parametrize("repair", ["Remove", "Register"])
async def test_a_ghost_tool_is_underlined_before_any_save_and_either_fix_clears_it(tmp_path, root, client, repair):
    manifest = root / "plugin.yaml"
    async with start_editor(tmp_path, client=client) as editor:
        await editor.open(manifest)
        await editor.change(manifest, GHOST_MANIFEST)

        assert editor.findings() == [("unregistered-tool", "ghost_tool")]
        (found,) = editor.diagnostics[manifest]
        assert found.severity == types.DiagnosticSeverity.Warning
        assert path_of(found.related_information[0].location.uri) == root / "plugin.py"

        (action,) = (action for title, action in (await editor.actions(manifest)).items() if title.startswith(repair))
        await editor.apply(action.edit)

        assert editor.findings() == []
        assert ("ghost_tool" in editor.text(root / "plugin.py")) == (repair == "Register")
        assert manifest.read_text() == MORNING_CHECK["plugin.yaml"]


async def test_a_raising_register_is_one_error_on_its_line_after_the_save(tmp_path, root):
    source = root / "plugin.py"
    async with start_editor(tmp_path) as editor:
        await editor.open(source)
        await editor.change(source, RAISING_PLUGIN)
        await editor.save(source)
        await editor.until_state("failed")

        assert list(editor.diagnostics) == [source]
        (found,) = editor.diagnostics[source]
        assert (found.severity, found.range.start.line) == (types.DiagnosticSeverity.Error, 6)
        assert "the kettle is cold" in found.message


@CLIENTS
async def test_a_deleted_init_is_an_error_whose_fix_creates_it(tmp_path, root, client):
    manifest = root / "plugin.yaml"
    async with start_editor(tmp_path, client=client) as editor:
        await editor.open(manifest)
        (root / "__init__.py").unlink()
        (found,) = await editor.until(lambda: editor.diagnostics.get(manifest))
        assert found.severity == types.DiagnosticSeverity.Error

        action = next(iter((await editor.actions(manifest)).values()))
        await editor.apply(action.edit)

        assert "from .plugin import register" in editor.text(root / "__init__.py")
        assert editor.findings() == []


async def test_one_fix_declares_everything_that_hello_world_registers(tmp_path):
    source = write_plugin(tmp_path / "hello-world", HELLO_WORLD) / "__init__.py"
    async with start_editor(tmp_path) as editor:
        await editor.open(source)
        assert [rule for rule, _ in editor.findings()] == ["undeclared-hook", "undeclared-tool"]
        assert all("catalog" in found.message for found in editor.diagnostics[source])

        (action,) = (action for action in (await editor.actions(source)).values() if len(action.diagnostics or ()) == 2)
        await editor.apply(action.edit)

        assert editor.findings() == []
