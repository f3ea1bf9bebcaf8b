"""The files and the function without which Hermes cannot load a plugin at all."""

from .async_register import AsyncRegister
from .missing_init import MissingInit
from .missing_manifest import MissingManifest
from .missing_register import MissingRegister
from .syntax_error import PythonSyntaxError
from .uncallable_register import UncallableRegister
from .unreadable_file import UnreadableFile

RULES = (
    MissingManifest(),
    MissingInit(),
    MissingRegister(),
    AsyncRegister(),
    UncallableRegister(),
    PythonSyntaxError(),
    UnreadableFile(),
)
