"""What happens after `register` has returned: callbacks that still hold `ctx`, and the tools that providers serve."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING

import libcst as cst

from ..python.block import Block
from ..python.line import Line, Site, walk
from ..python.source import Source
from ..registrations import Argument, ContextUse
from ..text import Document
from ..values import Class, Const, Function, Value, options
from .arguments import Call
from .definitions import parameters_of
from .host import REGISTERS
from .scopes import Frame, Scope

if TYPE_CHECKING:
    from .evaluator import Evaluator

MAX_LATE_FUNCTIONS = 50
_GUARDS = re.compile(r"\b(?:hasattr|getattr)\(")
_SERVERS = ("memory_provider", "context_engine")


def look_ahead(evaluator: Evaluator) -> None:
    host = evaluator.host
    for module in evaluator.modules.by_path.values() if host.kept else ():
        host.note_holders(module.scope)
    host.deferred = True
    _run_late_registrars(evaluator)
    _note_late_uses(evaluator)
    for registration in [found for found in evaluator.evaluation.registrations if found.kind in _SERVERS]:
        for argument in registration.arguments.values():
            _read_served_tools(evaluator, argument)
    host.deferred = False


def _read_served_tools(evaluator: Evaluator, provider: Argument) -> None:
    site = provider.site
    with evaluator.branches.maybe(site.line):
        method = evaluator.attribute(provider.value, "get_tool_schemas", site)
        for item in evaluator.iterate(evaluator.call(method, site=site), site) if method else ():
            for schema in options(item.value):
                evaluator.host.serve(evaluator.item(schema, Const("name"), site), schema, site)


def _function_around(line: Line) -> Line | None:
    return next((header for header in (line, *line.ancestors()) if header.keyword == "def"), None)


def _run_late_registrars(evaluator: Evaluator) -> None:
    """Run, as a maybe, each function that names a registering method and was not called, and those that call it."""
    sources = list(evaluator.evaluation.loaded)
    lines = [line for source in sources for line in source.search(REGISTERS)]
    passing = [line for _, _, line in _late_lines(evaluator, _passed) if _is_late(evaluator, line)]
    if passing and _unloaded_module_registers(evaluator):
        lines += passing
    seen: set[Line] = set()
    for line in lines:
        if "lambda" in line.words:
            for function in [found for found in evaluator.lambdas if found.site and found.site.line is line]:
                if function.node not in evaluator.entered and _may_register(line, function, seen, line in passing):
                    _run_late(evaluator, function, None)
        header = _function_around(line)
        if header is None or header in seen or header.node in evaluator.entered or header.defines is None:
            continue
        seen.add(header)
        if len(seen) > MAX_LATE_FUNCTIONS:
            return
        evaluator.inputs.words.add(header.defines)
        mentions = [line for source in sources for line in _mentions(source, header.defines) if line is not header]
        if mentions or header.block.decorators or (header.parent and header.parent.keyword == "class"):
            for function, receiver in _as_values(evaluator, header):
                if receiver or evaluator.host.kept or (function.scope and function.scope.kind == "function"):
                    _run_late(evaluator, function, receiver)
            lines += mentions


def _is_late(evaluator: Evaluator, line: Line) -> bool:
    header = _function_around(line)
    return "lambda" in line.words or (header is not None and header.node not in evaluator.entered)


def _unloaded_module_registers(evaluator: Evaluator) -> bool:
    loaded = set(evaluator.modules.by_path)
    return evaluator.inputs.ask(
        lambda plugin: any(plugin.files.parsed(path, _registers) for path in plugin.sources if path not in loaded)
    )


def _registers(document: Document) -> bool:
    return "register_" in document.text and bool(REGISTERS.search(document.text))


def _may_register(line: Line, function: Function, registrars: set[Line], passes_context: bool) -> bool:
    assert function.node is not None
    if (_may_register, function.node) not in line.memo:
        names = {node.value for node in walk(function.node) if isinstance(node, cst.Name)}
        line.memo[_may_register, function.node] = names
    names = line.memo[_may_register, function.node]
    return passes_context or any(map(REGISTERS.match, names)) or any(header.defines in names for header in registrars)


def _run_late(evaluator: Evaluator, function: Function, receiver: Value | None) -> None:
    assert function.site is not None
    call = Call(evaluator, function.site)
    call.positional, call.spread = [Argument(receiver, call.site)] if receiver else [], True
    with evaluator.branches.maybe(function.site.line):
        evaluator.invoke(function, call)


def _mentions(source: Source, name: str) -> Iterator[Line]:
    text, offset = source.document.text, 0
    while (offset := text.find(name, offset)) >= 0:
        if (line := source.line_at(offset)) and name in line.words:
            yield line
        offset += len(name)


def _as_values(evaluator: Evaluator, header: Line) -> Iterator[tuple[Function, Value | None]]:
    """The function that a `def` made, with each object that holds `ctx` and has it as a method."""
    outer, name = header.parent, header.defines or ""
    if outer and outer.keyword == "class":
        for instance in list(evaluator.instances):
            if instance.of and evaluator.host.reaches(instance):
                for made in instance.of.ancestry():
                    if isinstance(made, Class) and made.site and made.site.line is outer and made.scope.own(name):
                        yield from ((function, instance) for function in [evaluator.functions.get(header)] if function)
        return
    if header not in evaluator.functions and (module := evaluator.modules.by_path.get(header.source.path)):
        module.scope.own(name)
    if header in evaluator.functions:
        yield evaluator.functions[header], None


@cache
def _read(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.]){name}\.\w")


@cache
def _passed(name: str) -> re.Pattern[str]:
    return re.compile(rf"[(,=]\s*{name}\s*[,)]")


@cache
def _rebound(name: str) -> re.Pattern[str]:
    assigned = rf"^(?:[\w, ]*[ ,])?{name}\b[\w, ]*(?::[^=]*)?=(?!=)"
    return re.compile(rf"{assigned}|\bas {name}\b|\bfor [\w, ()]*\b{name}\b[\w, ()]* in\b")


def _late_lines(evaluator: Evaluator, pattern: Callable[[str], re.Pattern[str]]) -> Iterator[tuple[Scope, str, Line]]:
    """The lines that match for a name which holds `ctx`, and in which that name is not another variable."""
    seen = set()
    for scope, name in list(evaluator.host.holders):
        block = scope.function.block if scope.function else None
        where: Block | Source | None = block or (evaluator.inputs.source(scope.path) if scope.path else None)
        if where is None or (where, name) in seen:
            continue
        seen.add((where, name))
        evaluator.inputs.words.add(name)
        for line in where.search(pattern(name)):
            inner = []
            for header in (line, *line.ancestors()):
                if block and header is block.line:
                    break
                if header.keyword == "def":
                    inner.append(header)
            if not any(_shadows(header, name) for header in inner):
                yield scope, name, line


def _shadows(header: Line, name: str) -> bool:
    node = header.node
    if not isinstance(node, cst.FunctionDef) or any(found.name == name for found in parameters_of(header, node)):
        return True
    block = header.block
    shared = any(line.keyword in ("global", "nonlocal") and name in line.words for line in block.lines)
    return bool(block.search(_rebound(name))) and not shared


def _note_late_uses(evaluator: Evaluator) -> None:
    """Record `ctx.member` in the functions and lambdas that close over `ctx`, without running them."""
    uses = evaluator.evaluation.uses
    recorded = {use.site.line for use in uses}
    nodes = {use.site.node for use in uses}
    for scope, name, line in _late_lines(evaluator, _read):
        header = _function_around(line)
        own = header is None or header.node in evaluator.entered
        if own and "lambda" not in line.words:
            continue
        if any(parameter.name.value == name for parameter in line.find(cst.Param)) or _rebound(name).search(line.code):
            continue
        if own and line not in recorded and not line.find(cst.Lambda):
            continue
        guarded = any(outer.keyword in ("try", "with", "except") for outer in line.ancestors())
        guarded = guarded or evaluator.host.probed or bool(header and header.block.search(_GUARDS))
        stored = {target.target for target in (*line.find(cst.AssignTarget), *line.find(cst.AnnAssign))}
        calls = {call.func: call for call in line.find(cst.Call)}
        for node in line.find(cst.Attribute):
            on_context = isinstance(node.value, cst.Name) and node.value.value == name
            member = node.attr.value
            if (
                on_context
                and node.attr not in nodes
                and node not in stored
                and member not in evaluator.host.context.attributes
            ):
                nodes.add(node.attr)
                use = ContextUse(member, Site(line, node.attr), conditional=True, guarded=guarded, deferred=True)
                if node in calls:
                    _add_arguments(use, Frame(evaluator, scope, line), calls[node])
                uses.append(use)


def _add_arguments(use: ContextUse, frame: Frame, call: cst.Call) -> None:
    positional = []
    for argument in call.args:
        node = argument.value
        value = frame.evaluator.expression(frame, node) if isinstance(node, cst.SimpleString) else frame.unknown(node)
        if argument.keyword:
            use.keywords[argument.keyword.value] = Argument(value, frame.site(node))
        elif argument.star:
            use.spread = True
        elif not use.spread:
            positional.append(Argument(value, frame.site(node)))
    use.call, use.positional = frame.site(call), positional
