"""The plugin's subclasses of Hermes's base classes. Only their headers and the members asked for are parsed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from ...analysis import Analysis, per_analysis
from ...contract import Availability, BaseClass, Contract
from ...imports import imports_of
from ...python.block import Block, per_block
from ...python.line import Line
from ...python.source import Source
from ...registrations import DECLARED_KINDS
from ...text import Document
from ...values import Class, External, Function, Instance, Unknown, Value, options

ADAPTER = "gateway.platforms.base.BasePlatformAdapter"
PROFILE = "providers.base.ProviderProfile"
UNCHECKED_KINDS = ("memory_provider", "cron_scheduler", "model_provider")
"""The kinds whose loaders do not test what they are given."""

_SUBCLASS = re.compile(r"\Aclass\s+\w+\s*[(\[]")
_BASE_ENDINGS = ("Provider", "Engine", "Adapter", "Scheduler", "Source", "Profile")
_RENAMES = re.compile(rf"\A(\w++)[^=(]*+=\s*[\w.]+(?:{'|'.join(_BASE_ENDINGS)})\Z")
_HEADER = re.compile(r"class +(\w+) *[(\[]([^:]*)")
_IMPORTS_ADAPTER = re.compile(r"\.platforms\.[\w.]+ import [\w\s,(]*Adapter")
_HERMES_ADAPTER = re.compile(r"(?:gateway|plugins)\.platforms\.[\w.]+Adapter")
_ADDS_NOTHING = frozenset(("object", "abc.ABC", "typing.Generic"))


class ProviderClass:
    def __init__(self, analysis: Analysis, own: Class, base: BaseClass, lineage: list[Value]) -> None:
        self._analysis = analysis
        self.own = own
        self.base = base
        self.lineage = lineage
        """The class and its bases, in the order that members are looked up."""

    @cached_property
    def _overriding(self) -> list[Class]:
        """The plugin's classes whose members win over the base class's."""
        found = []
        for ancestor in self.lineage:
            if isinstance(ancestor, Class):
                found.append(ancestor)
            elif not _adds_nothing(ancestor):
                break
        return found

    @property
    def is_fully_known(self) -> bool:
        """Whether no foreign class, decorator or metaclass can add members."""
        foreign = [each for each in self.lineage if not isinstance(each, Class) and not _adds_nothing(each)]
        inherits = len(foreign) == 1 and base_class(self._analysis.contract, foreign[0]) is not None
        return inherits and all(map(_is_plain, self._overriding))

    @property
    def base_name(self) -> str:
        return self.base.name.rpartition(".")[2]

    @property
    def properties(self) -> list[str]:
        """The base class's."""
        return [name for name, member in self.base.members.items() if member.kind == "property"]

    @property
    def is_registered(self) -> bool:
        """Whether Hermes is given an instance of this very class, or the class as a factory."""
        return self.own in _registered_classes(self._analysis)

    @property
    def is_inherited(self) -> bool:
        return any(other is not self and self.own in other.lineage for other in provider_classes(self._analysis))

    def member(self, name: str) -> Value | None:
        """What the plugin defines under a name, as it stands in the class body."""
        evaluator = self._analysis.evaluator
        for owner in self._binding(name):
            evaluator.attribute(owner, "__doc__")  # The first question runs the class's body.
            if name in owner.scope.names:
                return evaluator.lookup(owner.scope, name)
        return None

    def method(self, name: str) -> Block | None:
        """The plain `def` that a member is, found without evaluating anything."""
        owner = next(self._binding(name), None)
        return _plain_methods(owner.block).get(name) if owner and owner.block else None

    def _binding(self, name: str) -> Iterator[Class]:
        return (owner for owner in self._overriding if owner.block and name in _names_in(owner.block))


@per_block
def _names_in(own: Block) -> frozenset[str]:
    """The names that a class body may bind. It errs on the side of too many."""
    lines = [block.line for block in own.own_blocks()] or [own.line]
    return frozenset(name for line in lines for name in ([line.defines] if line.defines and own.body else line.words))


