"""Which constant keys a callback reads from the dict it is given, also in the helpers that it hands the dict to."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from ..values import BY_KEYWORD, Const, Passing, Value
from .bodies import Body
from .frames import MAX_DEPTH, Frame
from .literals import UNKNOWN
from .recall import recall
from .signatures import Call, Signature, signatures
from .usages import Getter, Handoff, Usage, usage

if TYPE_CHECKING:
    from ..analysis import Analysis

_KEEPS = re.compile(r"append|add|put|update|write|log|send|emit|record|dump")


class Reach(NamedTuple):
    """Everywhere that one callback's dict goes."""

    usages: dict[Usage, Usage | None]
    """Each with the one that hands it the dict."""
    added: set[str | None]
    """The keys that the plugin's own calls put in on the way. None stands for any."""
    unpacked_into: list[Signature]
    """The functions that get the dict, and nothing else, as their keywords: `search(**args)`."""

    def supplies(self, key: str) -> bool:
        return not self.added.isdisjoint((key, None)) or any(each.stores(key) for each in self.usages)


def argument_reach(analysis: Analysis, value: Value | None, call: Call) -> Reach:
    """Every use of a call's first positional argument."""
    return _reach(analysis, value, call, Handoff((), 0, None, ""))


def keyword_reach(analysis: Analysis, value: Value | None, call: Call) -> Reach:
    """Every use of the `**kwargs` that collects a call's keywords."""
    return _reach(analysis, value, call, Handoff((), 0, None, "**"))


def _reach(analysis: Analysis, value: Value | None, call: Call, arrival: Handoff) -> Reach:
    # One dispatcher that is bound to each tool's name in turn is followed once: a constant leads nowhere.
    first = tuple(
        each._replace(positional=tuple(UNKNOWN if isinstance(given, Const) else given for given in each.positional))
        for each in signatures(analysis, value)
    )
    pending = [(Frame(signature, call), arrival, 0, None) for signature in first]
    return recall(analysis).shared((first, call, arrival), lambda: _trace(analysis, [*pending]), Reach({}, set(), []))


def _trace(analysis: Analysis, pending: list[tuple[Frame, Handoff, int, Usage | None]]) -> Reach:
    found: dict[Usage, Usage | None] = {}
    added: set[str | None] = set()
    unpacked_into: list[Signature] = []
    seen: set[tuple[Signature, str]] = set()
    while pending:
        frame, arrival, depth, giver = pending.pop()
        body, (name, index) = recall(analysis).read(frame.signature.function), _receiver(frame, arrival)
        if body is None or name is None or depth > MAX_DEPTH or (frame.signature, name) in seen:
            continue
        seen.add((frame.signature, name))
        used = _usage(analysis, frame, body, name)
        if index is None:
            found.setdefault(used, giver)
            giver = used
        if used.added or arrival.star == "**":
            added.update(used.added, dict(frame.signature.keywords))
        for handoff in used.handoffs:
            if (handoff.star == "*") == (index is not None):
                onward = handoff._replace(position=handoff.position + index) if index else handoff
                callees = signatures(analysis, frame.resolve(analysis, handoff.callee))
                if handoff.discarded and not callees and _may_fill(handoff):
                    added.add(None)
                if handoff.star == "**" and handoff.position == 0:
                    unpacked_into += callees
                pending += [(Frame(signature), onward, depth + 1, giver) for signature in callees]
    return Reach(found, added, unpacked_into)


def _may_fill(unknown: Handoff) -> bool:
    """Methods such as `append` and `put` only keep what they are given."""
    return len(unknown.callee) == 1 or not _KEEPS.search(unknown.callee[-1])


def _usage(analysis: Analysis, frame: Frame, body: Body, name: str) -> Usage:
    """With the keys that only the function's surroundings can tell."""
    plain = usage(body, name)
    named = ((each, frame.constant(analysis, tuple(each.split(".")))) for each in plain.key_names)
    constants = tuple((each, key) for each, key in named if key)
    labelled = {handoff.callee: handoff for handoff in plain.handoffs if handoff.label and not handoff.star}
    getters = tuple(filter(None, (_getter(analysis, frame, handoff) for handoff in labelled.values())))
    return usage(body, name, constants, getters) if constants or getters else plain


def _getter(analysis: Analysis, frame: Frame, handoff: Handoff) -> Getter | None:
    """The callee, if all that it does with the dict is to read the key that it is told: `text_of(args, "name")`."""
    callees = signatures(analysis, frame.resolve(analysis, handoff.callee))
    if len(callees) != 1 or handoff.label is None or handoff.label[0] >= len(callees[0].slots):
        return None
    body, (name, _) = recall(analysis).read(callees[0].function), _receiver(Frame(callees[0]), handoff)
    if body is None or name is None or body.bindings(key := callees[0].slots[handoff.label[0]].name):
        return None
    used = usage(body, name, ((key, key),))
    if [*used.keys] != [key] or [*used.key_names] != [key] or used.handoffs or used.stores(key):
        return None
    reads = used.reads(key)
    lines = {read.site.line for read in reads}
    has_other_source = any(read.alternatives for read in reads) or any(
        line not in lines and f"{{{key}" not in line.text and line.keyword != "raise" for line in body.mentions(key)
    )
    if has_other_source or not any(f"[{key}]" in line.text or f"({key}" in line.text for line in lines):
        return None
    return handoff.callee, any(read.raises for read in reads)


def _receiver(frame: Frame, arrival: Handoff) -> tuple[str | None, int | None]:
    """The parameter that an argument arrives in, and its index if that is `*args`."""
    signature = frame.signature
    if arrival.star == "**":
        return signature.collector(Passing.VAR_KEYWORD), None
    if arrival.keyword:
        named = [each.name for each in signature.function.parameters if each.passing in BY_KEYWORD]
        return arrival.keyword if arrival.keyword in named else None, None
    slots = signature.slots
    if arrival.position < len(slots):
        return slots[arrival.position].name, None
    return signature.collector(Passing.VAR_POSITIONAL), frame.collected(arrival.position)
