"""What Hermes does with a plugin, read from the files in `data`. Each part is read when it is first asked for."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from .notation import dated, dated_names, read_member
from .records import BaseClass, BuiltinNames, Hook, ManifestKey, Member, PayloadKey, ProviderContext, ReturnShape
from .versions import Availability, Version

DATA = os.path.join(os.path.dirname(__file__), "data")
MARKER_WINDOW = 8192
"""How many characters of `__init__.py` Hermes searches for the words that mark a provider."""

Record = TypeVar("Record")


class _Table(Mapping[str, Record], Generic[Record]):
    """Makes a record when it is looked up: one plugin needs few of them."""

    def __init__(self, rows: Mapping[str, Any], make: Callable[[str, Any], Record]) -> None:
        self._rows = rows
        self._make = make
        self._made: dict[str, Record] = {}

    def __getitem__(self, name: str) -> Record:
        if name not in self._made:
            self._made[name] = self._make(name, self._rows[name])
        return self._made[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)


class Contract:
    """Lists hold everything that any release has. Ask the `Target` about an item's availability."""

    def __init__(
        self, parts: Mapping[str, Any] | None = None, code: Path | None = None, code_version: Version | None = None
    ) -> None:
        """`parts` stand in for the data files of the same names."""
        self.code = code
        """The folder of the installed Hermes's code, where there is one."""
        self.code_version = code_version
        self._parts = dict(parts or {})
        self._builtins: dict[Version, BuiltinNames] = {}

    @staticmethod
    @cache
    def builtin() -> Contract:
        return Contract()

    def part(self, name: str) -> Any:
        """One data file as JSON data. Do not change it."""
        if name not in self._parts:
            with open(os.path.join(DATA, f"{name}.json"), "rb") as file:
                self._parts[name] = json.load(file)
        return self._parts[name]

    @cached_property
    def hooks(self) -> Mapping[str, Hook]:
        return _Table(self.part("hooks")["hooks"], self._hook)

    @cached_property
    def middleware(self) -> Mapping[str, Hook]:
        return _Table(self.part("hooks")["middleware"], self._hook)

    @cached_property
    def members(self) -> Mapping[str, Member]:
        """The members of `ctx`."""
        rows = self.part("context")["members"]
        return _Table(rows, lambda _, row: read_member(row["is"], row.get("doc", ""), row.get("takes")))

    @cached_property
    def platform_fields(self) -> Mapping[str, Availability]:
        """The keywords that `ctx.register_platform` takes."""
        return dated_names(self.part("context")["platform_fields"])

    @cached_property
    def profile_fields(self) -> Mapping[str, Availability]:
        """The keywords that a model provider's `ProviderProfile` takes."""
        return dated_names(self.part("context")["profile_fields"])

    @cached_property
    def provider_contexts(self) -> Mapping[str, ProviderContext]:
        """By category: `memory`, `context_engine`, `cron` and `computer_use`."""
        return _Table(self.part("context")["provider_contexts"], _provider_context)

    @cached_property
    def tool_keywords(self) -> Mapping[str, str]:
        """What a tool's handler is passed after its arguments, with the meaning of each."""
        return self.part("context")["tool_keywords"]

    @cached_property
    def base_classes(self) -> Mapping[str, BaseClass]:
        """By dotted name."""
        return _Table(self.part("base_classes"), _base_class)

    @cached_property
    def manifest_keys(self) -> Mapping[str, ManifestKey]:
        """The keys that some part of Hermes reads or knowingly tolerates."""
        return _Table(self.part("manifest")["keys"], _manifest_key)

    @cached_property
    def inert_keys(self) -> Mapping[str, Mapping[str, str]]:
        """Keys that look meaningful and are never read, each with the key to `use` or else some `advice`.

        One may say which kind of registration it `lists`, or give a pattern for a value that `agrees` with Hermes.
        """
        return self.part("manifest")["inert_keys"]

    @cached_property
    def kinds(self) -> Mapping[str, str]:
        """Each value of `kind`, with its meaning."""
        return self.part("manifest")["kinds"]

    @cached_property
    def capabilities(self) -> Mapping[str, Availability]:
        return dated_names(self.part("manifest")["capabilities"])

    @cached_property
    def setting_types(self) -> Mapping[str, Availability]:
        """The values of `type` in `config_schema`."""
        return dated_names(self.part("manifest")["setting_types"])

    @cached_property
    def entry_point_groups(self) -> Mapping[str, Availability]:
        return dated_names(self.part("loader")["entry_point_groups"])

    @cached_property
    def changes(self) -> Mapping[str, Availability]:
        """Changes of behaviour, such as `async_hooks_awaited`."""
        return dated_names(self.part("loader")["changes"])

    def builtin_names(self, version: Version) -> BuiltinNames:
        """Those of the newest surveyed release up to `version`, or else of the oldest."""
        if version not in self._builtins:
            rows = {Version.parse(text): row for text, row in self.part("builtin_names").items()}
            nearest = max((known for known in rows if known <= version), default=min(rows))
            names = {kind: frozenset(listed) for kind, listed in rows[nearest].items()}
            self._builtins[version] = BuiltinNames(nearest, **names)
        return self._builtins[version]

    def detect_kind(self, source: str) -> tuple[str, str] | None:
        """The kind that Hermes infers from the text of `__init__.py` when the manifest has none, and the word why."""
        head = marker_window(source)
        for kind, words in self.part("loader")["kind_markers"]:
            if all(word in head for word in words):
                return kind, words[0]
        return None

    def _hook(self, name: str, row: dict[str, Any]) -> Hook:
        glossary, payload = self.part("hooks")["keys"], {}
        for text, availability in map(dated, row.get("payload", "").split()):
            key = text.rstrip("?")
            type, doc, sample = row.get("keys", {}).get(key) or glossary[key]
            payload[key] = PayloadKey(key, type, doc, sample, key == text, availability)
        return Hook(
            name,
            _since(row),
            row.get("doc", ""),
            payload,
            row.get("returns", "The return value is ignored." if payload else ""),
            [_return_shape(shape) for shape in row.get("shapes", ())],
            row.get("queued", False),
            described=bool(payload),
        )


def marker_window(source: str) -> str:
    """The start of a file as Hermes searches it, which is after line endings have been translated."""
    return source[: 2 * MARKER_WINDOW].replace("\r\n", "\n")[:MARKER_WINDOW]


def _since(row: dict[str, Any]) -> Availability:
    return Availability.parse(row.get("since", ""))


def _return_shape(row: dict[str, Any]) -> ReturnShape:
    when, required, optional = (row.get(key, {}) for key in ("when", "required", "optional"))
    return ReturnShape(row["type"], row["effect"], when, required, optional, _since(row))


def _manifest_key(name: str, row: dict[str, Any]) -> ManifestKey:
    return ManifestKey(name, _since(row), row["doc"], row.get("schema", {}))


def _base_class(name: str, row: dict[str, Any]) -> BaseClass:
    return BaseClass(name, _since(row), {member.name: member for member in map(read_member, row["members"])})


def _provider_context(name: str, row: dict[str, Any]) -> ProviderContext:
    forwards = Availability.parse(row["forwards"]) if "forwards" in row else None
    facts = (row[key] for key in ("base_class", "markers", "setting", "works", "ignores"))
    return ProviderContext(name, _since(row), *facts, forwards=forwards)
