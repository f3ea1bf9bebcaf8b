"""Run the doctor beside the typing: on save and on request, once for each plugin, and few at a time."""

from __future__ import annotations

import asyncio
import logging
import os
from pathlib import Path

from lsprotocol import types

from ...runtime.doctor import CannotRun, Doctor, NeedsTrust
from ...runtime.run import ToolCall
from ...runtime.verdict import Status as Ending
from ...runtime.verdict import Verdict, judge
from ..escaping import plain
from .consent import Consent
from .plugins import OpenPlugin
from .progress import show_progress
from .server import Server
from .status import Status, Statuses

logger = logging.getLogger(__name__)

MAX_RUNS = 2
UNTRUSTED = "nothing is run in an untrusted workspace"


class Doctors:
    def __init__(self, server: Server, statuses: Statuses, consent: Consent) -> None:
        self._server = server
        self._statuses = statuses
        self._consent = consent
        self._doctor: Doctor | None = None
        self._runs: dict[Path, asyncio.Task[Verdict | str]] = {}
        self._slots = asyncio.Semaphore(MAX_RUNS)
        server.session.listeners.append(self._follow)
        server.feature(types.SHUTDOWN)(lambda params: self.close())

        @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
        def _(params: types.DidSaveTextDocumentParams) -> None:
            plugin = server.plugin_at(params.text_document.uri)
            if plugin and self._runs_on_save(plugin):
                self.start(plugin)
            server.session.check_disk()
            server.settle_soon()

    def start(
        self, plugin: OpenPlugin, *, asked: bool = False, call: ToolCall | None = None
    ) -> asyncio.Task[Verdict | str]:
        """Takes the place of the plugin's earlier run. It gives a verdict, or the reason why there is none."""
        self._cancel(plugin.root)
        plugin.expect_run()
        run = self._runs[plugin.root] = self._server.spawn(self._examine(plugin, asked, call))
        show_progress(self._server, run, f"Loading {plugin.root.name}")
        return run

    def reset(self) -> None:
        """Start over, for another Hermes."""
        self.close()
        for root in self._server.session.plugins:
            self._forget(root)

    def close(self) -> None:
        """End every run and the spare worker."""
        for root in list(self._runs):
            self._cancel(root)
        if self._doctor:
            self._doctor.close()
            self._doctor = None

    def _runs_on_save(self, plugin: OpenPlugin) -> bool:
        wanted = self._server.trusted and self._server.options.doctor_on_save
        return wanted and plugin.judgement is not None and not plugin.judgement.is_excluded

    def _follow(self, root: Path) -> None:
        if (plugin := self._server.session.plugins.get(root)) is None:
            self._forget(root)
        elif (status := self._statuses.get(root)) is None:
            state, summary = (
                ("idle", "Doctor not run yet") if self._server.trusted else ("blocked", _not_run(UNTRUSTED))
            )
            self._statuses.set(root, Status(self._the_doctor().host, None, state, summary))
            if self._runs_on_save(plugin):
                self._the_doctor().warm()
        elif status.state in tuple(Ending) and plugin.last_run is None:
            self._report(root, "idle", "Doctor not run since the code changed")

    def _forget(self, root: Path) -> None:
        self._cancel(root)
        self._report(root, "closed", "")

    def _cancel(self, root: Path) -> None:
        if run := self._runs.pop(root, None):
            run.cancel()

    def _the_doctor(self) -> Doctor:
        if self._doctor is None:
            self._doctor = Doctor(self._server.session.judge.installation, workspace=self._server.folders())
        return self._doctor

    def _report(self, root: Path, state: str, summary: str, **known: str) -> None:
        if status := self._statuses.get(root):
            self._statuses.set(root, status._replace(state=state, summary=plain(summary), **known))

    async def _examine(self, plugin: OpenPlugin, asked: bool, call: ToolCall | None) -> Verdict | str:
        try:
            verdict = await self._run_if_allowed(plugin, asked, call)
        except Exception as error:
            if not isinstance(error, CannotRun):
                logger.exception("The doctor failed on %s", plugin.root)
            plugin.last_run = None
            self._server.session.announce(plugin.root)
            self._report(plugin.root, "blocked", _not_run(error))
            return str(error)
        self._server.session.announce(plugin.root)
        self._report(plugin.root, str(verdict.status), verdict.summary, host=verdict.host, sandbox=verdict.isolation)
        return verdict

    async def _run_if_allowed(self, plugin: OpenPlugin, asked: bool, call: ToolCall | None) -> Verdict:
        if not self._server.trusted:
            raise CannotRun(UNTRUSTED)
        try:
            return await self._run(plugin, call, trusted=False)
        except NeedsTrust as error:
            self._report(plugin.root, "blocked", _not_run(error), sandbox="none")
            folder = os.path.realpath(plugin.root)
            question = f"Load the plugin in {folder} on each save? It would run with your rights, because {error}"
            if not await self._consent.given(folder, question, insist=asked):
                raise
        return await self._run(plugin, call, trusted=True)

    async def _run(self, plugin: OpenPlugin, call: ToolCall | None, *, trusted: bool) -> Verdict:
        session = self._server.session
        if self._server.survey:
            await asyncio.wait([self._server.survey])
        async with self._slots:
            session.settle()
            if (analysis := plugin.analysis) is None:
                raise CannotRun("the plugin could not be read: see the server's log")
            saved, static = session.files.snapshot(), plugin.static
            job = self._the_doctor().start(analysis, trusted=trusted, call=call)
            try:
                self._report(plugin.root, "running", "Doctor running")
                run = await asyncio.wrap_future(job.future)
            finally:
                job.cancel()
        session.settle()
        settings = plugin.judgement.settings if plugin.judgement else None
        if plugin.analysis is analysis:
            verdict = judge(run, analysis, settings)
        else:
            # The user is typing, and the text that was run has to be read again from the start.
            read = session.judge
            verdict = await asyncio.to_thread(lambda: judge(run, read(plugin.root, saved).analysis, settings))
            session.settle()
        plugin.take_run(verdict.report.findings, static)
        return verdict


def _not_run(reason: object) -> str:
    return f"Doctor not run: {reason}"
