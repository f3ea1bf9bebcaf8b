"""`status`: what Hermes would make of the installed plugins."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from ...analysis.files import Files
from ...analysis.spelling import closest, did_you_mean
from ...runtime.status import Home, Standing, lookup, survey
from ..batch import installed
from ..errors import CheckError
from ..escaping import plain
from ..reports.json import dump
from ..reports.style import Style, counted, width


def run(arguments: Namespace) -> int:
    installation = installed(arguments.hermes)
    home = Home.current(Path.cwd(), Files())
    standings = survey(home, installation)
    if arguments.name:
        standings = _named(arguments.name, standings, home)
    if arguments.format == "json":
        about = {
            "hermes": installation and str(installation.version),
            "home": str(home.folder),
            "problem": home.problem,
        }
        print(dump({**about, "plugins": [_json(standing) for standing in standings]}))
    else:
        hermes = installation or "No Hermes was found, so bundled and pip plugins are left out"
        print(plain(f"{hermes}; home: {home.folder}"))
        if home.problem:
            print(plain(f"Note: {home.problem}"))
        print(*(_details if arguments.name else _table)(standings, Style.of(sys.stdout)), sep="\n")
    return int(bool(arguments.name) and all(standing.obstacle for standing in standings))


def _named(name: str, standings: Sequence[Standing], home: Home) -> list[Standing]:
    if found := lookup(name, standings):
        return found
    where = f". Plugins of your own go in {home.roots['user']}, or are linked there"
    if os.path.isdir(name):
        raise CheckError(f"Hermes would discover no plugin at '{os.path.abspath(name)}'{where}")
    guess = closest(name, [standing.key for standing in standings], 0.75)
    raise CheckError(f"Hermes would discover no plugin named '{name}'{did_you_mean(guess) or where}")


def _json(standing: Standing) -> dict[str, Any]:
    *_, path, obstacle = standing
    reason, remedy = obstacle or (None, None)
    about = {key: getattr(standing, key) for key in ("key", "name", "kind", "source")}
    return {**about, "path": path and str(path), "active": obstacle is None, "reason": reason, "remedy": remedy}


def _table(standings: Sequence[Standing], style: Style) -> Iterator[str]:
    column = max((width(plain(standing.key)) for standing in standings), default=0)
    for source, group in groupby(standings, lambda standing: standing.source):
        yield "\n" + style("bold", source)
        for standing in group:
            key, obstacle = plain(standing.key), standing.obstacle
            why = " " * (column - width(key)) + plain(f"  {obstacle.reason}: {obstacle.remedy}") if obstacle else ""
            yield f"  {style('bad', 'inactive') if obstacle else style('good', 'active  ')}  {key}{why}"
    active = sum(standing.obstacle is None for standing in standings)
    yield f"\n{counted(len(standings), 'plugin')}, {active} active."


def _details(standings: Sequence[Standing], style: Style) -> Iterator[str]:
    for standing in standings:
        yield "\n" + style("bold", plain(f"Plugin {standing.key} ({standing.kind}, {standing.source})"))
        if standing.path:
            yield plain(f"  at {standing.path}")
        if standing.obstacle:
            yield f"  {style('bad', 'not active')}, because {plain(standing.obstacle.reason)}"
            yield f"  to change that: {plain(standing.obstacle.remedy)}"
        else:
            yield f"  {style('good', 'active')}; `hermes-plugin-lsp doctor` shows whether its code loads"
