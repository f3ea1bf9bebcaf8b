"""Call classes."""

from __future__ import annotations

import re

from ..python.block import Block, per_block
from ..values import Class, External, Function, Instance, Item, Partial, Sequence, Unknown, Value
from .arguments import Call
from .attributes import class_attribute
from .branches import join
from .definitions import outside_bases
from .library.wrappers import FIELD
from .operators import compare

_CHANGES_SOMETHING = re.compile(
    r"self\.[\w.]+\(|[(,=]\s*self\s*(?:[,)]|$)|(?:\.\w+|\])\s*[+|]?=(?!=)|(?:super|setattr_*|\.append)\("
)
_REORDERS_FIELDS = re.compile(r"kw_only|KW_ONLY|init\s*=\s*False")
_RECORDS = ("pydantic.BaseModel", ".BaseSettings", ".ProviderProfile")
"""Outside classes whose keywords become attributes."""


def instantiate(made: Class, call: Call) -> Value:
    evaluator = call.evaluator
    if made.members is not None:
        answers = [(member, compare("Equal", member.attributes["value"], call[0])) for member in made.members]
        return join([member for member, equal in answers if equal is not False])
    outside = outside_bases(made)
    if "typing.TypedDict" in outside:
        return evaluator.invoke(External("dict"), call)
    instance = evaluator.made(Instance(made, call.site))
    initialiser = class_attribute(made, "__init__")
    if isinstance(class_attribute(made, "__new__"), Function):
        instance.open = instance.loose = True
    if made.fields is not None and not isinstance(initialiser, Function):
        _fill_fields(instance, made, call)
        if "typing.NamedTuple" in outside:
            instance.row = Sequence("tuple", [Item(instance.attributes[name]) for name in made.fields], call.site)
        _finish(instance, made, call)
    elif initialiser and not isinstance(initialiser, Unknown):
        evaluator.invoke(initialiser, call.with_first([instance]))
    elif any(name.endswith(_RECORDS) for name in outside):
        instance.loose |= call.spread or any(name.endswith(".BaseSettings") for name in outside)
        for name, argument in call.keywords.items():
            evaluator.store(instance, instance.attributes, name, argument.value)
    elif outside:
        instance.loose |= bool(call.spread or call.keywords)
        call.give_away()
    return instance


def _fill_fields(instance: Instance, made: Class, call: Call) -> None:
    evaluator = call.evaluator
    blocks = [base.block for base in made.ancestry() if isinstance(base, Class) and base.block]
    is_reordered = bool(call.positional) and any(map(_reorders_fields, blocks))
    for index, name in enumerate(made.fields or ()):
        value = call.keyword(name) if is_reordered else call.get(index, name)
        if value is None and not (call.spread or is_reordered):
            value = class_attribute(made, name)
        if isinstance(value, Partial) and isinstance(value.callee, External) and value.callee.name == FIELD:
            factory = value.keywords.get("default_factory")
            value = evaluator.call(factory, site=call.site) if factory else value.keywords.get("default")
        evaluator.store(instance, instance.attributes, name, value or call.unknown())
    if is_reordered:
        call.give_away()


@per_block
def _reorders_fields(made: Block) -> bool:
    return any(_REORDERS_FIELDS.search(line.code) for line in (*made.decorators, *(child.line for child in made.body)))


def _finish(instance: Instance, made: Class, call: Call) -> None:
    finish = class_attribute(made, "__post_init__")
    if isinstance(finish, Function) and finish.block:
        call.evaluator.inputs.functions.add(finish.node)
        if _changes_something(finish.block):  # Most only validate, and a table may hold a thousand records.
            given = [instance.attributes.get(parameter.name) or call.unknown() for parameter in finish.parameters[1:]]
            call.evaluator.call(finish, [instance, *given], site=call.site)


@per_block
def _changes_something(method: Block) -> bool:
    body = method.lines[len(method.decorators) + 1 :]
    return not body or any(_CHANGES_SOMETHING.search(line.code) for line in body)
