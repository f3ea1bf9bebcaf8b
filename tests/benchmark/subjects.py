"""The plugins that are timed: copies of public ones, and generated ones of any size."""

import ast
import shutil
from pathlib import Path
from typing import NamedTuple

import yaml

BUNDLED = {
    "disk-cleanup": "__init__.py",
    "memory/honcho": "__init__.py",
    "platforms/discord": "adapter.py",
}

# A tool of the benchmark's own is added to each plugin, so that every kind of edit has a place and a finding.
TOOL = """
PROBE = {
    "description": "Repeat the text.",
    "parameters": {
        "type": "object",
        "properties": {"text": {"type": "string", "description": "The text."}},
        "required": ["text"<schema>],
    },
}


def probe(args, **kwargs):
    <handler>
    return str(args.get("text"))

"""
SLOTS = {"<register>": "pass", "<handler>": "pass", "<schema>": ""}


class Subject(NamedTuple):
    label: str
    root: Path
    file: Path
    template: str
    context: str
    """What `register` calls its parameter."""

    def text(self, slot=None, value=""):
        text = self.template
        for name, idle in SLOTS.items():
            text = text.replace(name, value if name == slot else idle)
        return text

    @property
    def manifest(self):
        return self.root / "plugin.yaml"

    def manifest_text(self, **changes):
        return yaml.safe_dump(yaml.safe_load(self.manifest.read_text()) | changes)

    def place(self, slot):
        """The line and column of a slot."""
        lines = self.template.partition(slot)[0].split("\n")
        return len(lines) - 1, len(lines[-1])


def prepare(root, file, scratch, label=None):
    """`file` defines `register`."""
    copy = Path(shutil.copytree(root, scratch / root.name, dirs_exist_ok=True))
    source = (copy / file).read_text()
    register = next(node for node in ast.parse(source).body if getattr(node, "name", None) == "register")
    context, first, lines = register.args.args[0].arg, register.body[0], source.split("\n")
    added = ["<register>", f'{context}.register_tool("probe", "probe", PROBE, probe)']
    lines[first.lineno - 1 : first.lineno - 1] = [" " * first.col_offset + line for line in added]
    lines.insert(register.lineno - 1 - len(register.decorator_list), TOOL)
    label = label or f"{root.name}, {source.count(chr(10)):,} lines"
    return Subject(label, copy, copy / file, "\n".join(lines), context)


def generate(root, tools=5, padding=50):
    """An ordinary plugin. With the defaults it has about the median's 5 tools and 500 lines."""
    names = [f"tool_{number}" for number in range(tools)]
    parts = ["import json\n"]
    for number in range(padding):
        parts.append(
            f'def helper_{number}(text):\n    """Step {number}."""\n    words = text.split()\n'
            f'    if len(words) > {number}:\n        words = words[:{number}]\n    return " ".join(words)\n'
        )
    for name in names:
        schema = f'{{\n    "name": "{name}",\n    "description": "Shorten a text.",\n    "parameters": {{\n'
        schema += f'        "type": "object",\n        "properties": {{"{name}": {{"type": "string"}}}},\n    }},\n}}'
        parts.append(f"{name.upper()} = {schema}\n")
        parts.append(f'def {name}(args, **kwargs):\n    return json.dumps(helper_0(args.get("{name}", "")))\n')
    calls = "".join(f'    ctx.register_tool("{name}", "text", {name.upper()}, {name})\n' for name in names)
    root.mkdir(parents=True)
    (root / "__init__.py").write_text("\n\n".join([*parts, f"def register(ctx):\n{calls}"]))
    about = {"name": root.name, "version": "1.0.0", "description": "Generated.", "provides_tools": names}
    (root / "plugin.yaml").write_text(yaml.safe_dump(about))
    return root
