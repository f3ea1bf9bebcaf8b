"""Note each thing that the plugin asks for and cannot have here, so that a failure can be traced to it."""

from __future__ import annotations

import functools
import os
import shutil  # It must see the real functions of `os` when it works out what they support.
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from .channel import Channel, text

MAX_NOTES = 1000

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_CHANGES = frozenset(
    f"os.{name}" for name in ("chmod", "chown", "mkdir", "remove", "rename", "rmdir", "truncate", "utime", "setxattr")
)
_LOOKUPS = ("socket.getaddrinfo", "socket.gethostbyname")
_EVENTS = _CHANGES | {*_LOOKUPS, "open", "sqlite3.connect", "os.listdir", "os.scandir", "subprocess.Popen", "os.system"}
_AMBIENT = ("shutil", "gettext", "locale", "tempfile", "_colorize")
"""These ask after the terminal, the language and the like, and need no answer."""


class Watch:
    def __init__(self, channel: Channel, *, confined: bool) -> None:
        self._channel = channel
        self._confined = confined
        self._noted: set[object] = set()
        self._thread = threading.local()

    def start(self) -> None:
        self._watch_variables()
        os.stat = self._noting_failure(os.stat, lambda path, *_, **__: self._note_file(path))
        if self._confined:
            refused = self._noting_failure(socket.socket.__init__, lambda *_, **__: self.note("network", ""))
            socket.socket.__init__ = refused
            for name in ("chmod", "fchmod", "utime"):
                setattr(os, name, self._forgiving_in_scratch(getattr(os, name)))
        shutil.which = self._noting_absence(shutil.which)
        os._exit = self._announcing_exit(os._exit)
        sys.meta_path.append(self)
        sys.addaudithook(self._audit)

    def note(self, want: str, subject: object) -> None:
        if getattr(self._thread, "paused", False) or len(self._noted) >= MAX_NOTES:
            return
        with self.paused():
            frames = self._channel.stack(exact=True)
            key = (want, text(subject), *frames)
            if frames and key not in self._noted and not self._library_is_loading(want):
                self._noted.add(key)
                self._channel.send("lack", want=want, subject=text(subject), frames=frames)

    @contextmanager
    def paused(self) -> Iterator[None]:
        before = getattr(self._thread, "paused", False)
        self._thread.paused = True
        try:
            yield
        finally:
            self._thread.paused = before

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> None:
        """As the last finder, this is asked only for modules that are missing."""
        self.note("module", fullname)

    def _library_is_loading(self, want: str) -> bool:
        """Libraries try all sorts of things as they are imported, and none of it is the plugin's doing."""
        frame = sys._getframe()
        while frame and not self._channel.is_plugin(file := frame.f_code.co_filename):
            if frame.f_code.co_name == "<module>" or (want != "module" and file.startswith("<frozen importlib")):
                return True
            frame = frame.f_back
        return False

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS:
            return
        subject = arguments[0]
        if event in _LOOKUPS:
            if self._confined and subject:
                self.note("network", subject)
        elif event in ("subprocess.Popen", "os.system"):
            self.note("program", os.fsdecode(subject))
        elif event in _CHANGES or event == "sqlite3.connect" or (event == "open" and arguments[2] & _WRITING):
            for path in map(_absolute, arguments[: 2 if event == "os.rename" else 1]):
                harmless = path == os.devnull or (event == "os.mkdir" and os.access(path, os.F_OK))
                if self._confined and not harmless and not self._in_scratch(path):
                    self.note("write", path)
        elif not self._in_scratch(path := _absolute(subject)) or not _exists(path):
            self._note_file(path)

    def _note_file(self, path: object) -> None:
        if path := _absolute(path):
            self.note("file", path)

    def _in_scratch(self, path: str) -> bool:
        return not path or f"{path}/".startswith(self._channel.scratch)

    def _watch_variables(self) -> None:
        note, paused, is_plugin = self.note, self.paused, self._channel.is_plugin

        class Watched(type(os.environ)):
            def __getitem__(self, key: str) -> str:
                try:
                    return super().__getitem__(key)
                except KeyError:
                    if _asker().f_globals.get("__name__") not in _AMBIENT:
                        note("variable", key)
                    raise

            def __iter__(self) -> Iterator[str]:
                # Libraries for settings read it whole.
                note("variable", "")
                return super().__iter__()

            def get(self, key: str, default: Any = None) -> Any:
                if not default:
                    return super().get(key, default)
                with paused():
                    value = super().get(key, default)
                if value is default and is_plugin(_asker().f_code.co_filename):
                    note("option", key)
                return value

        os.environ.__class__ = Watched

    def _noting_failure(self, function: Callable[..., Any], note: Callable[..., None]) -> Any:
        @functools.wraps(function)
        def noting(*arguments: Any, **keywords: Any) -> Any:
            try:
                return function(*arguments, **keywords)
            except OSError:
                if arguments:
                    note(*arguments)
                raise

        return noting

    def _noting_absence(self, which: Callable[..., Any]) -> Any:
        @functools.wraps(which)
        def noting(cmd: Any, *arguments: Any, **keywords: Any) -> Any:
            if (found := which(cmd, *arguments, **keywords)) is None:
                self.note("program", cmd)
            return found

        return noting

    def _announcing_exit(self, exit: Callable[[int], object]) -> Any:
        def announcing(status: int) -> None:
            if frames := self._channel.stack():
                self._channel.send("exit", how=f"os._exit({status})", frames=frames)
            exit(status)

        return announcing

    def _forgiving_in_scratch(self, function: Callable[..., None]) -> Callable[..., None]:
        """The kernel's filter cannot see paths, so it refuses these everywhere. In scratch space they do not matter."""

        @functools.wraps(function)
        def forgiving(path: Any, *arguments: Any, **keywords: Any) -> None:
            try:
                function(path, *arguments, **keywords)
            except PermissionError:
                real = os.path.realpath(f"/proc/self/fd/{path}" if isinstance(path, int) else os.fsdecode(path))
                if not self._in_scratch(real):
                    raise
                # `Path.touch` relies on the error for a missing file.
                os.stat(real)

        return forgiving


def _asker() -> FrameType:
    """The code that is reading the environment."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__") in (__name__, "os", "collections.abc"):
        frame = frame.f_back
    return frame


def _absolute(path: object) -> str:
    """Empty for a descriptor."""
    return os.path.abspath(os.fsdecode(path)) if isinstance(path, str | bytes | os.PathLike) else ""


def _exists(path: str) -> bool:
    return not path or ("\0" not in path and os.access(path, os.F_OK))
