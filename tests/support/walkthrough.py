"""The two plugins that the command line and the language server are walked through."""

MORNING_CHECK = {
    "plugin.yaml": """\
name: morning-check
version: "0.1.0"
description: Says whether the morning has started
provides_tools:
  - morning_ping
""",
    "__init__.py": """\
from .plugin import register

__all__ = ["register"]
""",
    "plugin.py": """\
from .schemas import MORNING_PING
from .tools import morning_ping


def register(ctx):
    ctx.register_tool(name="morning_ping", toolset="morning", schema=MORNING_PING, handler=morning_ping)
""",
    "schemas.py": """\
MORNING_PING = {
    "name": "morning_ping",
    "description": "Check that the morning routine is reachable.",
    "parameters": {"type": "object", "properties": {}},
}
""",
    "tools.py": """\
import json


def morning_ping(args, **kwargs):
    return json.dumps({"awake": True})
""",
}

GHOST_MANIFEST = MORNING_CHECK["plugin.yaml"] + "  - ghost_tool\n"
"""'ghost_tool' is on line 6, columns 5 to 15, counting from 1."""

RAISING_PLUGIN = MORNING_CHECK["plugin.py"] + '    raise RuntimeError("the kettle is cold")\n'
"""The `raise` is on line 7, counting from 1."""

HELLO_WORLD = {
    "plugin.yaml": """\
name: hello-world
version: "1.0"
description: Greets whoever is named
""",
    "__init__.py": """\
import json


def register(ctx):
    schema = {
        "name": "hello_world",
        "description": "Greet someone by name.",
        "parameters": {
            "type": "object",
            "properties": {"name": {"type": "string", "description": "Whom to greet"}},
            "required": ["name"],
        },
    }

    def greet(params, **kwargs):
        return json.dumps({"greeting": f"Hello, {params.get('name', 'World')}!"})

    ctx.register_tool(name="hello_world", toolset="hello_world", schema=schema, handler=greet)
    ctx.register_hook("post_tool_call", lambda tool_name, **kwargs: print(f"called {tool_name}"))
""",
}


def write_plugin(folder, files):
    """Write files byte for byte, whatever the platform's line ending, and return the folder."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder
