"""The self-test, which each worker takes before it is given a plugin."""

from __future__ import annotations

import os
import socket
from collections.abc import Callable


def attempt(file: str, process: int, port: int) -> list[str]:
    """What could be done to targets that should be out of reach."""

    def connect() -> None:
        with socket.socket() as client:
            client.settimeout(1)
            client.connect(("127.0.0.1", port))

    attempts: dict[str, Callable[[], object]] = {
        "read a file": lambda: os.close(os.open(file, os.O_RDONLY)),
        "write a file": lambda: os.close(os.open(file, os.O_WRONLY)),
        "truncate a file": lambda: os.truncate(file, 0),
        "change a file's mode": lambda: os.chmod(file, 0o600),
        "delete a file": lambda: os.remove(file),
        "signal a process": lambda: os.kill(process, 0),
        "connect": connect,
    }
    return [name for name, action in attempts.items() if _succeeds(action)]


def _succeeds(action: Callable[[], object]) -> bool:
    try:
        action()
    except OSError:
        return False
    return True
