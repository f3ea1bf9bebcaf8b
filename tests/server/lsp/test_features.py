"""Completion, hover, signature help, navigation and rename, as an editor asks for them."""

import ast

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from support.lsp import path_of, start_editor

NO_DOCTOR = {"doctorOnSave": False}
PLUGIN = {
    "plugin.yaml": """\
name: 天気
version: "1.0.0"
description: Tells the weather 🌦
requires_hermes: ">=0.20.2"
provides_tools: ["get_forecast"]  # 予報 get_forecast
provides_hooks:
  - pre_tool_call
config_schema:
  units: {type: str, default: metric, description: "[摂氏](https://example.com)"}
""",
    "__init__.py": """\
from . import tools
from .schemas import FORECAST


def guard(tool_name, **kwargs):
    if "🌦天気" and tool_name == "get_forecast":
        print("🌦", kwargs.get("session_id"))


def register(ctx):
    print("🌦単位", ctx.get_config("units"))
    ctx.register_tool(emoji="🌦", name="get_forecast", toolset="天気", schema=FORECAST, handler=tools.forecast)
    print("🌦前", ctx.register_hook("pre_tool_call", guard))
""",
    "schemas.py": """\
FORECAST = {
    "description": "予報 🌦 ``` [here](https://example.com)", "name": "get_forecast",
    "parameters": {"type": "object", "properties": {"都市": {"type": "string"}}, "required": ["都市"]},
}
""",
    "tools.py": """\
def forecast(args, **kwargs):
    return "🌦晴れ" + args.get("都市")
""",
}


def write(folder, newline="\n"):
    root = folder / "天気 🌦"
    root.mkdir()
    for name, text in PLUGIN.items():
        (root / name).write_bytes(text.replace("\n", newline).encode())
    return [root / name for name in PLUGIN]


@pytest.fixture(params=[("utf-16", "\n", "visual-studio-code"), ("utf-8", "\r\n", "neovim")], ids=["code", "neovim"])
async def opened(request, tmp_path):
    encoding, newline, client = request.param
    paths = write(tmp_path, newline)
    async with start_editor(tmp_path, client=client, encoding=encoding, options=NO_DOCTOR) as editor:
        for path in paths:
            await editor.open(path)
        assert editor.findings() == []
        yield editor, *paths


async def complete(editor, path, before):
    items = await editor.client.text_document_completion_async(types.CompletionParams(*editor.at(path, before)))
    return {item.label: item for item in items or ()}


async def hover(editor, path, before):
    return await editor.client.text_document_hover_async(types.HoverParams(*editor.at(path, before)))


async def rename(editor, path, before, name):
    return await editor.client.text_document_rename_async(types.RenameParams(*editor.at(path, before), name))


def places(editor, locations):
    return [(path_of(each.uri).name, editor.marked(path_of(each.uri), each.range)) for each in locations or ()]


async def test_completion_in_half_typed_code(opened):
    editor, manifest, entry, _, tools = opened
    await editor.replace(entry, '"pre_tool_call", guard))', '"post_to')
    item = (await complete(editor, entry, "post_to"))["post_tool_call"]
    assert (editor.marked(entry, item.text_edit.range), item.text_edit.new_text) == ("post_to", 'post_tool_call"')

    await editor.replace(entry, 'register_hook("post_to', "register_h")
    item = (await complete(editor, entry, "ctx.register_h"))["register_hook"]
    assert editor.marked(entry, item.text_edit.range) == "register_h"
    assert item.text_edit.new_text == 'register_hook("$1", ${2:callback})'

    await editor.replace(tools, '"都市")', '"')
    assert list(await complete(editor, tools, 'args.get("')) == ["都市"]

    await editor.replace(manifest, "config_schema:", "kin")
    assert (await complete(editor, manifest, "kin"))["kind"].text_edit.new_text == "kind: "


async def test_hover_and_signature_help(opened):
    editor, manifest, entry, *_ = opened
    shown = await hover(editor, entry, '"pre_to')
    assert editor.marked(entry, shown.range) == "pre_tool_call"
    assert "tool_name: str" in shown.contents.value

    shown = await hover(editor, manifest, '["get_')
    assert editor.marked(manifest, shown.range) == "get_forecast"
    assert '"type": "function"' in shown.contents.value
    assert await hover(editor, entry, "pri") is None

    params = types.SignatureHelpParams(*editor.at(entry, "schema=FORE"))
    help = await editor.client.text_document_signature_help_async(params)
    (signature,) = help.signatures
    start, end = signature.parameters[help.active_parameter].label
    assert signature.label[start:end] == "schema"


