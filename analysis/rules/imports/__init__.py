"""Imports that fail under Hermes's loader, and packaging that keeps a plugin from being found."""

from .bare_sibling_import import BareSiblingImport
from .entry_points import EntryPointNamesFunction, UnknownEntryPointGroup, UnresolvedEntryPoint
from .hardcoded_hermes_home import HardcodedHermesHome
from .missing_hermes_import import MissingHermesImport
from .posix_only_import import PosixOnlyImport
from .shadowed_hermes_module import ShadowedHermesModule
from .unresolved_import import UnresolvedImport

RULES = (
    BareSiblingImport(),
    UnresolvedImport(),
    ShadowedHermesModule(),
    MissingHermesImport(),
    EntryPointNamesFunction(),
    UnresolvedEntryPoint(),
    UnknownEntryPointGroup(),
    HardcodedHermesHome(),
    PosixOnlyImport(),
)
