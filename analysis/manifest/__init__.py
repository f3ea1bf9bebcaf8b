"""Reading `plugin.yaml`. Changes to it are in `edits`, and its JSON Schema is in `schema`."""

from .manifest import DECLARING_KEYS, MISPLACED_KEYS, Declared, Fault, Manifest, Route
from .reader import read_manifest

__all__ = ["DECLARING_KEYS", "MISPLACED_KEYS", "Declared", "Fault", "Manifest", "Route", "read_manifest"]
