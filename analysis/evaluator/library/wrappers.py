"""Decorators, `functools.partial`, and the makers of record classes."""

from __future__ import annotations

from ...values import (
    Class,
    Descriptor,
    External,
    Function,
    Instance,
    Partial,
    Sequence,
    Value,
    text_of,
)
from ..arguments import Call, Model
from ..containers import iterate
from ..definitions import annotated_fields
from ..scopes import Scope

FIELD = "dataclasses.field"
CACHED = "cache_clear"
"""The attribute that marks a function whose results are remembered."""


def _partial(call: Call) -> Value:
    if call.spread:
        return call.give_away()
    keywords = {name: argument.value for name, argument in call.keywords.items()}
    return Partial(call[0], [argument.value for argument in call.positional[1:]], keywords)


def _update_wrapper(call: Call) -> Value:
    wrapper, wrapped = call[0], call.get(1, "wrapped") or call.unknown()
    if isinstance(wrapper, Function):
        name = call.evaluator.attribute(wrapped, "__name__", call.site)
        wrapper.attributes.update(
            getattr(wrapped, "attributes", {}), __wrapped__=wrapped, __name__=name or call.unknown("str")
        )
    return wrapper


def _transparent(call: Call) -> Value:
    """A decorator that changes nothing that matters here, used with or without options."""
    return call[0] if isinstance(call[0], Function | Class | Partial | Descriptor) else External("typing.final")


def _cache(call: Call) -> Value:
    if not isinstance(function := call[0], Function):
        return External("functools.cache")
    function.attributes[CACHED] = External("id")
    return function


def _dataclass(call: Call) -> Value:
    made = call[0]
    if not isinstance(made, Class):
        return External("dataclasses.dataclass")
    made.fields = annotated_fields(made)
    return made


def _named_tuple(call: Call) -> Value:
    listed = text_of(call[1])
    fields = [
        item.value.items[0].value if isinstance(item.value, Sequence) and item.value.items else item.value
        for item in iterate(call[1])
    ]
    names = listed.replace(",", " ").split() if listed else [text_of(field) or "" for field in fields]
    if "" in names or call.scope is None:
        return call.unknown()
    made = Class(text_of(call[0]) or "", call.site, [External("typing.NamedTuple")], Scope("class", call.scope, None))
    made.fields = names
    if defaults := call.keyword("defaults"):
        made.scope.names.update(
            zip(reversed(names), (item.value for item in reversed(iterate(defaults))), strict=False)
        )
    return made


def _namespace(call: Call) -> Value:
    instance = call.evaluator.made(Instance(None, call.site))
    instance.open = call.spread
    for name, argument in call.keywords.items():
        call.evaluator.store(instance, instance.attributes, name, argument.value)
    return instance


def _descriptor(type: str) -> Model:
    return lambda call: Descriptor(type, call[0])


MODELS: dict[str, Model] = {
    **{name: _descriptor(name) for name in ("property", "staticmethod", "classmethod")},
    "functools.cached_property": _descriptor("cached_property"),
    "functools.partial": _partial,
    "types.MethodType": _partial,
    "functools.wraps": lambda call: Partial(External("functools.update_wrapper"), [], {"wrapped": call[0]}),
    "functools.update_wrapper": _update_wrapper,
    **dict.fromkeys(("functools.cache", "functools.lru_cache"), _cache),
    "functools.total_ordering": _transparent,
    **dict.fromkeys(("typing.final", "typing.override", "typing.overload", "typing.runtime_checkable"), _transparent),
    **dict.fromkeys(("abc.abstractmethod", "contextlib.contextmanager", "enum.unique"), _transparent),
    "dataclasses.dataclass": _dataclass,
    FIELD: lambda call: _partial(call.with_first([External(FIELD)])),
    **dict.fromkeys(("collections.namedtuple", "typing.NamedTuple"), _named_tuple),
    **dict.fromkeys(("types.SimpleNamespace", "argparse.Namespace"), _namespace),
    "enum.auto": lambda call: External("enum.auto", call.site),
}
