"""Adding what a survey of a real Hermes found to the contract's data. Nothing is ever taken out."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from .contract import Contract
from .notation import dated, dated_names, read_member, split_member
from .records import BuiltinNames
from .versions import Availability, Version

PARTS = ("base_classes", "builtin_names", "context", "hooks", "loader", "manifest")
WIDTH = 120


def absorb(contract: Contract, survey: Mapping[str, Any]) -> dict[str, Any]:
    """The contract's parts, with all that the surveyed release has dated no later than that release."""
    parts = {name: deepcopy(contract.part(name)) for name in PARTS}
    dating = _Dating(Version.parse(survey["version"]), [*map(Version.parse, parts["builtin_names"])])
    names = survey["names"]
    for kind in ("hooks", "middleware"):
        for name in names.get(kind, ()):
            dating.row(parts["hooks"][kind], name)
    for part, kind in (("manifest", "capabilities"), ("context", "platform_fields"), ("context", "profile_fields")):
        listed = parts[part]
        known = dated_names(listed[kind])
        known |= {name: dating.seen(known.get(name)) for name in names.get(kind, ())}
        listed[kind] = [_with_date(name, availability) for name, availability in known.items()]
    for name, found in survey["members"].items():
        row = parts["context"]["members"].setdefault(name, {})
        row["is"] = dating.member(row.get("is"), found)
    for name, members in survey["base_classes"].items():
        row = dating.row(parts["base_classes"], name)
        known = {read_member(text).name: text for text in row["members"]}
        # The members of a class that is described for the first time are taken to be as old as the class.
        known |= (
            {member: dating.member(known.get(member), text) for member, text in members.items()} if known else members
        )
        row["members"] = [known[member] for member in sorted(known)]
    parts["builtin_names"][str(dating.version)] = {
        kind: names[kind] if kind in names else sorted(getattr(contract.builtin_names(dating.version), kind))
        for kind in BuiltinNames._fields[1:]
    }
    return parts


class _Dating:
    def __init__(self, version: Version, surveyed: list[Version]) -> None:
        self.version = version
        self.previous = max((known for known in surveyed if known < version), default=None)

    def seen(self, known: Availability | None) -> Availability:
        """The availability of something that this release has."""
        if known is not None and known.present(self.version):
            return known
        if known is not None and not known.absent(self.version):
            return known._replace(present_by=self.version)
        return Availability(None, self.previous, self.version) if self.previous else Availability()

    def row(self, rows: dict[str, Any], name: str) -> dict[str, Any]:
        availability = self.seen(Availability.parse(rows[name].get("since", "")) if name in rows else None)
        row = rows.setdefault(name, {})
        if availability.first or "since" in row:
            row["since"] = _date(availability)
        return row

    def member(self, known: str | None, found: str) -> str:
        if known is None:
            return _with_date(found, self.seen(None))
        _, old, when = split_member(known)
        head, new, _ = split_member(found)
        availability = self.seen(Availability.parse(when))
        if new is not None:
            head += f"({', '.join(self._parameters(old or [], new))})"
        return _with_date(head, availability)

    def _parameters(self, old: list[str], new: list[str]) -> list[str]:
        """The known list wherever it has every name, since it may also have those of later releases."""
        known = {_name(text): (text, availability) for text, availability in map(dated, old)}
        names = [*map(_name, new)]
        if not all(name in known for name in names):
            later = [name for name, (_, when) in known.items() if name not in names and not when.present(self.version)]
            texts = dict(zip(names, new, strict=True)) | {name: known[name][0] for name in later}
            # A parameter of a later release keeps its side of the star, and stays in front of **kwargs.
            starred = list(known)[list(known).index("*") :] if "*" in known else []
            if "*" not in texts and any(name in starred for name in later):
                texts["*"] = "*"
            named_only = {*starred, *(names[names.index("*") :] if "*" in names else ())}
            order = sorted(texts, key=lambda name: (name.startswith("**"), name in named_only, name != "*"))
        else:
            texts, order = {name: text for name, (text, _) in known.items()}, list(known)
        dates = {name: availability for name, (_, availability) in known.items()}
        dates |= {name: self.seen(dates.get(name)) for name in names}
        return [name if name in ("*", "/") else _with_date(texts[name], dates[name]) for name in order]


def _name(parameter: str) -> str:
    return parameter.partition("=")[0]


def _date(availability: Availability) -> str:
    if availability.absent_in:
        return f"{availability.absent_in}..{availability.present_by}"
    return str(availability.since or "")


def _with_date(text: str, availability: Availability) -> str:
    return f"{text} @{_date(availability)}" if availability.first else text


def write_data(parts: Mapping[str, Any], folder: Path) -> list[Path]:
    """Write the data files whose text changes, and return their paths."""
    changed = []
    for name, part in parts.items():
        path, text = folder / f"{name}.json", format_json(part) + "\n"
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8", newline="\n")
            changed.append(path)
    return changed


def format_json(data: Any, indent: str = "", taken: int = 0) -> str:
    """JSON in which whatever fits on one line has one line."""
    flat, inner = json.dumps(data), indent + "  "
    if not isinstance(data, dict | list) or len(indent) + taken + len(flat) < WIDTH:
        return flat
    if isinstance(data, dict):
        rows = (f"{inner}{json.dumps(key)}: {format_json(value, inner, len(key) + 4)}" for key, value in data.items())
        return "{\n" + ",\n".join(rows) + f"\n{indent}}}"
    if all(isinstance(item, str) and " " not in item for item in data):
        lines = textwrap.wrap(flat[1:-1], WIDTH - len(inner), break_on_hyphens=False, break_long_words=False)
        return "[\n" + "\n".join(inner + line for line in lines) + f"\n{indent}]"
    return "[\n" + ",\n".join(inner + format_json(item, inner) for item in data) + f"\n{indent}]"
