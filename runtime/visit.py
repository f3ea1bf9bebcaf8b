"""The course of one run: copy the plugin, load it, and do what else was asked."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..analysis.contract import Target
from ..analysis.spelling import closest, did_you_mean
from .answers import Transcript, clean
from .installation import Installation, hermes_home
from .mirror import Mirror
from .order import Order
from .run import Limits, Run, ToolCall, Want
from .values import plain
from .worker import Stopped, Worker
from .workers import CannotRun, Workers


class Session:
    """A worker, its copy of the plugin, and the record of what it says."""

    def __init__(self, worker: Worker, run: Run, room: int) -> None:
        self.worker = worker
        self.run = run
        self.mirror = Mirror(worker.scratch, room)
        self._transcript = Transcript(run, self.mirror)

    def ask(self, task: str, **arguments: Any) -> None:
        try:
            for event in self.worker.ask(task, **arguments):
                self._transcript.add(event)
        except Stopped as stopped:
            self._transcript.stop(stopped)
            self.worker.kill()
        self.run.output = clean(self.mirror.outside(self.worker.output))


@dataclass(frozen=True)
class Visit:
    order: Order
    hermes: Installation | None
    workers: Workers
    limits: Limits
    trusted: bool
    cancelled: Callable[[], bool]

    def pay(self, cleanup: ExitStack, call: ToolCall | None, fire: str | None, official: bool) -> Run:
        if os.path.realpath(self.order.root) in (os.path.realpath(Path.home()), os.path.realpath(hermes_home())):
            raise CannotRun(f"'{self.order.root}' is a home folder, which is never copied into a run")
        if self.order.portable:
            raise CannotRun(f"'{self.order.name}' is a portable package, which has no code for Hermes to run")
        session = self._load(cleanup, whole=self.order.reaches_out)
        if not self.order.reaches_out and self._missed_repository(session.run):
            session.worker.close()
            session = self._load(cleanup, whole=True)
        run = session.run
        run.call, run.fire = call, fire
        if (call or fire is not None) and not (run.loaded and run.loaded.active and not run.stop):
            run.declined = "the plugin did not load"
        elif call:
            self._call(session, call)
        elif fire is not None:
            self._fire(session, fire)
        if official:
            session.worker.close()
            self._ask_official(run)
        return run

    def _session(self, worker: Worker) -> Session:
        version = self.hermes.version if self.hermes else self.order.target.version
        host = str(self.hermes) if self.hermes else f"stand-in for Hermes {version}"
        run = Run(host, worker.isolation, version, stand_in=not self.hermes, limits=self.limits)
        run.site_folders = self.hermes.site_folders if self.hermes else ()
        return Session(worker, run, self.limits.scratch // 2)

    @contextmanager
    def _open(self, worker: Worker) -> Iterator[Session]:
        try:
            yield self._session(worker)
        finally:
            worker.close()

    def _load(self, cleanup: ExitStack, *, whole: bool) -> Session:
        order = self.order
        session = cleanup.enter_context(self._open(self.workers.take(self.trusted, self.cancelled)))
        session.mirror.fill(order.root, order.repository, order.buffers, whole=whole)
        session.run.left_out = session.mirror.left_out
        session.ask("load", plugin=order.subject(session.mirror), stand_in={} if self.hermes else order.stand_in())
        return session

    def _missed_repository(self, run: Run) -> bool:
        """Whether the plugin looked for something of its repository's that lies outside its own folder."""
        wanted = [lack.subject for lack in run.lacks if lack.want is Want.FILE]
        if any(lack.want is Want.MODULE for lack in run.lacks):
            wanted += run.search_path
        paths = (Path(os.path.normpath(path)) for path in wanted)
        root, repository = self.order.root, self.order.repository
        return not self.order.bundled_as and any(
            path.is_relative_to(repository) and not path.is_relative_to(root) and os.path.exists(path)
            for path in paths
            if path.name not in (".git", ".env")
        )

    def _call(self, session: Session, call: ToolCall) -> None:
        run, live = session.run, session.run.loaded.tools if session.run.loaded else ()
        tools = {
            seen.name: seen for seen in run.registrations if seen.kind == "tool" and (seen.served or seen.name in live)
        }
        if call.tool not in tools:
            run.declined = f"the plugin has no such tool{did_you_mean(closest(call.tool, list(filter(None, tools))))}"
            return
        schema = plain(tools[call.tool].arguments.get("schema"))
        if isinstance(schema, dict) and isinstance(schema.get("parameters"), dict):
            with self._open(self.workers.take_own(self.trusted, self.cancelled)) as side:
                side.ask("check_arguments", schema=schema["parameters"], arguments=call.arguments)
            run.declined = "its schema could not be applied to the arguments" if side.run.stop else side.run.declined
        if not run.declined:
            session.ask("call", tool=call.tool, arguments=call.arguments)

    def _fire(self, session: Session, hook: str) -> None:
        run, hooks = session.run, self.order.contract.hooks
        if hook in self.order.contract.middleware:
            run.declined = "it is middleware, and only hooks can be fired"
        elif hook not in hooks:
            run.declined = f"Hermes has no such hook{did_you_mean(closest(hook, list(hooks)))}"
        elif not hooks[hook].described:
            run.declined = "its payload is not known"
        elif not (run.loaded and hook in run.loaded.hooks):
            run.declined = "the plugin registers no callback for it"
        else:
            firing = self.order.firing(hook, Target(run.version or self.order.target.version))
            run.payload = firing["payload"]
            session.ask("fire", **firing)

    def _ask_official(self, run: Run) -> None:
        if not self.hermes:
            run.official_declined = "no Hermes is installed"
            return
        with self._open(self.workers.take(self.trusted, self.cancelled)) as side:
            side.mirror.fill(self.order.root, self.order.repository, self.order.buffers, whole=False)
            side.ask("official", folder=side.mirror.inside(self.order.root))
        run.official = side.run.official
        if run.official is None:
            run.official_declined = (
                "it ended without a report" if side.run.stop else f"{run.host} has no `plugins doctor`"
            )
