"""The signature of the `ctx` method that is being called, or of the hook whose callback is being written."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..analysis import Analysis
from ..contract import Hook
from ..contract.calls import written_parameters
from ..text import Document
from . import cards
from .cards import Card
from .holders import ContextCall, context_call
from .slots import Role, cursor_at, slot_at


class SignatureHelp(NamedTuple):
    name: str
    parameters: Sequence[tuple[str, str]]
    """Each as it is written, with its meaning where that is known."""
    active: int | None
    card: Card


def signature_help(analysis: Analysis, document: Document, offset: int) -> SignatureHelp | None:
    cursor = cursor_at(analysis, document, offset)
    if cursor is None:
        return None
    slot = slot_at(analysis, document, offset)
    if slot and slot.role is Role.PARAMETER:
        return _of_hook(analysis, slot.hooks[0], slot.span.text)
    # The innermost call is the one that the user is in, whether or not it is ours.
    bracket = next((each for each in reversed(cursor.brackets) if each.opening.text == "(" and each.subject), None)
    call = context_call(analysis, cursor, bracket) if bracket else None
    return _of_call(analysis, call) if call else None


def _of_call(analysis: Analysis, call: ContextCall) -> SignatureHelp:
    member, target = call.member, analysis.target
    written = written_parameters(each for each in member.parameters if not target.lacks(each.availability))
    names = [text.partition("=")[0] for text in written]
    active = names.index(call.parameter) if call.parameter in names else None
    if active is None and call.parameter and names and names[-1].startswith("**"):
        active = len(names) - 1
    card = [member.doc, *cards.dated(member.availability, target)]
    return SignatureHelp(f"ctx.{member.name}", [(text, "") for text in written], active, card)


def _of_hook(analysis: Analysis, hook: Hook, typed: str) -> SignatureHelp:
    keys = cards.payload(hook, analysis.target)
    parameters = [(f"{key.name}: {key.type}", key.doc) for key in keys]
    active = next((index for index, key in enumerate(keys) if typed and key.name.startswith(typed)), None)
    return SignatureHelp(hook.name, [*parameters, ("**kwargs", "")], active, cards.hook_summary(hook, analysis.target))
