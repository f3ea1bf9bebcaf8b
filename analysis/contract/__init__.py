"""Hermes's side of the plugin contract, as data, and the version that a plugin is judged against."""

from .contract import MARKER_WINDOW, Contract, marker_window
from .records import (
    BaseClass,
    BuiltinNames,
    Hook,
    ManifestKey,
    Member,
    Parameter,
    PayloadKey,
    ProviderContext,
    ReturnShape,
)
from .target import Origin, Shortfall, Target
from .versions import Availability, Clause, Version, read_clauses

__all__ = [
    "MARKER_WINDOW",
    "Availability",
    "BaseClass",
    "BuiltinNames",
    "Clause",
    "Contract",
    "Hook",
    "ManifestKey",
    "Member",
    "Origin",
    "Parameter",
    "PayloadKey",
    "ProviderContext",
    "ReturnShape",
    "Shortfall",
    "Target",
    "Version",
    "marker_window",
    "read_clauses",
]
