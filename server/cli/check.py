"""`check`: the static findings, and their fixes."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Sequence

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
        repairs = api.repairs(*arguments.paths, unsafe=arguments.unsafe_fixes, **chosen)
        if arguments.diff:
            return _show(repairs)
        repaired = _write(repairs)
    code = report(api.check(*arguments.paths, **chosen), arguments.format, Style.of(sys.stdout))
    return code if repaired else 2


def _show(repairs: Sequence[api.Repair]) -> int:
    from ..reports import diff

    changes = [change for repair in repairs for change in repair.changes]
    for change in changes:
        print(*diff.render(change, Style.of(sys.stdout)), sep="\n")
    for repair in repairs:
        if repair.problem:
            _say(f"Could not check {shown(repair.path)}: {repair.problem}")
    _say(f"{counted(len(changes), 'file')} would change.")
    return 1 if changes else 2 if any(repair.problem for repair in repairs) else 0


def _write(repairs: Sequence[api.Repair]) -> bool:
    """Whether every plugin's fixes were made."""
    repaired = True
    for repair in repairs:
        try:
            if repair.problem:
                raise WriteError(repair.problem)
            write_changes(repair.changes, repair.project)
        except WriteError as error:
            _say(f"Could not fix {shown(repair.path)}: {error}")
            repaired = False
        else:
            for title in repair.titles:
                _say(f"Fixed {shown(repair.path)}: {title}")
    return repaired


def _say(text: str) -> None:
    """Standard output holds only the report or the patch."""
    print(plain(text), file=sys.stderr)
