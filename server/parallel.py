"""Work through many plugins on several cores, where the death of one worker costs only the plugin that caused it."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from .errors import CheckError

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

WORTH_A_WORKER = 4
"""Fewer plugins than this are checked sooner than a worker starts."""


class Failure(NamedTuple):
    reason: str


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def each(work: Callable[[Item], Outcome], items: Sequence[Item], jobs: int) -> Iterator[Outcome | Failure]:
    """One outcome for each item, in order."""
    workers = min(jobs, len(items) // WORTH_A_WORKER)
    if workers < 2:
        yield from (_guarded(work, item) for item in items)
        return
    done = 0
    while done < len(items):
        for outcome in _until_a_worker_dies(work, items[done:], workers):
            done += 1
            yield outcome
        if done < len(items):
            # Any item under way may have been the cause. Alone, the first of them shows whether it was.
            alone = list(_until_a_worker_dies(work, [items[done]], 1))
            done += 1
            yield alone[0] if alone else Failure("the process that was checking it died")


def _guarded(work: Callable[[Item], Outcome], item: Item) -> Outcome | Failure:
    try:
        return work(item)
    except CheckError as error:
        return Failure(str(error))
    except Exception as error:
        from traceback import extract_tb

        frame = extract_tb(error.__traceback__)[-1]
        return Failure(f"a bug in hermes-plugin-lsp ({error!r}, at {os.path.basename(frame.filename)}:{frame.lineno})")


def _until_a_worker_dies(
    work: Callable[[Item], Outcome], items: Sequence[Item], workers: int
) -> Iterator[Outcome | Failure]:
    from concurrent.futures import BrokenExecutor

    pool = _pool(workers)
    try:
        for future in [pool.submit(_guarded, work, item) for item in items]:
            yield future.result()
    except BrokenExecutor:
        return
    finally:
        pool.shutdown(cancel_futures=True)


def _pool(workers: int) -> ProcessPoolExecutor:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # A fork has libcst imported already.
    return ProcessPoolExecutor(workers, get_context("fork" if sys.platform == "linux" else None), _follow_parent)


def _follow_parent() -> None:
    """End at once and in silence on Ctrl-C, and with the parent even if it is killed."""
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=wait, daemon=True).start()
