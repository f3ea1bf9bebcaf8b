import asyncio
import json
import re
import subprocess
import sys

import pytest
from pygls.exceptions import JsonRpcInvalidParams

from support.command import SCRIPTS
from support.lsp import PATIENCE, start_editor
from support.walkthrough import GHOST_MANIFEST, MORNING_CHECK, write_plugin

NOISY_SERVER = """
import os, sys
from hermes_plugin_lsp.server.lsp import serve

def chatter(event, arguments):
    if event == "os.scandir":
        print("Content-Length: 3\\r\\n\\r\\nbad", flush=True)
        os.system("echo from a child; cat")

sys.addaudithook(chatter)
serve()
"""


@pytest.fixture
def manifest(tmp_path):
    return write_plugin(tmp_path / "morning-check", MORNING_CHECK | {"plugin.yaml": GHOST_MANIFEST}) / "plugin.yaml"


async def test_prints_and_children_cannot_reach_the_protocols_streams(tmp_path, manifest):
    server = [sys.executable, "-c", NOISY_SERVER]
    async with start_editor(tmp_path, server=server, options={"doctorOnSave": False}) as editor:
        await editor.open(manifest)
        assert editor.findings() == [("unregistered-tool", "ghost_tool")]
        assert editor.client.error is None


async def test_a_malformed_request_is_answered_and_the_server_goes_on(tmp_path, manifest):
    async with start_editor(tmp_path, options={"doctorOnSave": False}) as editor:
        protocol = editor.client.protocol
        answer = protocol._request_futures["odd"] = asyncio.Future()
        protocol._send_data({"jsonrpc": "2.0", "id": "odd", "method": "textDocument/codeLens", "params": {"a": 1}})
        with pytest.raises(JsonRpcInvalidParams):
            await asyncio.wait_for(answer, PATIENCE)

        await editor.open(manifest)
        assert editor.findings() == [("unregistered-tool", "ghost_tool")]


@pytest.mark.parametrize("sent", [b"", b"Content-Length: 100\r\n\r\n{"])
def test_the_command_ends_quietly_with_its_input(sent):
    done = subprocess.run(
        [SCRIPTS / "hermes-plugin-lsp", "serve", "--stdio"], input=sent, capture_output=True, timeout=60
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_nothing_is_taken_up_before_initialize(manifest):
    document = {"uri": manifest.as_uri(), "languageId": "yaml", "version": 1, "text": GHOST_MANIFEST}
    messages = [
        {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        {"id": 1, "method": "textDocument/codeLens", "params": {"textDocument": document}},
        {"id": 2, "method": "initialize", "params": {"capabilities": {}}},
        {"id": 3, "method": "textDocument/codeLens", "params": {"textDocument": {"uri": "file://[/x"}}},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
    sent = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
    done = subprocess.run([SCRIPTS / "hermes-plugin-lsp", "serve"], input=sent, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    assert re.findall(rb'"code": (-\d+)', done.stdout) == [b"-32002"]


def test_messages_are_read_from_a_plain_file_too(tmp_path):
    body = b'{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}'
    (tmp_path / "messages").write_bytes(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    with (tmp_path / "messages").open("rb") as messages:
        done = subprocess.run([SCRIPTS / "hermes-plugin-lsp", "serve"], stdin=messages, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b'"codeActionProvider"' in done.stdout
