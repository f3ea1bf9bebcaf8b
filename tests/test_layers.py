"""What each layer must not know."""

import ast
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PROTOCOL = ("pygls", "lsprotocol")


def imports(folder):
    """Each file of a folder with each module that it imports."""
    found = []
    for path in (ROOT / folder).rglob("*.py"):
        package = ".".join(("hermes_plugin_lsp", *path.relative_to(ROOT).parent.parts))
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                found += [(path, alias.name) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                found.append((path, resolve_name("." * node.level + (node.module or ""), package)))
    assert found
    return found


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("analysis", (*PROTOCOL, "hermes_plugin_lsp.runtime", "hermes_plugin_lsp.server")),
        ("analysis", ("subprocess", "multiprocessing", "socket", "runpy")),
        ("runtime", (*PROTOCOL, "hermes_plugin_lsp.server")),
    ],
)
def test_imports_point_one_way(folder, forbidden):
    assert [(path, name) for path, name in imports(folder) if name.startswith(forbidden)] == []


def test_only_the_language_server_knows_the_protocol():
    knowing = {path.parent for path, name in imports("server") if name.startswith(PROTOCOL)}
    assert knowing == {ROOT / "server" / "lsp"}


def test_the_probe_needs_no_library_of_ours():
    hermes = {"agent", "gateway", "hermes_cli", "plugins", "providers", "tools", "model_tools"}
    outside = {name for _, name in imports("runtime/probe") if not name.startswith("hermes_plugin_lsp.runtime.probe")}
    assert {name.partition(".")[0] for name in outside} - sys.stdlib_module_names <= hermes
