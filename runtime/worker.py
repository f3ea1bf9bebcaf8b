"""One confined process that runs the probe, and serves one run."""

from __future__ import annotations

import json
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

from .run import Ending, Limits
from .sandbox import Access, Sandbox, Unavailable, Unconfined
from .sandbox.canaries import canaries
from .sandbox.enclosure import Enclosure

PROBE = Path(__file__).with_name("probe")
START_SECONDS = 60
"""For starting the interpreter, and again for importing Hermes, perhaps uncompiled and on a busy machine."""

_GRACE_SECONDS = 3
"""The probe's clock starts later than ours, by however long a busy machine keeps it waiting."""
_TICK = 0.025
_KEPT_OUTPUT = 8000
_KEPT_DUMP = 1 << 18
# The probe is imported by its path, so that nothing of ours joins the search path that the plugin sees.
_BOOT = """
import importlib, importlib.util, sys
spec = importlib.util.spec_from_file_location("_doctor_probe", sys.argv.pop(1))
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
importlib.import_module("_doctor_probe.main").main()
"""


class Interpreter(NamedTuple):
    python: Path
    access: Access
    search_path: Sequence[Path]
    """Package folders that `-I` may have dropped, such as the user's own."""
    has_hermes: bool


class Stopped(Exception):
    """The worker is of no further use."""

    def __init__(self, ending: Ending, detail: str, dump: str = "") -> None:
        super().__init__(detail)
        self.ending = ending
        self.dump = dump
        """What `faulthandler` wrote."""


