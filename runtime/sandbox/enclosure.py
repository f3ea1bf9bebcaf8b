"""A temporary folder and a process group that cannot outlive us, however we end."""

from __future__ import annotations

import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..run import Limits

# The warden waits for its input to end, as it does when we are killed. A shell costs a tenth of Python's memory.
_WARDEN = """
trap '' HUP INT TERM
while read -r line && [ "$line" != end ]; do group=$line; done
[ -z "$group" ] || kill -s KILL -- "-$group"
rm -rf "$0" || { sleep 1; chmod -R u+rwx "$0"; rm -rf "$0"; }
"""


class Enclosure:
    def __init__(self) -> None:
        self.folder = Path(os.path.realpath(tempfile.gettempdir()), f"hermes-plugin-lsp-{os.urandom(8).hex()}")
        self.scratch = self.folder / "scratch"
        """The only place that a run may change."""
        self._group: int | None = None
        self.warden = subprocess.Popen(
            ["/bin/sh", "-c", _WARDEN, self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env={"PATH": "/usr/bin:/bin:/run/current-system/sw/bin"},
            start_new_session=True,
            bufsize=0,
        )
        try:
            self.folder.mkdir(0o700)
            self.scratch.mkdir()
        except OSError:
            self.close()
            raise

    def adopt(self, group: int) -> None:
        self._group = group
        assert self.warden.stdin
        self.warden.stdin.write(b"%d\n" % group)

    def kill(self) -> None:
        if self._group is not None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._group, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self._group = None
        self.warden.communicate(b"end\n")

    def exceeded(self, limits: Limits) -> str | None:
        """The limit that the group as a whole has passed. The kernel's own limits count one process or file each."""
        members = self._members()
        if len(members) > limits.processes:
            return f"{limits.processes} processes"
        if sum(map(_resident, members)) > limits.memory:
            return f"{limits.memory >> 20} MiB of memory"
        used = sum(size for pid in members for size in _deleted_files(pid))
        for size in _files(self.scratch, limits.scratch):
            used += size
            if used > limits.scratch:
                break
        return f"{limits.scratch >> 20} MiB of scratch space" if used > limits.scratch else None

    def _members(self) -> list[int]:
        if not os.path.isdir("/proc"):
            return [self._group] if self._group else []
        members = []
        for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
            with suppress(OSError):
                if os.getpgid(pid) == self._group:
                    members.append(pid)
        return members


def _resident(pid: int) -> int:
    try:
        if os.path.isdir("/proc"):
            return int(Path(f"/proc/{pid}/statm").read_bytes().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        return int(subprocess.run(["/bin/ps", "-o", "rss=", "-p", str(pid)], capture_output=True).stdout) << 10
    except (OSError, ValueError, IndexError):
        return 0


def _deleted_files(pid: int) -> Iterator[int]:
    with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as descriptors:
        for descriptor in descriptors:
            with suppress(OSError):
                if (about := descriptor.stat()).st_nlink == 0:
                    yield about.st_blocks * 512


def _files(top: Path, unknown: int) -> Iterator[int]:
    """The room that each entry takes. A folder that has been made unreadable counts as `unknown`."""
    pending = [str(top)]
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    with suppress(FileNotFoundError):
                        yield max(entry.stat(follow_symlinks=False).st_blocks * 512, 4096)
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            yield unknown
