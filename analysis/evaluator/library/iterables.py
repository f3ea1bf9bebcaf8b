"""The built-ins that make and walk lists, sets and dicts."""

from __future__ import annotations

from ...values import (
    Const,
    External,
    Instance,
    Item,
    Mapping,
    Member,
    Namespace,
    Sequence,
    Value,
    text_of,
)
from ..arguments import Call, Model
from ..branches import join
from ..containers import NotPlain, is_exact, iterate, open_up, plain, put, sequence, update
from ..operators import boolean, truth

MAX_RANGE = 2000


def row(*values: Value) -> Sequence:
    return Sequence("tuple", [Item(value) for value in values], values[0].site if values else None)


def fill(mapping: Mapping, call: Call, *, maybe: bool) -> None:
    """Add what the arguments of `dict` or `dict.update` give."""
    if call.positional:
        update(mapping, _as_data(call, call[0]), maybe=maybe)
    for name, argument in call.keywords.items():
        put(mapping, Const(name, argument.site), argument.value, maybe=maybe or name in call.unsure)
    if call.spread:
        open_up(mapping, spared=call.keywords)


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
        return call.give_away()
    if call.is_discarded:
        return call.unknown()
    return _made(call, [Item(_applied(call, call[0], item), item.maybe) for item in _items(call, 1)])


def _filter(call: Call) -> Value:
    test = External("bool") if isinstance(call[0], Const) else call[0]
    answers = [(item, truth(_applied(call, test, item))) for item in _items(call, 1)]
    return _made(call, [Item(item.value, item.maybe or keep is None) for item, keep in answers if keep is not False])


def _next(call: Call) -> Value:
    found, items = [], _items(call)
    if isinstance(iterator := call[0], Sequence) and iterator.type == "list":
        call.evaluator.call(Member(iterator, "pop", call.site), [Const(0)], site=call.site)
    for item in items:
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
        copy.open, copy.loose = value.open or call.spread, value.loose or call.spread
    else:
        return value
    call.evaluator.step(call.site.line)
    return call.evaluator.made(copy)


def _default_dict(call: Call) -> Value:
    mapping = call.evaluator.made(Mapping({}, call.site, open=len(call.positional) > 1))
    mapping.factory = call.get(0)
    return mapping


def _insert_in_order(call: Call) -> Value:
    return call.evaluator.call(Member(call[0], "append", call.site), [call[1]], site=call.site)


MODELS: dict[str, Model] = {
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
    "collections.defaultdict": _default_dict,
    "dict.fromkeys": _from_keys,
    **dict.fromkeys(("bisect.insort", "heapq.heappush"), _insert_in_order),
    "zip": _zip,
    "enumerate": _enumerate,
    "range": _range,
    "map": _map,
    "filter": _filter,
    "next": _next,
    "any": _any_or_all(True),
    "all": _any_or_all(False),
    "len": _len,
    **dict.fromkeys(("copy.copy", "dataclasses.replace"), lambda call: _copy(call, call[0], 1)),
    "copy.deepcopy": lambda call: _copy(call, call[0], 20),
}
