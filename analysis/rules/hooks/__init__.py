"""Hook and middleware callbacks: what they take, read and return."""

from ..rule import Rule
from .async_callback import AsyncCallback
from .callback_without_kwargs import CallbackWithoutKwargs
from .ignored_callback_result import IgnoredCallbackResult
from .raise_does_not_block import RaiseDoesNotBlock
from .uncallable_callback import UncallableCallback
from .unknown_callback_parameter import UnknownCallbackParameter
from .unknown_payload_key import UnknownPayloadKey

RULES: tuple[Rule, ...] = (
    AsyncCallback(),
    CallbackWithoutKwargs(),
    IgnoredCallbackResult(),
    RaiseDoesNotBlock(),
    UncallableCallback(),
    UnknownCallbackParameter(),
    UnknownPayloadKey(),
)
