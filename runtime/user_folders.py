"""Where this program keeps files of its own for the user."""

from __future__ import annotations

import os
from pathlib import Path

from ..analysis.settings import NAME


def user_folder(variable: str, default: str) -> Path:
    """Under the folder that an XDG variable names. A relative one is ignored: it would lead into the workspace."""
    chosen = os.environ.get(variable, "")
    return (Path(chosen) if os.path.isabs(chosen) else Path.home() / default) / NAME
