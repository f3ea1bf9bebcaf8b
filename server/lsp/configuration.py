"""Take the client's capabilities and settings, at the start and whenever they change."""

from __future__ import annotations

import asyncio
import os
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from ...analysis.contract import Contract
from ...runtime.installation import Installation, InstallationError, NeedsConsent, find_hermes
from ...runtime.survey import contract_for
from .consent import Consent
from .convert import Converter
from .diagnostics import Publisher
from .doctor import Doctors
from .judge import Judge
from .options import SECTION
from .progress import show_progress
from .server import Server


class Configuration:
    def __init__(self, server: Server, doctors: Doctors, consent: Consent) -> None:
        self._server = server
        self._doctors = doctors
        self._consent = consent

        @server.feature(types.INITIALIZE)
        def _(params: types.InitializeParams) -> None:
            encoding = server.workspace.position_encoding or types.PositionEncodingKind.Utf16
            server.convert = Converter(encoding, params.capabilities, server.session.buffers)
            server.publisher = Publisher(server.protocol, server.convert, server.session.buffers)
            given = params.initialization_options
            server.trusted = not isinstance(given, dict) or given.get("trusted") in (None, True)
            server.options = server.options.updated(given, server.tell)
            self._take_folders()

        @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
        def _(params: types.DidChangeConfigurationParams) -> None:
            workspace = server.client_capabilities.workspace
            if params.settings:
                self._update(params.settings)
            elif workspace and workspace.configuration:
                server.spawn(self._pull())

        server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(lambda params: self._take_folders())

    def _take_folders(self) -> None:
        self._server.session.work_in(self._server.folders())
        # A folder that joins the workspace may hold the Hermes in use.
        self._choose_hermes()

    async def _pull(self) -> None:
        with suppress(JsonRpcException):
            params = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
            for section in await self._server.workspace_configuration_async(params):
                self._update(section)

    def _update(self, given: object) -> None:
        before = self._server.options
        now = self._server.options = before.updated(given, self._server.tell)
        if (now.hermes, now.hermes_version) != (before.hermes, before.hermes_version):
            self._choose_hermes()

    def _choose_hermes(self, *, consent: bool = False) -> None:
        server = self._server
        installation: Installation | None = None
        try:
            installation = find_hermes(server.options.hermes, workspace=server.folders(), consent=consent)
        except NeedsConsent:
            if server.trusted:
                server.spawn(self._ask_about(server.options.hermes))
        except InstallationError as error:
            server.tell(f"{error}. Change the setting '{SECTION}.hermes'. Until then the stand-in host is used.")
        self._doctors.reset()
        judge = Judge(installation, server.options.hermes_version)
        if judge.contract is None and server.trusted:
            server.survey = server.spawn(self._survey(judge))
            show_progress(server, server.survey, f"Reading {installation}")
        elif judge.contract is None:
            judge.contract = Contract.builtin()
        server.session.use(judge)
        server.settle_soon()

    async def _survey(self, judge: Judge) -> None:
        judge.contract = await asyncio.to_thread(contract_for, judge.installation)
        self._server.session.review()
        self._server.settle_soon()

    async def _ask_about(self, setting: str) -> None:
        program = os.path.abspath(os.path.expanduser(setting))
        question = f"The Hermes named in the settings, {program}, lies inside the workspace. Run it?"
        if await self._consent.given(f"Hermes at {program}", question) and self._server.options.hermes == setting:
            self._choose_hermes(consent=True)
