"""What calls to Python's built-ins and standard library do, for those that plugins use to build their tables."""

from __future__ import annotations

from collections.abc import Callable

from ..values import (
    Class,
    Const,
    Context,
    Descriptor,
    External,
    Function,
    Instance,
    Item,
    Mapping,
    Member,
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
from .arguments import Call
from .attributes import set_attribute
from .branches import join
from .containers import NotPlain, is_exact, iterate, plain, put, sequence, type_name, update
from .definitions import annotated_fields, outside_bases
from .disk import DISK_MODELS
from .operators import agreed, boolean, truth
from .scopes import Scope

Model = Callable[[Call], Value]

MAX_RANGE = 2000
FIELD = "dataclasses.field"

_ONLY_LOOK = (
    *("print", "repr", "id", "type", "dir", "vars", "hash", "format", "len"),
    *("logging.", "inspect.", "warnings.", "traceback.", "loguru.", "structlog."),
)
_TEXT_RESULTS = ("repr", "json.dumps", "yaml.dump", "yaml.safe_dump", "textwrap.", "os.path.expanduser", "os.getcwd")
_PATH_RESULTS = ("pathlib.Path.home", "pathlib.Path.cwd", "hermes_constants.get_hermes_home")
_TYPES = {"str", "int", "float", "bool", "bytes", "list", "tuple", "set", "dict"}


def call_external(callee: External, call: Call) -> Value:
    name = callee.name
    if model := _MODELS.get(name):
        return model(call)
    if name.startswith(_ONLY_LOOK) and ("." in name or name in _ONLY_LOOK):
        if name in ("dir", "vars") or name.startswith("inspect."):
            call.evaluator.host.probed |= any(isinstance(value, Context | Member) for value in call.values())
    elif result := call.evaluator.host.call_hermes(name, call):
        return result
    else:
        call_unknown(call)
    type = "str" if name.startswith(_TEXT_RESULTS) else "Path" if name in _PATH_RESULTS else None
    return Unknown(call.site, type, name)


def call_unknown(call: Call) -> Value:
    call.evaluator.risks += 1
    for value in call.values():
        call.evaluator.host.lose(
            value, call.site, "`ctx` is passed to code outside the plugin, or to an unknown function"
        )
    return call.unknown()


def row(*values: Value) -> Sequence:
    return Sequence("tuple", [Item(value) for value in values], values[0].site if values else None)


def fill(mapping: Mapping, call: Call, *, maybe: bool) -> None:
    """Add what the arguments of `dict` or `dict.update` give."""
    if call.positional:
        update(mapping, _as_data(call, call[0]), maybe=maybe)
    for name, argument in call.keywords.items():
        put(mapping, Const(name, argument.site), argument.value, maybe=maybe)
    mapping.open |= call.spread


def ordered(items: list[Item], call: Call) -> list[Item]:
    """Sorted by the call's `key` and `reverse`. Items that cannot be compared keep their order."""
    key, reverse = call.keyword("key"), call.keyword("reverse")

    def rank(item: Item) -> object:
        value = call.evaluator.call(key, [item.value], site=call.site) if key else item.value
        return plain(value.items[0].value if isinstance(value, Sequence) and value.items else value)

    try:
        return sorted(items, key=rank, reverse=bool(reverse and truth(reverse)))  # pyright: ignore
    except (NotPlain, TypeError):
        return items


def _as_data(call: Call, value: Value) -> Value:
    return call.evaluator.modules.as_mapping(value.scope) if isinstance(value, Namespace) else value


def _items(call: Call, index: int = 0) -> list[Item]:
    return call.evaluator.iterate(call[index], call.site) if index < len(call.positional) or call.spread else []


def _made(call: Call, items: list[Item], type: str = "list") -> Value:
    return call.evaluator.made(sequence(type, items, call.site))


def _dict(call: Call) -> Value:
    mapping = call.evaluator.made(Mapping({}, call.site))
    fill(mapping, call, maybe=False)
    return mapping


def _from_keys(call: Call) -> Value:
    mapping = call.evaluator.made(Mapping({}, call.site))
    for item in _items(call):
        put(mapping, item.value, call.get(1) or Const(None), maybe=item.maybe)
    return mapping


def _zip(call: Call) -> Value:
    columns = [_items(call, index) for index in range(len(call.positional))]
    if not call.spread and not any(item.maybe for column in columns for item in column):
        return _made(call, [Item(row(*(item.value for item in items))) for items in zip(*columns, strict=False)])
    # Which items meet is unknown, but each column still holds only its own.
    anything = [join([item.value for item in column]) for column in columns]
    return _made(call, [Item(call.unknown() if call.spread else row(*anything), True)])


def _enumerate(call: Call) -> Value:
    start = call.get(1, "start") or Const(0)
    number = start.value if isinstance(start, Const) and isinstance(start.value, int) else None
    items = []
    for item in _items(call):
        items.append(Item(row(call.unknown("int") if number is None else Const(number), item.value), item.maybe))
        number = None if item.maybe or number is None else number + 1
    return _made(call, items)


def _range(call: Call) -> Value:
    try:
        numbers = range(*(plain(argument.value) for argument in call.positional))
        if len(numbers) <= MAX_RANGE and not call.spread:
            call.evaluator.step(call.site.line, len(numbers) >> 2)
            return _made(call, [Item(Const(number, call.site)) for number in numbers])
    except (NotPlain, TypeError, ValueError, OverflowError):
        pass
    return call.unknown()


def _applied(call: Call, function: Value, item: Item) -> Value:
    if not item.maybe:
        return call.evaluator.call(function, [item.value], site=call.site)
    with call.evaluator.branches.maybe(call.site.line):
        return call.evaluator.call(function, [item.value], site=call.site)


def _map(call: Call) -> Value:
    if len(call.positional) != 2:
        return call_unknown(call)
    return _made(call, [Item(_applied(call, call[0], item), item.maybe) for item in _items(call, 1)])


def _filter(call: Call) -> Value:
    test = External("bool") if isinstance(call[0], Const) else call[0]
    answers = [(item, truth(_applied(call, test, item))) for item in _items(call, 1)]
    return _made(call, [Item(item.value, item.maybe or keep is None) for item, keep in answers if keep is not False])


def _next(call: Call) -> Value:
    found = []
    for item in _items(call):
        found.append(item.value)
        if not item.maybe:
            return join(found)
    return join([*found, call[1]] if call.get(1) else found)


def _any_or_all(decisive: bool) -> Model:
    def model(call: Call) -> Value:
        answers = [(truth(item.value), item.maybe) for item in _items(call)]
        if (decisive, False) in answers:
            return Const(decisive, call.site)
        return boolean(not decisive if all(holds is (not decisive) for holds, _ in answers) else None, call.site)

    return model


def _len(call: Call) -> Value:
    value = call[0]
    if isinstance(value, Sequence | Mapping) and is_exact(value):
        return Const(len(iterate(value)), call.site)
    return Const(len(text), call.site) if (text := text_of(value)) is not None else call.unknown("int")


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
        if name and isinstance(kind, External) and kind.name in _TYPES:
            return name == kind.name or (name, kind.name) == ("bool", "int")
        return None

    kinds = [item.value for item in iterate(call[1])] if isinstance(call[1], Sequence) else [call[1]]
    answers = [[is_a(option, kind) for kind in kinds] for option in options(call[0])]
    return boolean(agreed([True if True in row else None if None in row else False for row in answers]), call.site)


def _callable(call: Call) -> Value:
    def answer(value: Value) -> bool | None:
        if isinstance(value, Function | Partial | Class):
            return True
        return False if isinstance(value, Const | Sequence | Mapping | Module) else None

    return boolean(agreed([answer(option) for option in options(call[0])]), call.site)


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
                found += [default] if default and isinstance(member, External) else []
    return join(found)


def _hasattr(call: Call) -> Value:
    def has(owner: Value) -> bool | None:
        call.evaluator.host.probed |= isinstance(owner, Context)
        if name is None or not isinstance(owner, Instance | Module | Class):
            return None
        member = call.evaluator.attribute(owner, name, call.site)
        return None if isinstance(member, Unknown) else member is not None

    name = text_of(call[1])
    return boolean(agreed([has(owner) for owner in options(call[0])]), call.site)


def _setattr(call: Call) -> Value:
    owner = call[0]
    if (name := text_of(call[1])) is not None:
        set_attribute(call.evaluator, owner, name, call[2], call.site)
    elif isinstance(owner, Instance):
        owner.open = True
    elif isinstance(owner, Module | Class):
        owner.scope.open = True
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


def _partial(call: Call) -> Value:
    if call.spread:
        return call_unknown(call)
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
        for item in _items(call, 1)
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


def _copy(call: Call, value: Value, depth: int) -> Value:
    if not depth:
        return value
    if isinstance(value, Sequence):
        items = [Item(_copy(call, item.value, depth - 1), item.maybe) for item in value.items]
        copy = Sequence(value.type, items, value.site, open=value.open)
    elif isinstance(value, Mapping):
        entries = {
            key: entry._replace(value=_copy(call, entry.value, depth - 1)) for key, entry in value.entries.items()
        }
        copy = Mapping(entries, value.site, open=value.open)
    elif isinstance(value, Instance):
        copy = Instance(value.of, value.site)
        copy.attributes = value.attributes | {name: argument.value for name, argument in call.keywords.items()}
        copy.open = value.open or call.spread
    else:
        return value
    call.evaluator.step(call.site.line)
    return call.evaluator.made(copy)


def _vars(call: Call) -> Value:
    known = isinstance(call[0], Module | Instance)
    return (known and call.evaluator.attribute(call[0], "__dict__", call.site)) or call.unknown()


def _descriptor(type: str) -> Model:
    return lambda call: Descriptor(type, call[0])


_MODELS: dict[str, Model] = {
    **DISK_MODELS,
    **dict.fromkeys(("list", "iter", "collections.deque"), lambda call: _made(call, _items(call))),
    **dict.fromkeys(("set", "frozenset"), lambda call: _made(call, _items(call), "set")),
    "tuple": lambda call: _made(call, _items(call), "tuple"),
    "sorted": lambda call: _made(call, ordered(_items(call), call)),
    "reversed": lambda call: _made(call, _items(call)[::-1]),
    "itertools.chain": lambda call: _made(call, [item for value in call.values() for item in iterate(value)]),
    "itertools.chain.from_iterable": lambda call: _made(
        call, [Item(inner.value, inner.maybe or item.maybe) for item in _items(call) for inner in iterate(item.value)]
    ),
    **dict.fromkeys(("dict", "collections.OrderedDict", "types.MappingProxyType"), _dict),
    "dict.fromkeys": _from_keys,
    "zip": _zip,
    "enumerate": _enumerate,
    "range": _range,
    "map": _map,
    "filter": _filter,
    "next": _next,
    "any": _any_or_all(True),
    "all": _any_or_all(False),
    "len": _len,
    **dict.fromkeys(("str", "os.fspath"), _str),
    "bool": lambda call: boolean(truth(call[0]), call.site),
    "isinstance": _isinstance,
    "callable": _callable,
    "getattr": _getattr,
    "hasattr": _hasattr,
    **dict.fromkeys(("setattr", "object.__setattr__"), _setattr),
    "super": _super,
    "vars": _vars,
    "globals": lambda call: Namespace(call.scope.module) if call.scope else call.unknown(),
    **dict.fromkeys(("exec", "eval", "locals"), _exec),
    **{name: _descriptor(name) for name in ("property", "staticmethod", "classmethod")},
    "functools.cached_property": _descriptor("property"),
    "functools.partial": _partial,
    "functools.wraps": lambda call: Partial(External("functools.update_wrapper"), [], {"wrapped": call[0]}),
    "functools.update_wrapper": _update_wrapper,
    **dict.fromkeys(
        ("functools.cache", "functools.lru_cache", "functools.total_ordering", "enum.unique"), _transparent
    ),
    **dict.fromkeys(("typing.final", "typing.override", "typing.overload", "typing.runtime_checkable"), _transparent),
    **dict.fromkeys(("abc.abstractmethod", "contextlib.contextmanager", "typing.no_type_check"), _transparent),
    "typing.cast": lambda call: call[1],
    "dataclasses.dataclass": _dataclass,
    FIELD: lambda call: _partial(call.with_first([External(FIELD)])),
    "dataclasses.asdict": _vars,
    **dict.fromkeys(("copy.copy", "dataclasses.replace"), lambda call: _copy(call, call[0], 1)),
    "copy.deepcopy": lambda call: _copy(call, call[0], 20),
    **dict.fromkeys(("collections.namedtuple", "typing.NamedTuple"), _named_tuple),
    **dict.fromkeys(("types.SimpleNamespace", "argparse.Namespace"), _namespace),
    "enum.auto": lambda call: External("enum.auto", call.site),
}
