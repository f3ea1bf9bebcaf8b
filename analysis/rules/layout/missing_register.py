from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...findings import Finding, Fix, Severity
from ...plugin import Loader, Plugin
from ...python.edits import add_definition, add_import
from ...python.line import Line
from ...python.source import Source
from ...text import Edit
from ..rule import Example, Rule
from .entry import is_locale_pack, modules_with_register, name_span

_REGISTERS = re.compile(r"\.register_\w+\(")
_ONE_PARAMETER = re.compile(r"def\s+\w+\s*\(\s*\w+[^,]*,?\s*\)")
_ENGINE = re.compile(r"^class \w+\(.*ContextEngine\b")


class MissingRegister(Rule):
    """The module that Hermes imports has no `register`.

    Hermes logs a warning and leaves the plugin disabled. Model providers and language packs need no `register`, and
    neither does a provider whose loader can make an instance of its class.

    One fix re-exports `register` from the module that defines it, and is safe when there is only one. Another, which
    is unsafe, gives that name to the function that does the registering.
    """

    name = "missing-register"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            --- plugin.yaml
            name: audit
            version: "1.0.0"
            description: Logs tool calls.
            provides_hooks: [post_tool_call]
            --- __init__.py
            def setup(ctx):
            #   ^^^^^ missing-register
                ctx.register_hook("post_tool_call", lambda tool_name, **kwargs: print(tool_name))
            """,
            """
            def register(ctx):
                ctx.register_hook("post_tool_call", lambda tool_name, **kwargs: print(tool_name))
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        plugin, evaluation, entry = analysis.plugin, analysis.evaluation, analysis.plugin.entry
        if evaluation.register is not None or evaluation.broken or entry is None or not _needs_register(plugin):
            return
        severity, consequence = self.severity, "Hermes will load nothing from this plugin"
        if any(source.search(_ENGINE) for source in evaluation.loaded):
            severity, consequence = Severity.WARNING, "its engine is found only inside Hermes's plugins/context_engine"
        elif plugin.files.is_file(plugin.root / "dashboard/manifest.json") and not any(modules_with_register(plugin)):
            severity, consequence = Severity.WARNING, "Hermes will report a failed plugin and only its dashboard works"
        stand_in = _registering_function(entry)
        yield self.finding(
            name_span(stand_in) if stand_in else entry.document.line_span(0),
            f"'{plugin.entry_attribute}' is not defined in {entry.path.name}, so {consequence}"
            + (f". It never calls '{stand_in.defines}'" if stand_in else ""),
            severity=severity,
            fixes=partial(_fixes, plugin, entry, stand_in) if plugin.entry_attribute == "register" else tuple,
        )


def _needs_register(plugin: Plugin) -> bool:
    if plugin.loader not in (Loader.GENERAL, Loader.ENTRY_POINT) or is_locale_pack(plugin):
        return False
    if plugin.kind in ("exclusive", "model-provider") or (plugin.marker and plugin.marker.kind == "exclusive"):
        return False
    return not (plugin.manifest and plugin.manifest.error)


def _registering_function(entry: Source) -> Line | None:
    """The last top-level function of one parameter that registers something. Helpers tend to come first."""
    headers = ([*line.ancestors()] for line in reversed(entry.search(_REGISTERS)))
    return next((found[-1] for found in headers if found and _ONE_PARAMETER.match(found[-1].code)), None)


def _fixes(plugin: Plugin, entry: Source, stand_in: Line | None) -> Iterator[Fix]:
    modules = [module for module, _ in modules_with_register(plugin)] if entry.path.name == "__init__.py" else []
    for module in modules:
        safe = len(modules) == 1 and module.count(".") == 1 and stand_in is None
        if changes := add_import(entry, module, "register"):
            yield Fix(f"Add 'from {module} import register'", changes, safe)
    if stand_in and (name := stand_in.defines):
        documents = filter(None, map(plugin.files.document, plugin.sources))
        if sum(len(re.findall(rf"\b{name}\b", document.text)) for document in documents) <= 1:
            yield Fix(f"Rename '{name}' to 'register'", [Edit(name_span(stand_in), "register")])
        else:
            yield Fix(f"Add 'register = {name}'", [add_definition(entry, f"register = {name}")])
