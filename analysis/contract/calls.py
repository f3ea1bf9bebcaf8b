"""How Hermes calls what a plugin hands it, and which values the methods of `ctx` refuse.

A base class's signature does not say what an override must accept: Hermes passes some arguments by keyword, leaves
others out and adds some through `**kwargs`. So `data/calls.json` lists the calls themselves, under what is lost when
one fails, in the notation of members with three additions:

    send(chat_id, *, metadata)    what stands before `*` is passed by position, the rest by keyword
    sync_turn(*, messages=...)    a default marks an argument that only a signature with room for it is given
    either extract(urls)          awaited if it is a coroutine; `async` is always awaited, and the rest never
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from ..values import Passing
from .contract import Contract
from .notation import read_member
from .records import Member, Parameter


class HostCall(NamedTuple):
    shape: Member
    awaited: bool | None
    """None where both a coroutine and a plain result will do."""
    loss: str
    """What follows when the call fails, as a clause."""


class NameRule(NamedTuple):
    pattern: str
    demand: str
    """Completes "The argument ..."."""


@cache
def method_calls(contract: Contract, base_class: str) -> Mapping[str, Sequence[HostCall]]:
    """The calls that Hermes makes on an instance of a base class, by method."""
    return _read_calls(contract.part("calls")["methods"].get(base_class, {}))


def method_results(contract: Contract, base_class: str) -> Mapping[str, str]:
    """What Hermes needs some methods to return: `True`, `a string`, `a list` or `a SendResult`."""
    return contract.part("calls")["results"].get(base_class, {})


@cache
def callback_calls(contract: Contract, member: str) -> Mapping[str, Sequence[HostCall]]:
    """The calls that Hermes makes of the arguments of a `ctx` method, by parameter."""
    return _read_calls(contract.part("calls")["callbacks"].get(member, {}))


@cache
def name_rules(contract: Contract, member: str) -> Mapping[str, NameRule]:
    """By parameter, the strings that a `ctx` method accepts. It raises ValueError for any other."""
    return {
        place.partition(".")[2]: NameRule(*rule)
        for places, rule in contract.part("calls")["names"].items()
        for place in places.split()
        if place.partition(".")[0] == member
    }


def parts_of(contract: Contract, member: str) -> list[str]:
    """The public attributes of an object that `ctx` holds, as of the default target. Nothing if they are unknown."""
    return contract.part("calls")["parts"].get(member, "").split()


def number_range(contract: Contract, member: str, parameter: str) -> Sequence[int] | None:
    """The least and the greatest number that a `ctx` method accepts."""
    return contract.part("calls")["ranges"].get(f"{member}.{parameter}")


def reserved_provider_names(contract: Contract, kind: str) -> list[str]:
    return contract.part("calls")["reserved"].get(kind, "").split()


def written_parameters(parameters: Iterable[Parameter]) -> list[str]:
    """Parameters as Python writes them, with the `*` that goes before keyword-only ones."""
    written: list[str] = []
    for name, passing, _, default, _ in parameters:
        if passing is Passing.KEYWORD_ONLY and not any(text.startswith("*") for text in written):
            written.append("*")
        stars = {Passing.VAR_POSITIONAL: "*", Passing.VAR_KEYWORD: "**"}.get(passing, "")
        written.append(f"{stars}{name}={default}" if default else f"{stars}{name}")
    return written


def _read_calls(by_loss: Mapping[str, Sequence[str]]) -> dict[str, list[HostCall]]:
    calls: dict[str, list[HostCall]] = {}
    for loss, texts in by_loss.items():
        for text in texts:
            shape = read_member(text)
            awaited = None if text.startswith("either ") else shape.is_async
            calls.setdefault(shape.name, []).append(HostCall(shape, awaited, loss))
    return calls
