"""Where the manifest's `provides_*` lists and `register` disagree, with each other or with Hermes."""

from .incomplete_analysis import IncompleteAnalysis
from .undeclared import UndeclaredHook, UndeclaredMiddleware, UndeclaredTool
from .unknown import UnknownHook, UnknownMiddleware
from .unregistered import UnregisteredHook, UnregisteredMiddleware, UnregisteredTool

RULES = (
    UndeclaredTool(),
    UndeclaredHook(),
    UndeclaredMiddleware(),
    UnregisteredTool(),
    UnregisteredHook(),
    UnregisteredMiddleware(),
    UnknownHook(),
    UnknownMiddleware(),
    IncompleteAnalysis(),
)
