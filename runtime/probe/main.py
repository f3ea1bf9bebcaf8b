"""A worker's life: pass the self-test, import the host, wait for one plugin, and do what is asked with it."""

from __future__ import annotations

import faulthandler
import json
import os
import resource
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from . import escapes, exercise
from .channel import Channel, text
from .compiled import compile_ahead
from .host import Host, Subject
from .install import install
from .real import RealHermes, official_findings
from .recorder import Recorder
from .stand_in import StandIn
from .watch import Watch


def main() -> None:
    setup = json.loads(sys.argv[1])
    del sys.argv[1:]
    channel = Channel(setup["answers"], setup["scratch"])
    _set_limits(**setup["limits"])
    sys.path += [folder for folder in setup["search_path"] if folder not in sys.path]
    requests = _requests()
    channel.send("self-test", escapes=escapes.attempt(**setup["canaries"]) if setup["canaries"] else [])
    try:
        worker = Worker(channel, RealHermes() if setup["hermes"] else None, confined=bool(setup["canaries"]))
        faulthandler.enable(channel.descriptor)
        channel.send("done")
        for request in requests:
            # This needs no help from the interpreter, so it also tells where native code is stuck.
            faulthandler.dump_traceback_later(setup["limits"]["seconds"], file=channel.descriptor, exit=True)
            getattr(worker, request.pop("task"))(**request)
            faulthandler.cancel_dump_traceback_later()
            _flush_output()
            channel.send("done")
    except BaseException as error:
        raised = channel.raised(error)
        _flush_output()
        if raised["frames"] and not isinstance(error, Exception):
            channel.send("exit", how=text(repr(error)), frames=raised["frames"])
        else:
            channel.send("broken", reason=f"{type(error).__name__}: {raised['message']}")
    # Neither the plugin's threads nor its exit handlers get a say.
    os._exit(0)


class Worker:
    """Each public method is a task that the doctor can ask for."""

    _host: Host
    _recorder: Recorder

    def __init__(self, channel: Channel, hermes: RealHermes | None, *, confined: bool) -> None:
        self._channel = channel
        self._hermes = hermes
        self._watch = Watch(channel, confined=confined)

    def compile(self, sources: dict[str, str]) -> None:
        compile_ahead(sources)

    def load(self, plugin: dict[str, Any], stand_in: dict[str, Any]) -> None:
        subject = Subject(**plugin)
        self._host = self._hermes or StandIn(stand_in)
        install(subject)
        known = set(sys.path)
        self._recorder = recorder = Recorder(self._channel, self._watch, subject.entry)
        self._watch.start()
        try:
            with recorder.loading(self._host.context_class):
                active = self._host.load(subject, recorder)
        finally:
            added = [os.path.abspath(text(folder)) for folder in sys.path if text(folder) not in known]
            self._channel.send("search-path", folders=added)
        if not active and not recorder.failed:
            recorder.fail("provider", RuntimeError())
        self._channel.send(
            "loaded",
            active=active,
            tools=sorted(map(text, self._host.tools())),
            hooks=[text(hook) for hook, callbacks in self._host.hooks().items() for _ in callbacks],
        )
        with self._watch.paused():
            recorder.record_served_tools()

    def call(self, tool: str, arguments: dict[str, Any]) -> None:
        exercise.call_tool(self._channel, self._host, self._recorder, tool, arguments)

    def fire(self, **how: Any) -> None:
        exercise.fire_hook(self._channel, self._host, **how)

    def check_arguments(self, schema: object, arguments: object) -> None:
        if faults := exercise.check_arguments(schema, arguments):
            self._channel.send("declined", reason="the arguments do not fit its schema: " + "; ".join(faults[:5]))

    def official(self, folder: str) -> None:
        self._watch.start()
        if (findings := official_findings(folder)) is not None:
            self._channel.send("official", findings=findings)


def _set_limits(seconds: float, memory: int, scratch: int) -> None:
    limits = {
        resource.RLIMIT_DATA: memory,
        resource.RLIMIT_FSIZE: scratch,
        resource.RLIMIT_NOFILE: 1024,
        resource.RLIMIT_CORE: 0,
        # The doctor keeps the time. This is for when the doctor has been suspended.
        resource.RLIMIT_CPU: int(seconds * 4) + 60,
    }
    for which, most in limits.items():
        # It fails where the limit is lower already.
        with suppress(ValueError, OSError):
            resource.setrlimit(which, (most, most))


def _requests() -> Iterator[dict[str, Any]]:
    """Take over standard input, and leave the plugin an empty one."""
    lines = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return map(json.loads, lines)


def _flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()
