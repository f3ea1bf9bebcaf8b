"""What an absolute import meets in Hermes's process: Hermes's own modules, and the plugin's changes to the search."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ...analysis import Analysis, per_analysis
from ...files import Files
from ...import_graph import import_graph
from ...imports import Alias, Import, Names, trail
from ...python.line import Line
from ...text import Document
from ...values import Const, Value

ALREADY_IMPORTED = frozenset(("agent", "hermes_cli", "hermes_constants", "tools", "utils"))
"""Hermes has imported these before it loads any plugin, so no change to `sys.path` can replace them."""

_SEARCH_PATH = re.compile(r"sys\.path\b|addsitedir")
_ADDS = re.compile(r"sys\.path\s*(?:\.(?:insert|append|extend)|\[[^\]]*\]\s*=|\+?=(?!=))|addsitedir")
_WORKING_FOLDER = re.compile(
    r"""(?:append\(|insert\(\d+,)\s*(?:["']\.?["']|os\.getcwd\(\)|str\(Path\.cwd\(\)\))\s*\)"""
)
_MODULE_TABLE = re.compile(r"sys\.(?:modules\s*(?:\[.*\]\s*=(?!=)|\.(?:setdefault|update))|meta_path)|__path__")
_EVICTS = re.compile(r"sys\.modules\.pop|del sys")


def hermes_modules(analysis: Analysis) -> frozenset[str]:
    return analysis.contract.builtin_names(analysis.target.version).modules


def folder_of(value: Value) -> Path | None:
    known = isinstance(value, Const) and isinstance(value.value, str | Path) and os.path.isabs(value.value)
    return Path(os.path.normpath(value.value)) if isinstance(value, Const) and known else None


@per_analysis
def search_path_edits(analysis: Analysis) -> list[tuple[Line, Path | None]]:
    """Each line that adds to `sys.path`, with the folder where it is known."""
    edits = analysis.evaluation.search_path_edits
    evaluated = [(site.line, folder_of(value)) for site, value in edits if not _is_working_folder(site.line)]
    seen = {site.line for site, _ in edits}
    lines = (line for source in import_graph(analysis).sources for line in source.search(_SEARCH_PATH))
    return evaluated + [(line, None) for line in lines if line not in seen and _ADDS.search(line.code)]


def _is_working_folder(edit: Line) -> bool:
    """That is wherever the user starts Hermes, so it helps no import."""
    return _WORKING_FOLDER.search(edit.text) is not None


@per_analysis
def rewires_imports(analysis: Analysis) -> bool:
    """Whether the plugin makes modules appear under names of its own choosing."""
    sources = import_graph(analysis).sources
    # Dropping a module from the table lets another take its name only where the search has been changed too.
    signs = (_MODULE_TABLE, _EVICTS) if search_path_edits(analysis) else (_MODULE_TABLE,)
    return any(sign.search(line.code) for sign in signs for source in sources for line in source.search(sign))


def own_module_as_bundled(analysis: Analysis, found: Import) -> Path | None:
    """The module, without `.py`, that `plugins.NAME.module` means in a plugin that does not ship with Hermes."""
    plugin, parts = analysis.plugin, found.parts
    own = {name.replace("-", "_") for name in (plugin.root.name, plugin.name)}.intersection(parts[1:3])
    if plugin.bundled_in or plugin.entry_points or parts[0] != "plugins" or not own:
        return None
    inner = found._replace(module=".".join(parts[min(parts.index(name, 1) for name in own) + 1 :]))
    paths, code = trail(plugin.root, inner.parts, plugin.files), analysis.contract.code
    if not paths or len(paths) < len(inner.parts) or paths[-1] == found.line.source.path:
        return None
    # A plugin that replaces a bundled one may well build on that one's code.
    if lacked_names(inner, plugin.root, plugin.files) or (code and not lacks_module(found, code, plugin.files)):
        return None
    if rewires_imports(analysis) or search_path_edits(analysis):
        return None
    return plugin.root.joinpath(*inner.parts)


def lacks_module(found: Import, folder: Path, files: Files) -> bool:
    """Whether the code in a folder certainly has no such module."""
    paths = trail(folder, found.parts, files)
    if len(paths) == len(found.parts):
        return False
    last = paths[-1] if paths else folder
    names = files.parsed(last, Names) if last.suffix == ".py" else None
    compiled = (
        name for name in files.listing(last.parent if names else last) if name.endswith((".so", ".pyd", ".pyc"))
    )
    return not (names and names.open) and not any(name.startswith(f"{found.parts[len(paths)]}.") for name in compiled)


def lacked_names(found: Import, folder: Path, files: Files) -> list[Alias]:
    """The imported names that a module of the code in a folder certainly does not have."""
    paths = trail(folder, found.parts, files)
    module = paths[-1] if paths else folder / "__init__.py"
    names = files.parsed(module, Names) if module.suffix and len(paths) == len(found.parts) else None
    if names is None:
        return []
    # `from . import name` in a package's own `__init__.py` would find itself there, so only what precedes it counts.
    if module == found.line.source.path and not (found.function or names.open):
        names = Names(Document(module, names.document.text[: found.line.span.start]))
    return [
        alias
        for alias in found.names
        if not (alias.name == "*" or alias.name.startswith("__") or names.binds(alias.name) or names.open)
        and len(trail(folder, (*found.parts, alias.name), files)) == len(paths)
    ]
