"""What the user can ask for outright: run the doctor, call a tool, make a plugin."""

from __future__ import annotations

import asyncio
import json
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from ...analysis.callables.schemas import plain as plain_data
from ...analysis.registrations import Registration
from ...runtime.run import ToolCall
from ...runtime.verdict import Verdict
from ..errors import CheckError
from ..escaping import plain
from ..scaffold import KINDS, new_plugin
from .convert import to_path
from .doctor import Doctors
from .options import SECTION
from .plugins import OpenPlugin
from .server import Server, as_notice
from .status import RUN_DOCTOR

_BLANKS: dict[str, object] = {"integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}


def register(server: Server, doctors: Doctors) -> None:
    @server.command(RUN_DOCTOR)
    async def run_doctor(uri: str) -> dict[str, str]:
        verdict = await _verdict(doctors, _plugin(server, uri))
        return {"state": str(verdict.status), "summary": plain(verdict.summary)}

    @server.command(f"{SECTION}.listTools")
    def list_tools(uri: str) -> list[dict[str, str]]:
        analysis = _plugin(server, uri).analysis
        tools = {tool.name: tool for tool in analysis.registered("tool") if tool.name} if analysis else {}
        if not tools:
            raise _refusal("no tool with a known name is registered here")
        return [{"name": name, "arguments": _blank_arguments(tool)} for name, tool in tools.items()]

    @server.command(f"{SECTION}.callTool")
    async def call_tool(uri: str, tool: str, arguments: str) -> dict[str, Any]:
        verdict = await _verdict(doctors, _plugin(server, uri), ToolCall(tool, _read_arguments(arguments)))
        ok, lines = (verdict.outcome.ok, verdict.outcome.lines) if verdict.outcome else (False, [verdict.summary])
        return {"ok": ok, "lines": [plain(line) for line in lines]}

    @server.command(f"{SECTION}.listKinds")
    def list_kinds() -> list[str]:
        return list(KINDS)

    @server.command(f"{SECTION}.newPlugin")
    def make_plugin(parent: str, name: str, kind: str) -> str:
        if (folder := to_path(parent)) is None:
            raise _refusal(f"'{parent}' is not a folder on disk")
        try:
            new_plugin(folder / name, kind)
        except CheckError as error:
            raise _refusal(str(error)) from error
        return server.convert.uri(folder / name / "plugin.yaml")


def _refusal(reason: str) -> JsonRpcException:
    return JsonRpcException(as_notice(reason), types.LSPErrorCodes.RequestFailed)


def _plugin(server: Server, uri: str) -> OpenPlugin:
    if (plugin := server.plugin_at(uri)) is None:
        raise _refusal("open a file of a Hermes plugin first")
    return plugin


async def _verdict(doctors: Doctors, plugin: OpenPlugin, call: ToolCall | None = None) -> Verdict:
    run = doctors.start(plugin, asked=True, call=call)
    await asyncio.wait([run])
    result = "a newer run, or closing the plugin, ended this one" if run.cancelled() else run.result()
    if isinstance(result, str):
        raise _refusal(result)
    return result


def _read_arguments(text: str) -> dict[str, Any]:
    try:
        arguments = json.loads(text.strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise _refusal(f"the arguments are not JSON: {error}") from error
    if not isinstance(arguments, dict):
        raise _refusal('the arguments must be a JSON object, such as {"name": "Ada"}')
    return arguments


def _blank_arguments(tool: Registration) -> str:
    """The schema's required arguments, for the user to fill in."""
    schema = tool.value("schema")
    match schema and plain_data(schema):
        case {"parameters": {"properties": dict(properties), "required": list(required)}}:
            named = {name: properties.get(name) for name in required if isinstance(name, str)}
            kinds = {name: about.get("type") if isinstance(about, dict) else None for name, about in named.items()}
            return json.dumps({name: _BLANKS.get(str(kind), "") for name, kind in kinds.items()}, ensure_ascii=False)
    return "{}"
