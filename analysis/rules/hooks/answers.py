"""Judge what a callback returns against the answers on which its hook acts."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from ...callables import described, quoted, type_of
from ...contract import Hook, ReturnShape, Target, Version
from ...findings import Severity
from ...python.line import Line, dotted_name
from ...values import Const, Either, Mapping, Sequence, Value, text_of

REFUSALS = ("block", "blocked", "deny", "denied", "reject", "cancel", "abort", "veto", "stop", "skip")
"""Words that stop something, as a key or as the value of one of the `SELECTORS`."""
PERMISSIONS = ("allow", "allowed", "continue", "proceed", "pass", "ok", "none", "noop")
SELECTORS = ("action", "decision", "permissionDecision", "behavior", "verdict")
TEXTS = ("message", "reason", "error", "context", "system_prompt", "additional_context", "additionalContext")

_INSTEAD = {
    "post_tool_call": "transform_tool_result",
    "post_llm_call": "transform_llm_output",
    "on_session_start": "pre_llm_call",
    "pre_api_request": "pre_llm_call",
}


class Objection(NamedTuple):
    reason: str
    """Completes "Hook 'name' ..."."""
    severity: Severity = Severity.WARNING
    needs: Version | None = None
    """The Hermes that would act on the answer."""


def choices(value: Value) -> list[Value]:
    """An answer for each refusal that it may choose, as in `"block" if risky else "allow"`."""
    if isinstance(value, Mapping):
        for key, entry in value.entries.items():
            if key in SELECTORS and isinstance(entry.value, Either):
                refusals = (word for word in entry.value.options if str(text_of(word)).lower() in REFUSALS)
                chosen = (value.entries | {key: entry._replace(value=word)} for word in refusals)
                return [Mapping(entries, value.site, open=value.open) for entries in chosen]
    return [value]


def objection(hook: Hook, target: Target, value: Value, line: Line, *, direct: bool) -> Objection | None:
    """Why an answer that means something has no effect. A value that is not `direct` is some helper's, passed on."""
    type, shapes = type_of(value), hook.shapes
    if any(shape.type == "any" for shape in shapes):
        reason = f"returns None, which {shapes[0].effect}. Return what next_call() gives"
        return Objection(reason) if type == "NoneType" else None
    if type is None or asks_nothing(hook, value) or not (direct or _is_directive(value)):
        return None
    if not shapes:
        instead = _INSTEAD.get(hook.name)
        meant = _is_directive(value) or (type == "str" and instead and (isinstance(value, Const) or _rewrites(line)))
        advice = f". To have an effect, return it from '{instead}'" if instead else ""
        return Objection(f"only observes, so Hermes ignores what it returns{advice}") if meant else None
    if all(shape.type != type for shape in shapes):
        return Objection(f"ignores {described(type)}{_ending(hook, target)}")
    return _judge_dict(hook, target, value) if isinstance(value, Mapping) else None


def _rewrites(returning: Line) -> bool:
    """Whether a text is made from the one that the hook shows, and so was meant to take its place."""
    return not returning.words.isdisjoint(("result", "assistant_response"))


def refuses(answer: Mapping) -> bool:
    """Whether a dict plainly says no, in whatever words."""
    said = {key: item.value for key, (_, item, _) in answer.entries.items() if isinstance(item, Const)}
    return (
        any(str(said.get(key)).lower() in REFUSALS for key in SELECTORS)
        or any(said.get(key) is True for key in REFUSALS)
        or any(said.get(key) is False for key in PERMISSIONS)
    )


def asks_nothing(hook: Hook, value: Value) -> bool:
    """Whether it is a way to say "carry on", which is what ignoring it comes to."""
    if isinstance(value, Const):
        if value.value is False:
            return hook.name != "pre_tool_call"
        return not value.value or value.value is True or str(value.value).lower() in PERMISSIONS
    if isinstance(value, Sequence):
        return not (value.items or value.open)
    if not isinstance(value, Mapping):
        return type_of(value) == "bool" and hook.name != "pre_tool_call"
    said = {key: item.value for key, (_, item, _) in value.entries.items() if isinstance(item, Const)}
    if refuses(value) or any(_selects(shape, value) for shape in hook.shapes if shape.when):
        return False
    return (
        not any(key not in said or said[key] for key in value.entries)
        or any(str(said[key]).lower() in PERMISSIONS for key in (*SELECTORS, "status") if key in said)
        or any(said.get(key) is True for key in PERMISSIONS)
        or any(said.get(key) is False for key in REFUSALS)
    )


