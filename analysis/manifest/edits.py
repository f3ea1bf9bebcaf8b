"""Changes to a manifest that keep its comments, quoting, style, indentation and line endings.

Each is tried out before it is offered. It gives no edits unless the result reads back as the old data with just that
change, which rules out, for one, editing a list that an alias shares. Only a plain list of names is edited without that
trial, since a report may offer a fix for each of a thousand names.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from typing import Any

from ..contract import Version, read_clauses
from ..findings import Fix
from ..text import Document, Edit, Span, apply_edits, difference
from . import splices
from .manifest import DECLARING_KEYS, Manifest, Route
from .nodes import Node
from .reader import read_manifest

Step = Callable[[Manifest], list[Edit]]

_REMOVED = object()


def offer(title: str, edits: Sequence[Edit], *, safe: bool = False) -> list[Fix]:
    """The fix, unless its edits could not be made."""
    return [Fix(title, edits, safe)] if edits else []


def correction(manifest: Manifest, route: Route, guess: str | None) -> list[Fix]:
    """The fix that writes what was probably meant, if there is a guess."""
    return offer(f"Change to '{guess}'", set_value(manifest, route, guess)) if guess else []


def declare(manifest: Manifest, names: Mapping[str, Sequence[str]]) -> list[Edit]:
    """Add names to the `provides_*` lists of several kinds at once."""
    return in_turn(
        manifest,
        (lambda now, kind=kind: add_names(now, DECLARING_KEYS[kind], names[kind]) for kind in names if names[kind]),
    )


def add_names(manifest: Manifest, key: str, names: Sequence[str]) -> list[Edit]:
    """Add to a top-level list those names that it lacks, creating it if need be."""
    old = manifest.data.get(key)
    if not isinstance(old, list | None):
        return []
    new = [name for name in dict.fromkeys(names) if name not in (old or ())]
    if not new:
        return []
    key_node, node = manifest.entry(key) or (None, None)
    if not (manifest.root and key_node and node):
        return set_value(manifest, (key,), new)
    if _is_plain_list(manifest, node):
        return next(splices.append_items(manifest.document, node, new))
    if old is None:
        ways = [splices.fill_list(manifest.document, manifest.root, key_node, node, new)]
    else:
        ways = splices.append_items(manifest.document, node, new) if node.kind == "list" else []
    return _first_sound(manifest, ways, _changed(manifest.data, (key,), [*(old or ()), *new]))


def set_value(manifest: Manifest, route: Route, value: object) -> list[Edit]:
    """Replace the value at a route, in the quotes that it had, or add the route's last key."""
    if entry := manifest.entry(*route):
        ways = [[splices.set_scalar(manifest.document, entry[1], value)]]
    else:
        ways = splices.append_entry(manifest.document, _parent(manifest, route), str(route[-1]), value)
    return _first_sound(manifest, ways, _changed(manifest.data, route, value))


def remove(manifest: Manifest, route: Route) -> list[Edit]:
    """Remove a key with its value, or a list's item. An emptied list is left as `[]`."""
    entry, holder = manifest.entry(*route), manifest.entry(*route[:-1])
    if entry is None or holder is None:
        return []
    (key, node), (list_key, parent) = entry, holder
    if list_key and _is_plain_list(manifest, parent):
        return splices.remove_list_item(manifest.document, list_key, parent, node)
    if node not in parent.children:
        return []
    if key:
        ways = [splices.remove_entry(manifest.document, parent, key, node)]
    else:
        ways = [splices.remove_list_item(manifest.document, list_key, parent, node)] if list_key else []
    return _first_sound(manifest, ways, _changed(manifest.data, route, _REMOVED))


def remove_overridden(manifest: Manifest, mapping: Node, key: Node, value: Node) -> list[Edit]:
    """Remove an entry whose key comes again further down."""
    return _first_sound(manifest, [splices.remove_entry(manifest.document, mapping, key, value)], manifest.data)


