"""The manifest rules."""

from ..rule import Rule
from .accidental_kind import AccidentalKind
from .duplicate_key import DuplicateKey
from .ineffective_key import IneffectiveKey
from .invalid_dependency import InvalidDependency
from .invalid_env_name import InvalidEnvName
from .invalid_hermes_requirement import InvalidHermesRequirement
from .invalid_manifest import InvalidManifest
from .invalid_manifest_value import InvalidManifestValue
from .invalid_plugin_name import InvalidPluginName
from .malformed_declarations import MalformedDeclarations
from .misplaced_declarations import MisplacedDeclarations
from .missing_manifest_field import MissingManifestField
from .non_string_key import NonStringKey
from .repeated_declaration import RepeatedDeclaration
from .unbounded_dependency import UnboundedDependency
from .unenforced_version_range import UnenforcedVersionRange
from .unknown_capability import UnknownCapability
from .unknown_kind import UnknownKind
from .unknown_setting_type import UnknownSettingType
from .unmet_hermes_requirement import UnmetHermesRequirement
from .unquoted_version import UnquotedVersion
from .unsupported_manifest_version import UnsupportedManifestVersion
from .wrapped_config_schema import WrappedConfigSchema

RULES: tuple[Rule, ...] = (
    InvalidManifest(),
    NonStringKey(),
    DuplicateKey(),
    MissingManifestField(),
    InvalidPluginName(),
    MalformedDeclarations(),
    InvalidManifestValue(),
    InvalidEnvName(),
    UnquotedVersion(),
    UnknownKind(),
    AccidentalKind(),
    MisplacedDeclarations(),
    RepeatedDeclaration(),
    IneffectiveKey(),
    UnsupportedManifestVersion(),
    InvalidHermesRequirement(),
    UnmetHermesRequirement(),
    WrappedConfigSchema(),
    UnknownSettingType(),
    UnknownCapability(),
    InvalidDependency(),
    UnboundedDependency(),
    UnenforcedVersionRange(),
)
