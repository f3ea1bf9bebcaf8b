"""Which text counts, which files are spoken about, and that nothing stale is left."""

import os
import shutil

import pytest
from lsprotocol import types

from support.lsp import home_of, path_of, start_editor
from support.walkthrough import GHOST_MANIFEST, HELLO_WORLD, MORNING_CHECK, write_plugin

GHOST = [("unregistered-tool", "ghost_tool")]
IGNORE_GHOSTS = '[severity]\nunregistered-tool = "ignore"\n'


@pytest.fixture
async def editor(tmp_path):
    async with start_editor(tmp_path, options={"doctorOnSave": False}) as editor:
        yield editor


@pytest.fixture
def root(tmp_path):
    return write_plugin(tmp_path / "morning-check", MORNING_CHECK)


@pytest.fixture
async def haunted(editor, root):
    """The plugin with a ghost tool on disk, and only its code open."""
    (root / "plugin.yaml").write_text(GHOST_MANIFEST)
    await editor.open(root / "plugin.py")
    assert editor.findings() == GHOST
    return root


async def test_an_edit_in_either_file_refreshes_both(editor, root):
    await editor.open(root / "plugin.py")
    await editor.open(root / "plugin.yaml")

    await editor.replace(root / "plugin.yaml", "morning_ping", "evening_bell")
    assert [rule for rule, _ in editor.findings(root / "plugin.py")] == ["undeclared-tool"]
    assert editor.findings(root / "plugin.yaml") == [("unregistered-tool", "evening_bell")]

    await editor.replace(root / "plugin.py", 'name="morning_ping"', 'name="evening_bell"')
    assert editor.findings(root / "plugin.yaml") == []


async def test_plugins_in_several_folders_are_kept_apart(editor, haunted, tmp_path_factory):
    other = write_plugin(tmp_path_factory.mktemp("elsewhere") / "hello-world", HELLO_WORLD)
    await editor.open(other / "plugin.yaml")
    assert set(editor.diagnostics) == {haunted / "plugin.yaml", other / "__init__.py"}

    await editor.close(other / "plugin.yaml")
    assert editor.findings() == GHOST


async def test_a_linked_plugin_is_answered_at_the_path_that_was_opened(editor, root, tmp_path):
    (tmp_path / "link").symlink_to(root)
    await editor.open(tmp_path / "link" / "plugin.yaml", GHOST_MANIFEST)
    assert editor.findings(tmp_path / "link" / "plugin.yaml") == GHOST


async def test_adding_a_workspace_folder_keeps_the_findings(editor, haunted, tmp_path_factory):
    added = types.WorkspaceFolder(tmp_path_factory.mktemp("added").as_uri(), "added")
    event = types.WorkspaceFoldersChangeEvent([added], [])
    editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))
    await editor.settle()
    assert (editor.findings(), editor.client.messages) == (GHOST, [])


async def test_files_of_no_plugin_get_no_word(editor, tmp_path):
    files = {
        "app/__init__.py": "def register(app):\n    app.register_hook('nonsense', None\n",
        "app/config.yaml": "provides_tools: [ghost\n",
        "helm-diff/plugin.yaml": "name: diff\nversion: 1.10\ncommand: $HELM_PLUGIN_DIR/diff\n",
    }
    for name in files:
        await editor.open(write_plugin(tmp_path, files) / name)
        assert await editor.actions(tmp_path / name) == {}
    untitled = types.TextDocumentItem("untitled:plugin.yaml", "yaml", 1, GHOST_MANIFEST)
    editor.client.text_document_did_open(types.DidOpenTextDocumentParams(untitled))
    await editor.settle()

    assert (editor.client.diagnostics, editor.statuses, editor.client.messages) == ({}, [], [])


async def test_only_the_open_plugin_is_read(editor, haunted, tmp_path):
    write_plugin(tmp_path / "hello-world", HELLO_WORLD)
    await editor.save(haunted / "plugin.py")
    assert list(editor.diagnostics) == [haunted / "plugin.yaml"]


async def test_closing_a_buffer_goes_back_to_the_disk(editor, root):
    await editor.open(root / "plugin.py")
    await editor.open(root / "plugin.yaml", GHOST_MANIFEST)
    assert editor.findings() == GHOST
    await editor.close(root / "plugin.yaml")
    assert editor.diagnostics == {}


async def test_closing_the_last_file_clears_the_plugin(editor, haunted):
    await editor.close(haunted / "plugin.py")
    assert editor.diagnostics == {}
    assert editor.statuses[-1].state == "closed"


async def test_a_branch_switch_is_noticed_though_the_client_reports_nothing(editor, haunted):
    (haunted / "plugin.yaml").write_text(MORNING_CHECK["plugin.yaml"])
    await editor.until(lambda: not editor.diagnostics)


