"""The supply of workers for one host: which sandbox holds, and one spare that has already imported Hermes."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from ..analysis.text import Document
from .installation import Installation
from .mirror import Mirror
from .run import Limits
from .sandbox import Sandbox, Unavailable, Unconfined, allow_list
from .worker import PROBE, Interpreter, Worker


class CannotRun(Exception):
    """The message says why the plugin was not run."""


class NeedsTrust(CannotRun):
    """No sandbox holds on this machine, and the user has not agreed to a run without one."""


class Workers:
    def __init__(
        self, hermes: Installation | None, workspace: Sequence[Path], sandboxes: Sequence[Sandbox], limits: Limits
    ) -> None:
        self._hermes = hermes
        self._workspace = workspace
        self._sandboxes = sandboxes
        self._limits = limits
        self._holds: Sandbox | None = None
        self._refusals: dict[str, str] = {}
        self._closed = False
        self._lock = threading.Lock()
        self._spare: Future[Worker] | None = None
        # bubblewrap dies with the thread that started it, so workers start only on threads that last until `close`.
        self._starter = ThreadPoolExecutor(1, "doctor-spare")

    def warm(self, sources: Sequence[Document] = (), *, trusted: bool = False) -> None:
        """`sources` are files that the next run is likely to import as they are."""
        with self._lock:
            if self._spare is None and not self._closed:
                self._spare = self._starter.submit(self._start_spare, sources, trusted)

    def take(self, trusted: bool, cancelled: Callable[[], bool]) -> Worker:
        with self._lock:
            spare, self._spare = self._spare, None
        if spare and not spare.exception():
            worker = spare.result()
            # A spare may wait for days, long enough for the system to clear its folder away.
            if worker.alive and worker.scratch.exists() and (trusted or worker.isolation != Unconfined.name):
                worker.cancelled = cancelled
                return worker
            worker.close()
        return self._start(self._host, trusted, cancelled)

    def take_own(self, trusted: bool, cancelled: Callable[[], bool]) -> Worker:
        """One in our own interpreter, whatever the host."""
        return self._start(self._own, trusted, cancelled)

    def close(self) -> None:
        with self._lock:
            spare, self._spare, self._closed = self._spare, None, True
        if spare and not spare.exception():
            spare.result().close()
        self._starter.shutdown()

    @cached_property
    def _host(self) -> Interpreter:
        if (hermes := self._hermes) is None:
            return self._own
        return Interpreter(hermes.python, allow_list(hermes.python, hermes, [PROBE]), [hermes.code], has_hermes=True)

    @cached_property
    def _own(self) -> Interpreter:
        python, library = Path(sys.executable), find_spec("jsonschema")
        packages = [Path(library.origin).parent.parent] if library and library.origin else []
        return Interpreter(python, allow_list(python, None, [PROBE, *packages]), packages, has_hermes=False)

    def _start_spare(self, sources: Sequence[Document], trusted: bool) -> Worker:
        worker = self._start(self._host, trusted, lambda: self._closed)
        inside = Mirror(worker.scratch, 0).inside
        try:
            list(worker.ask("compile", sources={inside(source.path): source.text for source in sources}))
        except BaseException:
            worker.close()
            raise
        return worker

    def _start(self, interpreter: Interpreter, trusted: bool, cancelled: Callable[[], bool]) -> Worker:
        if os.name != "posix":
            raise CannotRun("plugins can be run only on Linux and macOS; on Windows, use WSL")
        # A sandbox that has held is never given up for a weaker one, or for none.
        candidates = (
            [self._holds] if self._holds else [each for each in self._sandboxes if each.name not in self._refusals]
        )
        for sandbox in candidates:
            try:
                worker = Worker(interpreter, sandbox, self._limits, self._workspace, cancelled)
            except Unavailable as error:
                if self._holds is sandbox:
                    raise CannotRun(f"the {sandbox.name} sandbox did not start: {error}") from error
                self._refusals[sandbox.name] = str(error)
            else:
                self._holds = sandbox
                return worker
        if not trusted:
            reasons = "; ".join(f"{name}: {reason}" for name, reason in self._refusals.items())
            raise NeedsTrust(f"no sandbox holds on this machine ({reasons or 'none is known for this system'})")
        try:
            return Worker(interpreter, Unconfined(), self._limits, self._workspace, cancelled)
        except Unavailable as error:
            raise CannotRun(f"{interpreter.python} did not start: {error}") from error
