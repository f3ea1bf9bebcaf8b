"""What there is to say about each thing in the contract. Completion and hover show the same cards."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..callables.schemas import NotJson, plain
from ..contract import Availability, Hook, Member, PayloadKey, Target
from ..contract.calls import written_parameters
from ..registrations import Registration
from ..values import text_of

_MOST_LINES = 300


class Code(NamedTuple):
    text: str
    language: str = "python"


Card = Sequence[str | Code]
"""Paragraphs of plain text and blocks of code. None of it is markup."""


def dated(availability: Availability, target: Target) -> list[str]:
    if availability.first is None:
        return []
    return [
        f"Available {availability}." + (f" Hermes {target.version} lacks it." if target.lacks(availability) else "")
    ]


def member_signature(member: Member) -> str:
    parameters = f"({', '.join(written_parameters(member.parameters))})" if member.kind == "method" else ""
    return f"ctx.{member.name}{parameters}"


def member_card(member: Member, target: Target) -> Card:
    return [Code(member_signature(member)), member.doc, *dated(member.availability, target)]


def payload(hook: Hook, target: Target) -> list[PayloadKey]:
    """The keys that the target may pass."""
    return [key for key in hook.payload.values() if not target.lacks(key.availability)]


def hook_summary(hook: Hook, target: Target) -> Card:
    return [hook.doc, hook.returns, *(dated(hook.availability, target) or ["Available in every Hermes."])]


def hook_card(hook: Hook, target: Target) -> Card:
    rows = [
        f"    {key.name}: {key.type}{'' if key.always else ' = ...'},  # {key.doc}" for key in payload(hook, target)
    ]
    signature = [Code("\n".join([f"def {hook.name}(", *rows, "    **kwargs,", ")"]))] if hook.described else []
    return [*hook_summary(hook, target), *signature]


def payload_card(key: PayloadKey, target: Target) -> Card:
    rarely = [] if key.always else ["Hermes does not always pass it, so give it a default."]
    return [Code(f"{key.name}: {key.type}"), key.doc, *rarely, *dated(key.availability, target)]


def tool_card(tool: Registration) -> Card:
    schema, toolset = tool.value("schema"), text_of(tool.value("toolset"))
    data = plain(schema) if schema else None
    title = f"Tool '{tool.name}'" + (f" in the toolset '{toolset}'" if toolset else "")
    if not isinstance(data, dict):
        return [f"{title}. Its schema is not known until the plugin runs."]
    function = {"name": tool.name, **data} | {"name": tool.name}
    return [f"{title}, as the model will see it:", data_block({"type": "function", "function": function})]


def data_block(data: Any) -> Code:
    lines = json.dumps(_shown(data), indent=2, ensure_ascii=False, default=str).split("\n")
    return Code("\n".join(lines if len(lines) <= _MOST_LINES else [*lines[:_MOST_LINES], "…"]), "json")


def _shown(data: Any) -> Any:
    """Plain data, with an ellipsis for what is unknown."""
    if isinstance(data, dict):
        return {str(_shown(key)): _shown(value) for key, value in data.items()}
    if isinstance(data, NotJson):
        return f"<{data.description}>"
    return [_shown(item) for item in data] if isinstance(data, list) else "…" if data is ... else data
