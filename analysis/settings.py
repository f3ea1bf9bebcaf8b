"""Project settings, shared by the editor and the command line. They are plain data: none names a program."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .files import Files
from .findings import Finding, Fix, Severity
from .projects import locate
from .rules import RULES
from .spelling import closest, did_you_mean
from .text import Document, Edit, Span, Unreadable

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

NAME = "hermes-plugin-lsp"
SETTINGS_FILES = (f"{NAME}.toml", "pyproject.toml")
"""In one folder, the first wins."""
INVALID_SETTING = "invalid-setting"

_ABOUT_LOADING = ("load-failure", "load-hang", "load-crash", "load-exit", "inconclusive-run")
_KEYS = ("hermes-version", "fail-on", "exclude", "severity")
_LEVELS: dict[str, Severity | None] = {**{severity.value: severity for severity in Severity}, "ignore": None}
_VERSION = re.compile(r"\d{1,9}\.\d{1,9}(\.\d{1,9})?", re.ASCII)


@dataclass(frozen=True, eq=False)
class Settings:
    path: Path | None = None
    """The file that they come from."""
    hermes_version: str | None = None
    fail_on: Severity | None = None
    exclude: tuple[str, ...] = ()
    severity: Mapping[str, Severity | None] = field(default_factory=dict)
    """By rule. None turns the rule off."""
    problems: tuple[Finding, ...] = ()
    """What is wrong in the file. A wrong setting keeps its default."""

    @cached_property
    def _excluded(self) -> GitIgnoreSpec:
        return _patterns(self.exclude)

    def excludes(self, path: Path, *, folder: bool = False) -> bool:
        if not (self.exclude and self.path and self.path.parent in path.parents):
            return False
        return self._excluded.match_file(path.relative_to(self.path.parent).as_posix() + ("/" if folder else ""))

    def apply(self, findings: Iterable[Finding], root: Path) -> list[Finding]:
        """The findings of the plugin at `root`, with their chosen severities and without the unwanted ones."""
        # Whoever has an excluded plugin checked all the same wants to hear about its files.
        named_outright = self.excludes(root, folder=True)
        kept = []
        for finding in findings:
            severity = self.severity.get(finding.rule, finding.severity)
            # A plugin that fails to load does so whichever of its files is to blame.
            wanted = named_outright or not self.excludes(finding.span.path) or finding.rule in _ABOUT_LOADING
            if severity and wanted:
                kept.append(finding if severity is finding.severity else replace(finding, severity=severity))
        return kept


_DEFAULTS = Settings()


def find_settings(folder: Path, files: Files) -> Settings:
    """The nearest settings at or above a folder. Files further up add nothing to them."""
    found = (files.parsed(path, read_settings) for path in _places(folder))
    return next(filter(None, found), _DEFAULTS)


@lru_cache(maxsize=64)
def _places(folder: Path) -> list[Path]:
    return [parent / name for parent in (folder, *folder.parents) for name in SETTINGS_FILES]


def read_settings(document: Document) -> Settings | None:
    """None for a `pyproject.toml` that has no table of ours."""
    shared = document.path.name == "pyproject.toml"
    if shared and NAME not in document.text:
        return None
    import tomllib

    reader = _Reader(document)
    if isinstance(document, Unreadable):
        return reader.give_up(0, document.reason)
    try:
        table = tomllib.loads(document.text)
    except (ValueError, RecursionError) as error:
        if shared and reader.header is None:
            return None
        cause, _, place = str(error).partition(" (at ")
        line = re.match(r"line (\d+)", place)
        offset = document.offset(int(line[1]) - 1) if line else len(document.text.rstrip())
        return reader.give_up(offset, f"it is not valid TOML ({cause})")
    if shared:
        tools = table.get("tool")
        table = tools.get(NAME) if isinstance(tools, dict) else None
    return reader.read(table) if isinstance(table, dict) else None


def _patterns(lines: Iterable[str]) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines)


class _Reader:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.header = re.search(rf"""^[ \t]*\[?[ \t]*tool[ \t]*\.[ \t]*["']?{NAME}""", document.text, re.MULTILINE)
        self.problems: list[Finding] = []

    def give_up(self, offset: int, reason: str) -> Settings:
        span = self.document.line_span(self.document.position(offset).line)
        self.report(span, f"'{self.document.path.name}' gives no settings because {reason}")
        return Settings(self.document.path, problems=tuple(self.problems))

    def read(self, table: dict[str, Any]) -> Settings:
        for key in table:
            self.is_one_of(key, _KEYS, self.key(key), "a setting")
        return Settings(
            self.document.path,
            self.version(table.get("hermes-version")),
            self.fail_on(table.get("fail-on")),
            self.exclude(table.get("exclude", [])),
            self.severity(table.get("severity", {})),
            tuple(self.problems),
        )

    def version(self, value: object) -> str | None:
        if value is None or (isinstance(value, str) and _VERSION.fullmatch(value)):
            return value
        return self.must_be("hermes-version", 'a version in quotes, such as "0.20.2"')

    def fail_on(self, value: object) -> Severity | None:
        if value is None or not self.is_one_of(
            value, ("error", "warning"), self.value("fail-on"), "a level to fail on"
        ):
            return None
        return Severity(value)

    def exclude(self, value: object) -> tuple[str, ...]:
        if isinstance(value, list) and all(isinstance(pattern, str) for pattern in value):
            try:
                return tuple(value) if value and _patterns(value) else ()
            except (ValueError, re.error):
                pass
        self.must_be("exclude", 'a list of .gitignore patterns, such as ["vendor/"]')
        return ()

    def severity(self, value: object) -> dict[str, Severity | None]:
        if not isinstance(value, dict):
            self.must_be("severity", 'a table of rules, such as { unregistered-tool = "error" }')
            return {}
        return {
            rule: _LEVELS[level]
            for rule, level in value.items()
            if self.is_one_of(rule, RULES, self.key(rule), "a rule")
            and self.is_one_of(level, _LEVELS, self.value(rule), "a severity")
        }

    def is_one_of(self, word: object, choices: Collection[str], span: Span, what: str) -> bool:
        if isinstance(word, str) and word in choices:
            return True
        message = f"'{word}' is not {what}"
        if guess := closest(str(word), choices):
            fixes = [Fix(f"Change to '{guess}'", [Edit(span, guess)])] if span.text == word else []
            self.report(span, message + did_you_mean(guess), fixes)
        elif choices is RULES:
            self.report(span, f"{message}. `{NAME} explain` lists them")
        else:
            self.report(span, f"{message}. Choose from: {', '.join(choices)}")
        return False

    def must_be(self, key: str, expected: str) -> None:
        self.report(self.key(key), f"'{key}' must be {expected}")

    def report(self, span: Span, message: str, fixes: Iterable[Fix] = ()) -> None:
        self.problems.append(Finding(INVALID_SETTING, Severity.ERROR, message, span, repairs=lambda: fixes))

    def key(self, name: str) -> Span:
        return self.find(rf"""(?<![\w-])({re.escape(name)})["']?[ \t]*[=.\]]""")

    def value(self, key: str) -> Span:
        return self.find(rf"""(?<![\w-]){re.escape(key)}["']?[ \t]*=[ \t]*["']?([^"'\s,}}]*)""")

    def find(self, pattern: str) -> Span:
        return locate(self.document, self.header.start() if self.header else 0, pattern)
