"""What the server keeps for the user, outside any workspace: rule pages, and answers to its questions."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from ...analysis.rules import RULES
from ...analysis.rules.reference import explain
from ...runtime.user_folders import user_folder


@cache
def explanation_uri(rule: str) -> str | None:
    """A page on disk, so that the link works offline. None where it cannot be written."""
    if rule not in RULES:
        return None
    page = user_folder("XDG_CACHE_HOME", ".cache") / "rules" / f"{rule}.md"
    return page.as_uri() if _write(page, explain(RULES[rule])) else None


def remembered_answer(subject: str) -> bool | None:
    with suppress(OSError):
        return _answer_file(subject).read_bytes().startswith(b"yes\n")
    return None


def remember_answer(subject: str, answer: bool) -> None:
    _write(_answer_file(subject), f"{'yes' if answer else 'no'}\n{subject}\n")


def _answer_file(subject: str) -> Path:
    return user_folder("XDG_STATE_HOME", ".local/state") / "consent" / hashlib.sha256(os.fsencode(subject)).hexdigest()


def _write(path: Path, text: str) -> bool:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="replace")
    except OSError:
        return False
    return True
