"""Which plugins Hermes would discover and use, and why not. Only files are read: neither Hermes nor a plugin runs."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...analysis.analysis import Analysis
from ...analysis.files import Files
from ...analysis.findings import Finding
from ...analysis.rules.status import InactivePlugin
from ..installation import Installation, hermes_home
from .candidates import Candidate, bundled, installed
from .home import Home
from .reasons import Obstacle, Reasons

__all__ = ["Home", "Obstacle", "Standing", "lookup", "survey", "why_inactive"]


class Standing(NamedTuple):
    key: str
    name: str
    kind: str
    source: str
    path: Path | None
    """None for a pip plugin."""
    obstacle: Obstacle | None
    """None for an active plugin."""


def survey(home: Home, installation: Installation | None) -> list[Standing]:
    """Every plugin in override order. Without an installation there are no bundled or pip plugins."""
    candidates = [*(bundled(installation, home.files) if installation else ()), *installed(home, installation)]
    reasons = Reasons(home, installation, candidates)
    return [_standing(found, reasons.obstacle(found)) for found in candidates]


def lookup(name: str, standings: Sequence[Standing]) -> list[Standing]:
    """Those that have this key, name or folder name, or else are in the folder that it is the path of."""
    named = [each for each in standings if name in (each.key, each.name, each.path and each.path.name)]
    folder = os.path.realpath(name)
    return named or [each for each in standings if name and each.path and os.path.realpath(each.path) == folder]


def why_inactive(analysis: Analysis, installation: Installation | None) -> Finding | None:
    """An info on the name of a plugin that lies under a discovery root, or is linked into one, and is not active."""
    plugin = analysis.plugin
    home = _home_of(plugin.root, plugin.files)
    if home is None:
        return None
    candidates = list(installed(home, installation))
    reasons = Reasons(home, installation, candidates)
    reasons.analyses[plugin.root] = analysis
    real = os.path.realpath(plugin.root)
    own = (found for found in candidates if found.plugin and os.path.realpath(found.plugin.root) == real)
    obstacles = [reasons.obstacle(found) for found in own]
    if not obstacles or not all(obstacles) or (obstacle := obstacles[0]) is None:
        return None
    span = plugin.manifest.value("name") if plugin.manifest else plugin.anchor
    message = (
        f"Plugin '{plugin.name}' is not active in Hermes because {obstacle.reason}. To change that: {obstacle.remedy}"
    )
    return InactivePlugin().finding(span, message)


def _home_of(root: Path, files: Files) -> Home | None:
    """A plugin in another profile's folder is judged by that profile's settings."""
    for folder in root.parents:
        if folder.name == "plugins":
            above = folder.parent
            if above == hermes_home() or above.parent == hermes_home() / "profiles":
                return Home(above, None, files)
            if above.name == ".hermes":
                return Home.current(above.parent, files)
    home = Home.current(None, files)
    user, real = home.roots["user"], os.path.realpath(root)
    for folder in (user, user / "model-providers"):
        if any(os.path.realpath(os.path.join(folder, name)) == real for name in files.listing(folder)):
            return home
    return None


def _standing(found: Candidate, obstacle: Obstacle | None) -> Standing:
    plugin = found.plugin
    kind = plugin.kind if plugin else "standalone" if found.listed else "exclusive"
    return Standing(found.key, found.name, kind, found.source, plugin and plugin.root, obstacle)
