"""Each way of confining a command. None is believed until a worker inside it has passed the self-test."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from ..installation import programs
from . import seccomp
from .access import Access

_DEVICES = ("/dev/zero", "/dev/random", "/dev/urandom")
_KERNEL_FACTS = ("/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu")


class Unavailable(Exception):
    """Why a sandbox cannot be used on this machine."""


class Wrapper(NamedTuple):
    words: Sequence[str | Path]
    """They go before the command."""
    descriptors: Sequence[int] = ()
    """The wrapper inherits these. Close them once it has started."""


class Sandbox(Protocol):
    name: str

    def wrap(self, access: Access, scratch: Path, workspace: Sequence[Path]) -> Wrapper:
        """Only `scratch` may be written. No program is taken from the workspace."""
        ...


class Bubblewrap:
    name = "bubblewrap"

    def wrap(self, access: Access, scratch: Path, workspace: Sequence[Path]) -> Wrapper:
        if not (found := programs("bwrap", workspace)):
            raise Unavailable("it is not installed")
        descriptor = _filter()
        words = [found[0], "--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--seccomp", str(descriptor)]
        words += [word for path in access.readable for word in ("--ro-bind-try", path, path)]
        words += ["--proc", "/proc", "--dev", "/dev", "--bind", scratch, scratch]
        words += [word for path in ("/proc", "/dev", "/") for word in ("--remount-ro", path)]
        return Wrapper([*words, "--"], [descriptor])


class Landlock:
    name = "landlock"

    def __init__(self, newest_abi: int = 6) -> None:
        self.newest_abi = newest_abi
        """No later feature is used, whatever the kernel offers."""

    def wrap(self, access: Access, scratch: Path, workspace: Sequence[Path]) -> Wrapper:
        from . import landlock

        try:
            abi = min(landlock.kernel_abi(), self.newest_abi)
        except OSError as error:
            raise Unavailable(f"the kernel does not offer it ({error.strerror})") from error
        descriptor = _filter(signals=abi < landlock.SIGNALS_ABI, truncation=abi < landlock.TRUNCATION_ABI)
        words: list[str | Path] = [sys.executable, "-I", "-S", "-B", landlock.__file__, str(abi), str(descriptor)]
        words += [word for path in (*access.readable, *_DEVICES, *_KERNEL_FACTS) for word in ("read", path)]
        words += [word for path in access.listable for word in ("list", path)]
        return Wrapper([*words, "write", scratch, "write", os.devnull, "--"], [descriptor])


class SandboxExec:
    """macOS cannot keep a child in its process group, so this profile lets no process be started at all."""

    name = "sandbox-exec"
    _PROFILE = """(version 1)
(deny default)
(allow process-exec file-read-metadata)
(allow sysctl-read (sysctl-name-prefix "hw." "machdep.cpu." "kern.os" "kern.version" "kern.hostname" "kern.usrstack"))
(allow signal process-info-pidinfo (target self))
(allow file-read* (literal "/") (subpath "/System/Volumes/Preboot/Cryptexes") (subpath "/private/var/db/timezone"))
(allow file-read* file-write-data (literal "/dev/null"))
"""

    def wrap(self, access: Access, scratch: Path, workspace: Sequence[Path]) -> Wrapper:
        rules = [("file-read* file-map-executable", "subpath", path) for path in (*access.readable, *_DEVICES)]
        rules += [("file-read*", "literal", path) for path in access.listable]
        rules.append(("file-read* file-write* file-map-executable", "subpath", scratch))
        # Paths go in as parameters, so that none can be read as part of the profile.
        profile, words = self._PROFILE, ["/usr/bin/sandbox-exec"]
        for index, (rights, reach, path) in enumerate(rules):
            profile += f'(allow {rights} ({reach} (param "P{index}")))\n'
            words += ["-D", f"P{index}={os.path.realpath(path)}"]
        return Wrapper([*words, "-p", profile])


class Unconfined:
    name = "none"

    def wrap(self, access: Access, scratch: Path, workspace: Sequence[Path]) -> Wrapper:
        return Wrapper([])


SANDBOXES: Sequence[Sandbox] = {"linux": (Bubblewrap(), Landlock()), "darwin": (SandboxExec(),)}.get(sys.platform, ())
"""Those worth trying here, best first."""


def _filter(*, signals: bool = False, truncation: bool = False) -> int:
    """A descriptor from which the seccomp filter can be read."""
    machine = os.uname().machine
    if machine not in seccomp.MACHINES:
        raise Unavailable(f"there is no system-call filter for {machine}")
    reader, writer = os.pipe()
    os.write(writer, seccomp.program(machine, signals=signals, truncation=truncation))
    os.close(writer)
    return reader