@per_block
def _plain_methods(own: Block) -> dict[str, Block]:
    methods = {}
    for block in own.body:
        line = block.line
        if line.keyword == "def" and line.defines and not block.decorators:
            methods[line.defines] = block
        elif line.defines:
            methods.pop(line.defines, None)
        elif block.body:
            return {}  # Members under a condition are the evaluator's to sort out.
        else:
            methods.pop(line.text.partition("=")[0].strip(), None)
    return methods


@per_analysis
def provider_classes(analysis: Analysis) -> list[ProviderClass]:
    found = _providers(analysis, [*_defined_in(analysis, analysis.evaluation.loaded), *_registered_classes(analysis)])
    known = {each.own for each in found}
    for registration in analysis.evaluation.registrations:
        wanted = ADAPTER if registration.kind == "platform" else wanted_base(analysis.contract, registration.kind)
        if wanted is None or any(each.base.name == wanted for each in found):
            continue
        given = [argument.value for argument in registration.arguments.values()]
        if wanted == ADAPTER or any(isinstance(value, Unknown) for value in given):
            found += [each for each in _imported_later(analysis) if each.base.name == wanted]
        elif base := analysis.contract.base_classes.get(wanted):
            # It inherits through a class that cannot be read, such as one of Hermes's own providers, or its loader
            # takes any object. Either way it is called as a subclass would be.
            owners = (value.of for value in given if isinstance(value, Instance) and value.of)
            taken = (own for own in owners if registration.kind in UNCHECKED_KINDS or not is_closed(own.ancestry()))
            found += [ProviderClass(analysis, own, base, own.ancestry()) for own in taken if own not in known]
    return found


def wanted_base(contract: Contract, kind: str) -> str | None:
    """The dotted name of the base class that the registrar of a kind wants."""
    if kind == "model_provider":
        return PROFILE
    name = f"register_{kind}"
    if name in contract.members:
        return contract.members[name].takes
    return next((each.base_class for each in contract.provider_contexts.values() if name in each.works), None) or None


@per_analysis
def _imported_later(analysis: Analysis) -> list[ProviderClass]:
    """A factory often imports its class only when Hermes asks for an instance."""
    files = analysis.plugin.files
    classes = {path: files.parsed(path, _classes_in) or {} for path in analysis.plugin.sources}
    paths = [path for path in classes if files.parsed(path, _names_base)]
    for path in paths:
        heirs = (other for other in classes if any(classes[path].keys() & bases for bases in classes[other].values()))
        paths += [other for other in heirs if other not in paths]
    return _providers(analysis, _defined_in(analysis, filter(None, map(files.source, paths))))


@per_analysis
def _registered_classes(analysis: Analysis) -> list[Class]:
    registrations = (found for found in analysis.evaluation.registrations if found.kind not in DECLARED_KINDS)
    return list(_classes_among(value for found in registrations for value, _ in found.arguments.values()))


def _as_provider(analysis: Analysis, own: Class) -> ProviderClass | None:
    chain = lineage(analysis.contract, own)
    base = next(filter(None, (base_class(analysis.contract, ancestor) for ancestor in chain)), None)
    if base is None and any(isinstance(each, External) and _HERMES_ADAPTER.fullmatch(each.name) for each in chain):
        base = analysis.contract.base_classes[ADAPTER]
    return ProviderClass(analysis, own, base, chain) if base else None


def base_class(contract: Contract, value: Value) -> BaseClass | None:
    """The base class that a value is, under its own module or a package that exports it."""
    if not isinstance(value, External):
        return None
    module, _, name = value.name.rpartition(".")
    dotted = _by_short_name(contract).get(name, "")
    if not dotted.startswith(f"{module}."):
        return None
    # A model provider's profile is a dataclass, with nothing abstract for the contract to list.
    return contract.base_classes.get(dotted) or BaseClass(dotted, Availability(), {})


