from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...findings import Finding, Fix, Severity
from ...import_graph import import_graph
from ...plugin import Loader
from ...python.block import Block, per_block
from ...python.edits import indent_unit
from ...python.line import Line
from ...python.source import Source
from ...text import Document, Span, insert
from ..manifest.accidental_kind import is_accidental
from ..rule import Example, Rule
from ..samples import memory_provider

_LOADERS = {Loader.MEMORY: "memory", Loader.CRON: "cron", Loader.CONTEXT_ENGINE: "context engine"}
_EXIT = r"(?:\w*sys\.exit|os\._exit|exit|quit|unittest\.main|(?:setuptools\.)?setup)\s*\(|raise\s+SystemExit\b"
_ENDS = re.compile(rf"(?<![\w.])(?:{_EXIT})|\.parse_args\(\s*\)")
_RUNS = re.compile(
    r"(?<![\w.])(?:_?main|input|fire\.Fire|(?:asyncio|uvicorn|pytest|typer|app|mcp)\.(?:run|main))\s*\("
    r"|\A(?:subprocess\.\w+|os\.(?:system|remove|unlink)|shutil\.(?:rmtree|move|copy\w*))\(|\Awhile True:"
)
_ALWAYS_ENDS = re.compile(rf"\A(?:{_EXIT})")
_EXIT_ALIAS = re.compile(r"\A(?:from (?:sys|setuptools) import .*\b(?:exit|setup)|import .*\bsys) as (\w+)")
_TURNS_AWAY = re.compile(r"\Aif\s+__name__\s*!=")
_PLAINLY_SCRIPT = re.compile(rf"{_EXIT}|(?:asyncio\.run\()?main\(")
_BARE_CALL = re.compile(r"\A(\w+)(?:\.exit)?\(")
_SUSPECT = re.compile(rf"{_ENDS.pattern}|{_RUNS.pattern}|{_BARE_CALL.pattern}")
_TESTS_IMPORT = frozenset(("__name__", "__package__", "__spec__", "TYPE_CHECKING", "version_info"))
_MAIN_FLAG = re.compile(r"\Aif \w*main\w*:", re.IGNORECASE)
_ACTS = re.compile(
    r"(?<![\w.])(?:print\(|input\(|open\(|os\.|shutil\.|subprocess\.|requests\.)|\.(?:write|execute|unlink)"
)
_COMMAND_LINE = re.compile(r"\A(?:import|from) (?:typer|click)\b")
_SCRIPT = "--- selfcheck.py\nimport sys\n\n\ndef main():\n    return 0\n\n\n"


