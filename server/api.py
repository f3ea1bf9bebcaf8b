"""Check plugins from Python, with the findings of the command line, which is built on this module.

from hermes_plugin_lsp.server.api import check

def test_plugin_contract():
    check("plugins/morning-check").assert_passed()
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import partial
from typing import Any, Unpack

from ..analysis.findings import Severity
from .batch import Batch, Options, Repair, unchecked
from .errors import CheckError
from .results import Finding, Fix, Place, PluginResult, Registration, Related, Result, Run

__all__ = [
    "CheckError",
    "Finding",
    "Fix",
    "Options",
    "Place",
    "PluginResult",
    "Registration",
    "Related",
    "Repair",
    "Result",
    "Run",
    "Severity",
    "check",
    "doctor",
    "repairs",
]


def check(*paths: str | os.PathLike[str], **options: Unpack[Options]) -> Result:
    """Check the plugins at or under some paths, or the working folder, without running any of their code.

    Warnings and errors fail. Raises CheckError for a wrong option, and where there is no plugin.
    """
    batch = Batch(paths, options)
    return Result(batch.each(batch.checker.check, unchecked))


def doctor(
    *paths: str | os.PathLike[str],
    ci: bool = False,
    trust: bool = False,
    official: bool = False,
    call: tuple[str, Mapping[str, Any]] | None = None,
    fire: str | None = None,
    **options: Unpack[Options],
) -> Result:
    """Check plugins, then load each in a sandbox. A path may also be the id of an installed plugin. Errors fail.

    `ci` also fails on what Hermes's own doctor calls an error, and `official` adds that doctor's findings. `trust`
    loads a plugin where no sandbox holds. `call` is a tool and the arguments to call it with, and `fire` is a hook.
    """
    from .examination import Examination, locate

    batch = Batch(paths, options, locate)
    if (call or fire) and len(batch.roots) > 1:
        raise CheckError(f"a tool is called or a hook fired in one plugin, and {len(batch.roots)} were found")
    return Result(batch.each(Examination(batch.checker, ci, trust, official, call, fire).run, unchecked))


def repairs(*paths: str | os.PathLike[str], unsafe: bool = False, **options: Unpack[Options]) -> tuple[Repair, ...]:
    """What the safe fixes, or all of them, would make of each plugin's files. Nothing is written."""
    batch = Batch(paths, options)
    return batch.each(
        partial(batch.checker.repair, unsafe=unsafe), lambda root, problem: Repair(root, root, problem=problem)
    )