def _is_directive(value: Value) -> bool:
    if not isinstance(value, Mapping):
        return False
    return refuses(value) or (len(value.entries) == 1 and any(key in value.entries for key in TEXTS[3:]))


def _judge_dict(hook: Hook, target: Target, answer: Mapping) -> Objection | None:
    shapes = [shape for shape in _shapes(hook) if shape.type == "dict"]
    selectors = {key for shape in shapes for key in shape.when}
    if any(not isinstance(answer.get(key) or Const(None), Const) for key in selectors):
        return None
    faults = []
    for shape in shapes:
        if _selects(shape, answer):
            fault = _incomplete(hook, target, shape, answer)
            if fault is None:
                return None
            faults.append(fault)
    if faults:
        return faults[0]
    if answer.open and not selectors & answer.entries.keys():
        copied = _copied(hook, answer)
        return Objection(f"ignores a changed copy of '{copied}'{_ending(hook, target)}") if copied else None
    chosen = next((key for key in answer.entries if key in selectors), None)
    keys = quoted(str(key) for key in list(answer.entries)[:4])
    what = f"{chosen} {text_of(answer.get(chosen))!r}" if chosen else f"a dict with {keys}"
    return Objection(f"ignores {what}{_ending(hook, target)}")


def _copied(hook: Hook, answer: Mapping) -> str | None:
    """The part of the payload that an answer is made from, as in `{**args, "safe": True}`."""
    match answer.site and answer.site.node:
        case cst.Dict(elements=[cst.StarredDictElement(value=first), *others]) if len(others) == len(answer.entries):
            name = dotted_name(first)
            return name if name in ("args", "request") and name in hook.payload else None
    return None


def _shapes(hook: Hook) -> list[ReturnShape]:
    if hook.name != "pre_verify":
        return [*hook.shapes]
    # This hook takes any mixture of its two spellings.
    return [
        first._replace(when={key: word}, required=third.required)
        for first in hook.shapes
        for second in hook.shapes
        for third in hook.shapes
        for key, word in zip(first.when, second.when.values(), strict=True)
    ]


def _selects(shape: ReturnShape, answer: Mapping) -> bool:
    if shape.when:
        return all(text_of(answer.get(key)) == word for key, word in shape.when.items())
    return any(key in answer.entries for key in shape.required or shape.optional)


def _incomplete(hook: Hook, target: Target, shape: ReturnShape, answer: Mapping) -> Objection | None:
    chosen = "".join(f"{key} '{word}'" for key, word in shape.when.items())
    for key, type in shape.required.items() if shape.when else ():
        item = answer.get(key)
        empty = isinstance(item, Const) and not item.value and key != "text"
        if not answer.open and (item is None or empty or type_of(item) not in (None, type)):
            return Objection(f"ignores {chosen} unless '{key}' is {described(type)} with something in it{_loss(hook)}")
    shortfall = target.shortfall(shape.availability, Severity.WARNING)
    if shortfall and hook.availability.present(shortfall.version):
        return Objection(f"ignores {chosen} on {shortfall.where}{_loss(hook)}", shortfall.severity, shortfall.needs)
    return None


def _loss(hook: Hook) -> str:
    if hook.name == "pre_tool_call":
        return ", so the call goes ahead as it is"
    return ", so the model never sees it" if hook.name == "pre_llm_call" else ", so nothing changes"


def _ending(hook: Hook, target: Target) -> str:
    usable = [shape for shape in hook.shapes if not target.lacks(shape.availability)] or hook.shapes
    return f"{_loss(hook)}. It acts on {' or '.join(map(_spelled, usable))}"


def _spelled(shape: ReturnShape) -> str:
    if shape.type != "dict":
        return described(shape.type)
    open_keys = shape.required or ({} if shape.when else shape.optional)
    entries = [*(f'"{key}": "{word}"' for key, word in shape.when.items()), *(f'"{key}": ...' for key in open_keys)]
    return f"{{{', '.join(entries)}}}"
