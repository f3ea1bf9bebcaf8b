"""The few of Hermes's modules that most plugins import."""

from __future__ import annotations

import json
import os
import sys
from collections import defaultdict
from enum import Enum
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from .absent import Partial, unusable
from .signatures import base_class

_NAMED_ONLY = {
    "agent.image_gen_provider": "error_response normalize_reference_images resolve_aspect_ratio save_b64_image "
    "save_url_image success_response",
    "agent.video_gen_provider": "error_response save_b64_video save_bytes_video success_response",
    "gateway.config": "HomeChannel Platform PlatformConfig",
    "gateway.platforms.base": "MessageEvent ProcessingOutcome SendResult cache_audio_from_bytes cache_audio_from_url "
    "cache_document_from_bytes cache_image_from_bytes cache_image_from_url cache_media_bytes cache_video_from_bytes "
    "classify_send_error merge_pending_message_event resolve_proxy_url utf16_len SUPPORTED_DOCUMENT_TYPES",
    "gateway.platforms.helpers": "MessageDeduplicator ThreadParticipationTracker redact_phone strip_markdown",
    "gateway.session": "SessionSource build_session_key",
    "hermes_cli.colors": "Colors color",
    "hermes_cli.config": "save_config save_env_value",
    "hermes_cli.dashboard_auth": "InvalidCodeError InvalidCredentialsError LoginStart ProviderError "
    "RefreshExpiredError Session TokenPrincipal",
    "utils": "atomic_json_write atomic_replace env_bool env_float env_int",
}
"""What plugins import at once and use only later."""

_MESSAGE_TYPES = ("text", "location", "photo", "video", "audio", "voice", "document", "sticker", "command")


class ProviderProfile(Partial):
    def __init__(self, name: str, **fields: Any) -> None:
        super().__init__("ProviderProfile", name=name, **fields)


class Modules:
    """An importer that answers for Hermes's top-level names before any other."""

    def __init__(self, facts: dict[str, Any], context_class: type) -> None:
        self._names: defaultdict[str, dict[str, Any]] = defaultdict(dict, _helpers())
        self._names["hermes_cli"]["__version__"] = facts["version"]
        self._names["hermes_cli.plugins"] = {"PluginContext": context_class, "VALID_HOOKS": set(facts["hooks"])}
        self._names[facts["bundled_in"]] = {}
        for module, names in _NAMED_ONLY.items():
            self._names[module] |= {name: unusable(f"{module}.{name}") for name in names.split()}
        self.bases = {dotted: base_class(dotted, members) for dotted, members in facts["base_classes"].items()}
        for dotted, base in self.bases.items():
            module, _, name = dotted.rpartition(".")
            self._names[module][name] = base
        self._names["hermes_cli.dashboard_auth"] |= self._names["hermes_cli.dashboard_auth.base"]
        sys.meta_path.insert(0, self)

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        known = any(f"{module}.".startswith(f"{fullname}.") for module in self._names)
        return ModuleSpec(fullname, self, is_package=True) if known else None  # pyright: ignore[reportArgumentType]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(self._names.get(module.__name__, {}))


def _helpers() -> dict[str, dict[str, Any]]:
    def get_hermes_home() -> Path:
        return Path(os.environ["HERMES_HOME"])

    def load_config() -> dict[str, Any]:
        # Hermes's would hold the user's settings. Looking for the file lets the doctor see that they were wanted.
        os.path.exists(get_hermes_home() / "config.yaml")
        return {}

    def cfg_get(cfg: Any, *keys: str, default: Any = None) -> Any:
        try:
            for key in keys:
                cfg = cfg[key]
        except (LookupError, TypeError):
            return default
        return cfg

    def is_truthy_value(value: object, default: bool = False) -> bool:
        if isinstance(value, str):
            return value.strip().lower() in ("1", "true", "yes", "on")
        return default if value is None else bool(value)

    def tool_result(data: object = None, **fields: Any) -> str:
        return json.dumps(fields if data is None else data, ensure_ascii=False)

    return {
        "agent.image_gen_provider": {"DEFAULT_ASPECT_RATIO": "landscape"},
        "gateway.platforms.base": {"MessageType": Enum("MessageType", {name.upper(): name for name in _MESSAGE_TYPES})},
        "hermes_cli.config": {
            "cfg_get": cfg_get,
            "get_env_value": lambda key: os.environ.get(key),
            "get_hermes_home": get_hermes_home,
            "load_config": load_config,
        },
        "hermes_constants": {"get_hermes_home": get_hermes_home, "display_hermes_home": lambda: "~/.hermes"},
        "providers": {"register_provider": lambda profile: None},
        "providers.base": {"ProviderProfile": ProviderProfile, "OMIT_TEMPERATURE": object()},
        "tools.registry": {
            "registry": Partial("tools.registry.registry", register=lambda *_, **__: None),
            "tool_error": lambda message, **fields: tool_result(error=str(message), **fields),
            "tool_result": tool_result,
        },
        "utils": {
            "env_var_enabled": lambda name, default="": is_truthy_value(os.environ.get(name, default)),
            "is_truthy_value": is_truthy_value,
        },
    }
