"""What a plugin does with `ctx`: its members, their arguments and the names that they are given."""

from ..rule import Rule
from .builtin_tool_name import BuiltinToolName
from .duplicate_registration import DuplicateRegistration
from .invalid_ctx_argument import InvalidCtxArgument
from .missing_skill_file import MissingSkillFile
from .reserved_name import ReservedName
from .string_skill_path import StringSkillPath
from .task_without_loop import TaskWithoutLoop
from .too_new_ctx_member import TooNewCtxMember
from .unavailable_to_provider import UnavailableToProvider
from .underscore_in_command import UnderscoreInCommand
from .ungranted_override import UngrantedOverride
from .unknown_ctx_member import UnknownCtxMember
from .unusable_callback import UnusableCallback
from .wrong_ctx_arguments import WrongCtxArguments

RULES: tuple[Rule, ...] = (
    BuiltinToolName(),
    DuplicateRegistration(),
    InvalidCtxArgument(),
    MissingSkillFile(),
    ReservedName(),
    StringSkillPath(),
    TaskWithoutLoop(),
    TooNewCtxMember(),
    UnavailableToProvider(),
    UnderscoreInCommand(),
    UngrantedOverride(),
    UnknownCtxMember(),
    UnusableCallback(),
    WrongCtxArguments(),
)
