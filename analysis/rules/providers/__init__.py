"""Providers and platform adapters: their classes, and the loaders that find them."""

from ..rule import Rule
from .exclusive_without_loader import ExclusiveWithoutLoader
from .incompatible_override import IncompatibleOverride
from .missing_abstract_member import MissingAbstractMember
from .missing_provider_marker import MissingProviderMarker
from .not_a_provider import NotAProvider
from .script_runs_on_load import ScriptRunsOnLoad
from .unknown_profile_field import UnknownProfileField
from .unregistered_profile import UnregisteredProfile
from .wrong_constructor_arguments import WrongConstructorArguments

RULES: tuple[Rule, ...] = (
    ExclusiveWithoutLoader(),
    IncompatibleOverride(),
    MissingAbstractMember(),
    MissingProviderMarker(),
    NotAProvider(),
    ScriptRunsOnLoad(),
    UnknownProfileField(),
    UnregisteredProfile(),
    WrongConstructorArguments(),
)
