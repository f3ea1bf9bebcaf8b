"""What `check` and `doctor` share: their options, their progress bar and their report."""

from __future__ import annotations

import gc
import sys
from argparse import Namespace
from importlib import import_module

from ..api import Options
from ..parallel import cores
from ..reports import text
from ..reports.style import Style, is_terminal
from ..results import Result

_BAR = 30


def options(arguments: Namespace) -> Options:
    # Syntax trees hold few cycles, and the default of 700 has the collector walk them again and again.
    gc.set_threshold(50_000)
    return Options(
        hermes=arguments.hermes,
        hermes_version=arguments.hermes_version,
        fail_on=arguments.fail_on,
        error=[rule for listed in arguments.error for rule in listed.split(",")],
        ignore=[rule for listed in arguments.ignore for rule in listed.split(",")],
        jobs=cores(),
        progress=_show_progress if is_terminal(sys.stderr) and not getattr(arguments, "ci", False) else None,
    )


def report(result: Result, output_format: str, style: Style) -> int:
    if output_format == "text":
        print(text.render(result, style))
    else:
        print(import_module(f"..reports.{output_format}", __package__).render(result))
    return result.exit_code


def _show_progress(done: int, total: int) -> None:
    if total > 1:
        bar = f"[{'#' * (_BAR * done // total):<{_BAR}}] {done}/{total} plugins" if done < total else ""
        print(f"\r{bar}\x1b[K", end="", file=sys.stderr, flush=True)
