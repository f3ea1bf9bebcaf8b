"""The open buffers, the plugins that they belong to, and the latest word on each of those.

Only plugins with an open file are followed, so the size of the workspace costs nothing.
"""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ...analysis.analysis import Analysis
from ...analysis.discovery import plugin_root
from ...analysis.findings import Finding
from .carry import carry
from .convert import Buffer
from .judge import Judge, Judgement
from .watch import Sight, WatchedFiles

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class OpenPlugin:
    root: Path
    judgement: Judgement | None = None
    """None when the analysis itself failed."""
    sight: Sight = field(default_factory=Sight)
    sound: list[Finding] = field(default_factory=list)
    """The findings of the last analysis in which everything parsed, moved through the edits since."""
    static: list[Finding] = field(default_factory=list)
    runtime: list[Finding] = field(default_factory=list)

    @property
    def analysis(self) -> Analysis | None:
        return self.judgement.analysis if self.judgement else None

    @property
    def findings(self) -> list[Finding]:
        return _without_repeats(self.static, self.runtime)


class _Owner(NamedTuple):
    root: Path | None
    sight: Sight


class Session:
    """Changes only take notes. `settle` does the work that they call for, once."""

    def __init__(self, judge: Judge, updated: Callable[[OpenPlugin], None], dropped: Callable[[Path], None]) -> None:
        self.judge = judge
        self.files = WatchedFiles()
        self.buffers: dict[Path, Buffer] = {}
        self.plugins: dict[Path, OpenPlugin] = {}
        self._updated = updated
        self._dropped = dropped
        self._owners: dict[Path, _Owner] = {}
        self._unplaced: dict[Path, None] = {}
        self._outdated: dict[Path, None] = {}
        self._any_closed = False

    def put(self, buffer: Buffer) -> None:
        """Open a buffer, or replace its text."""
        path = buffer.document.path
        is_new = path not in self.buffers
        self.buffers[path] = buffer
        self.files.open(path, buffer.document.text)
        if is_new:
            self._unplaced[path] = None
        self._touch(path)
        # The buffer may stand for a file that is not on disk yet.
        if is_new and not path.exists():
            self._touch(path.parent)

    def close(self, path: Path) -> None:
        self._touch(path)
        if not path.exists():
            self._touch(path.parent)
        self.buffers.pop(path, None)
        self.files.close(path)
        self._owners.pop(path, None)
        self._unplaced.pop(path, None)
        self._any_closed = True

    def check_disk(self) -> None:
        """Note whatever has changed on disk since it was read."""
        self._unplaced.update((path, None) for path, owner in self._owners.items() if owner.sight.is_outdated())
        self._outdated.update((root, None) for root, plugin in self.plugins.items() if plugin.sight.is_outdated())

    def reconsider(self) -> None:
        """Note that the settings or the installed Hermes have changed."""
        self._outdated.update(dict.fromkeys(self.plugins))

    def settle(self) -> None:
        if self._unplaced or self._any_closed:
            self._place_buffers()
        while self._outdated:
            root = next(iter(self._outdated))
            del self._outdated[root]
            if plugin := self.plugins.get(root):
                self._analyse(plugin)
                self._updated(plugin)

    def plugin_of(self, path: Path) -> OpenPlugin | None:
        """The plugin that an open file belongs to, up to date with the buffers and the disk."""
        if (plugin := self._plugin_of(path)) and plugin.sight.is_outdated():
            self.check_disk()
        self.settle()
        return self._plugin_of(path)

    def open_files(self, root: Path) -> list[Path]:
        return [path for path, owner in self._owners.items() if owner.root == root]

    def add_runtime_findings(self, plugin: OpenPlugin, findings: list[Finding]) -> None:
        """Replace those of the last run. They may be about text that has been edited since."""
        self.settle()
        plugin.runtime = carry(findings, self.files)
        self._outdated[plugin.root] = None
        self.settle()

    def _plugin_of(self, path: Path) -> OpenPlugin | None:
        root = self._owners.get(path, _NOBODY).root
        return self.plugins.get(root) if root else None

    def _touch(self, path: Path) -> None:
        if root := self._owners.get(path, _NOBODY).root:
            self._outdated[root] = None
        self._outdated.update((root, None) for root, plugin in self.plugins.items() if plugin.sight.includes(path))
        self._unplaced.update((other, None) for other, owner in self._owners.items() if owner.sight.includes(path))

    def _place_buffers(self) -> None:
        unplaced, self._unplaced = self._unplaced, {}
        for path in unplaced:
            before = self._owners.get(path, _NOBODY).root
            sight = self.files.look()
            root = plugin_root(path, self.files)
            # The editor keeps its buffers when their folder is deleted or renamed.
            root = root if root and root.is_dir() else None
            self._owners[path] = _Owner(root, sight)
            if root != before:
                self._outdated.update(dict.fromkeys(filter(None, (root, before))))
            if root and root not in self.plugins:
                self.plugins[root] = OpenPlugin(root)
        for root in self.plugins.keys() - {owner.root for owner in self._owners.values()}:
            del self.plugins[root]
            self.files.forget(root)
            self._dropped(root)
        self._any_closed = False

    def _analyse(self, plugin: OpenPlugin) -> None:
        plugin.sight = self.files.look()
        before = plugin.judgement
        try:
            judgement = plugin.judgement = self.judge(plugin.root, self.files)
        except Exception:
            logger.exception("Could not analyse %s", plugin.root)
            plugin.judgement, plugin.sound, plugin.static, plugin.runtime = None, [], [], []
            return
        if judgement.is_sound:
            plugin.sound = plugin.static = judgement.findings
        else:
            same_terms = before is not None and before.terms == judgement.terms
            plugin.sound = carry(plugin.sound, self.files) if same_terms else []
            plugin.static = _without_repeats(judgement.findings, plugin.sound)
        plugin.runtime = carry(plugin.runtime, self.files)


_NOBODY = _Owner(None, Sight())


def _without_repeats(first: list[Finding], second: list[Finding]) -> list[Finding]:
    if not second:
        return first
    taken = {(found.rule, found.span.path, found.span.start) for found in first}
    return first + [found for found in second if (found.rule, found.span.path, found.span.start) not in taken]
