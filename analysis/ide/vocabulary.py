"""The words that can fill a slot, each with its card."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from ..analysis import Analysis
from ..callables.schemas import plain
from ..contract import Availability
from ..manifest import Route
from ..manifest.schema import manifest_schema
from ..rules.context.uses import reach, reduced_context
from ..values import Passing
from . import cards
from .cards import Card, Code
from .slots import Role, Slot


class Word(NamedTuple):
    text: str
    card: Callable[[], Card]
    detail: str = ""
    availability: Availability = Availability()


def vocabulary(analysis: Analysis, slot: Slot) -> Iterator[Word]:
    return _BY_ROLE[slot.role](analysis, slot)


def schema_at(analysis: Analysis, route: Route) -> Mapping[str, Any]:
    """The JSON Schema of the manifest's value at a route."""
    schema = manifest_schema(analysis.contract)
    for step in route:
        inner = schema.get("items") if step == 0 else schema.get("properties", {}).get(step)
        inner = schema.get("additionalProperties") if inner is None and step != 0 else inner
        schema = inner if isinstance(inner, dict) else {}
    return schema


def _tools(analysis: Analysis, slot: Slot) -> Iterator[Word]:
    for tool in {found.name: found for found in analysis.registered("tool")}.values():
        if tool.name:
            yield Word(tool.name, partial(cards.tool_card, tool), "registered")
    if slot.member and slot.member.name == "dispatch_tool":
        for name in sorted(analysis.contract.builtin_names(analysis.target.version).tools):
            yield Word(name, lambda: ["One of Hermes's own tools."], "built in")


def _hooks(analysis: Analysis, slot: Slot) -> Iterator[Word]:
    registered = {found.name for found in analysis.registered(slot.role)}
    for name, hook in (analysis.contract.hooks if slot.role is Role.HOOK else analysis.contract.middleware).items():
        detail = "registered" if name in registered else ""
        yield Word(name, partial(cards.hook_card, hook, analysis.target), detail, hook.availability)


def _settings(analysis: Analysis, slot: Slot) -> Iterator[Word]:
    settings = analysis.manifest.data.get("config_schema") if analysis.manifest else None
    for name, entry in settings.items() if isinstance(settings, dict) and not slot.route else ():
        if isinstance(name, str) and isinstance(entry, dict):
            yield Word(name, partial(_setting_card, name, entry), str(entry.get("type") or ""))


def _setting_card(name: str, entry: dict[Any, Any]) -> Card:
    reminder = ["get_config() does not apply this default: pass it again."] if "default" in entry else []
    return [f"Setting '{name}'", cards.data_block(entry), *reminder]


def _capabilities(analysis: Analysis, slot: Slot) -> Iterator[Word]:
    for name, availability in analysis.contract.capabilities.items():
        card = ["A privilege that the user is asked to grant.", *cards.dated(availability, analysis.target)]
        yield Word(name, card.copy, "", availability)


def _members(analysis: Analysis, slot: Slot) -> Iterator[Word]:
    reduced = reduced_context(analysis)
    for name, member in analysis.contract.members.items():
        card = partial(cards.member_card, member, analysis.target)
        if reduced is None:
            yield Word(name, card, "", member.availability)
        elif since := reach(reduced, name):
            later = max(since, member.availability, key=lambda each: each.first or ())
            yield Word(name, card, "", since if name in reduced.works else later)


def _keywords(analysis: Analysis, slot: Slot) -> Iterator[Word]:
    assert slot.member is not None
    collectors = (Passing.VAR_POSITIONAL, Passing.VAR_KEYWORD)
    named = {each.name: each for each in slot.member.parameters if each.passing not in collectors}
    card = partial(cards.member_card, slot.member, analysis.target)
    for name, parameter in named.items():
        yield Word(name, card, "required" if parameter.required else f"= {parameter.default}", parameter.availability)
    if slot.member.name == "register_platform":
        for name, availability in analysis.contract.platform_fields.items():
            if name not in named:
                yield Word(name, card, "", availability)


def _payload(analysis: Analysis, slot: Slot) -> Iterator[Word]:
    for name, key in {name: key for hook in slot.hooks for name, key in hook.payload.items()}.items():
        yield Word(name, partial(cards.payload_card, key, analysis.target), key.type, key.availability)


def _arguments(analysis: Analysis, slot: Slot) -> Iterator[Word]:
    words = {}
    for tool in slot.tools:
        schema = tool.value("schema")
        parameters = _dict_at(plain(schema) if schema else None, "parameters")
        required = parameters.get("required")
        for name, entry in _dict_at(parameters, "properties").items():
            if isinstance(name, str):
                need = "required" if isinstance(required, list) and name in required else "optional"
                words[name] = Word(name, partial(_argument_card, tool.name, name, need, entry), need)
    return iter(words.values())


def _argument_card(tool: str | None, name: str, need: str, entry: Any) -> Card:
    return [f"{need.capitalize()} argument '{name}' of the tool '{tool}'", cards.data_block(entry)]


def _dict_at(data: Any, key: str) -> dict[Any, Any]:
    return found if isinstance(data, dict) and isinstance(found := data.get(key), dict) else {}


def _manifest_keys(analysis: Analysis, slot: Slot) -> Iterator[Word]:
    for name, schema in schema_at(analysis, slot.route).get("properties", {}).items():
        key = None if slot.route else analysis.contract.manifest_keys.get(name)
        availability = key.availability if key else Availability()
        types = schema.get("type", ())
        detail = " or ".join(each for each in ([types] if isinstance(types, str) else types) if each != "null")
        card = [
            Code(f"{name}: {detail}", "yaml"),
            schema.get("description", ""),
            *cards.dated(availability, analysis.target),
        ]
        yield Word(name, card.copy, detail, availability)


def _manifest_values(analysis: Analysis, slot: Slot) -> Iterator[Word]:
    contract, route = analysis.contract, list(slot.route)
    if route == ["kind"]:
        yield from (Word(name, [meaning].copy) for name, meaning in contract.kinds.items())
    elif route == ["requires_hermes"]:
        yield Word(f">={analysis.target.version}", list, "the target")
    elif route[::2] == ["config_schema", "type"]:
        yield from (Word(name, list, "", availability) for name, availability in contract.setting_types.items())
    elif "boolean" in schema_at(analysis, route).get("type", ()) or route[1:] in ([0, "secret"], [0, "password"]):
        yield from (Word(name, list) for name in ("true", "false"))


_BY_ROLE: dict[Role, Callable[[Analysis, Slot], Iterator[Word]]] = {
    Role.TOOL: _tools,
    Role.HOOK: _hooks,
    Role.MIDDLEWARE: _hooks,
    Role.SETTING: _settings,
    Role.CAPABILITY: _capabilities,
    Role.MEMBER: _members,
    Role.KEYWORD: _keywords,
    Role.PARAMETER: _payload,
    Role.PAYLOAD_KEY: _payload,
    Role.ARGUMENT: _arguments,
    Role.MANIFEST_KEY: _manifest_keys,
    Role.MANIFEST_VALUE: _manifest_values,
}
