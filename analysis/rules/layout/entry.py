"""What the layout rules share: whether Hermes calls `register`, and where the plugin may have put it."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst

from ...analysis import Analysis
from ...evaluator.definitions import parameters_of
from ...imports import relative_name
from ...plugin import Loader, Plugin
from ...python.line import Line
from ...text import Span
from ...values import Function, Value

_REGISTER = re.compile(r"^(?:async\s+)?def\s+register\s*\(")


def called_register(analysis: Analysis) -> Value | None:
    """What Hermes calls with `ctx`. An entry point may also name an object that has a `register` of its own."""
    plugin, register = analysis.plugin, analysis.evaluation.register
    if plugin.loader is Loader.MODEL_PROVIDER or (plugin.entry_point and plugin.kind == "model-provider"):
        return None
    if plugin.entry_point and plugin.entry_point.attribute:
        return register if isinstance(register, Function) and plugin.loader is Loader.ENTRY_POINT else None
    return register


def is_locale_pack(plugin: Plugin) -> bool:
    return bool(plugin.manifest and plugin.manifest.data.get("provides_locales"))


def modules_with_register(plugin: Plugin) -> Iterator[tuple[str, Line]]:
    """Each other module that defines `register`, by the name that the entry module would import it under."""
    entry = plugin.entry.path if plugin.entry else plugin.root / "__init__.py"
    for path in plugin.sources:
        document = plugin.files.document(path)
        source = plugin.files.source(path) if path != entry and document and "register" in document.text else None
        lines = [line for line in source.search(_REGISTER) if _may_take_ctx(line)] if source else []
        if lines and (module := relative_name(entry, path)):
            yield module, lines[-1]


def _may_take_ctx(line: Line) -> bool:
    """A `register` that is nested, or that needs several arguments, is some other function of that name."""
    parameters = parameters_of(line, line.node) if isinstance(line.node, cst.FunctionDef) else []
    return line.parent is None and sum(parameter.required for parameter in parameters) <= 1


def name_span(definition: Line) -> Span:
    """The name after `def`."""
    whole, name = definition.span, definition.defines or ""
    start = whole.start + definition.text.index(name, definition.text.index("def") + len("def"))
    return Span(whole.document, start, start + len(name))
