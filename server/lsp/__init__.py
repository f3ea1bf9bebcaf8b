"""The language server."""

from .main import serve

__all__ = ["serve"]
