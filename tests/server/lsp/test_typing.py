"""What is shown between one key and the next, and where."""

import os
import signal

import pytest
from lsprotocol import types

from support.lsp import start_editor
from support.walkthrough import GHOST_MANIFEST, HELLO_WORLD, MORNING_CHECK, write_plugin

QUIET = {"doctorOnSave": False}


def drift(editor):
    return [finding for finding in editor.findings() if finding[0].startswith(("undeclared-", "unregistered-"))]


async def type_keys(editor, path, before, keys):
    start = editor.text(path).index(before)
    for offset, key in enumerate(keys, start):
        editor.send_edit(path, offset, offset, key)
        await editor.settle()
        yield


async def test_findings_stay_put_while_a_line_of_python_is_half_typed(tmp_path):
    files = HELLO_WORLD | {"plugin.yaml": HELLO_WORLD["plugin.yaml"] + "provides_tools: [hello_world, ghost]\n"}
    source = write_plugin(tmp_path / "hello-world", files) / "__init__.py"
    async with start_editor(tmp_path, options=QUIET) as editor:
        await editor.open(source)
        before = drift(editor)
        assert [rule for rule, _ in before] == ["undeclared-hook", "unregistered-tool"]
        await editor.replace(source, "    ctx.register_tool", "    \n    ctx.register_tool")

        async for _ in type_keys(editor, source, "\n    ctx.register_tool", 'notes = {"a": ["""b""", (1, 2)]}'):
            assert drift(editor) == before, editor.text(source)


async def test_findings_stay_put_while_a_call_has_only_its_brackets(tmp_path):
    root = write_plugin(tmp_path / "morning-check", MORNING_CHECK | {"plugin.yaml": GHOST_MANIFEST})
    async with start_editor(tmp_path, options=QUIET) as editor:
        await editor.open(root / "plugin.py")
        await editor.change(root / "plugin.py", MORNING_CHECK["plugin.py"] + "    ctx.register_tool()\n")
        assert drift(editor) == [("unregistered-tool", "ghost_tool")]


@pytest.mark.parametrize(
    ("name", "line", "keys", "rule"),
    [
        ("plugin.yaml", "provides_tools: [|]\n", "hello_wor", "unregistered-tool"),
        ("plugin.yaml", 'provides_hooks:\n  - "|"\n', "post_tool_cal", "unknown-hook"),
        ("__init__.py", '    ctx.register_hook("|", print)\n', "pre_llm", "unknown-hook"),
        ("__init__.py", "    ctx.|\n", "register_t", "unknown-ctx-member"),
    ],
)
async def test_the_start_of_a_known_name_is_not_judged_until_the_typing_pauses(tmp_path, name, line, keys, rule):
    path = write_plugin(tmp_path / "hello-world", HELLO_WORLD) / name
    async with start_editor(tmp_path, options=QUIET) as editor:
        start = (text := HELLO_WORLD[name] + line).index("|")
        await editor.open(path, text.replace("|", ""))
        for offset, key in enumerate(keys, start):
            editor.send_edit(path, offset, offset, key)
            await editor.settle()
            answer = next(sent for sent in editor.published if sent.version == editor.versions[path])
            assert not [found for found in answer.diagnostics if f"'{keys[: offset + 1 - start]}'" in found.message]
        await editor.until(lambda: rule in dict(editor.findings(path)))


async def test_a_registration_counts_even_while_another_line_does_not_parse(tmp_path):
    root = write_plugin(tmp_path / "morning-check", MORNING_CHECK | {"plugin.yaml": GHOST_MANIFEST})
    async with start_editor(tmp_path, options=QUIET) as editor:
        await editor.open(root / "plugin.py")
        ghost = '    ctx.register_tool("ghost_tool", "a", {}, print)\n    notes =\n'
        await editor.change(root / "plugin.py", MORNING_CHECK["plugin.py"] + ghost)
        assert "python-syntax-error" in dict(editor.findings())
        assert drift(editor) == []


async def test_findings_stay_put_while_the_manifest_does_not_parse(tmp_path):
    files = HELLO_WORLD | {"plugin.yaml": HELLO_WORLD["plugin.yaml"] + "tags: \nprovides_tools: [hello_world, ghost]\n"}
    manifest = write_plugin(tmp_path / "hello-world", files) / "plugin.yaml"
    async with start_editor(tmp_path, options=QUIET) as editor:
        await editor.open(manifest)
        before = drift(editor)
        assert len(before) == 2

        async for _ in type_keys(editor, manifest, "\nprovides_tools", '["one", "two"]'):
            assert drift(editor) == before, editor.text(manifest)


async def test_a_carried_finding_goes_with_its_own_text(tmp_path):
    manifest = write_plugin(tmp_path / "morning-check", MORNING_CHECK) / "plugin.yaml"
    async with start_editor(tmp_path, options=QUIET) as editor:
        await editor.open(manifest, GHOST_MANIFEST)
        await editor.replace(manifest, "description: ", 'description: "')
        assert drift(editor) == [("unregistered-tool", "ghost_tool")]
        await editor.replace(manifest, "  - ghost_tool\n", "")
        assert drift(editor) == []


async def test_a_declaration_counts_even_while_the_code_does_not_parse(tmp_path):
    root = write_plugin(tmp_path / "hello-world", HELLO_WORLD)
    async with start_editor(tmp_path, options=QUIET) as editor:
        await editor.open(root / "__init__.py")
        await editor.replace(root / "__init__.py", "import json", "import json, (")
        assert len(drift(editor)) == 2
        declarations = "provides_tools: [hello_world]\nprovides_hooks: [post_tool_call]\n"
        await editor.open(root / "plugin.yaml", HELLO_WORLD["plugin.yaml"] + declarations)
        assert drift(editor) == []


