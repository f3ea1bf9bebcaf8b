"""Write the registration of a declared tool, with whatever it needs that the plugin does not have yet."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...analysis import Analysis
from ...callables import Call, Signature
from ...findings import Fix
from ...imports import imports_of, relative_name
from ...python import edits
from ...python.block import Block
from ...python.line import Site
from ...python.source import Source
from ...text import Edit
from ...values import Function, Mapping, Module, Value, text_of
from .inventory import Definition, Inventory

_TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_LONGEST_CALL = 100
_SCHEMA = """\
{variable} = {{
    "name": "{name}",
    "description": "Say here what {name} does and when the model should call it.",
    "parameters": {{"type": "object", "properties": {{}}}},
}}"""
_HANDLER = """\
def {variable}(args, **kwargs):
    return json.dumps({{"error": "{name} is not implemented yet"}})"""


class Addition(NamedTuple):
    fix: Fix
    uses_existing_code: bool


def register_tool(analysis: Analysis, name: str) -> Addition | None:
    """None where Hermes would refuse the name, or `register` is no plain function to add to."""
    register = analysis.evaluation.register
    if not _TOOL_NAME.fullmatch(name) or name in analysis.contract.builtin_names(analysis.target.version).tools:
        return None
    if not (isinstance(register, Function) and register.block and _takes_ctx(register)):
        return None
    if Inventory not in analysis.memo:
        analysis.memo[Inventory] = Inventory(analysis, register.block)
    return _Writer(analysis.memo[Inventory], register, name).write()


def _takes_ctx(function: Function) -> bool:
    signature = Signature(function)
    return bool(signature.slots) and not signature.mismatches(Call(positional=1))


class _Writer:
    def __init__(self, inventory: Inventory, register: Function, name: str) -> None:
        self.inventory = inventory
        self.analysis = inventory.analysis
        self.register = register
        self.block = inventory.block
        self.home = inventory.home
        self.name = name
        self.word = re.sub(r"^(?=\d)", "tool_", name.replace("-", "_"))
        self.imports: dict[tuple[Source, str], list[str]] = {}
        self.changes: list[Edit] = []
        self.definitions: dict[Source, list[str]] = {}

    def write(self) -> Addition | None:
        schema, handler = self._existing_schema(), self._existing_handler()
        title = f"Register '{self.name}'"
        if lacking := [part for part, found in (("schema", schema), ("handler", handler)) if not found]:
            title += f" with a new {' and '.join(lacking)}"
        arguments = {
            "name": f'"{self.name}"',
            "toolset": edits.string_literal(self.inventory.toolset),
            "schema": self._reference(schema or self._new_schema()),
            "handler": self._reference(handler or self._new_handler()),
        }
        if handler and handler.block and handler.block.line.text.startswith("async"):
            arguments["is_async"] = "True"
        if not (call := edits.append_statement(self.block, self._call(arguments))):
            return None
        return Addition(Fix(title, [*self._supporting_edits(), *call]), uses_existing_code=len(lacking) < 2)

    def _supporting_edits(self) -> Iterator[Edit]:
        for (source, module), names in self.imports.items():
            yield from edits.add_import(source, module, *names)
        for source, parts in self.definitions.items():
            before = self.inventory.statement if source is self.home else None
            yield edits.add_definition(source, "\n\n\n".join(parts), before)
        yield from self.changes

    def _call(self, arguments: dict[str, str]) -> str:
        start = f"{self.register.parameters[0].name}.register_tool("
        passed = [f"{name}={value}" for name, value in arguments.items()]
        flat = f"{start}{', '.join(passed)})"
        if len(flat) <= _LONGEST_CALL and not self.inventory.breaks_calls:
            return flat
        return "".join([f"{start}\n", *(f"    {argument},\n" for argument in passed), ")"])

    def _value(self, block: Block, name: str) -> Value:
        evaluator, line = self.analysis.evaluator, block.line
        if line.parent is None:
            return evaluator.lookup(evaluator.module(line.source.path).scope, name)
        assigned = getattr(line.statements[0], "value", None) if line.statements else None
        return evaluator.evaluate(assigned, line, evaluator.function_scope(self.register)) if assigned else Value()

    def _existing_schema(self) -> Definition | None:
        names = (self.word.lower(), f"{self.word.lower()}_schema")

        for found in self.inventory.find(*names, self.name):
            value = self._value(found.block, found.name) if found.block and not found.block.line.defines else None
            if isinstance(value, Mapping) and (value.get("parameters") or value.get("description")):
                own_name = value.get("name")
                if text_of(own_name) == self.name or (own_name is None and found.name.strip("_").lower() in names):
                    return found
        return None

    def _existing_handler(self) -> Definition | None:
        names = {self.word, f"handle_{self.word}", f"{self.word}_handler", f"{self.word}_tool", f"tool_{self.word}"}

        for found in self.inventory.find(*names):
            line = found.block and found.block.line
            if line and line.keyword == "def" and found.name.lstrip("_") in names and _looks_like_handler(line.code):
                self.changes += edits.add_kwargs(Site(line))
                return found
        return None

    def _new_schema(self) -> Definition:
        source = self.inventory.schema_home
        return self._define(source, _SCHEMA, self.word.upper(), f"{self.word.upper()}_SCHEMA")

    def _new_handler(self) -> Definition:
        source = self.inventory.handler_home
        self.imports.setdefault((source, "json"), [])
        return self._define(source, _HANDLER, self.word.lower(), f"handle_{self.word.lower()}")

    def _define(self, source: Source, template: str, *choices: str) -> Definition:
        variable = self.inventory.free_name(choices, source, self.home)
        self.definitions.setdefault(source, []).append(template.format(variable=variable, name=self.name))
        return Definition(source, variable)

    def _reference(self, definition: Definition) -> str:
        """What `register` calls it, with the import that it then needs."""
        source, name, block = definition
        if source is self.home:
            return name
        evaluator = self.analysis.evaluator
        scope, theirs = evaluator.module(self.home.path).scope, evaluator.module(source.path).scope
        for found in imports_of(self.home):
            for alias in found.names if found.line.parent is None else ():
                value = evaluator.lookup(scope, alias.bound)
                if isinstance(value, Module) and value.scope is theirs:
                    return f"{alias.bound}.{name}"
                if block and alias.name == name and value.site and value.site.line is block.line:
                    return alias.bound
        bound = self.inventory.free_name((name,), self.home)
        module = relative_name(self.home.path, source.path) or ""
        self.imports.setdefault((self.home, module), []).append(name if bound == name else f"{name} as {bound}")
        return bound


def _looks_like_handler(header: str) -> bool:
    """A function of the tool's name may also be the plain code behind it, which takes its arguments one by one."""
    one_dict = r"\(\s*(?:args|params|arguments|_args|_)\s*(?::[^=()]*)?(?:=[^,()]*)?,?\s*\)"
    return bool(re.search(r"\(\s*\w+[^*]*\*\*", header) or re.search(one_dict, header))
