"""Why Hermes would not use a plugin, by the route that leads to it. Where nothing is in the way, the answer is None."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...analysis.analysis import Analysis
from ...analysis.contract import Availability, Contract, Target, read_clauses
from ...analysis.plugin import Plugin
from ...analysis.registrations import DECLARED_KINDS
from ..installation import Installation
from .candidates import Candidate, Route
from .home import Home, is_on

_SELECTORS = {Route.MEMORY: "memory.provider", Route.CONTEXT_ENGINE: "context.engine", Route.CRON: "cron.provider"}
_BUNDLED_CATEGORIES = {Route.MEMORY: "memory", Route.CRON: "cron_providers"}
_MEMORY_BEYOND_HOME = Availability.parse("0.20.1")
_FLAT_MODEL_PROVIDERS = Availability.parse("0.20.2..0.22.0")


class Obstacle(NamedTuple):
    reason: str
    """Completes "It is not active because ..."."""
    remedy: str


class Reasons:
    def __init__(self, home: Home, installation: Installation | None, candidates: Sequence[Candidate]) -> None:
        self.home = home
        self.installation = installation
        self.candidates = candidates
        self.contract = Contract.builtin()
        self.target = Target.choose(installed=installation.version if installation else None)
        self.analyses: dict[Path, Analysis] = {}

    def obstacle(self, found: Candidate) -> Obstacle | None:
        root = self.home.roots.get(found.source)
        if found.route is Route.TOO_DEEP:
            return Obstacle("it is nested too deep: Hermes looks two levels down", f"move or link it into {root}")
        if found.route is Route.NO_MANIFEST:
            return Obstacle("it has no plugin.yaml", "add one; `hermes-plugin-lsp check` on its folder offers to")
        if not self._is_searched(found):
            return Obstacle(
                "HERMES_ENABLE_PROJECT_PLUGINS is not set",
                f"start Hermes in {self.home.project} with HERMES_ENABLE_PROJECT_PLUGINS=1",
            )
        if found.route in _SELECTORS:
            return self._unreachable_provider(found) or self._unselected(found.route, found.folder_name)
        if found.route is Route.MODEL_PROVIDER:
            return _without_entry(found) or self._replaced_profile(found)
        # A provider's own loader takes no notice of the kind that the manifest states.
        if found.plugin and found.plugin.marker and found.plugin.marker.kind == "exclusive":
            as_memory = found._replace(route=Route.MEMORY)
            if self.obstacle(as_memory) is None:
                return None
        return self._unlisted(found) or self._not_loaded(found) or self._unused(found)

    def _is_searched(self, found: Candidate) -> bool:
        return found.source != "project" or is_on(os.environ.get("HERMES_ENABLE_PROJECT_PLUGINS"))

    @cached_property
    def _winners(self) -> dict[str, Candidate]:
        return {found.key: found for found in self.candidates if found.listed and self._is_searched(found)}

    def _unlisted(self, found: Candidate) -> Obstacle | None:
        if is_on(os.environ.get("HERMES_SAFE_MODE")):
            return Obstacle("HERMES_SAFE_MODE is set", "unset it")
        if not found.listed:
            return Obstacle("its manifest cannot be read", "`hermes-plugin-lsp check` on its folder shows where")
        portable = self.contract.changes["portable_plugin_json"]
        if found.route is Route.PORTABLE and self.target.lacks(portable):
            return Obstacle(f"Hermes {self.target.version} does not read plugin.json", f"update to {portable.first}")
        if (winner := self._winners[found.key]) is not found:
            return _shadowed(winner, "key")
        return None

    def _not_loaded(self, found: Candidate) -> Obstacle | None:
        enable = f"hermes plugins enable {shlex.quote(found.key)}"
        plugin = found.plugin
        if self.home.lists("disabled", found.key, found.name):
            return Obstacle("it is in plugins.disabled", enable)
        if plugin and plugin.kind == "model-provider":
            return self._misplaced_model_provider(found, plugin)
        automatic = found.source == "bundled" and plugin and plugin.kind in ("backend", "platform")
        if not automatic and not self.home.lists("enabled", found.key, found.name):
            return Obstacle("it is not in plugins.enabled", enable)
        if plugin and plugin.manifest and self.target.has(self.contract.manifest_keys["requires_hermes"].availability):
            clauses = read_clauses(plugin.manifest.requires_hermes)
            if not all(clause.admits(self.target.version) for clause in clauses):
                return Obstacle(f"its requires_hermes excludes Hermes {self.target.version}", "hermes update")
        return None if found.route is Route.PORTABLE else _without_entry(found)

    def _misplaced_model_provider(self, found: Candidate, plugin: Plugin) -> Obstacle | None:
        stated = plugin.manifest and plugin.manifest.kind
        if stated and found.flat and found.source == "user" and self.target.has(_FLAT_MODEL_PROVIDERS):
            return None
        place = self.home.roots["user"] / "model-providers" / found.folder_name
        return Obstacle(
            "it is a model provider outside the user's model-providers folder", f"move or link it to {place}"
        )

    def _unused(self, found: Candidate) -> Obstacle | None:
        """A platform or a context engine is loaded like any plugin, and then waits to be chosen."""
        if (plugin := found.plugin) is None:
            return None
        if found.source == "bundled":
            return self._platform_off(plugin.root.name) if plugin.kind == "platform" else None
        analysis = self._analysis(plugin)
        if not all(each.served for each in analysis.registered(*DECLARED_KINDS)):
            return None
        for platform in analysis.registered("platform"):
            # Without `is_connected`, the gateway starts a platform that nobody has turned off.
            if platform.name and ("is_connected" in platform.arguments or self._switch(platform.name) is not None):
                return self._platform_off(platform.name)
        for engine in analysis.registered("context_engine"):
            if engine.name:
                return self._unselected(Route.CONTEXT_ENGINE, engine.name)
        return None

    def _switch(self, platform: str) -> object:
        tables = ((), ("platforms",), ("gateway", "platforms"))
        values = (self.home.setting(*table, platform, "enabled") for table in tables)
        return next((value for value in values if value is not None), None)

    def _platform_off(self, name: str) -> Obstacle | None:
        remedy = f"hermes config set {shlex.quote(f'platforms.{name}.enabled')} true"
        if (switch := self._switch(name)) is None:
            return Obstacle("its platform is not enabled in config.yaml (credentials may still start it)", remedy)
        return None if is_on(switch) else Obstacle("its platform is turned off in config.yaml", remedy)

    def _unreachable_provider(self, found: Candidate) -> Obstacle | None:
        if found.source == "bundled":
            return None
        name, plugin = found.folder_name, found.plugin
        beyond_home = found.route is Route.MEMORY and not self.target.lacks(_MEMORY_BEYOND_HOME)
        if not found.flat or (found.source != "user" and not beyond_home):
            place = self.home.roots["user"] / name
            return Obstacle(f"Hermes {self.target.version} looks for no provider there", f"move or link it to {place}")
        if plugin and found.route is Route.MEMORY and not (plugin.marker and plugin.marker.kind == "exclusive"):
            return Obstacle("the start of its __init__.py does not mention MemoryProvider", "import that name there")
        if self.installation:
            own = self.installation.code / "plugins" / _BUNDLED_CATEGORIES[found.route] / name
            if self.home.files.is_file(own / "__init__.py"):
                return Obstacle(f"it is shadowed by the bundled provider at {own}", "rename its folder")
        rivals = (other for other in self.candidates if other.route is found.route and other.folder_name == name)
        first = next((other for other in rivals if other.flat and self._is_searched(other)), found)
        return None if first.source == found.source else _shadowed(first, "folder name")

    def _unselected(self, route: Route, name: str) -> Obstacle | None:
        selector = _SELECTORS[route]
        if self.home.setting(*selector.split(".")) == name:
            return None
        return Obstacle(f"it is not the chosen {selector}", f"hermes config set {selector} {shlex.quote(name)}")

    def _replaced_profile(self, found: Candidate) -> Obstacle | None:
        """The last registration of a profile's name wins."""
        later = self.candidates[self.candidates.index(found) + 1 :]
        for other in later:
            if other.route is Route.MODEL_PROVIDER and other.source != "bundled":
                names = self._profiles(found)
                if names and names <= self._profiles(other):
                    return _shadowed(other, "profile name")
        return None

    def _profiles(self, found: Candidate) -> set[str]:
        """By convention a profile has its folder's name, which stands in for one that cannot be read."""
        profiles = self._analysis(found.plugin).registered("model_provider") if found.plugin else []
        return {profile.name or found.folder_name for profile in profiles}

    def _analysis(self, plugin: Plugin) -> Analysis:
        if plugin.root not in self.analyses:
            self.analyses[plugin.root] = Analysis(plugin, self.contract, self.target)
        return self.analyses[plugin.root]


def _without_entry(found: Candidate) -> Obstacle | None:
    if found.plugin and "__init__.py" not in found.plugin.files.listing(found.plugin.root):
        return Obstacle("it has no __init__.py", "`hermes-plugin-lsp check` on its folder says what to add")
    return None


def _shadowed(winner: Candidate, shared: str) -> Obstacle:
    place = f" at {winner.plugin.root}" if winner.plugin else ""
    return Obstacle(f"it is shadowed by the {winner.source} plugin{place}", f"remove that one, or change the {shared}")
