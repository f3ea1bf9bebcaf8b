from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...analysis import Analysis
from ...findings import Finding, Fix, Related, Severity
from ...import_graph import Target, attributes_used, import_graph
from ...imports import Alias, Import, absolute_imports, imports_of, relative_name
from ...plugin import Plugin
from ...python.line import Line
from ...text import Edit, insert
from ..rule import Example, Rule
from .surroundings import (
    ALREADY_IMPORTED,
    hermes_modules,
    lacked_names,
    lacks_module,
    own_module_as_bundled,
    rewires_imports,
    search_path_edits,
)

_OUTSIDE_HERMES = re.compile(r"__package__|__name__|__spec__|TYPE_CHECKING")
_TESTS_PACKAGE = re.compile(r"__package__|__spec__")
_LOADS = re.compile(r"^from\s*\.|import_module|spec_from_|__import__")
_SCRIPT = re.compile(r"""\Aif\b.*["']__main__["']""")
_MOST_RELATED = 5


class BareSiblingImport(Rule):
    """One of the plugin's own modules is imported by an absolute name.

    Hermes imports a plugin as a package under a name of its own and does not put the folder on `sys.path`. The import
    raises ModuleNotFoundError, or gets Hermes's or Python's module where the name is one such as `tools` or `utils`.
    Inside a handler it fails only when the handler runs, so the plugin loads and Hermes's doctor passes it.

    Nothing is reported where the import is a fallback for a relative one, where the plugin puts the folder on
    `sys.path`, or where it is installed as a pip package. Where the folder can be either copied or installed, the
    imports that need pip are one warning for each package, at the first of them.

    The fix makes the import relative, and is safe unless the file is also a script or the package may be meant
    for pip.
    """

    name = "bare-sibling-import"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            --- __init__.py
            from audit import log
            #    ^^^^^ bare-sibling-import

            def register(ctx):
                ctx.register_hook("post_tool_call", log)
            --- audit.py
            def log(tool_name, **kwargs):
                print(tool_name)
            """,
            """
            from .audit import log

            def register(ctx):
                ctx.register_hook("post_tool_call", log)
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        graph, seen = import_graph(analysis), set()
        packaged: dict[str, list[Target]] = {}
        for source in graph.sources:
            for target in graph.targets[source]:
                found, folder, _ = target
                if not found.level and (found.line, found.start) not in seen:
                    seen.add((found.line, found.start))
                    if not _fails(analysis, found, folder):
                        continue
                    if _is_packaged(analysis.plugin, found, folder):
                        packaged.setdefault(found.top, []).append(target)
                    else:
                        yield self._report(analysis, found, folder)
            for found in absolute_imports(source).get("plugins", ()):
                if (module := own_module_as_bundled(analysis, found)) and not _has_alternative(analysis, found):
                    yield self.finding(
                        found.span,
                        f"'{found.module}' will be found only if the plugin is copied into Hermes's own source tree",
                        severity=Severity.WARNING,
                        fixes=partial(_fixes, found, module, safe=True),
                    )
        for package, (first, *others) in packaged.items():
            yield self.finding(
                first.statement.span,
                f"'{package}' will be found only if this project is also installed with pip",
                severity=Severity.WARNING,
                related=[Related(other.statement.span, "It is imported here too") for other in others[:_MOST_RELATED]],
                fixes=partial(_fix_all, [first, *others]),
            )

    def _report(self, analysis: Analysis, found: Import, folder: Path) -> Finding:
        if found.top in sys.stdlib_module_names:
            effect = "will import Python's module of that name and not the plugin's own"
        elif found.top in hermes_modules(analysis):
            effect = "will import Hermes's module of that name and not the plugin's own"
        else:
            effect = "will not be found, because Hermes does not put the plugin's folder on sys.path"
        if found.catcher:
            effect += ". The failure is caught, so it will pass unnoticed"
        elif found.function and found.function.defines != "register":
            effect += f". It fails only when '{found.function.defines}' runs"
        return self.finding(
            found.span,
            f"'{found.module}' {effect}",
            severity=Severity.WARNING if found.catcher else Severity.ERROR,
            related=[Related(line.span, "This does not help") for line, _ in search_path_edits(analysis)],
            fixes=partial(_fixes, found, folder.joinpath(*found.parts), safe=True),
        )


def _fails(analysis: Analysis, found: Import, folder: Path) -> bool:
    plugin = analysis.plugin
    if folder == plugin.bundled_in or (folder in plugin.import_roots and _is_installed(plugin)):
        return False
    if _has_alternative(analysis, found) or rewires_imports(analysis):
        return False
    if found.top in sys.stdlib_module_names:
        library = Path(os.path.dirname(os.__file__))
        names = found.names or [Alias(name, name, 0) for name in attributes_used(found)]
        return bool(lacked_names(found._replace(names=names), library, plugin.files))
    if found.top in hermes_modules(analysis) and (found.is_call or _is_stand_in(analysis, found)):
        return False
    if found.top not in ALREADY_IMPORTED and _is_on_search_path(analysis, found, folder):
        return False
    return not _is_dependency(plugin, found.top)


