"""Confinement: what a run may read, the systems that enforce it, and the proof that one of them holds."""

from .access import Access, allow_list
from .systems import SANDBOXES, Bubblewrap, Landlock, Sandbox, SandboxExec, Unavailable, Unconfined

__all__ = [
    "SANDBOXES",
    "Access",
    "Bubblewrap",
    "Landlock",
    "Sandbox",
    "SandboxExec",
    "Unavailable",
    "Unconfined",
    "allow_list",
]
