"""What the rules about tool handlers and about hook callbacks say and offer alike."""

from __future__ import annotations

from typing import TYPE_CHECKING

import libcst as cst

from ..callables import Result, described, type_of
from ..callables.edits import respell
from ..findings import Fix, Related, Severity
from ..manifest.edits import offer
from ..python.edits import add_kwargs
from ..python.line import Site
from ..registrations import Registration
from ..text import Span
from ..values import Function, Instance, Module, Value

if TYPE_CHECKING:
    from ..analysis import Analysis


def until_change(analysis: Analysis, change: str) -> tuple[Severity, str] | None:
    """Judge a fault that a later Hermes stops minding: its severity, and the words that say where it fails."""
    target, availability = analysis.target, analysis.contract.changes[change]
    if target.lacks(availability):
        return Severity.ERROR, ""
    if not target.has(availability):
        return Severity.WARNING, f" on Hermes {availability.absent_in}, and perhaps until {availability.first}"
    shortfall = target.shortfall(availability)
    return (shortfall.severity, f" on {shortfall.where}") if shortfall else None


def argument_span(analysis: Analysis, registration: Registration, parameter: str) -> Span:
    """The argument, or the name in its table row where one call registers many things."""
    argument = registration.arguments.get(parameter)
    shared = sum(other.call == registration.call for other in analysis.evaluation.registrations) > 1
    return (registration.name_site if argument is None or shared else argument.site).span


def function_span(function: Function, registration: Registration) -> Span:
    """The name after `def`, or the word `lambda`."""
    if function.site is None:
        return registration.call.span
    span = function.site.span
    return (
        span._replace(end=span.start + len("lambda")) if span.text.startswith("lambda") and not function.block else span
    )


def parameter_span(function: Function, name: str, registration: Registration) -> Span:
    node = next((found.node for found in function.parameters if found.name == name), None)
    return function.site.line.span_of(node.name) if node and function.site else function_span(function, registration)


def role(function: Function, noun: str) -> str:
    """How a message names a callback: `its handler 'tally'`."""
    return f"its {noun}" if function.name == "<lambda>" else f"its {noun} '{function.name}'"


def registered_here(registration: Registration) -> list[Related]:
    return [Related(registration.name_site.span, "It is registered here")]


def defined_here(function: Function) -> list[Related]:
    return [Related(function.site.span, f"'{function.name}' is defined here")] if function.site else []


def blamed(result: Result) -> tuple[Site, list[Related]]:
    """The `return` to report, which is the first that does more than forward the call, and the rest of the trail."""
    sites = result.sites
    index = next((index for index, site in enumerate(sites[:-1]) if not _forwards(site, sites[index + 1])), -1)
    rest = [Related(site.span, "The value comes from here") for site in sites[index:][1:]]
    return sites[index], rest + [Related(site.span, "It is passed on here") for site in sites[:index]]


def _forwards(site: Site, following: Site) -> bool:
    node = following.node if isinstance(site.node, cst.Name) else site.node
    call = node.expression if isinstance(node, cst.Await) else node
    return isinstance(call, cst.Call) and any(each.star and isinstance(each.value, cst.Name) for each in call.args)


def kind_of(value: Value) -> str:
    """What something is that cannot be called."""
    if isinstance(value, Instance):
        return "an object without __call__"
    return "a module" if isinstance(value, Module) else described(type_of(value) or "constant")


def accept_keywords(function: Function, *, safe: bool = True) -> list[Fix]:
    return offer("Add **kwargs", add_kwargs(function.site) if function.site and function.node else (), safe=safe)


def correct_string(site: Site | None, written: str, guess: str | None, *, safe: bool = False) -> list[Fix]:
    return offer(f"Change to '{guess}'", respell(site, written, guess), safe=safe) if guess else []
