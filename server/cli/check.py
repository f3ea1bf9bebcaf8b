"""`check`: the static findings, and their fixes."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from .. import api
from ..errors import CheckError
from ..escaping import plain
from ..reports.style import Style, counted
from ..results import shown
from ..writing import WriteError, write_changes
from .checking import options, report


def run(arguments: Namespace) -> int:
    if arguments.unsafe_fixes and not (arguments.fix or arguments.diff):
        raise CheckError("--unsafe-fixes needs --fix or --diff")
    if arguments.diff and arguments.format != "text":
        raise CheckError("--diff prints a patch, so it takes no --format")
    chosen = options(arguments)
    repaired = True
    if arguments.fix or arguments.diff:
        plan = partial(api.repairs, unsafe=arguments.unsafe_fixes, **chosen)
        repairs = plan(*arguments.paths)
        if arguments.diff:
            return _show(repairs)
        repaired = _write(repairs, plan)
    code = report(api.check(*arguments.paths, **chosen), arguments.format, Style.of(sys.stdout))
    return code if repaired else 2


def _show(repairs: Sequence[api.Repair]) -> int:
    from ..reports import diff

    # A patch can change a file only once, however many plugins import it.
    changes = {change.path.resolve(): change for repair in repairs for change in repair.changes}.values()
    for change in changes:
        print(*diff.render(change, Style.of(sys.stdout)), sep="\n")
    for repair in repairs:
        if repair.problem:
            _say(f"Could not check {shown(repair.path)}: {repair.problem}")
    _say(f"{counted(len(changes), 'file')} would change.")
    return 1 if changes else 2 if any(repair.problem for repair in repairs) else 0


def _write(repairs: Sequence[api.Repair], plan: Callable[[Path], Sequence[api.Repair]]) -> bool:
    """Whether every plugin's fixes were made."""
    repaired = True
    written: set[Path] = set()
    for repair in repairs:
        if any(change.path.resolve() in written for change in repair.changes):
            # A module that it shares with another plugin has just been fixed.
            again = next(each for each in plan(repair.path) if each.path == repair.path)
            repair = again._replace(project=repair.project)
        try:
            if repair.problem:
                raise WriteError(repair.problem)
            write_changes(repair.changes, repair.project)
        except WriteError as error:
            _say(f"Could not fix {shown(repair.path)}: {error}")
            repaired = False
        else:
            written.update(change.path.resolve() for change in repair.changes)
            for title in repair.titles:
                _say(f"Fixed {shown(repair.path)}: {title}")
    return repaired


def _say(text: str) -> None:
    """Standard output holds only the report or the patch."""
    print(plain(text), file=sys.stderr)
