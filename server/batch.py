"""From paths and options to results: which plugins are meant, and how each is checked."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict, TypeVar

from ..analysis import checker, findings
from ..analysis.contract import Version
from ..analysis.discovery import find_plugins
from ..analysis.files import Files
from ..analysis.findings import Severity
from ..analysis.fixing import fix_all
from ..analysis.plugin import Plugin
from ..analysis.rules import RULES, Rule
from ..analysis.settings import Settings, find_settings
from ..analysis.spelling import closest, did_you_mean
from ..runtime.installation import Installation, InstallationError, find_hermes
from ..runtime.knowledge import known
from . import parallel
from .errors import CheckError
from .results import Finding, Place, PluginResult, Registration, shown
from .writing import FileChange

Outcome = TypeVar("Outcome")

_known = cache(known)


class Options(TypedDict, total=False):
    """The first five are the command line's, and win over the project's settings."""

    hermes: str | os.PathLike[str] | None
    hermes_version: str | None
    fail_on: Literal["error", "warning"] | None
    error: Sequence[str]
    ignore: Sequence[str]
    jobs: int
    """How many processes may share a tree of plugins. By default none is started."""
    progress: Callable[[int, int], None] | None
    """Told how many plugins are done, and how many there are."""


class Repair(NamedTuple):
    path: Path
    project: Path
    """The folder outside which nothing may be written."""
    changes: tuple[FileChange, ...] = ()
    titles: tuple[str, ...] = ()
    problem: str | None = None


class Checker(NamedTuple):
    """What is the same for every plugin of a batch. Workers get a copy."""

    named: tuple[Path, ...]
    installation: Installation | None
    hermes_version: str | None
    fail_on: Severity | None
    severity: dict[str, Severity | None]

    def settings(self, plugin: Plugin) -> Settings:
        found = find_settings(plugin.root, plugin.files)
        if found.problems:
            raise CheckError("; ".join(f"{Place.of(problem.span)}: {problem.message}" for problem in found.problems))
        return replace(
            found,
            hermes_version=self.hermes_version or found.hermes_version,
            fail_on=self.fail_on or found.fail_on,
            severity={**found.severity, **self.severity},
        )

    def report(self, plugin: Plugin, settings: Settings) -> checker.Report:
        contract, version = _known(self.installation)
        return checker.check(plugin, contract, settings, installed=version)

    def check(self, root: Path) -> PluginResult:
        plugin = Plugin(root, Files())
        settings = self.settings(plugin)
        report = self.report(plugin, settings)
        return describe(report, report.findings, settings.fail_on or Severity.WARNING)

    def repair(self, root: Path, *, unsafe: bool) -> Repair:
        plugin = Plugin(root, Files())
        settings = self.settings(plugin)
        fixed = fix_all(plugin.files, lambda files: self.report(Plugin(root, files), settings).findings, unsafe=unsafe)
        changes = [
            FileChange(old.path, old.text if old.exists else None, text, old.encoding) for old, text in fixed.rewrites
        ]
        # A link that the user names is followed. One that a search came upon may lead anywhere.
        start = max((path for path in self.named if root.is_relative_to(path)), default=root)
        project = Plugin(Path(os.path.realpath(start)), plugin.files).repository
        return Repair(root, project, tuple(changes), tuple(fixed.titles))


class Batch:
    def __init__(
        self,
        paths: Sequence[str | os.PathLike[str]],
        options: Options,
        locate: Callable[[str, Installation | None], Path] | None = None,
    ) -> None:
        """`locate` finds what a path that does not exist stands for."""
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        self.options = options
        given = [os.fspath(path) for path in paths or ["."]]
        installation = installed(options.get("hermes"), given)
        named = tuple(_existing(path, installation, locate) for path in given)
        severity = dict.fromkeys(_rules(options.get("error", ())), Severity.ERROR)
        self.checker = Checker(
            named,
            installation,
            _version(options.get("hermes_version")),
            _fail_on(options.get("fail_on")),
            {**severity, **dict.fromkeys(_rules(options.get("ignore", ())))},
        )
        self.roots = _roots(named)
        # Before any worker starts, so that a Hermes newer than our data is surveyed only once.
        _known(installation)

    def each(self, work: Callable[[Path], Outcome], failed: Callable[[Path, str], Outcome]) -> tuple[Outcome, ...]:
        progress = self.options.get("progress")
        outcomes = []
        for root, outcome in zip(self.roots, parallel.each(work, self.roots, self.options.get("jobs", 1)), strict=True):
            outcomes.append(failed(root, outcome.reason) if isinstance(outcome, parallel.Failure) else outcome)
            if progress:
                progress(len(outcomes), len(self.roots))
        return tuple(outcomes)


def installed(setting: str | os.PathLike[str] | None, paths: Iterable[str] = ()) -> Installation | None:
    try:
        workspace = [Path(os.path.abspath(path)) for path in (".", *paths)]
        return find_hermes(setting, workspace=workspace, consent=True)
    except InstallationError as error:
        raise CheckError(str(error)) from error


def rule_named(name: str) -> Rule:
    if name not in RULES:
        hint = did_you_mean(closest(name, RULES)) or ". `hermes-plugin-lsp explain` lists them"
        raise CheckError(f"'{name}' is not a rule{hint}")
    return RULES[name]


def describe(report: checker.Report, found: Sequence[findings.Finding], fail_on: Severity) -> PluginResult:
    analysis = report.analysis
    plugin, evaluation = analysis.plugin, analysis.evaluation
    places = [(each, each.call.span) for each in evaluation.registrations]
    return PluginResult(
        plugin.root,
        plugin.name,
        plugin.manifest.text("version") if plugin.manifest else None,
        plugin.kind,
        str(analysis.target.version),
        str(analysis.target.origin),
        evaluation.complete,
        tuple(Registration(each.kind, each.name, each.conditional, at.path, at.first.line + 1) for each, at in places),
        tuple(map(Finding.of, found)),
        failed=any(finding.severity in (Severity.ERROR, fail_on) for finding in found),
    )


def unchecked(root: Path, problem: str) -> PluginResult:
    return PluginResult(root, root.name, problem=problem)


def _existing(
    path: str, installation: Installation | None, locate: Callable[[str, Installation | None], Path] | None
) -> Path:
    if os.path.exists(path):
        return Path(os.path.abspath(path))
    if locate:
        return locate(path, installation)
    raise CheckError(f"'{path}' " + ("is a link that leads nowhere" if os.path.islink(path) else "does not exist"))


def _roots(named: Sequence[Path]) -> list[Path]:
    files = Files()
    settings = cache(lambda folder: find_settings(folder, files))
    plugins = find_plugins(named, files, lambda folder: settings(folder.parent).excludes(folder, folder=True))
    if not plugins:
        where = ", ".join(f"'{shown(path)}'" for path in named)
        raise CheckError(
            f"no Hermes plugin was found in {where}. A plugin is a folder with plugin.yaml and __init__.py"
        )
    return [plugin.root for plugin in plugins]


def _rules(names: Sequence[str]) -> list[str]:
    return [rule_named(name).name for name in ([names] if isinstance(names, str) else names)]


def _version(text: str | None) -> str | None:
    try:
        return None if text is None else str(Version.parse(text))
    except ValueError as error:
        raise CheckError(str(error)) from error


def _fail_on(level: str | None) -> Severity | None:
    if level not in (None, "error", "warning"):
        raise CheckError(f"'{level}' is not a level to fail on. Choose from: error, warning")
    return Severity(level) if level else None