async def test_a_reported_change_is_noticed_at_once(editor, haunted):
    (haunted / "plugin.yaml").write_text(MORNING_CHECK["plugin.yaml"])
    event = types.FileEvent((haunted / "plugin.yaml").as_uri(), types.FileChangeType.Changed)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    await editor.settle()
    assert editor.diagnostics == {}


@pytest.mark.parametrize("remove", [shutil.rmtree, lambda root: root.rename(root.with_name("moved"))])
async def test_a_deleted_or_renamed_plugin_leaves_nothing(editor, haunted, remove):
    await editor.open(haunted / "plugin.yaml")
    remove(haunted)
    await editor.until(lambda: not editor.diagnostics)


async def test_a_renamed_manifest_takes_its_findings_along(editor, haunted):
    (haunted / "plugin.yaml").rename(haunted / "plugin.yml")
    await editor.until(lambda: list(editor.diagnostics) == [haunted / "plugin.yml"])


async def test_an_open_file_becomes_a_plugin_when_a_manifest_appears(editor, tmp_path):
    source = write_plugin(tmp_path / "hello-world", {"__init__.py": HELLO_WORLD["__init__.py"]}) / "__init__.py"
    os.utime(source.parent, (0, 0))  # The clock of file times need not tick between two changes.
    await editor.open(source)
    write_plugin(source.parent, HELLO_WORLD)
    await editor.until(lambda: [rule for rule, _ in editor.findings()] == ["undeclared-hook", "undeclared-tool"])


async def test_a_workspace_that_is_a_plugin_is_told_of_its_missing_manifest(root):
    (root / "plugin.yaml").unlink()
    async with start_editor(root, options={"doctorOnSave": False}) as editor:
        await editor.open(root / "plugin.py")
        assert list(dict(editor.findings())) == ["missing-manifest"]
        await editor.open(marked := next(iter(editor.diagnostics)))
        await editor.apply(next(iter((await editor.actions(marked)).values())).edit)
        assert "missing-manifest" not in dict(editor.findings())


async def test_project_settings_apply_without_a_restart(editor, haunted):
    settings = haunted / "hermes-plugin-lsp.toml"
    settings.write_text(IGNORE_GHOSTS)
    await editor.until(lambda: not editor.diagnostics)

    await editor.open(settings, IGNORE_GHOSTS.replace("ignore", "eror"))
    assert editor.findings() == [("invalid-setting", "eror"), *GHOST]
    await editor.apply((await editor.actions(settings))["Change to 'error'"].edit)
    assert [found.severity for found in editor.diagnostics[haunted / "plugin.yaml"]] == [1]


async def test_an_excluded_plugin_is_silent(editor, haunted, tmp_path):
    (tmp_path / "hermes-plugin-lsp.toml").write_text('exclude = ["morning-check/"]\n')
    await editor.until(lambda: not editor.diagnostics)


async def test_editor_settings_apply_without_a_restart(editor, root):
    def severities():
        return [found.severity for found in editor.diagnostics.get(root / "plugin.py", [])]

    await editor.open(root / "plugin.py", MORNING_CHECK["plugin.py"] + '    ctx.has_plugin("other")\n')
    await editor.configure(hermesVersion="0.19.0")
    assert severities() == [types.DiagnosticSeverity.Error]

    editor.client.set_configuration({"hermesVersion": "0.23.0"}, section="hermesPluginLsp")
    editor.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(None))
    await editor.until(lambda: types.DiagnosticSeverity.Error not in severities())


@pytest.mark.parametrize("wrong", [{"hermesVersion": "latest"}, {"doctorOnSave": "no"}, {"hermes": "/no/such/hermes"}])
async def test_a_wrong_editor_setting_is_named_and_checking_goes_on(editor, haunted, wrong):
    await editor.configure(**wrong)
    (notice,) = editor.client.messages
    assert f"hermesPluginLsp.{next(iter(wrong))}" in notice.message
    assert editor.findings() == GHOST


async def test_a_finding_links_to_its_explanation_on_disk(editor, haunted, tmp_path):
    page = path_of(editor.diagnostics[haunted / "plugin.yaml"][0].code_description.href)
    assert page.is_relative_to(home_of(tmp_path))
    assert page.read_text().startswith("# unregistered-tool\n")


async def test_an_installed_plugin_that_would_not_load_says_why_on_its_name(editor, tmp_path):
    hermes = home_of(tmp_path) / ".hermes"
    manifest = write_plugin(hermes / "plugins" / "morning-check", MORNING_CHECK) / "plugin.yaml"
    await editor.open(manifest)
    await editor.change(manifest, "# mine\n" + editor.text(manifest))
    assert editor.findings() == [("inactive-plugin", "morning-check")]

    (hermes / "config.yaml").write_text("plugins:\n  enabled: [morning-check]\n")
    await editor.until(lambda: not editor.diagnostics)
