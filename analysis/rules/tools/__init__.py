"""Tools: their handlers, schemas and names."""

from ..rule import Rule
from .argument_as_keyword import ArgumentAsKeyword
from .argument_not_in_schema import ArgumentNotInSchema
from .async_handler_not_flagged import AsyncHandlerNotFlagged
from .broken_check_fn import BrokenCheckFn
from .handler_without_kwargs import HandlerWithoutKwargs
from .invalid_schema import InvalidSchema
from .invalid_tool_name import InvalidToolName
from .misplaced_parameters import MisplacedParameters
from .missing_tool_description import MissingToolDescription
from .non_string_result import NonStringResult
from .sync_handler_flagged_async import SyncHandlerFlaggedAsync
from .uncallable_handler import UncallableHandler
from .unknown_required_argument import UnknownRequiredArgument
from .wrapped_schema import WrappedSchema
from .wrong_handler_parameters import WrongHandlerParameters

RULES: tuple[Rule, ...] = (
    ArgumentAsKeyword(),
    ArgumentNotInSchema(),
    AsyncHandlerNotFlagged(),
    BrokenCheckFn(),
    HandlerWithoutKwargs(),
    InvalidSchema(),
    InvalidToolName(),
    MisplacedParameters(),
    MissingToolDescription(),
    NonStringResult(),
    SyncHandlerFlaggedAsync(),
    UncallableHandler(),
    UnknownRequiredArgument(),
    WrappedSchema(),
    WrongHandlerParameters(),
)
