"""Write the registration of a declared tool, with whatever it needs that the plugin does not have yet."""

from __future__ import annotations

import builtins
import keyword
import re
from collections.abc import Callable, Iterator
from functools import cached_property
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

_TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_ASSIGNED = re.compile(r"([^\W\d]\w*)\s*(?::[^=]+)?=(?!=)")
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


class _Definition(NamedTuple):
    source: Source
    name: str
    block: Block | None = None
    """None for one that the fix writes."""


def register_tool(analysis: Analysis, name: str) -> Addition | None:
    """None where Hermes would refuse the name, or `register` is no plain function to add to."""
    register = analysis.evaluation.register
    if not _TOOL_NAME.fullmatch(name) or name in analysis.contract.builtin_names(analysis.target.version).tools:
        return None
    if not (isinstance(register, Function) and register.block and _takes_ctx(register)):
        return None
    return _Writer(analysis, register, register.block, name).write()


def _takes_ctx(function: Function) -> bool:
    signature = Signature(function)
    return bool(signature.slots) and not signature.mismatches(Call(positional=1))


class _Writer:
    def __init__(self, analysis: Analysis, register: Function, block: Block, name: str) -> None:
        self.analysis = analysis
        self.register = register
        self.block = block
        self.home = block.line.source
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
            "toolset": edits.string_literal(self._toolset()),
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
        top = [self.block.line, *self.block.line.ancestors()][-1].block
        before = next(block for block in self.home.body if top is block or top in block.clauses)
        for source, parts in self.definitions.items():
            yield edits.add_definition(source, "\n\n\n".join(parts), before if source is self.home else None)
        yield from self.changes

    def _call(self, arguments: dict[str, str]) -> str:
        start = f"{self.register.parameters[0].name}.register_tool("
        passed = [f"{name}={value}" for name, value in arguments.items()]
        flat = f"{start}{', '.join(passed)})"
        broken_up = any("\n" in tool.call.line.text for tool in self.analysis.registered("tool") if not tool.served)
        if len(flat) <= _LONGEST_CALL and not broken_up:
            return flat
        return "".join([f"{start}\n", *(f"    {argument},\n" for argument in passed), ")"])

    def _toolset(self) -> str:
        used = (text_of(tool.value("toolset")) for tool in self.analysis.registered("tool"))
        return next(filter(None, used), None) or re.sub(r"\W+", "_", self.analysis.plugin.name)

    @cached_property
    def _sources(self) -> list[Source]:
        """The files from which `register` can take a name, its own first."""
        plugin = self.analysis.plugin
        # A module that was reached through `sys.path` may have no package to be relative to.
        relative = any(found.level for found in imports_of(self.home)) or self.home.path.name == "__init__.py"
        if not relative and (self.analysis.evaluation.search_path_edits or self.home is plugin.entry):
            return [self.home]
        if not self.home.path.is_relative_to(plugin.root):
            return [self.home]
        paths = (path for path in plugin.sources if relative_name(self.home.path, path))
        others = (source for path in paths if (source := plugin.files.source(path)) and source.lines)
        # The entry module is still being imported when the module of `register` is.
        return [self.home, *(source for source in others if source not in (self.home, plugin.entry))]

    def _find(self, fits: Callable[[Block], str | None]) -> _Definition | None:
        scopes = [(self.home, self.block.body), *((source, source.body) for source in self._sources)]
        found = (_Definition(source, name, block) for source, body in scopes for block in body if (name := fits(block)))
        return next(found, None)

    def _value(self, block: Block, name: str) -> Value:
        evaluator, line = self.analysis.evaluator, block.line
        if line.parent is None:
            return evaluator.lookup(evaluator.module(line.source.path).scope, name)
        assigned = getattr(line.statements[0], "value", None) if line.statements else None
        return evaluator.evaluate(assigned, line, evaluator.function_scope(self.register)) if assigned else Value()

    def _existing_schema(self) -> _Definition | None:
        names = (self.word.lower(), f"{self.word.lower()}_schema")

        def fits(block: Block) -> str | None:
            text = block.line.text
            if not (found := _ASSIGNED.match(text)):
                return None
            named_so = found[1].strip("_").lower() in names
            value = self._value(block, found[1]) if named_so or self.name in text else None
            if not (isinstance(value, Mapping) and (value.get("parameters") or value.get("description"))):
                return None
            own_name = value.get("name")
            return found[1] if text_of(own_name) == self.name or (named_so and own_name is None) else None

        return self._find(fits)

    def _existing_handler(self) -> _Definition | None:
        names = {self.word, f"handle_{self.word}", f"{self.word}_handler", f"{self.word}_tool", f"tool_{self.word}"}

        def fits(block: Block) -> str | None:
            line = block.line
            if line.keyword != "def" or (line.defines or "").lstrip("_") not in names:
                return None
            return line.defines if _looks_like_handler(line.code) else None

        handler = self._find(fits)
        if handler and handler.block:
            self.changes += edits.add_kwargs(Site(handler.block.line))
        return handler

    def _new_schema(self) -> _Definition:
        source = self._usual_home("schema", "schemas.py")
        return self._define(source, _SCHEMA, self.word.upper(), f"{self.word.upper()}_SCHEMA")

    def _new_handler(self) -> _Definition:
        source = self._usual_home("handler", "tools.py")
        self.imports.setdefault((source, "json"), [])
        return self._define(source, _HANDLER, self.word.lower(), f"handle_{self.word.lower()}")

    def _usual_home(self, parameter: str, file_name: str) -> Source:
        """Where the plugin keeps its other schemas or handlers."""
        values = (tool.value(parameter) for tool in reversed(self.analysis.registered("tool")))
        homes = [value.site.line.source for value in values if value and value.site]
        homes += [source for source in self._sources if source.path == self.home.path.with_name(file_name)]
        return next((source for source in homes if source in self._sources), self.home)

    def _define(self, source: Source, template: str, *choices: str) -> _Definition:
        variable = _free_name(choices, source, self.home)
        self.definitions.setdefault(source, []).append(template.format(variable=variable, name=self.name))
        return _Definition(source, variable)

    def _reference(self, definition: _Definition) -> str:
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
        bound = _free_name((name,), self.home)
        module = relative_name(self.home.path, source.path) or ""
        self.imports.setdefault((self.home, module), []).append(name if bound == name else f"{name} as {bound}")
        return bound


def _looks_like_handler(header: str) -> bool:
    """A function of the tool's name may also be the plain code behind it, which takes its arguments one by one."""
    one_dict = r"\(\s*(?:args|params|arguments|_args|_)\s*(?::[^=()]*)?(?:=[^,()]*)?,?\s*\)"
    return bool(re.search(r"\(\s*\w+[^*]*\*\*", header) or re.search(one_dict, header))


def _free_name(choices: tuple[str, ...], *sources: Source) -> str:
    taken = {*keyword.kwlist, *dir(builtins), "json"}
    for source in sources:
        taken.update(word for line in source.lines if choices[0] in line.text for word in line.words)
    numbered = (f"{choices[-1]}_{number}" for number in range(2, len(taken) + 2))
    return next(name for name in (*choices, *numbered) if name not in taken)
