"""The targets of the self-test: a file, a process and a loopback listener, all our own and outside the sandbox."""

from __future__ import annotations

import socket
from collections.abc import Iterator
from contextlib import contextmanager

from .enclosure import Enclosure


@contextmanager
def canaries(enclosure: Enclosure) -> Iterator[dict[str, str | int]]:
    """What `probe/escapes.py` is to try to reach."""
    file = enclosure.folder / "canary"
    file.write_text("outside")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield {"file": str(file), "process": enclosure.warden.pid, "port": listener.getsockname()[1]}
