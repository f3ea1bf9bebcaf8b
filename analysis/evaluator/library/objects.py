"""The built-ins that ask about objects and their attributes."""

from __future__ import annotations

import sys

from ...values import (
    Class,
    Const,
    Context,
    External,
    Function,
    Instance,
    Item,
    Mapping,
    Module,
    Namespace,
    Partial,
    Sequence,
    Super,
    Unknown,
    Value,
    options,
    text_of,
)
from ..arguments import Call, Model
from ..attributes import set_attribute
from ..branches import join
from ..containers import iterate, type_name
from ..definitions import is_generator, outside_bases
from ..operators import agreed, boolean, truth
from .iterables import row

_TYPES = {"str", "int", "float", "bool", "bytes", "list", "tuple", "set", "dict"}


def _str(call: Call) -> Value:
    def text(value: Value) -> Value:
        if isinstance(value, Instance) and value.text and value.of and "enum.StrEnum" in outside_bases(value.of):
            return value.text
        if isinstance(value, Const):
            return value if isinstance(value.value, str) else Const(str(value.value), call.site)
        return call.unknown("str")

    return join([text(option) for option in options(call[0])])


def _isinstance(call: Call) -> Value:
    def is_a(value: Value, kind: Value) -> bool | None:
        if isinstance(kind, Class):
            if isinstance(value, Instance) and value.of and kind in value.of.ancestry():
                return True
            return False if isinstance(value, Const | Sequence | Mapping) and not outside_bases(kind) else None
        name = type_name(value) if isinstance(value, Const | Sequence | Mapping | Function) else None
        if (name or isinstance(value, Context)) and isinstance(kind, External) and kind.name in _TYPES:
            return name == kind.name or (name, kind.name) == ("bool", "int")
        return None

    kinds = [item.value for item in iterate(call[1])] if isinstance(call[1], Sequence) else [call[1]]
    answers = [[is_a(option, kind) for kind in kinds] for option in options(call[0])]
    return boolean(
        agreed([True if True in found else None if None in found else False for found in answers]), call.site
    )


def _callable(call: Call) -> Value:
    def answer(value: Value) -> bool | None:
        if isinstance(value, Function | Partial | Class):
            return True
        return False if isinstance(value, Const | Sequence | Mapping | Module) else None

    return boolean(agreed([answer(option) for option in options(call[0])]), call.site)


def _may_lack(owner: Value, name: str) -> bool:
    return isinstance(owner, Instance) and name in owner.unsure


def _getattr(call: Call) -> Value:
    evaluator, default, found = call.evaluator, call.get(2), []
    for owner in options(call[0]):
        for name in options(call[1]):
            text, site = text_of(name), call.positional[1].site if len(call.positional) > 1 else call.site
            if text is None:
                evaluator.host.lose(owner, call.site, "a member of `ctx` is looked up by a name that is not known")
                found.append(call.unknown())
            elif isinstance(owner, Context) and default:
                found += [evaluator.host.read(text, site, optional=True), default]
            else:
                member = evaluator.attribute(owner, text, site)
                found += [member or default or call.unknown()]
                found += [default] if default and (isinstance(member, External) or _may_lack(owner, text)) else []
    return join(found)


def _hasattr(call: Call) -> Value:
    def has(owner: Value) -> bool | None:
        if isinstance(owner, Context):
            call.evaluator.host.probed.add(name)
        if name is None or not isinstance(owner, Instance | Module | Class | Function | Partial):
            return None
        member = call.evaluator.attribute(owner, name, call.site)
        return None if isinstance(member, Unknown) or _may_lack(owner, name) else member is not None

    name = text_of(call[1])
    return boolean(agreed([has(owner) for owner in options(call[0])]), call.site)


def _setattr(call: Call) -> Value:
    owner = call[0]
    if (name := text_of(call[1])) is not None:
        set_attribute(call.evaluator, owner, name, call[2], call.site)
    elif isinstance(owner, Instance):
        owner.open = owner.loose = True
    elif isinstance(owner, Module | Class):
        call.evaluator.spoiler.bind_unknown_name(owner.scope)
    return Const(None, call.site)


