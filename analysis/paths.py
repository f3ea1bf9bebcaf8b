"""pathlib's steps, remembered. A path that is the same object each time is also hashed and compared at once."""

from functools import lru_cache
from pathlib import Path


@lru_cache(maxsize=8192)
def child_of(folder: Path, name: str) -> Path:
    return folder / name


@lru_cache(maxsize=8192)
def parent_of(path: Path) -> Path:
    return path.parent
