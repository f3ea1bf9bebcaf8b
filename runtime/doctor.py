"""Run plugins in isolation. `verdict.judge` says what a run means."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from ..analysis.analysis import Analysis
from .installation import Installation
from .order import Order
from .run import Limits, Run, ToolCall
from .sandbox import SANDBOXES, Sandbox
from .visit import Visit
from .workers import CannotRun, NeedsTrust, Workers

__all__ = ["CannotRun", "Doctor", "Job", "NeedsTrust"]

_DEFAULT_LIMITS = Limits()


class Job:
    def __init__(self) -> None:
        self.future: Future[Run] = Future()
        """It is never marked as running, so it can be cancelled until it is done. It may raise CannotRun."""

    def result(self) -> Run:
        return self.future.result()

    def cancel(self) -> None:
        """From any thread. The run's processes end a moment later."""
        self.future.cancel()


class Doctor:
    """Made once for a host. With `spare`, a worker is kept ready between runs."""

    def __init__(
        self,
        hermes: Installation | None,
        *,
        workspace: Iterable[Path] = (),
        spare: bool = True,
        sandboxes: Sequence[Sandbox] = SANDBOXES,
        limits: Limits = _DEFAULT_LIMITS,
    ) -> None:
        self.host = str(hermes) if hermes else "stand-in"
        self._hermes = hermes
        self._keeps_spare = spare
        self._limits = limits
        self._workers = Workers(hermes, list(workspace), sandboxes, limits)
        self._pool = ThreadPoolExecutor(max(os.cpu_count() or 0, 2), "doctor")
        self._jobs: set[Job] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def warm(self) -> None:
        """Start a worker in the background for the next run."""
        self._workers.warm()

    def start(
        self,
        analysis: Analysis,
        *,
        trusted: bool = False,
        call: ToolCall | None = None,
        fire: str | None = None,
        official: bool = False,
    ) -> Job:
        """Returns at once, and needs the analysis no longer. `trusted` allows a run where no sandbox holds."""
        job = Job()
        visit = Visit(Order.of(analysis), self._hermes, self._workers, self._limits, trusted, job.future.cancelled)
        self._jobs.add(job)
        self._pool.submit(self._serve, job, visit, call, fire, official)
        return job

    def close(self) -> None:
        """Cancel all runs, and return when their processes and folders are gone."""
        self._keeps_spare = False
        for job in list(self._jobs):
            job.cancel()
        self._workers.close()
        self._pool.shutdown()

    def _serve(self, job: Job, visit: Visit, call: ToolCall | None, fire: str | None, official: bool) -> None:
        # The answer goes out before the workers are cleared away. A cancelled future refuses it.
        with ExitStack() as cleanup, suppress(InvalidStateError):
            try:
                if not job.future.cancelled():
                    job.future.set_result(visit.pay(cleanup, call, fire, official))
            except OSError as error:
                job.future.set_exception(CannotRun(f"the run could not be set up: {error}"))
            except Exception as error:
                job.future.set_exception(error)
        self._jobs.discard(job)
        if self._keeps_spare:
            self._workers.warm(visit.order.unchanged, trusted=visit.trusted)