@pytest.mark.parametrize("name", ["plugin.yaml", "plugin.py"])
async def test_a_client_that_passes_the_byte_order_mark_on_gets_the_same_findings(tmp_path, name):
    files = MORNING_CHECK | {"plugin.yaml": GHOST_MANIFEST}
    root = write_plugin(tmp_path / "morning-check", files | {name: "\ufeff" + files[name]})
    async with start_editor(tmp_path) as editor:
        await editor.open(root / name, "\ufeff" + files[name])
        assert (await editor.command("runDoctor", (root / name).as_uri()))["state"] == "passed"
        assert editor.findings() == [("unregistered-tool", "ghost_tool")]


async def test_a_buffer_past_the_size_limit_is_one_finding_until_it_shrinks(tmp_path):
    root = write_plugin(tmp_path / "morning-check", MORNING_CHECK)
    padding = "# padding\n" * 900_000
    async with start_editor(tmp_path, options=QUIET) as editor:
        await editor.open(root / "plugin.py", padding + MORNING_CHECK["plugin.py"])
        ((found,),) = editor.diagnostics.values()
        assert "larger than" in found.message
        await editor.replace(root / "plugin.py", padding, "")
        assert editor.diagnostics == {}


async def test_edits_that_queue_up_are_answered_once_and_other_files_not_again(tmp_path):
    root = write_plugin(tmp_path / "morning-check", MORNING_CHECK | {"plugin.yaml": GHOST_MANIFEST})
    async with start_editor(tmp_path, options=QUIET) as editor:
        await editor.open(root / "tools.py")
        editor.published.clear()
        editor.process.send_signal(signal.SIGSTOP)
        await editor.until(lambda: os.waitid(os.P_PID, editor.process.pid, os.WSTOPPED | os.WNOHANG))
        for _ in range(20):
            editor.send_edit(root / "tools.py", 0, 0, "#")
        editor.process.send_signal(signal.SIGCONT)
        await editor.settle()

        assert [(sent.uri, sent.version) for sent in editor.published] == [((root / "tools.py").as_uri(), 21)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_positions_in_every_encoding(tmp_path, encoding, newline):
    files = {
        "plugin.yaml": "name: greet\nversion: '1'\ndescription: 朝の挨拶\n"
        "provides_tools: [] # 😀\nprovides_hooks: [ # 早上好\n  post_tool_call]\n",
        "__init__.py": "# \f \u2028 😀\ndef register(ctx):\n"
        '    _ = "朝😀早"; ctx.register_hook("post_tool_call", print)\n',
    }
    files = {name: text.replace("\n", newline) for name, text in files.items()}
    root = write_plugin(tmp_path / "プラグイン 插件 😀 #1" / "greet", files)
    source = root / "__init__.py"
    async with start_editor(tmp_path, encoding=encoding, options=QUIET) as editor:
        assert editor.capabilities.position_encoding == encoding
        await editor.open(source)
        assert editor.findings() == []

        await editor.replace(source, "post_tool_call", "post_tool_cal")
        assert [(rule, text.strip('"')) for rule, text in editor.findings(source)] == [
            ("unknown-hook", "post_tool_cal")
        ]
        await editor.apply(next(iter((await editor.actions(source)).values())).edit)
        assert editor.text(source) == files["__init__.py"]

        await editor.replace(source, "print)", 'print); _ = "🌅"; ctx.register_hook("on_session_end", print)')
        await editor.apply(next(iter((await editor.actions(source)).values())).edit)
        assert editor.findings() == []
        manifest = editor.text(root / "plugin.yaml")
        assert manifest.count("\n") == manifest.count(newline)
        assert "# 早上好" in manifest


async def test_a_position_past_the_end_of_its_line_or_text_means_that_end(tmp_path):
    manifest = write_plugin(tmp_path / "morning-check", MORNING_CHECK) / "plugin.yaml"
    async with start_editor(tmp_path, options=QUIET) as editor:
        await editor.open(manifest)
        changes = [
            types.TextDocumentContentChangePartial(types.Range(position, position), text)
            for position, text in [(types.Position(99, 0), "  - ghost\n"), (types.Position(5, 99), "_tool")]
        ]
        identifier = types.VersionedTextDocumentIdentifier(2, manifest.as_uri())
        editor.client.text_document_did_change(types.DidChangeTextDocumentParams(identifier, changes))
        editor.buffers[manifest] = GHOST_MANIFEST
        await editor.settle()
        assert editor.findings() == [("unregistered-tool", "ghost_tool")]


async def test_an_open_file_is_answered_in_the_clients_spelling(tmp_path):
    root = write_plugin(tmp_path / "a+b" / "morning-check", MORNING_CHECK | {"plugin.yaml": GHOST_MANIFEST})
    spelled = (root / "plugin.yaml").as_uri().replace("%2B", "%2b")
    async with start_editor(tmp_path, options=QUIET) as editor:
        await editor.open(root / "plugin.py")
        item = types.TextDocumentItem(spelled, "yaml", 1, GHOST_MANIFEST)
        editor.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        await editor.settle()
        assert [uri for uri, found in editor.client.diagnostics.items() if found] == [spelled]
