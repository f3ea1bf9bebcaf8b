import pytest
from lsprotocol import types

from support.lsp import start_editor
from support.walkthrough import GHOST_MANIFEST, HELLO_WORLD, MORNING_CHECK, write_plugin

QUIET = {"doctorOnSave": False}


@pytest.fixture
def source(tmp_path):
    files = HELLO_WORLD | {"plugin.yaml": HELLO_WORLD["plugin.yaml"] + "provides_tools: [ghost]  # keep\n"}
    return write_plugin(tmp_path / "hello-world", files) / "__init__.py"


@pytest.mark.parametrize("only", [["source.fixAll"], ["source"]])
async def test_fix_all_applies_the_safe_fixes_and_no_others(tmp_path, source, only):
    async with start_editor(tmp_path, options=QUIET) as editor:
        await editor.open(source)
        (action,) = (await editor.actions(source, editor.range(source, 0, 0), only)).values()
        await editor.apply(action.edit)

        assert editor.findings() == [("unregistered-tool", "ghost")]
        assert "# keep" in editor.text(source.with_name("plugin.yaml"))
        assert await editor.actions(source, only=only) == {}


async def test_fix_all_in_a_menu_is_worked_out_once_it_is_chosen(tmp_path, source):
    async with start_editor(tmp_path, client="neovim", options=QUIET) as editor:
        await editor.open(source)
        (action,) = (action for action in (await editor.actions(source)).values() if action.kind == "source.fixAll")
        assert action.edit is None
        await editor.apply((await editor.client.code_action_resolve_async(action)).edit)
        assert editor.findings() == [("unregistered-tool", "ghost")]


@pytest.mark.parametrize(("name", "rule"), [("__init__.py", "undeclared-hook"), ("plugin.yaml", "unregistered-tool")])
async def test_a_finding_can_be_ignored_with_a_comment(tmp_path, source, name, rule):
    path = source.with_name(name)
    async with start_editor(tmp_path, options=QUIET) as editor:
        await editor.open(path)
        others = [finding for finding in editor.findings() if finding[0] != rule]
        await editor.apply((await editor.actions(path))[f"Ignore '{rule}' here"].edit)
        assert f"# hermes-plugin-lsp: ignore[{rule}]" in editor.text(path)
        assert editor.findings() == others


async def test_no_fix_is_offered_away_from_a_finding(tmp_path, source):
    async with start_editor(tmp_path, options=QUIET) as editor:
        await editor.open(source)
        assert await editor.actions(source, editor.range(source, 0, 0)) == {}


async def test_edits_carry_a_version_only_for_open_files(tmp_path):
    root = write_plugin(tmp_path / "morning-check", MORNING_CHECK)
    async with start_editor(tmp_path, options=QUIET) as editor:
        await editor.open(root / "plugin.py")
        await editor.open(root / "plugin.yaml", GHOST_MANIFEST)
        actions = await editor.actions(root / "plugin.yaml")
        (edit,) = (action.edit for title, action in actions.items() if title.startswith("Register"))
        versions = {
            each.text_document.uri.rpartition("/")[2]: each.text_document.version for each in edit.document_changes
        }
        assert versions == {"plugin.py": 1, "schemas.py": None, "tools.py": None}


async def test_a_client_that_cannot_create_files_is_not_asked_to(tmp_path):
    root = write_plugin(tmp_path / "morning-check", MORNING_CHECK)
    (root / "__init__.py").unlink()
    async with start_editor(tmp_path, client=types.ClientCapabilities(), options=QUIET) as editor:
        await editor.open(root / "plugin.yaml")
        (action,) = (await editor.actions(root / "plugin.yaml", only=["quickfix"])).values()
        assert action.title.startswith("Ignore")
        assert action.edit.document_changes is None
