from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...findings import Finding, Fix, Severity
from ...import_graph import import_graph
from ...python.edits import add_import
from ...python.line import Line
from ...text import Edit, Span
from ..rule import Example, Rule

_MENTION = re.compile(r"\.hermes(?![\w.-])")
_PATH = re.compile(
    r"""(["'])(~/|\$HOME/|/root/|/(?:home|Users)/\w+/|\$?\{[^{}]*(?i:home|~)[^{}]*\}/|%s/|\{0?\}/|/)?\.hermes(?:/[^"'\s]*)?\1"""
)
_HOME_BEFORE = re.compile(
    r"""(?:home\(\)(?:\.resolve\(\))?|["']~["'](?:\)\.expanduser\()?|["']HOME["'][^/]*|\b_?(?:home|HOME)(?:_dir|_DIR)?)[\s)\]]*(?:[/,+]|\.joinpath\()\s*$"""
)
_HOME = re.compile(r"""home\(\)|["'](?:HOME|~)["']""")
_ASKS = re.compile(
    r"""HERMES_HOME["']|get_hermes_home|hermes_constants|hermes_home\w*["')]*\s+(?:or|else|is)\b|if \w*hermes_home"""
    r"""|\(\s*["']hermes_home["']\s*,"""
)
_CONSTANT = re.compile(r"[\w.]+\s*(?::[^=]+)?=\s*$")
_REWRITES = (
    (re.compile(r"""(?<![\w.])(?:pathlib\.)?Path\.home\(\)\s*/\s*(["'])\.hermes(?:/([^"'\\]+))?\1"""), "{}"),
    (re.compile(r"""(?<![\w.])(?:pathlib\.)?Path\((["'])~/\.hermes(?:/([^"'\\]+))?\1\)\.expanduser\(\)(?!\.)"""), "{}"),
    (re.compile(r"""(?<![\w.])os\.path\.expanduser\((["'])~/\.hermes(?:/([^"'\\]+))?\1\)"""), "str({})"),
)


class HardcodedHermesHome(Rule):
    """A path is built from `~/.hermes`.

    Hermes's home is elsewhere with profiles, with `HERMES_HOME` set, in containers and on Windows. The plugin then
    reads and writes the wrong folder, and nothing says so. A fallback beside `HERMES_HOME` is left alone.

    The fix asks `hermes_constants.get_hermes_home()`. It is unsafe because files in the old place are not moved.
    """

    name = "hardcoded-hermes-home"
    severity = Severity.INFO
    examples = (
        Example(
            """
            from pathlib import Path

            LOG = Path.home() / ".hermes" / "audit.log"
            #                   ^^^^^^^^^ hardcoded-hermes-home

            def register(ctx):
                print(LOG, Path.cwd())
            """,
            """
            from pathlib import Path

            from hermes_constants import get_hermes_home

            LOG = get_hermes_home() / "audit.log"

            def register(ctx):
                print(LOG, Path.cwd())
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for source in import_graph(analysis).sources:
            for line in source.search(_MENTION):
                if _literal not in line.memo:
                    line.memo[_literal] = _literal(line)
                if (found := line.memo[_literal] or _joined_by_name(line)) and not _is_fallback(line):
                    yield self.finding(
                        _span(line, found),
                        "'~/.hermes' is not Hermes's home with profiles, with HERMES_HOME set or on Windows, "
                        "so the plugin will use the wrong folder there. Ask get_hermes_home() for it",
                        fixes=partial(_fixes, line),
                    )


def _literal(line: Line) -> re.Match[str] | None:
    for found in () if _ASKS.search(line.text) or line.is_docstring else _PATH.finditer(line.text):
        before = line.text[: found.start()]
        if found[2] in ("%s/", "{}/", "{0}/"):
            is_path = _HOME.search(line.text, found.end())
        elif found[2] not in (None, "/") and found[2][0] in "~/":
            is_path = _CONSTANT.match(before) or not line.words.isdisjoint(("Path", "expanduser", "open"))
        else:
            is_path = found[2] not in (None, "/") or _HOME_BEFORE.search(before[-200:])
        if is_path and "#" not in before.rpartition("\n")[2]:
            return found
    return None


def _joined_by_name(line: Line) -> re.Match[str] | None:
    """`.hermes` where either it or the home is held in a variable."""
    found = _PATH.search(line.text)
    if found is None or found[2]:
        return None
    before = line.text[: found.start()]
    if owner := re.search(r"(\w+) / $", before):
        other = rf"{owner[1]} = Path\.home\(\)\s*$"
    elif name := re.fullmatch(r"(\w+) = ", before):
        other = rf".*home\(\) / {name[1]}\b"
    else:
        return None
    near = (
        each for each in line.source.search(_HOME) if each.parent is line.parent or None in (each.parent, line.parent)
    )
    return found if any(re.match(other, each.text) for each in near) else None


def _is_fallback(line: Line) -> bool:
    """Whether the function, or at the top level the file, also asks where the home really is."""
    functions = [header for header in line.ancestors() if header.keyword == "def"]
    return bool(functions[-1].block.search(_ASKS) if functions else line.source.search(_ASKS))


def _span(line: Line, found: re.Match[str]) -> Span:
    document, start, _ = line.span
    return Span(document, start + found.start(), start + found.end())


def _fixes(line: Line) -> Iterator[Fix]:
    for pattern, form in _REWRITES:
        if found := pattern.search(line.text):
            path = f"get_hermes_home() / {found[1]}{found[2]}{found[1]}" if found[2] else "get_hermes_home()"
            imports = add_import(line.source, "hermes_constants", "get_hermes_home")
            yield Fix("Use get_hermes_home()", [*imports, Edit(_span(line, found), form.format(path))])
            return
