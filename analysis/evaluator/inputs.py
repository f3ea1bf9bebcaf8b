"""What an evaluation has read, so that an edit which it cannot have seen need not repeat it.

Most typing happens in handlers and their helpers, whose bodies the evaluator never enters.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import TypeVar

from ..plugin import Plugin
from ..python.block import Block
from ..python.line import Line
from ..python.source import Source
from ..python.syntax import hides_names
from ..text import Document
from .effects import Effects, effects_of

Answer = TypeVar("Answer")


class Inputs:
    def __init__(self, plugin: Plugin) -> None:
        self.plugin = plugin
        self.functions: set[object] = set()
        """The nodes of the functions whose bodies were run or read."""
        self.words = {"register_tool", "register_hook", "register_middleware", "__init_subclass__"}
        """What was searched for in the bodies of all the others."""
        self._answers: dict[Hashable, tuple[Callable[[Plugin], object], object]] = {}
        self._effects: dict[Line, Effects] = {}
        self._listings: dict[Path, Mapping[str, bool]] = {}
        self._sources: dict[Source, tuple[int, bool]] = {}
        self.ask(_identity)

    def ask(self, question: Callable[[Plugin], Answer], key: Hashable = None) -> Answer:
        answer = question(self.plugin)
        self._answers[key or question] = (question, answer)
        return answer

    def listing(self, folder: Path) -> Mapping[str, bool]:
        if folder not in self._listings:
            self._listings[folder] = self.ask(lambda plugin: plugin.files.listing(folder), ("listing", folder))
        return self._listings[folder]

    def document(self, path: Path) -> Document | None:
        return self.ask(lambda plugin: plugin.files.document(path), ("document", path))

    def source(self, path: Path) -> Source | None:
        if source := self.ask(lambda plugin: plugin.files.source(path), ("source", path)):
            self._sources[source] = (source.revision, hides_names(source))
        return source

    def effects(self, skipped: Block) -> Effects:
        effects = self._effects[skipped.line] = effects_of(skipped)
        return effects

    def still_hold(self, plugin: Plugin) -> bool:
        """Whether the plugin as it is now would be evaluated in just the same way. If so, follow it."""
        if any(question(plugin) != answer for question, answer in self._answers.values()):
            return False
        for source, (revision, hid_names) in self._sources.items():
            if source.revision != revision:
                if source.revision > revision + 1 or hides_names(source) != hid_names:
                    return False
                changed = source.last_changed
                if not (self._is_docstring_edit(changed) or all(map(self._is_unseen, changed))):
                    return False
                self._sources[source] = (source.revision, hid_names)
        self.plugin = plugin
        return True

    def _is_docstring_edit(self, changed: list[Line]) -> bool:
        if len(changed) != 2 or not all(line.is_docstring and not self._has_word(line) for line in changed):
            return False
        old, new = changed
        return old.is_retired and not new.is_retired and old.indentation == new.indentation and not new.block.body

    def _is_unseen(self, line: Line) -> bool:
        header = line.outer_function
        if header is None or header.node is None or header.node in self.functions or self._has_word(line):
            return False
        if any(outer.is_retired for outer in line.ancestors() if outer.keyword == "def" or outer in self._effects):
            return False
        if any(self._effects[outer] != effects_of(outer.block) for outer in line.ancestors() if outer in self._effects):
            return False
        # A line can also change what its neighbours mean, as an assignment to `ctx` does.
        return not any(map(self._has_word, header.block.lines))

    def _has_word(self, line: Line) -> bool:
        return any(word in line.text for word in self.words)


def _identity(plugin: Plugin) -> object:
    point = plugin.entry_point
    return (
        (plugin.files, plugin.root, plugin.repository, plugin.import_roots, plugin.name, plugin.loader),
        (plugin.entry, plugin.entry_attribute, point and point.module),
    )
