"""Put a plugin's fixes on disk: all of its files or none, and never over work that was saved meanwhile."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class FileChange(NamedTuple):
    path: Path
    old: str | None
    """None for a new file."""
    new: str
    encoding: str


class WriteError(Exception):
    pass


def write_changes(changes: Sequence[FileChange], project: Path) -> None:
    """A link is written through and stays a link, provided that its target lies in the project."""
    staged: list[tuple[FileChange, Path, Path]] = []
    path = project
    try:
        for change in changes:
            path = change.path
            target = Path(os.path.realpath(path))
            if not target.is_relative_to(os.path.realpath(project)):
                raise WriteError(f"{path} leads outside the project, to {target}")
            draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
            staged.append((change, target, draft))
            _stage(change, target, draft)
        for change, target, _ in staged:
            path = change.path
            if not _is_as_read(change, target):
                raise WriteError(f"{path} changed while it was being checked")
        for change, target, draft in staged:
            path = change.path
            draft.replace(target)
    except OSError as error:
        raise WriteError(f"{path} cannot be written ({error.strerror})") from error
    except UnicodeError as error:
        raise WriteError(f"the encoding of {path} cannot hold the new text") from error
    finally:
        for _, _, draft in staged:
            with suppress(OSError):
                draft.unlink()


def _stage(change: FileChange, target: Path, draft: Path) -> None:
    about = target.stat() if target.exists() else None
    # Renaming over a file needs no right to write to it, so its mode would not protect it.
    if about and not (about.st_mode & 0o222 and os.access(target, os.W_OK)):
        raise WriteError(f"{change.path} is read-only")
    target.parent.mkdir(parents=True, exist_ok=True)
    with draft.open("xb") as file:
        if about:
            if hasattr(os, "chown"):
                with suppress(PermissionError):
                    os.chown(draft, about.st_uid, about.st_gid)
            draft.chmod(about.st_mode)
        file.write(change.new.encode(change.encoding))
        file.flush()
        os.fsync(file.fileno())


def _is_as_read(change: FileChange, target: Path) -> bool:
    if change.old is None:
        return not target.exists()
    return target.is_file() and target.read_bytes() == change.old.encode(change.encoding)
