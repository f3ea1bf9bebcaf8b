"""The open buffers, and the plugins that they belong to.

Only plugins with an open file are followed, so the size of the workspace costs nothing.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from ...analysis.discovery import plugin_root
from .convert import Buffer
from .judge import Judge
from .plugins import OpenPlugin
from .watch import Sight, WatchedFiles


class _Owner(NamedTuple):
    root: Path | None
    sight: Sight


_NOBODY = _Owner(None, Sight({}))


class Session:
    """Changes only take notes. `settle` does the work that they call for, once."""

    def __init__(self) -> None:
        self.judge = Judge()
        self.files = WatchedFiles()
        self.buffers: dict[Path, Buffer] = {}
        self.plugins: dict[Path, OpenPlugin] = {}
        self.listeners: list[Callable[[Path], object]] = []
        """Told the root of each plugin whose findings may have changed, or that is no longer followed."""
        self._folders: Collection[Path] = ()
        self._owners: dict[Path, _Owner] = {}
        # Sets that keep their order, so that the plugin being edited is answered first.
        self._unplaced: dict[Path, None] = {}
        self._outdated: dict[Path, None] = {}

    def put(self, buffer: Buffer) -> None:
        """Open a buffer, or replace its text."""
        path = buffer.document.path
        if path not in self.buffers:
            self._come_or_go(path)
        self.buffers[path] = buffer
        self.files.open(path, buffer.document.text)
        self._touch(path)

    def close(self, path: Path) -> None:
        self._touch(path)
        self._come_or_go(path)
        self.buffers.pop(path, None)
        self.files.close(path)

    def check_disk(self) -> None:
        """Note whatever has changed on disk since it was read."""
        self._unplaced.update((path, None) for path, owner in self._owners.items() if owner.sight.is_outdated())
        for root, plugin in self.plugins.items():
            if plugin.sight.is_outdated():
                self._outdated[root] = None
            if plugin.outlives_its_code():
                plugin.last_run = None
                self._outdated[root] = None
            if plugin.standing_sight and plugin.standing_sight.is_outdated():
                plugin.standing_sight = None
                self._outdated[root] = None

    def work_in(self, folders: Collection[Path]) -> None:
        """The user chose the workspace's folders, so one of them needs no manifest to be taken for a plugin."""
        self._folders = folders
        self._unplaced.update(dict.fromkeys(self.buffers))

    def use(self, judge: Judge) -> None:
        """Judge every plugin anew. What the old judge said, and the runs on its Hermes, no longer count."""
        self.judge = judge
        self.plugins = {root: OpenPlugin(root, self.files) for root in self.plugins}
        self.review()

    def review(self) -> None:
        self._outdated.update(dict.fromkeys(self.plugins))

    def settle(self) -> None:
        if self._unplaced:
            self._place_buffers()
        outdated, self._outdated = self._outdated, {}
        plugins = [self.plugins[root] for root in outdated if root in self.plugins]
        for plugin in plugins:
            plugin.analyse(self.judge)
            self.announce(plugin.root)
        for plugin in plugins:
            if plugin.standing_sight is None:
                plugin.check_standing(self.judge.installation)
                self.announce(plugin.root)

    def announce(self, root: Path) -> None:
        for listener in self.listeners:
            listener(root)

    def plugin_of(self, path: Path) -> OpenPlugin | None:
        """The plugin that an open file belongs to, up to date with the buffers and the disk."""
        self.settle()
        if (plugin := self._followed(path)) and plugin.sight.is_outdated():
            self.check_disk()
            self.settle()
        return self._followed(path)

    def open_files(self, root: Path) -> list[Path]:
        return [path for path, owner in self._owners.items() if owner.root == root]

    def _followed(self, path: Path) -> OpenPlugin | None:
        root = self._owners.get(path, _NOBODY).root
        return self.plugins.get(root) if root else None

    def _come_or_go(self, path: Path) -> None:
        self._unplaced[path] = None
        if not os.path.exists(path):
            self._touch(path.parent)

    def _touch(self, path: Path) -> None:
        if root := self._owners.get(path, _NOBODY).root:
            self._outdated[root] = None
        self._outdated.update((root, None) for root, plugin in self.plugins.items() if plugin.sight.includes(path))
        # Python code so seldom ends a plugin's being one that the next `check_disk` is soon enough to notice.
        is_code = path.suffix == ".py"
        for other, (root, sight) in self._owners.items():
            if not (root and is_code) and sight.includes(path):
                self._unplaced[other] = None

    def _place_buffers(self) -> None:
        unplaced, self._unplaced = self._unplaced, {}
        for path in unplaced:
            before = self._owners.pop(path, _NOBODY).root
            if path in self.buffers:
                self._owners[path] = self._find_owner(path)
            if (root := self._owners.get(path, _NOBODY).root) != before:
                self._outdated.update(dict.fromkeys(filter(None, (root, before))))
            if root and root not in self.plugins:
                self.plugins[root] = OpenPlugin(root, self.files)
        for root in self.plugins.keys() - {owner.root for owner in self._owners.values()}:
            del self.plugins[root]
            self.files.forget(root)
            self.announce(root)

    def _find_owner(self, path: Path) -> _Owner:
        sight = self.files.look()
        root = plugin_root(path, self.files, self._folders)
        # An editor keeps its buffers when their folder is deleted or renamed.
        return _Owner(root if root and os.path.isdir(root) else None, sight)
