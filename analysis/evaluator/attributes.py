"""Read and set attributes."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from ..python.line import Site
from ..values import (
    Class,
    Const,
    Container,
    Context,
    Descriptor,
    Either,
    Entry,
    External,
    Function,
    Instance,
    Mapping,
    Member,
    Module,
    Namespace,
    Partial,
    Super,
    Unknown,
    Value,
)
from .branches import join
from .containers import present
from .definitions import outside_bases
from .operators import constant

if TYPE_CHECKING:
    from .evaluator import Evaluator

_OUTSIDE_CONSTANTS = {"typing.TYPE_CHECKING": False, "os.sep": os.sep, "os.path.sep": os.sep}
_CHANGES_DICT = re.compile(r"(?:__dict__|vars\(\w+\))(?:\.update\(|\[.*\]\s*=(?!=))")
_PATH_PROPERTIES = ("parent", "name", "stem", "suffix", "parts")


def attribute(evaluator: Evaluator, owner: Value, name: str, site: Site) -> Value | None:
    """None where the attribute is certainly absent."""
    if isinstance(owner, External):
        dotted = f"{owner.name}.{name}"
        return Const(_OUTSIDE_CONSTANTS[dotted], site) if dotted in _OUTSIDE_CONSTANTS else External(dotted, site)
    if isinstance(owner, Context):
        return evaluator.host.read(name, site)
    if isinstance(owner, Unknown):
        return Member(owner, name, site) if owner.type in ("str", "Path") or owner.origin else Unknown(site)
    if isinstance(owner, Instance):
        return _of_instance(evaluator, owner, name, site)
    if isinstance(owner, Module):
        return Namespace(owner.scope) if name == "__dict__" else evaluator.modules.member(owner.scope, name, site)
    if isinstance(owner, Const):
        return _of_constant(owner, name, site)
    if isinstance(owner, Container | Namespace):
        return Member(owner, name, site)
    if isinstance(owner, Either):
        return join([attribute(evaluator, option, name, site) or Unknown(site) for option in present(owner)])
    if isinstance(owner, Class):
        return _of_class(evaluator, owner, name, site)
    if isinstance(owner, Super):
        made = owner.receiver.of if isinstance(owner.receiver, Instance) else owner.receiver
        found = class_attribute(made, name, after=owner.after) if isinstance(made, Class) else None
        if found is None and name == "__init__" and isinstance(owner.receiver, Instance):
            owner.receiver.loose |= isinstance(made, Class) and made.fields is not None
        return _bound(evaluator, found, owner.receiver, site) if found else Unknown(site)
    if isinstance(owner, Function):
        return owner.attributes.get(name) or _of_function(evaluator, owner, name, site)
    if isinstance(owner, Partial) and (name == "__name__" or owner.is_method):
        return attribute(evaluator, owner.callee, name, site)
    if isinstance(owner, Member) and isinstance(owner.owner, Context):
        return evaluator.host.read_further(owner, name, site)
    return Unknown(site)


def _of_constant(owner: Const, name: str, site: Site) -> Value | None:
    if isinstance(owner.value, Path) and name in (*_PATH_PROPERTIES, "parents"):
        found = getattr(owner.value, name)
        return constant(list(found) if name == "parents" else found, site)
    return Member(owner, name, site) if hasattr(owner.value, name) else None


def _of_function(evaluator: Evaluator, function: Function, name: str, site: Site) -> Value | None:
    if name == "__name__":
        return Const(function.name, function.site)
    if name == "__doc__" and function.block and function.block.body and "__wrapped__" not in function.attributes:
        evaluator.inputs.functions.add(function.node)
        if function.block.body[0].line.words - {"r", "u"}:
            return Const(None, site)
    return Unknown(site, "str" if name == "__doc__" else None) if name.startswith(("__", "cache_")) else None


def class_attribute(made: Class, name: str, after: Class | None = None) -> Value | None:
    """As it stands in the class or a base, unbound. Unknown where a base from outside the plugin may have it."""
    ancestry = made.ancestry()
    if found := _first_defined(ancestry[ancestry.index(after) + 1 :] if after in ancestry else ancestry, name):
        return found
    return Unknown(made.site) if outside_bases(made) - {"typing.NamedTuple"} or made.scope.open else None


def _first_defined(ancestors: list[Value], name: str) -> Value | None:
    for ancestor in ancestors:
        if isinstance(ancestor, Class) and (found := ancestor.scope.own(name)):
            return found
    return None


def _bound(evaluator: Evaluator, member: Value, receiver: Value, site: Site) -> Value:
    if isinstance(member, Function):
        return Partial(member, [receiver]) if isinstance(receiver, Instance) else member
    if isinstance(member, Either):
        return join([_bound(evaluator, option, receiver, site) for option in member.options])
    if not isinstance(member, Descriptor):
        return member
    if member.type == "classmethod":
        return Partial(member.function, [receiver.of or receiver if isinstance(receiver, Instance) else receiver])
    if member.type.endswith("property"):
        return evaluator.call(member.function, [receiver], site=site) if isinstance(receiver, Instance) else member
    return member.function


def _of_class(evaluator: Evaluator, made: Class, name: str, site: Site) -> Value | None:
    if name in ("__name__", "__qualname__"):
        return Const(made.name, made.site)
    if name == "__members__" and made.members is not None:
        names = [member.attributes["name"] for member in made.members]
        pairs = zip(names, made.members, strict=True)
        return Mapping({key.value: Entry(key, member) for key, member in pairs if isinstance(key, Const)}, site)
    found = class_attribute(made, name)
    return _bound(evaluator, found, made, site) if found else Unknown(site) if name.startswith("__") else None


def _of_instance(evaluator: Evaluator, instance: Instance, name: str, site: Site) -> Value | None:
    made = instance.of
    if found := instance.attributes.get(name):
        fixed = made is not None and (made.fields is not None or made.members is not None)
        # Once `register` has returned, any method may have changed the object.
        return _or_other_data(found, site) if instance.loose or (evaluator.host.deferred and not fixed) else found
    if name == "__dict__" or (name == "_asdict" and instance.row):
        entries = {key: Entry(Const(key, site), value) for key, value in instance.attributes.items()}
        fields = Mapping(entries, site, open=instance.open)
        if _CHANGES_DICT.search(site.line.code):
            instance.open = instance.loose = True
        return fields if name == "__dict__" else Member(fields, "copy", site)
    if made is None:
        return Unknown(site) if instance.open else None
    if name == "__class__":
        return made
    found = class_attribute(made, name)
    if found and not isinstance(found, Unknown):
        value = _bound(evaluator, found, instance, site)
        if isinstance(found, Descriptor) and found.type == "cached_property":
            evaluator.store(instance, instance.attributes, name, value)
        return _or_other_data(value, site) if instance.loose and value is found else value
    if instance.text and hasattr(str, name):
        return attribute(evaluator, instance.text, name, site)
    if isinstance(fallback := class_attribute(made, "__getattr__"), Function) and not name.startswith("__"):
        return evaluator.call(fallback, [instance, Const(name, site)], site=site)
    return Unknown(site) if found or instance.open or evaluator.host.deferred else None


def _or_other_data(value: Value, site: Site) -> Value:
    return join([value, Unknown(site)]) if isinstance(value, Const | Container) else value


def _setter(made: Class, name: str) -> Value | None:
    found = _first_defined(made.ancestry(), name)
    return found.setter if isinstance(found, Descriptor) else None


def set_attribute(evaluator: Evaluator, owner: Value, name: str, value: Value, site: Site) -> None:
    if isinstance(owner, Either):
        owners = present(owner)
        for option in owners:
            with evaluator.branches.maybe(site.line):
                set_attribute(evaluator, option, name, value, site)
    elif isinstance(owner, Instance) and owner.of and (setter := _setter(owner.of, name)):
        evaluator.call(setter, [owner, value], site=site)
    elif isinstance(owner, Instance | Function | Context):
        if isinstance(owner, Instance) and name not in owner.attributes and evaluator.branches.guard is not owner.guard:
            owner.unsure |= {name}
        evaluator.store(owner, owner.attributes, name, value)
    elif isinstance(owner, Class | Module):
        owner.scope.own(name)
        evaluator.store(owner.scope, owner.scope.names, name, value)
    elif isinstance(owner, External) and owner.name == "sys" and name == "path":
        for item in evaluator.iterate(value, site):
            if not item.maybe:
                evaluator.modules.add_root(item.value, site)
    else:
        evaluator.host.lose(value, site, "`ctx` is stored on an object from outside the plugin")
