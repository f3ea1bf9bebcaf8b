"""The provider that several rules' examples start from."""

from textwrap import dedent, indent


def memory_provider(members: str = "", *, registered: str = "Notes()") -> str:
    """A memory provider's module, with more members at the end of its class."""
    return f"""\
from agent.memory_provider import MemoryProvider


class Notes(MemoryProvider):
    name = "notes"

    def is_available(self):
        return True

    def initialize(self, session_id, **kwargs):
        self.turns = []

    def get_tool_schemas(self):
        return []
{indent(dedent(members), "    ").rstrip(" ")}

def register(ctx):
    ctx.register_memory_provider({registered})
"""
