"""What happens after `register` has returned: callbacks that still hold `ctx`, and the tools that providers serve."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import libcst as cst

from ..python.line import Line
from ..python.nodes import walk
from ..python.source import Source
from ..registrations import Argument
from ..text import Document
from ..values import Class, Const, Function, Value, options
from .arguments import Call
from .holders import PASSED, Holder, find_holders, late_lines
from .host import REGISTERS
from .late_uses import note_late_uses

if TYPE_CHECKING:
    from .evaluator import Evaluator

MAX_LATE_FUNCTIONS = 50
_SERVERS = ("memory_provider", "context_engine")


def look_ahead(evaluator: Evaluator) -> None:
    host = evaluator.host
    for module in evaluator.modules.by_path.values() if host.kept else ():
        host.note_holders(module.scope)
    host.deferred = True
    holders = find_holders(evaluator)
    _run_late_registrars(evaluator, holders)
    note_late_uses(evaluator, holders)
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


def _run_late_registrars(evaluator: Evaluator, holders: list[Holder]) -> None:
    """Run, as a maybe, each function that names a registering method and was not called, and those that call it."""
    sources = list(evaluator.evaluation.loaded)
    lines = [line for source in sources for line in source.search(REGISTERS)]
    passing = [line for _, line in late_lines(evaluator, holders, PASSED)]
    if passing and _unloaded_module_registers(evaluator):
        lines += passing
    seen: set[Line] = set()
    for line in lines:
        if "lambda" in line.words:
            for function in [found for found in evaluator.lambdas if found.site and found.site.line is line]:
                if function.node not in evaluator.entered and _may_register(line, function, seen, line in passing):
                    _run_late(evaluator, function, None)
        header = line.function
        if header is None or header in seen or header.node in evaluator.entered or header.defines is None:
            continue
        seen.add(header)
        if len(seen) > MAX_LATE_FUNCTIONS:
            return
        evaluator.inputs.words.add(header.defines)
        mentions = [line for source in sources for line in _mentions(source, header.defines) if line is not header]
        if mentions or header.block.decorators or (header.parent and header.parent.keyword == "class"):
            given = [name for where, name in holders if where is header.block]
            for function, receiver in _as_values(evaluator, header):
                if given or receiver or evaluator.host.kept or (function.scope and function.scope.kind == "function"):
                    _run_late(evaluator, function, receiver, given)
            lines += mentions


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


def _run_late(evaluator: Evaluator, function: Function, receiver: Value | None, given: Iterable[str] = ()) -> None:
    """`given` names the parameters that get `ctx`."""
    assert function.site is not None
    call = Call(evaluator, function.site)
    call.keywords = dict.fromkeys(given, Argument(evaluator.host.context, call.site))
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