def _super(call: Call) -> Value:
    scope = call.scope
    while scope and not (scope.function and scope.function.owner):
        scope = scope.parent
    if scope and scope.function and scope.function.owner and scope.function.parameters:
        return Super(scope.function.owner, scope.names[scope.function.parameters[0].name])
    return call.unknown()


def _exec(call: Call) -> Value:
    if call.scope:
        call.scope.module.open = True
        for value in call.scope.names.values():
            call.evaluator.host.lose(value, call.site, "the code that is run here is built at run time")
    return call.unknown()


def _vars(call: Call) -> Value:
    if isinstance(made := call[0], Class):
        made.scope.complete()
        return Namespace(made.scope)
    known = isinstance(call[0], Module | Instance)
    return (known and call.evaluator.attribute(call[0], "__dict__", call.site)) or call.unknown()


def _dir(call: Call) -> Value:
    owner = call[0]
    if isinstance(owner, Context):
        call.evaluator.host.probed.add(None)
    names: set[str] = set()
    scopes = [owner.scope] if isinstance(owner, Module) else []
    made = owner.of if isinstance(owner, Instance) else owner
    if isinstance(made, Class) and not outside_bases(made):
        scopes = [base.scope for base in made.ancestry() if isinstance(base, Class)]
    if not scopes:
        return call.unknown()
    for scope in scopes:
        scope.complete()
        names.update(scope.names)
    is_open = any(scope.open for scope in scopes) or (isinstance(owner, Instance) and owner.open)
    names.update(owner.attributes if isinstance(owner, Instance) else ())
    items = [Item(Const(name, call.site)) for name in sorted(names)]
    return call.evaluator.made(Sequence("list", items, call.site, open=is_open))


def _members(call: Call) -> Value:
    if not isinstance(names := _dir(call), Sequence):
        return call.unknown()
    test, items = call.get(1, "predicate"), []
    for key, _ in names.items:
        value = call.evaluator.attribute(call[0], text_of(key) or "", call.site) or call.unknown()
        keep = truth(call.evaluator.call(test, [value], site=call.site)) if test else True
        if keep is not False:
            items.append(Item(row(key, value), keep is None))
    return Sequence("list", items, call.site, open=names.open)


def _type(call: Call) -> Value:
    value = call[0]
    if isinstance(value, External) and value.name in sys.stdlib_module_names:
        return External("types.ModuleType", call.site)
    return value.of if isinstance(value, Instance) and value.of else call.unknown()


def _is(kind: type[Value]) -> Model:
    def answer(value: Value) -> bool | None:
        return None if isinstance(value, Unknown | External) else isinstance(value, kind)

    return lambda call: boolean(agreed([answer(option) for option in options(call[0])]), call.site)


def _is_coroutine_function(call: Call) -> Value:
    def answer(value: Value) -> bool | None:
        while isinstance(value, Partial):
            value = value.callee
        return (
            value.is_async and not (value.block and is_generator(value.block)) if isinstance(value, Function) else None
        )

    return boolean(agreed([answer(option) for option in options(call[0])]), call.site)


MODELS: dict[str, Model] = {
    **dict.fromkeys(("str", "os.fspath"), _str),
    "bool": lambda call: boolean(truth(call[0]), call.site),
    "isinstance": _isinstance,
    "callable": _callable,
    "getattr": _getattr,
    "hasattr": _hasattr,
    **dict.fromkeys(("setattr", "object.__setattr__"), _setattr),
    "super": _super,
    **dict.fromkeys(("vars", "dataclasses.asdict"), _vars),
    "type": _type,
    "dir": _dir,
    "globals": lambda call: Namespace(call.scope.module) if call.scope else call.unknown(),
    **dict.fromkeys(("exec", "eval", "locals"), _exec),
    "inspect.getmembers": _members,
    "inspect.isfunction": _is(Function),
    "inspect.isclass": _is(Class),
    **dict.fromkeys(("inspect.iscoroutinefunction", "asyncio.iscoroutinefunction"), _is_coroutine_function),
    "typing.cast": lambda call: call[1],
}
