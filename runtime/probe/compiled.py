"""Compile a plugin's unchanged files while the worker is a spare. That is most of what loading a large one costs."""

from __future__ import annotations

from contextlib import suppress
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any


def compile_ahead(sources: dict[str, str]) -> None:
    """Nothing is run. An import gets the result only for the same path and the same bytes."""
    compile_now = SourceFileLoader.source_to_code
    ready: dict[tuple[str, bytes], CodeType] = {}
    for path, text in sources.items():
        # The import will meet the same fault, and report it.
        with suppress(Exception):
            ready[path, text.encode()] = compile(text.encode(), path, "exec", dont_inherit=True)

    def source_to_code(self: SourceFileLoader, data: Any, path: Any, *more: Any, **options: Any) -> CodeType:
        return ready.pop((path, data), None) or compile_now(self, data, path, *more, **options)

    SourceFileLoader.source_to_code = source_to_code  # pyright: ignore[reportAttributeAccessIssue]
