"""The allow-list: the system, the interpreter and Hermes's code, without the secrets that lie among them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..installation import Installation, hermes_home

_SYSTEM = (
    *(f"{top}/{name}" for top in ("", "/usr", "/usr/local") for name in ("bin", "sbin", "lib", "lib64", "libexec")),
    *(f"/etc/{name}" for name in ("alternatives", "ld.so.cache", "localtime", "mime.types", "os-release")),
    *(f"/etc/{name}" for name in ("passwd", "group", "ssl/certs", "ssl/cert.pem", "pki/ca-trust", "pki/tls/certs")),
    *(f"{top}/{name}" for top in ("/opt/homebrew", "/usr/local") for name in ("Cellar", "opt")),
    *(f"/home/linuxbrew/.linuxbrew/{name}" for name in ("Cellar", "opt", "lib")),
    "/usr/share",
    "/nix/store",
    "/System/Library",
    "/Library/Frameworks",
)
_INTERPRETER_PARTS = ("bin", "lib", "lib64", "pyvenv.cfg", "share/zoneinfo", "ssl/cacert.pem")
_HERMES_DATA = ("locales", "skills")
_SECRET_FILES = (".env", "auth.json", "config.yaml")
_SYSTEM_CHECKOUT = Path("/usr/local/lib/hermes-agent")
"""Where Hermes's installer puts its checkout when it is run by root."""


class Access(NamedTuple):
    readable: Sequence[Path]
    listable: Sequence[Path]
    """Folders of which only some entries are readable. Python must list a folder to import from it."""


def allow_list(python: Path, hermes: Installation | None, also: Iterable[Path]) -> Access:
    wanted = [*map(Path, _SYSTEM), *also]
    wanted += [prefix / part for prefix in _prefixes(python) for part in _INTERPRETER_PARTS]
    hidden = [Path(os.path.expanduser("~")), hermes_home(), _SYSTEM_CHECKOUT]
    listable = []
    if hermes:
        hidden += [hermes.code / name for name in _SECRET_FILES]
        hidden += [path for depth in ("*", "*/*") for path in hermes.code.glob(f"plugins/{depth}/.env")]
        if hermes.code.name in ("site-packages", "dist-packages"):
            wanted.append(hermes.code)
        else:
            wanted += filter(_is_code, _entries(hermes.code))
            hidden.append(hermes.code)
        listable.append(hermes.code)
    secrets = [Path(os.path.realpath(path)) for path in hidden if os.path.exists(path)]
    readable = [part for path in dict.fromkeys(wanted) for part in _without(path, secrets, listable)]
    return Access(_outermost(readable), listable)


def _prefixes(python: Path) -> list[Path]:
    """The installation of each link on the way to the real interpreter, as it is spelled and as it really is."""
    links = [python]
    while os.path.islink(links[-1]) and len(links) < 16:
        links.append(Path(os.path.normpath(links[-1].parent / os.readlink(links[-1]))))
    prefixes = [link.parent.parent for link in links]
    settings = python.parent.parent / "pyvenv.cfg"
    if os.access(settings, os.R_OK):
        pairs = (line.partition("=") for line in settings.read_text(errors="replace").splitlines())
        prefixes += [Path(value.strip()).parent for key, _, value in pairs if key.strip() == "home"]
    return [*prefixes, *(Path(os.path.realpath(prefix)) for prefix in prefixes)]


def _is_code(path: Path) -> bool:
    named = path.suffix in (".py", ".egg-info") or path.name in ("__pycache__", *_HERMES_DATA)
    return not os.path.islink(path) and (named or os.path.exists(path / "__init__.py"))


def _without(path: Path, secrets: list[Path], listable: list[Path]) -> Iterator[Path]:
    """A path, or, where a secret lies under it, the parts of it that hold none."""
    real = Path(os.path.realpath(path))
    inside = [secret for secret in secrets if secret.is_relative_to(real)]
    if not inside:
        if os.path.exists(real):
            yield path
    elif real not in inside:
        for entry in _entries(path):
            # Granting a link grants what it leads to.
            if not os.path.islink(entry) or Path(os.path.realpath(entry)).is_relative_to(real):
                yield from _without(entry, inside, listable)
        if any(secret.parent == real and secret.name in _SECRET_FILES for secret in inside):
            listable.append(path)


def _entries(folder: Path) -> list[Path]:
    try:
        return [folder / name for name in sorted(os.listdir(folder))]
    except OSError:
        return []


def _outermost(paths: list[Path]) -> list[Path]:
    kept: list[Path] = []
    for path in sorted(paths):
        if not (kept and path.is_relative_to(kept[-1])):
            kept.append(path)
    return kept