def lineage(contract: Contract, own: Class) -> list[Value]:
    """Where a base is Hermes's class or else a stand-in for use without Hermes, it is taken to be Hermes's."""
    return [
        next((option for option in options(ancestor) if base_class(contract, option)), ancestor)
        for ancestor in own.ancestry()
    ]


def is_closed(chain: Iterable[Value]) -> bool:
    """Whether a lineage holds nothing of which the bases are unknown."""
    return all(isinstance(each, Class) or _adds_nothing(each) for each in chain)


@cache
def _by_short_name(contract: Contract) -> dict[str, str]:
    return {name.rpartition(".")[2]: name for name in (*contract.base_classes, PROFILE)}


def _providers(analysis: Analysis, classes: Iterable[Class]) -> list[ProviderClass]:
    by_site = {own.site.line: own for own in classes if own.site}
    return [found for own in by_site.values() if (found := _as_provider(analysis, own))]


def _classes_among(values: Iterable[Value]) -> Iterator[Class]:
    for value in values:
        for option in options(value):
            if isinstance(own := option.of if isinstance(option, Instance) else option, Class):
                yield own


def _defined_in(analysis: Analysis, sources: Iterable[Source]) -> Iterator[Class]:
    """The classes whose headers name a base class, or a class that was found so."""
    headers = [line for source in sources for line in source.search(_SUBCLASS)]
    names = set(_by_short_name(analysis.contract))
    names.update(alias for source in {line.source for line in headers} for alias in _aliases(source))
    names.update(word for line in headers for word in line.words if word.endswith("Adapter"))
    while picked := [line for line in headers if not names.isdisjoint(line.words - {line.defines})]:
        headers = [line for line in headers if line not in picked]
        names.update(line.defines or "" for line in picked)
        for line in picked:
            yield from _classes_among([_value_of(analysis, line)])


def _aliases(source: Source) -> Iterator[str]:
    """The other names that a file may have for a base class."""
    imported = (alias for found in imports_of(source) for alias in found.names if alias.bound != alias.name)
    yield from (alias.bound for alias in imported if alias.name.endswith(_BASE_ENDINGS))
    yield from (name for line in source.search(_RENAMES) for name in _RENAMES.findall(line.text))


def _value_of(analysis: Analysis, header: Line) -> Value:
    """A class at the top of its module or in a function that got `ctx`, or the one that a factory returns."""
    evaluator, name = analysis.evaluator, header.defines or ""
    around = [line for line in header.ancestors() if line.defines]
    for scope, _ in evaluator.host.holders if around else ():
        if scope.function and scope.function.site and scope.function.site.line is around[0]:
            return evaluator.lookup(scope, name)
    module = evaluator.module(header.source.path).scope
    if not around:
        return evaluator.lookup(module, name)
    factory = evaluator.lookup(module, around[-1].defines or "")
    if isinstance(factory, Function) and factory is not analysis.evaluation.register:
        return evaluator.call(factory, [Unknown() for each in factory.parameters if each.required])
    return Unknown()


def _names_base(document: Document) -> bool:
    text = document.text
    return any(name in text for name in _by_short_name(Contract.builtin())) or bool(_IMPORTS_ADAPTER.search(text))


def _classes_in(document: Document) -> dict[str, set[str]]:
    """Each class that has bases, with the words among them, found without cutting the file into lines."""
    return {name: set(re.findall(r"\w+", bases)) for name, bases in _HEADER.findall(document.text)}


def _adds_nothing(value: Value) -> bool:
    return isinstance(value, External) and value.name in _ADDS_NOTHING


def _is_plain(own: Class) -> bool:
    block = own.block
    if block is None or block.line.source.misshapen or own.scope.open or "metaclass" in block.line.words:
        return False
    return all("dataclass" in line.words or "final" in line.words for line in block.decorators)