def _is_on_search_path(analysis: Analysis, found: Import, folder: Path) -> bool:
    source = found.line.source
    edits = (line for line, added in search_path_edits(analysis) if added in (None, folder))
    if found.function or source is not analysis.plugin.entry:
        return any(edits)
    return any(line.source is not source or source.index(line) <= source.index(found.line) for line in edits)


def _is_installed(plugin: Plugin) -> bool:
    """A folder with an `__init__.py` beside its project file is there to be copied, not installed."""
    project = plugin.project
    entries = [project.module_path(point.module) for point in plugin.entry_points] if project else []
    return bool(
        plugin.entry_point or (project and (project.folder != plugin.root or plugin.root / "__init__.py" in entries))
    )


def _is_packaged(plugin: Plugin, found: Import, folder: Path) -> bool:
    project = plugin.project
    if project is None or folder not in project.import_roots:
        return False
    return any(point.module.partition(".")[0] == found.top for point in plugin.entry_points) or folder != plugin.root


def _has_alternative(analysis: Analysis, found: Import) -> bool:
    """Whether it is meant for when the file is run, tested or installed outside Hermes."""
    headers, function = list(found.headers), found.function
    if function and function.defines in ("main", "_main") and not _is_callback(analysis, function):
        return True
    # An early return leaves the rest of a function for when there is no package.
    if function and any(line.keyword == "if" for line in function.block.search(_TESTS_PACKAGE)):
        return True
    if any(header.keyword == "except" or _OUTSIDE_HERMES.search(header.code) for header in headers):
        return True
    if catcher := found.catcher:
        fallbacks = (line for clause in catcher.block.clauses for line in clause.lines)
        loads = (line for line in catcher.block.search(_LOADS) if line is not found.line)
        if any(loads) or any("import" in line.words for line in fallbacks):
            return True
    relatives = (other for other in imports_of(found.line.source) if other.level)
    same = (other for other in relatives if found.top in (*other.parts, *(name.name for name in other.names)))
    return any(found.guarded or (function and other.function is function and other.guarded) for other in same)


def _is_callback(analysis: Analysis, function: Line) -> bool:
    given = (value for found in analysis.evaluation.registrations for value, _ in found.arguments.values())
    return any(value.site and value.site.line is function for value in given)


def _is_stand_in(analysis: Analysis, found: Import) -> bool:
    """Whether the plugin's file only imitates a module of Hermes's, so that its tests can run without Hermes."""
    contract, files = analysis.contract, analysis.plugin.files
    if contract.code and found.names:
        return not lacks_module(found, contract.code, files) and not lacked_names(found, contract.code, files)
    modules = {name.rpartition(".")[0] for name in contract.base_classes} | {"tools.registry", "gateway.config"}
    return found.top.startswith("hermes_") or found.module in modules


def _is_dependency(plugin: Plugin, name: str) -> bool:
    keys = ("python_dependencies", "pip_dependencies") if plugin.manifest else ()
    wanted = (declared.name for key in keys if plugin.manifest for declared in plugin.manifest.names(key))
    return any(re.split(r"[^\w.-]", text)[0].lower().replace("-", "_") == name.lower() for text in wanted)


def _fix_all(targets: list[Target]) -> Iterator[Fix]:
    fixes = [next(_fixes(found, folder.joinpath(*found.parts), safe=False), None) for found, folder, _ in targets]
    if len(fixes) == 1:
        yield from filter(None, fixes)
    # Each fix of `import a, b` rewrites the whole line.
    elif all(fixes) and len({found.line for found, _, _ in targets}) == len(targets):
        yield Fix(f"Make all {len(fixes)} imports relative", [edit for fix in fixes if fix for edit in fix.edits])


def _fixes(found: Import, module: Path, *, safe: bool) -> Iterator[Fix]:
    source, line = found.line.source, found.line
    name = relative_name(source.path, (module if found.names else module.parent) / "__init__.py")
    if name is None:
        return
    # A file that is run as a script has no package to be relative to.
    safe = safe and not source.search(_SCRIPT)
    if found.is_call:
        yield from _relative_call(found, relative_name(source.path, module / "__init__.py"), safe=safe)
    elif found.names:
        yield Fix(f"Import from '{name}'", [Edit(found.span, name)], safe)
    elif (found.alias or len(found.parts) == 1) and line.keyword == "import" and ";" not in line.code:
        statement = f"from {name} import {_with_alias(found.parts[-1], found.alias)}"
        others = [other for other in imports_of(source) if other.line is line and other is not found]
        rest = ", ".join(_with_alias(other.module, other.alias) for other in others)
        before = [insert(source.document, line.span.start, f"import {rest}\n{line.indentation}")] if others else []
        yield Fix(f"Write '{statement}'", [*before, Edit(line.span, statement)], safe)


def _relative_call(found: Import, name: str | None, *, safe: bool) -> Iterator[Fix]:
    if name and "__import__" not in found.line.words:
        quote = found.line.text[found.start - 1]
        end = found.line.text.index(")", found.start)
        package = "package=__package__" if found.line.text[: found.start - 1].endswith("=") else "__package__"
        yield Fix(
            f"Import '{name}'", [Edit(found.span_of(found.start, end - found.start), f"{name}{quote}, {package}")], safe
        )


def _with_alias(name: str, alias: str | None) -> str:
    return f"{name} as {alias}" if alias and alias != name else name
