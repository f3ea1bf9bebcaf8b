"""Find the installed Hermes. Only files are read, so this is safe and quick enough for every static check."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..analysis.contract import Version
from ..analysis.folders import holds, surroundings

NO_HERMES = "none"
"""The setting that asks for the stand-in host although a Hermes is installed."""

_INTERPRETER = re.compile(r"python[\d.]*t?(?:\.exe)?")
_NAMED_PATH = re.compile(r"""^#!\s*(/\S+)|exec'?\s+(?:"(/[^"]+)"|'(/[^']+)'|(/\S+))""", re.MULTILINE)
_VERSION = re.compile(r"""^__version__\s*=\s*["']([^"']+)""", re.MULTILINE)


class InstallationError(Exception):
    """The Hermes that the user named cannot be used. The message says why."""


class NeedsConsent(InstallationError):
    """The Hermes that a setting names lies inside the workspace."""


class Installation(NamedTuple):
    python: Path
    """The interpreter that runs Hermes. Links are kept, because they make it a virtual environment's."""
    code: Path
    """The folder that holds `hermes_cli` and the bundled `plugins`: a checkout, or `site-packages`."""
    version: Version | None

    def __str__(self) -> str:
        return f"Hermes {self.version}" if self.version else "Hermes of unknown version"

    @property
    def site_folders(self) -> list[Path]:
        return _site_folders(self.python.parent.parent)


def hermes_home() -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get("HERMES_HOME", "").strip() or "~/.hermes")))


def find_hermes(
    setting: str | os.PathLike[str] | None = None, *, workspace: Iterable[Path] = (), consent: bool = False
) -> Installation | None:
    """The Hermes that `setting` names, else `hermes` on PATH, else the usual install under the Hermes home.

    `setting` is the `hermes` program, its interpreter, its environment or its checkout. One inside the workspace
    raises NeedsConsent unless `consent` is given; a search passes over whatever lies there.
    """
    workspace = list(workspace)
    if setting == NO_HERMES:
        return None
    if setting:
        found = _named(os.fspath(setting), workspace)
        if not consent and _is_inside(found, workspace):
            raise NeedsConsent(f"'{setting}' lies inside the workspace, so it is not run without your consent")
        return found
    usual = (hermes_home() / "hermes-agent", Path(os.path.expanduser("~/.hermes/hermes-agent")))
    candidates = filter(None, map(_read, (*programs("hermes", workspace), *usual)))
    return next((found for found in candidates if not _is_inside(found, workspace)), None)


def programs(name: str, workspace: Iterable[Path]) -> list[Path]:
    """Each program of this name on PATH, but for those that the workspace may have brought with it."""
    paths = (os.path.join(folder, name) for folder in os.get_exec_path() if os.path.isabs(folder))
    found = [Path(path) for path in paths if os.access(path, os.X_OK) and os.path.isfile(path)]
    return [path for path in found if not _in_workspace(path, workspace)]


def _named(setting: str, workspace: list[Path]) -> Installation:
    path = Path(os.path.abspath(os.path.expanduser(setting)))
    on_path = programs(setting, workspace) if os.sep not in setting else []
    if not on_path and not os.path.exists(path):
        raise InstallationError(f"'{setting}' does not exist, so it names no Hermes")
    if found := _read(on_path[0] if on_path else path):
        return found
    raise InstallationError(
        f"'{setting}' leads to no Hermes: name the `hermes` program, or the Python interpreter that it is installed in"
    )


def _is_inside(found: Installation, workspace: list[Path]) -> bool:
    return _in_workspace(found.python, workspace) or _in_workspace(found.code, workspace)


def _in_workspace(path: Path, workspace: Iterable[Path]) -> bool:
    spellings = (path, Path(os.path.realpath(path.parent), path.name), Path(os.path.realpath(path)))
    home = Path(os.path.realpath(os.path.expanduser("~")))
    for folder in map(_repository, workspace):
        real = Path(os.path.realpath(folder))
        # Whoever opens their home, or Hermes's own folder in it, has not opened a stranger's project.
        if (home / ".hermes" / "hermes-agent").is_relative_to(real):
            continue
        if any(spelling.is_relative_to(real) or spelling.is_relative_to(folder) for spelling in spellings):
            return True
    return False


def _repository(folder: Path) -> Path:
    """Whoever works in one folder of a cloned repository has the rest of it from the same stranger."""
    return next((Path(above) for above in surroundings(folder) if holds(above, ".git")), folder)


def _read(path: Path) -> Installation | None:
    for python in _interpreters(path):
        prefix = python.parent.parent
        # After `pip install --user` the packages lie beside the program, not beside its interpreter.
        sites = [*_site_folders(prefix), *_site_folders(path.parent.parent)]
        records = [record for site in sites for record in site.glob("hermes_agent-*.dist-info")]
        for code in (*sites, *filter(None, map(_checkout, records)), prefix.parent):
            if os.path.isfile(code / "hermes_cli" / "plugins.py"):
                return Installation(python, code, _version(code, records))
    return None


def _interpreters(path: Path, depth: int = 0) -> Iterator[Path]:
    """The interpreters that a folder holds, or that a launcher leads to, likeliest first."""
    if os.path.isdir(path):
        inside = (path / prefix / "bin" / "python" for prefix in ("venv", ".venv", ""))
        yield from filter(os.path.isfile, inside)
    elif os.path.isfile(path) and _INTERPRETER.fullmatch(path.name):
        yield path
    elif os.path.isfile(path) and depth < 3:
        for found in _NAMED_PATH.finditer(_head(path)):
            named = Path(found[found.lastindex or 0])
            if "hermes" in named.name or _INTERPRETER.fullmatch(named.name):
                yield from _interpreters(named, depth + 1)
        folder = Path(os.path.realpath(path)).parent
        yield from _interpreters(folder / "python", depth + 1)
        yield from _interpreters(folder, depth + 1)


def _site_folders(prefix: Path) -> list[Path]:
    patterns = ("lib/python3*/site-packages", "local/lib/python3*/dist-packages", "Lib/site-packages")
    try:
        return [folder for pattern in patterns for folder in sorted(prefix.glob(pattern))]
    except OSError:
        return []


def _checkout(record: Path) -> Path | None:
    """The folder that an editable install points at."""
    from urllib.parse import unquote

    try:
        origin = json.loads(_head(record / "direct_url.json"))
        return Path(unquote(origin["url"].removeprefix("file://"))) if origin["dir_info"]["editable"] else None
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def _version(code: Path, records: list[Path]) -> Version | None:
    # A checkout moves on with each update, and the record of its install does not.
    stated = _VERSION.findall(_head(code / "hermes_cli" / "__init__.py"))
    for text in (*stated, *(record.stem.partition("-")[2] for record in records)):
        try:
            if any(version := Version.parse(text)):
                return version
        except ValueError:
            continue
    return None


def _head(path: Path) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(8192)
    except OSError:
        return ""