def rename_key(manifest: Manifest, route: Route, name: str) -> list[Edit]:
    entry, renamed = manifest.entry(*route), (*route[:-1], name)
    if entry is None or entry[0] is None or manifest.entry(*renamed):
        return []
    expected = _changed(_changed(manifest.data, route, _REMOVED), renamed, _value(manifest.data, route))
    return _first_sound(manifest, [[splices.set_scalar(manifest.document, entry[0], name)]], expected)


def move_names(manifest: Manifest, source: str, destination: str) -> list[Edit]:
    """Rename a top-level list, or merge it into the one that already has the new name."""
    if destination not in manifest.data:
        return rename_key(manifest, (source,), destination)
    present = {declared.name for declared in manifest.names(destination)}
    missing = [declared.name for declared in manifest.names(source) if declared.name not in present]
    steps: list[Step] = [lambda now: add_names(now, destination, missing)] if missing else []
    return in_turn(manifest, [*steps, lambda now: remove(now, (source,))])


def hoist(manifest: Manifest, route: Route) -> list[Edit]:
    """Put the value at a route in the place of the mapping that holds it."""
    entry, outer = manifest.entry(*route), _parent(manifest, route)
    ways = [splices.hoist(manifest.document, outer, entry[1])] if entry and outer else []
    return _first_sound(manifest, ways, _changed(manifest.data, route[:-1], _value(manifest.data, route)))


def require_hermes(manifest: Manifest | None, version: Version) -> list[Fix]:
    """The fix that raises the floor in `requires_hermes`. There is none where an upper bound stands against it."""
    if manifest is None:
        return []
    clauses = [clause for clause in read_clauses(manifest.requires_hermes) if clause.comparison not in (">=", ">")]
    if not all(clause.admits(version) for clause in clauses):
        return []
    requirement = ",".join([f">={version}", *(clause.text for clause in clauses)])
    return offer(f"Require Hermes {version} or later", set_value(manifest, ("requires_hermes",), requirement))


def in_turn(manifest: Manifest, steps: Iterable[Step]) -> list[Edit]:
    """The edits for several changes, each made on the result of the last. None is made unless all can be."""
    now, steps = manifest, list(steps)
    if len(steps) == 1:
        return steps[0](manifest)
    for step in steps:
        if not (edits := step(now)):
            return []
        now = after(edits)
    old, new = manifest.document, now.document.text
    start, old_end, new_end = difference(old.text, new)
    # Editors have no position between the halves of a CRLF.
    start -= start > 0 and old.text.startswith("\r\n", start - 1)
    split = old_end > 0 and old.text.startswith("\r\n", old_end - 1)
    return [Edit(Span(old, start, old_end + split), new[start : new_end + split])] if now is not manifest else []


def after(edits: Sequence[Edit]) -> Manifest:
    """The manifest that some edits to it would give."""
    [(document, text)] = apply_edits(edits).items()
    return read_manifest(Document(document.path, text))


def _is_plain_list(manifest: Manifest, node: Node) -> bool:
    """Whether a list has only names written in the usual way, and nothing else in the manifest can share it."""
    if (key := (_is_plain_list, node)) not in manifest.memo:
        shares = manifest.root is None or any(other.anchored for other in manifest.root.walk())
        manifest.memo[key] = not shares and splices.holds_plain_names(manifest.document, node)
    return manifest.memo[key]


def _first_sound(manifest: Manifest, ways: Iterable[list[Edit]], expected: Any) -> list[Edit]:
    for edits in () if manifest.error else ways:
        result = after(edits)
        if not result.error and result.data == expected:
            return edits
    return []


def _parent(manifest: Manifest, route: Route) -> Node | None:
    entry = manifest.entry(*route[:-1])
    return entry[1] if entry else None


def _value(data: Any, route: Route) -> Any:
    for step in route:
        data = data.get(step) if isinstance(data, dict) else data[step]
    return data


def _changed(data: Any, route: Sequence[Any], value: object) -> Any:
    """A copy with one value changed, and nothing else even where aliases share it."""
    if not route:
        return value
    data, step = copy(data), route[0]
    if len(route) > 1 or value is not _REMOVED:
        data[step] = _changed(_value(data, [step]), route[1:], value)
    elif isinstance(data, list) or step in data:
        del data[step]
    return data
