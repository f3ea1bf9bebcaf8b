"""The doctor's part of a batch. `check` never imports it, nor the sandbox behind it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..analysis.files import Files
from ..analysis.findings import Severity
from ..analysis.plugin import Plugin
from ..analysis.spelling import closest, did_you_mean
from ..runtime.doctor import CannotRun, Doctor, NeedsTrust
from ..runtime.installation import Installation
from ..runtime.run import ToolCall
from ..runtime.verdict import Status, Verdict, fails_ci, judge
from .batch import Checker, describe
from .errors import CheckError
from .results import PluginResult, Run


class Examination(NamedTuple):
    checker: Checker
    ci: bool
    trust: bool
    official: bool
    call: tuple[str, Mapping[str, Any]] | None
    fire: str | None

    def run(self, root: Path) -> PluginResult:
        plugin = Plugin(root, Files())
        settings = self.checker.settings(plugin)
        fail_on = settings.fail_on or Severity.ERROR
        if plugin.portable:
            report = self.checker.report(plugin, settings)
            return describe(report, report.findings, fail_on)
        with Doctor(self.checker.installation, workspace=[Path.cwd(), *self.checker.named], spare=False) as doctor:
            # Hermes is imported in the sandbox while the plugin is read here.
            doctor.warm()
            static = self.checker.report(plugin, settings)
            call = ToolCall(*self.call) if self.call else None
            try:
                job = doctor.start(
                    static.analysis, trusted=self.trust, call=call, fire=self.fire, official=self.official
                )
                verdict = judge(job.result(), static.analysis, settings)
            except CannotRun as error:
                hint = ". With --trust it is loaded without a sandbox" if isinstance(error, NeedsTrust) else ""
                return describe(static, static.findings, fail_on)._replace(problem=f"{error}{hint}")
        found = settings.apply(verdict.report.findings, root)
        result = describe(verdict.report, found, fail_on)
        answer = verdict.outcome
        lines = "\n".join(answer.lines) if answer else None
        refused = answer is not None and not answer.ok and verdict.status is not Status.INCONCLUSIVE
        return result._replace(
            failed=result.failed or refused or (self.ci and any(map(fails_ci, found))),
            problem=_problem(verdict),
            run=Run(str(verdict.status), verdict.host, verdict.isolation, verdict.tools, verdict.hooks, lines),
        )


def locate(name: str, installation: Installation | None) -> Path:
    """The folder of the installed plugin that has this id. Like Hermes's doctor, it also takes a quoted `~`."""
    from ..runtime.status import Home, lookup, survey

    if os.path.exists(expanded := os.path.expanduser(name)):
        return Path(os.path.abspath(expanded))
    home = Home.current(Path.cwd(), Files())
    bundled = [installation.code / "plugins" / part for part in ("", "platforms", "model-providers") if installation]
    # First what Hermes's own doctor would take the id for, and then any plugin that `status` knows by it.
    for root in (home.roots["user"], *bundled, *home.roots.values()):
        if name and os.path.isdir(root / name):
            return Path(os.path.abspath(root / name))
    standings = survey(home, installation)
    found = lookup(name, standings)
    if folders := [standing.path for standing in found if standing.path]:
        return folders[-1]
    if found:
        raise CheckError(f"'{name}' is installed with pip: name the folder of its project")
    guess = closest(name, [standing.key for standing in standings], 0.75)
    raise CheckError(f"'{name}' is neither a path nor the id of an installed plugin{did_you_mean(guess)}")


def _problem(verdict: Verdict) -> str | None:
    if verdict.status is Status.INCONCLUSIVE:
        return "the run was inconclusive"
    return verdict.run.official_declined