class Worker:
    """Making one starts it and puts it through the self-test. Raises Unavailable unless the sandbox holds."""

    def __init__(
        self,
        interpreter: Interpreter,
        sandbox: Sandbox,
        limits: Limits,
        workspace: Sequence[Path],
        cancelled: Callable[[], bool],
    ) -> None:
        self.isolation = sandbox.name
        self.cancelled = cancelled
        self._limits = limits
        self._ready = False
        self._output = b""
        self._pending = bytearray()
        self._received = 0
        self._dump = b""
        self._unsent = b""
        with ExitStack() as self._resources:
            self._enclosure = Enclosure()
            self._resources.callback(self._enclosure.close)
            self.scratch = self._enclosure.scratch
            try:
                with nullcontext() if isinstance(sandbox, Unconfined) else canaries(self._enclosure) as targets:
                    self._start(interpreter, sandbox, workspace, targets)
                    escapes = next(self._events(START_SECONDS))["escapes"]
            except (OSError, Stopped) as error:
                raise Unavailable(str(error)) from error
            if escapes:
                raise Unavailable(f"in its self-test a program could {', '.join(escapes)}")
            self._resources = self._resources.pop_all()

    @property
    def output(self) -> str:
        return self._output.decode(errors="replace")

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, task: str, **arguments: Any) -> Iterator[dict[str, Any]]:
        """The events that the task gives rise to. They are untrusted. Raises Stopped or CancelledError."""
        if not self._ready:
            yield from self._events(START_SECONDS)
            self._ready, self._output = True, b""
        self._unsent = json.dumps({"task": task, **arguments}).encode() + b"\n"
        self._selector.register(self._requests, selectors.EVENT_WRITE)
        # The probe reports its own hang, with the place. This is for a plugin that has disarmed it.
        yield from self._events(self._limits.seconds + _GRACE_SECONDS)

    def kill(self) -> None:
        self._enclosure.kill()

    def close(self) -> None:
        self._resources.close()

    def _start(self, interpreter: Interpreter, sandbox: Sandbox, workspace: Sequence[Path], targets: object) -> None:
        for name in ("home/.hermes", "work", "tmp"):
            (self.scratch / name).mkdir(parents=True)
        with ExitStack() as inherited:
            wrapper = sandbox.wrap(interpreter.access, self.scratch, workspace)
            for descriptor in wrapper.descriptors:
                inherited.callback(os.close, descriptor)
            requests, self._requests = _pipe(inherited, self._resources)
            self._answers, answers = _pipe(self._resources, inherited)
            self._printed, printed = _pipe(self._resources, inherited)
            setup = {
                "answers": answers,
                "scratch": os.path.join(self.scratch, ""),
                "limits": {name: getattr(self._limits, name) for name in ("seconds", "memory", "scratch")},
                "search_path": list(map(str, interpreter.search_path)),
                "hermes": interpreter.has_hermes,
                "canaries": targets,
            }
            command = [interpreter.python, "-I", "-B", "-c", _BOOT, PROBE / "__init__.py", json.dumps(setup)]
            self._process = subprocess.Popen(
                [*wrapper.words, *command],
                stdin=requests,
                stdout=printed,
                stderr=printed,
                pass_fds=(answers, *wrapper.descriptors),
                cwd=self.scratch / "work",
                env=_environment(self.scratch, interpreter.python),
                start_new_session=True,
            )
        self._resources.callback(self._process.wait)
        self._resources.callback(self._enclosure.kill)
        self._enclosure.adopt(self._process.pid)
        os.set_blocking(self._requests, False)
        self._selector = self._resources.enter_context(selectors.DefaultSelector())
        for descriptor in (self._answers, self._printed):
            self._selector.register(descriptor, selectors.EVENT_READ)

    def _events(self, seconds: float) -> Iterator[dict[str, Any]]:
        started = measured = time.monotonic()
        while True:
            while (end := self._pending.find(b"\n")) >= 0:
                line = bytes(self._pending[:end])
                del self._pending[: end + 1]
                if not line.startswith(b"{"):
                    self._dump = (self._dump + line + b"\n")[:_KEPT_DUMP]
                elif (event := _parse(line)).get("event") == "done":
                    self._exchange(0)
                    return
                else:
                    yield event
            if self.cancelled():
                raise CancelledError
            ended = not self.alive
            if ended:
                self._enclosure.kill()
            if not self._exchange(0 if ended else _TICK) and ended:
                raise self._ending()
            if time.monotonic() - measured > _TICK:
                if limit := self._enclosure.exceeded(self._limits):
                    raise Stopped(Ending.LIMIT, limit)
                measured = time.monotonic()
            if measured - started > seconds:
                raise Stopped(Ending.HANG if self._ready else Ending.HOST, "it did not answer in time")

    def _exchange(self, timeout: float) -> bool:
        """Move what can be moved through the pipes, and say whether there was anything."""
        ready = self._selector.select(timeout)
        for key, _ in ready:
            if key.fd == self._requests:
                more = b""
                with suppress(BrokenPipeError):
                    more = self._unsent = self._unsent[os.write(key.fd, self._unsent) :]
            else:
                more = os.read(key.fd, 1 << 16)
                self._received += len(more)
                if key.fd == self._answers:
                    self._pending += more
                else:
                    self._output = (self._output + more)[-_KEPT_OUTPUT:]
            if not more:
                self._selector.unregister(key.fd)
        if self._received > self._limits.output:
            raise Stopped(Ending.LIMIT, f"{self._limits.output >> 20} MiB of output")
        return bool(ready)

    def _ending(self) -> Stopped:
        dump, status = self._dump.decode(errors="replace"), self._process.returncode
        # bubblewrap passes a signal on as a shell does.
        number = -status if status < 0 else status - 128
        if not self._ready:
            return Stopped(Ending.HOST, self.output.strip().rpartition("\n")[2] or f"it ended with status {status}")
        if dump.startswith("Timeout"):
            return Stopped(Ending.HANG, "", dump)
        if number in signal.valid_signals():
            return Stopped(Ending.CRASH, signal.strsignal(number) or f"signal {number}", dump)
        return Stopped(Ending.EXIT, f"status {status}")


def _parse(line: bytes) -> dict[str, Any]:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        raise Stopped(Ending.HOST, "the probe's answer cannot be read") from None


def _pipe(reader_owner: ExitStack, writer_owner: ExitStack) -> tuple[int, int]:
    reader, writer = os.pipe()
    reader_owner.callback(os.close, reader)
    writer_owner.callback(os.close, writer)
    return reader, writer


def _environment(scratch: Path, python: Path) -> dict[str, str]:
    return {
        "HOME": f"{scratch}/home",
        "HERMES_HOME": f"{scratch}/home/.hermes",
        "TMPDIR": f"{scratch}/tmp",
        "PATH": f"{python.parent}:/usr/local/bin:/usr/bin:/bin",
        "LANG": "C.UTF-8",
        # Numerical libraries otherwise take threads and memory for each processor, and meet the limits.
        "OMP_NUM_THREADS": "1",
    }