class ScriptRunsOnLoad(Rule):
    """A script beside a provider's `__init__.py` does its work when it is imported, or a plugin exits as it loads.

    The memory and cron loaders execute every `*.py` at the top of the folder, whether the plugin imports it or not.
    They catch ordinary exceptions and not SystemExit, so `sys.exit()`, `parse_args()` or the `setup()` of a `setup.py`
    ends Hermes, and a call of `main()` runs the whole script each time. Guard it or move the file into a subfolder.

    In any plugin, an exit at the top level of a file that is always imported keeps the plugin from loading. Up to
    0.20.2 it ends Hermes too.

    The fix puts a final call under `if __name__ == "__main__":`. It is safe for an exit, `setup()` or `main()` in a
    file that the plugin does not import.
    """

    name = "script-runs-on-load"
    severity = Severity.ERROR
    examples = (
        Example(
            f"{memory_provider()}{_SCRIPT}sys.exit(main())\n#<^^^^^^^^^^^^^^ script-runs-on-load\n",
            f'{_SCRIPT}if __name__ == "__main__":\n    sys.exit(main())\n',
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        scripts = list(self._scripts(analysis))
        yield from scripts
        for source in analysis.evaluation.loaded:
            line = next((line for line in source.search(_ALWAYS_ENDS) if not line.parent and _ends(line)), None)
            if line is None or any(found.span.path == source.path for found in scripts):
                continue
            if source in import_graph(analysis).certain:
                fatal = analysis.target.lacks(analysis.contract.changes["exit_on_load_contained"])
                effect = "it ends Hermes as the plugin loads" if fatal else "the plugin will not load"
                yield self.finding(
                    _head(line),
                    f"'{source.path.name}' exits whenever it is imported, so {effect}",
                    fixes=partial(_guard, line, imported=True),
                )

    def _scripts(self, analysis: Analysis) -> Iterator[Finding]:
        plugin = analysis.plugin
        if plugin.loader not in _LOADERS or plugin.entry_point or is_accidental(analysis):
            return
        if plugin.loader is Loader.CONTEXT_ENGINE and not plugin.bundled_in:
            return
        for name, is_folder in plugin.files.listing(plugin.root).items():
            if is_folder or not name.endswith(".py") or name == "__init__.py":
                continue
            source = plugin.files.source(plugin.root / name)
            if source and (found := _worst_line(source)):
                line, ends = found
                imported = source in analysis.evaluation.loaded
                if not ends and (imported or source in import_graph(analysis).sources):
                    continue  # The plugin runs it on purpose.
                effect = "ends Hermes" if ends else "runs inside Hermes"
                when = " when this line is reached" if line.parent else " each time that the provider loads"
                yield self.finding(
                    _head(line),
                    f"'{name}' is executed by the {_LOADERS[plugin.loader]} loader, imported or not, so "
                    f"{'its exit' if ends else 'the script'} {effect}{when}",
                    severity=Severity.ERROR if ends and not line.parent else Severity.WARNING,
                    fixes=partial(_guard, line, imported),
                )


def _worst_line(source: Source) -> tuple[Line, bool] | None:
    """The first line that ends the process on import, or else the first that runs a script, and which it is."""
    if _worst_line not in source.memo:
        lines = [] if source.search(_TURNS_AWAY) else _suspects(source)
        ending = [(line, True) for line in lines if _ends(line)]
        running = [(line, False) for line in lines if _runs_script(line)]
        source.memo[_worst_line] = next(iter(ending + running), None)
    return source.memo[_worst_line]


def _suspects(source: Source) -> list[Line]:
    return [line for block in source.body if block.line.keyword != "def" for line in _suspects_in(block)]


@per_block
def _suspects_in(statement: Block) -> list[Line]:
    """The pattern is dear, so it never sees the bodies of functions."""
    parts = (inner for part in (statement, *statement.clauses) for inner in (part, *part.own_blocks()))
    return [part.line for part in parts if _SUSPECT.search(part.line.code) and _runs_on_import(part.line)]


def _runs_on_import(line: Line) -> bool:
    outer: Line | None = line
    while outer:
        if outer.keyword == "def" or (outer.keyword in ("if", "elif") and not _TESTS_IMPORT.isdisjoint(outer.words)):
            return False
        if _MAIN_FLAG.match(outer.text):
            return False
        if outer.keyword == "try" and any(_catches_exit(clause.line) for clause in outer.block.clauses):
            return False
        outer = outer.parent
    return line.keyword != "class" and "lambda" not in line.words


def _catches_exit(clause: Line) -> bool:
    return clause.keyword == "except" and (
        clause.words <= {"except", "pass"} or not clause.words.isdisjoint(("SystemExit", "BaseException"))
    )


def _ends(line: Line) -> bool:
    called = _BARE_CALL.match(line.text)
    if own := _own_callee(line):
        return any(_ENDS.search(block.line.code) for block in own.body if not block.body and not block.line.defines)
    if called and any(called[1] in _EXIT_ALIAS.findall(other.text) for other in line.source.search(_EXIT_ALIAS)):
        return True
    found = _ENDS.search(line.code)
    return found is not None and ("setup" not in found[0] or _imports_setuptools(line.source.document))


def _runs_script(line: Line) -> bool:
    """Whether it does what scripts do, or calls a command or a function that may exit, or starts a script's work."""
    own, source = _own_callee(line), line.source
    is_last = line.block is source.body[-1] and _BARE_CALL.match(line.text) is not None
    is_command = own is None and "()" in line.code and bool(source.search(_COMMAND_LINE))
    if is_last and (is_command or source.path.name == "__main__.py"):
        return True
    if own and (
        (is_last and any(_ACTS.search(each.code) for each in source.lines))
        or any("command" in each.words for each in own.decorators)
        or any(_ENDS.search(each.code) for each in own.lines[1:])
    ):
        return True
    return _RUNS.search(line.code) is not None


def _own_callee(line: Line) -> Block | None:
    called = _BARE_CALL.match(line.text)
    return next((block for block in line.source.body if block.line.defines == called[1]), None) if called else None


def _imports_setuptools(document: Document) -> bool:
    return "setuptools" in document.text or "distutils" in document.text


def _head(line: Line) -> Span:
    document, start, end = line.span
    return Span(document, start, min(end, document.line_end(start)))


def _guard(line: Line, imported: bool) -> Iterator[Fix]:
    """Only the file's last statement is moved: nothing that follows can need what it leaves behind."""
    source, block = line.source, line.block
    if not _is_whole_script(block) or re.search(r"\"\"\"|'''|\\[\r\n]", line.text):
        return
    document, start, end = line.span
    unit = indent_unit(source)
    rows = [start + found.end() for found in re.finditer(r"[\r\n](?![\r\n])", document.text[start:end])]
    edits = [
        insert(document, start, f'if __name__ == "__main__":\n{unit}'),
        *(insert(document, row, unit) for row in rows),
    ]
    yield Fix("Run it only as a script", edits, safe=not imported and _PLAINLY_SCRIPT.match(line.code) is not None)


def _is_whole_script(block: Block) -> bool:
    """Whether a statement is the last of its file and the only one that does a script's work."""
    source = block.line.source
    others = (line for line in _suspects(source) if line is not block.line)
    if block is not source.body[-1] or block.size > 1:
        return False
    return not any(_ends(line) or _runs_script(line) for line in others)
