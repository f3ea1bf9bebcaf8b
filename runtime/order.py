"""Everything that a run needs from an analysis, taken at once so that the analysis may then go stale."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..analysis.analysis import Analysis
from ..analysis.contract import Contract, Member, Target
from ..analysis.plugin import Loader, Plugin
from ..analysis.projects import EntryPoint
from ..analysis.text import Document
from ..analysis.values import Passing
from .mirror import Mirror

_OBJECT_TYPES = ("object", "MessageEvent")
"""The types of payload values that have attributes, where the contract's sample has keys."""


@dataclass(frozen=True)
class Order:
    root: Path
    repository: Path
    buffers: Mapping[Path, Document]
    unchanged: Sequence[Document]
    """The files that loading it imports and that nobody is editing."""
    reaches_out: bool
    """Whether it is known to import code from outside its folder."""
    name: str
    entry: Path
    loader: Loader
    entry_point: str
    import_roots: list[Path]
    bundled_as: str
    marked: bool
    """Whether it has the words by which the memory loader knows its own."""
    portable: bool
    manifest: Mapping[Any, Any]
    manifest_fault: str
    contract: Contract
    target: Target

    @classmethod
    def of(cls, analysis: Analysis) -> Order:
        plugin, manifest, evaluation = analysis.plugin, analysis.manifest, analysis.evaluation
        point = plugin.entry_point or _as_subpackage(plugin)
        import_roots = plugin.import_roots if point else []
        used = [*import_roots, *(source.path for source in evaluation.loaded)]
        return cls(
            root=plugin.root,
            repository=plugin.repository,
            buffers=plugin.files.snapshot().buffers,
            unchanged=_unchanged(analysis),
            reaches_out=not plugin.bundled_in and not all(path.is_relative_to(plugin.root) for path in used),
            name=point.name if point else plugin.name,
            entry=plugin.entry.path if plugin.entry else plugin.root / "__init__.py",
            loader=plugin.loader,
            entry_point=point.target if point else "",
            import_roots=import_roots,
            bundled_as=".".join(plugin.root.relative_to(plugin.bundled_in).parts) if plugin.bundled_in else "",
            marked=bool(plugin.marker),
            portable=plugin.portable,
            manifest=manifest.data if manifest else {},
            manifest_fault="it finds no manifest" if not manifest else manifest.error.reason if manifest.error else "",
            contract=analysis.contract,
            target=analysis.target,
        )

    def subject(self, mirror: Mirror) -> dict[str, Any]:
        """The fields of the probe's `Subject`."""
        capabilities = self.manifest.get("capabilities")
        return {
            "name": self.name,
            "folder": mirror.inside(self.root),
            "entry": mirror.inside(self.entry),
            "loader": self.loader,
            "entry_point": self.entry_point,
            "import_roots": [mirror.inside(folder) for folder in self.import_roots],
            "bundled_as": self.bundled_as,
            "may_override": bool(self.bundled_as)
            or (isinstance(capabilities, list) and "tools.override" in capabilities),
        }

    def stand_in(self) -> dict[str, Any]:
        """The facts from which the probe builds a stand-in for the target."""
        contract, target = self.contract, self.target
        provider = contract.provider_contexts.get(self.loader.replace("-", "_"))
        return {
            "version": str(target.version),
            "manifest": {key: str(self.manifest.get(key, "")) for key in ("version", "description", "author")},
            "bundled_in": self.bundled_as.rpartition(".")[0],
            "marked": self.marked,
            "manifest_fault": self.manifest_fault,
            "members": self._members(contract.members.values()),
            "base_classes": {
                name: self._members(base.members.values()) for name, base in contract.base_classes.items()
            },
            "provider_context": provider
            and {
                "base_class": provider.base_class,
                "works": provider.works,
                "ignores": provider.ignores,
                "forwards": bool(provider.forwards and target.has(provider.forwards)),
            },
            "hooks": [name for name, hook in contract.hooks.items() if not target.lacks(hook.availability)],
            "platform_fields": [name for name, since in contract.platform_fields.items() if not target.lacks(since)],
            "auxiliary_tasks": list(contract.builtin_names(target.version).auxiliary_tasks),
            "skill_path_may_be_text": not target.lacks(contract.changes["register_skill_accepts_str_path"]),
            "entry_point_may_be_function": not target.lacks(contract.changes["entry_point_function_target"]),
            "failure_is_rolled_back": target.has(contract.changes["failed_register_rolled_back"]),
        }

    def firing(self, name: str, host: Target) -> dict[str, Any]:
        """The arguments of the probe's `fire_hook`."""
        hook, changes = self.contract.hooks[name], self.contract.changes
        keys = [key for key in hook.payload.values() if host.has(key.availability)]
        return {
            "hook": name,
            "payload": {key.name: key.sample for key in keys},
            "objects": [key.name for key in keys if key.type in _OBJECT_TYPES],
            "narrow": host.has(changes["hook_kwargs_narrowed_to_signature"]) and not hook.queued,
            "awaits": host.has(changes["async_hooks_awaited"]),
        }

    def _members(self, members: Iterable[Member]) -> list[dict[str, Any]]:
        variadic = (Passing.VAR_POSITIONAL, Passing.VAR_KEYWORD)
        return [
            {
                "name": member.name,
                "kind": member.kind,
                "abstract": member.abstract and self.target.has(member.availability),
                "parameters": [
                    (each.name, each.passing.name, not each.required and each.passing not in variadic)
                    for each in member.parameters
                    if not self.target.lacks(each.availability)
                ],
            }
            for member in members
            if not self.target.lacks(member.availability)
        ]


def _unchanged(analysis: Analysis) -> list[Document]:
    plugin, paths = analysis.plugin, {source.path for source in analysis.evaluation.loaded}
    if plugin.loader is Loader.MEMORY:
        # That loader runs every module at the top of the folder.
        paths.update(path for path in plugin.sources if path.parent == plugin.root)
    return list(filter(None, map(plugin.files.document, paths - plugin.files.buffers.keys())))


def _as_subpackage(plugin: Plugin) -> EntryPoint | None:
    """The entry point of a folder that has a manifest, yet is part of a larger package, which pip installs."""
    if plugin.loader is not Loader.GENERAL or not (project := plugin.project):
        return None
    own = (point for point in plugin.entry_points if project.module_path(point.module) == plugin.root / "__init__.py")
    return next((point for point in own if point.loads_plugin and "." in point.module and not point.attribute), None)