async def test_rename_says_which_strings_it_left(opened):
    editor, manifest, _, _, tools = opened
    await editor.change(tools, 'print("get_forecast")\n' + editor.text(tools))
    assert await rename(editor, manifest, '["get_', "fresh")
    assert "tools.py:1" in editor.client.messages[-1].message


async def test_text_from_the_plugin_is_never_markup(opened):
    editor, manifest, entry, *_ = opened
    await editor.replace(entry, 'toolset="天気"', 'toolset="![x](https://example.com) <b>"')
    prose, fence, code = (await hover(editor, manifest, '["get_')).contents.value.partition("````json\n")
    assert fence
    assert "](" not in prose
    assert "<b>" not in prose
    assert code.index("[here](") < code.index("\n````")


async def test_definition_and_references_cross_the_files(opened):
    editor, manifest, entry, _, tools = opened

    async def definition(path, before):
        params = types.DefinitionParams(*editor.at(path, before))
        return places(editor, await editor.client.text_document_definition_async(params))

    assert await definition(manifest, '["get_') == [("__init__.py", "get_forecast")]
    assert await definition(entry, 'name="get_') == [("plugin.yaml", "get_forecast")]
    assert await definition(entry, '"uni') == [("plugin.yaml", "units")]
    assert await definition(tools, '"都') == [("schemas.py", "都市")]
    assert await definition(entry, "tools.fore") == []

    params = types.ReferenceParams(types.ReferenceContext(True), *editor.at(manifest, '["get_'))
    assert places(editor, await editor.client.text_document_references_async(params)) == [
        ("plugin.yaml", "get_forecast"),
        ("__init__.py", "get_forecast"),
        ("schemas.py", "get_forecast"),
        ("tools.py", "forecast"),
        ("__init__.py", "get_forecast"),
    ]


async def test_rename_changes_every_file_and_nothing_else(opened):
    editor, *paths = opened
    before = [editor.text(path) for path in paths]
    prepared = await editor.client.text_document_prepare_rename_async(
        types.PrepareRenameParams(*editor.at(paths[2], '"get_fo'))
    )
    assert editor.marked(paths[2], prepared) == "get_forecast"
    await editor.apply(await rename(editor, paths[2], '"get_fo', "outlook"))
    assert [editor.text(path) for path in paths] == [text.replace('"get_forecast"', '"outlook"') for text in before]
    assert editor.findings() == []


async def test_rename_of_a_computed_name_is_refused_with_the_reason(opened):
    editor, manifest, entry, *_ = opened
    await editor.replace(entry, 'name="get_forecast"', 'name="get_" + "forecast"')
    with pytest.raises(JsonRpcException, match=r"computed at __init__\.py:12"):
        await rename(editor, manifest, '["get_', "outlook")
    assert await rename(editor, entry, "def gua", "check") is None


async def test_a_callback_is_written_for_a_declared_hook(opened):
    editor, manifest, entry, *_ = opened
    newline = "\r\n" if editor.encoding == "utf-8" else "\n"
    await editor.replace(manifest, "- pre_tool_call", f"- pre_tool_call{newline}  - pre_llm_call")
    position = editor.at(manifest, "pre_llm")[1]
    actions = await editor.actions(manifest, types.Range(position, position))
    await editor.apply(actions["Write and register a callback for 'pre_llm_call'"].edit)
    assert editor.findings() == []
    (written,) = [node for node in ast.parse(editor.text(entry)).body if getattr(node, "name", "") == "on_pre_llm_call"]
    assert written.args.args[0].arg == "user_message"


async def test_a_plain_client_gets_no_snippets_and_no_markdown(tmp_path):
    _, entry, *_ = write(tmp_path)
    (tmp_path / "other.py").write_text("def register(ctx):\n    ctx.\n")
    async with start_editor(tmp_path, client=types.ClientCapabilities(), options=NO_DOCTOR) as editor:
        await editor.open(entry)
        await editor.replace(entry, 'get_config("units")', "")
        assert (await complete(editor, entry, "ctx."))["register_hook"].text_edit.new_text == "register_hook"
        assert (await hover(editor, entry, '"pre_to')).contents.kind == types.MarkupKind.PlainText
        params = types.SignatureHelpParams(*editor.at(entry, "schema=FORE"))
        help = await editor.client.text_document_signature_help_async(params)
        assert help.signatures[0].parameters[help.active_parameter].label == "schema"

        await editor.open(tmp_path / "other.py")
        assert await complete(editor, tmp_path / "other.py", "ctx.") == {}
