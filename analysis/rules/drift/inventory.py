"""What a plugin has that a new tool can use or should imitate. It is gathered once, however many tools are missing."""

from __future__ import annotations

import builtins
import keyword
import re
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple

from ...analysis import Analysis
from ...imports import imports_of, relative_name
from ...python.block import Block
from ...python.source import Source
from ...values import text_of

_ASSIGNED = re.compile(r"([^\W\d]\w*)\s*(?::[^=]+)?=(?!=)")
_QUOTED_WORD = re.compile(r"""["']([\w-]+)["']""")
_RESERVED = frozenset((*keyword.kwlist, *dir(builtins), "json"))


class Definition(NamedTuple):
    source: Source
    name: str
    block: Block | None = None
    """None for one that the fix writes."""


class Inventory:
    def __init__(self, analysis: Analysis, register: Block) -> None:
        self.analysis = analysis
        self.block = register
        self.home = register.line.source
        top = [register.line, *register.line.ancestors()][-1].block
        self.statement = next(block for block in self.home.body if top is block or top in block.clauses)
        """The top-level statement that holds `register`."""
        tools = analysis.registered("tool")
        used = (text_of(tool.value("toolset")) for tool in tools)
        self.toolset = next(filter(None, used), None) or re.sub(r"\W+", "_", analysis.plugin.name)
        self.breaks_calls = any("\n" in tool.call.line.text for tool in tools if not tool.served)
        self.schema_home = self._usual_home("schema", "schemas.py")
        self.handler_home = self._usual_home("handler", "tools.py")

    def find(self, *words: str) -> list[Definition]:
        """The definitions that are named like one of the words or quote it, nearest to `register` first."""
        found = {rank: each for word in words for rank, each in self._index.get(_key(word), ())}
        return [found[rank] for rank in sorted(found)]

    def free_name(self, choices: tuple[str, ...], *sources: Source) -> str:
        taken = [_RESERVED, *map(_words, sources)]
        names = chain(choices, (f"{choices[-1]}_{number}" for number in count(2)))
        return next(name for name in names if not any(name in words for words in taken))

    @cached_property
    def _sources(self) -> list[Source]:
        """The files from which `register` can take a name, its own first."""
        plugin = self.analysis.plugin
        # A module that was reached through `sys.path` may have no package to be relative to.
        relative = any(found.level for found in imports_of(self.home)) or self.home.path.name == "__init__.py"
        if not relative and (self.analysis.evaluation.search_path_edits or self.home is plugin.entry):
            return [self.home]
        if not self.home.path.is_relative_to(plugin.root):
            return [self.home]
        paths = (path for path in plugin.sources if relative_name(self.home.path, path))
        others = (source for path in paths if (source := plugin.files.source(path)) and source.lines)
        # The entry module is still being imported when the module of `register` is.
        return [self.home, *(source for source in others if source not in (self.home, plugin.entry))]

    @cached_property
    def _index(self) -> dict[str, list[tuple[int, Definition]]]:
        index: dict[str, list[tuple[int, Definition]]] = {}
        for rank, block in enumerate(chain(self.block.body, *(source.body for source in self._sources))):
            line = block.line
            assigned = None if line.keyword == "def" else _ASSIGNED.match(line.text)
            if name := assigned[1] if assigned else line.defines:
                for word in {name, *_QUOTED_WORD.findall(line.text)}:
                    index.setdefault(_key(word), []).append((rank, Definition(line.source, name, block)))
        return index

    def _usual_home(self, parameter: str, file_name: str) -> Source:
        """Where the plugin keeps its other schemas or handlers."""
        values = (tool.value(parameter) for tool in reversed(self.analysis.registered("tool")))
        homes = [value.site.line.source for value in values if value and value.site]
        homes += [source for source in self._sources if source.path == self.home.path.with_name(file_name)]
        return next((source for source in homes if source in self._sources), self.home)


def _key(word: str) -> str:
    return word.strip("_").lower()


def _words(source: Source) -> set[str]:
    if _words not in source.memo:
        source.memo[_words] = {word for line in source.lines for word in line.words}
    return source.memo[_words]
