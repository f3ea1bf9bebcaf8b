from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import libcst as cst

from ...analysis import Analysis
from ...callables.edits import surround
from ...findings import Finding, Fix, Severity
from ...python.edits import add_import
from ...python.line import Site
from ...values import Const
from ..rule import Example, Rule
from .uses import Invocation, invocations, outcome

_WRITES = re.compile(r"\.write(?:_text|_bytes)?\(|\bcopy(?:2|file|tree)?\(|symlink")
_CODE = """
            from pathlib import Path


            def register(ctx):
                ctx.register_skill("haiku", Path(__file__).parent / "SKILL.md")"""


class MissingSkillFile(Rule):
    """The path given to `register_skill` does not lead to a file.

    Hermes raises FileNotFoundError for a path that does not exist, so the plugin fails to load. It accepts a folder,
    and then cannot read the skill. A relative path is looked for in whatever folder Hermes was started from.
    Give the path of the `SKILL.md` itself, starting from `Path(__file__).parent`. Where one of those two changes
    leads to a file, an unsafe fix makes it.
    """

    name = "missing-skill-file"
    severity = Severity.ERROR
    examples = (
        Example(
            _CODE
            + """
            #                               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ missing-skill-file
            """,
            """
            --- SKILL.md
            Write three short lines.
            """,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for invocation in invocations(analysis):
            argument = invocation.arguments.get("path") if invocation.member.name == "register_skill" else None
            path = argument.value.value if argument and isinstance(argument.value, Const) else None
            if argument and isinstance(path, Path | str) and (fault := _fault(analysis, invocation, Path(path))):
                yield self.finding(
                    argument.site.span, fault, fixes=partial(_complete_path, analysis, argument.site, path)
                )


def _complete_path(analysis: Analysis, site: Site, path: Path | str) -> Iterator[Fix]:
    node, source, is_file = site.node, site.line.source, analysis.plugin.files.is_file
    if not isinstance(path, Path) or not isinstance(node, cst.Name | cst.Attribute | cst.Call | cst.BinaryOperation):
        return
    if path.is_absolute():
        if is_file(path / "SKILL.md"):
            yield Fix("Point at its SKILL.md", surround(site, "", ' / "SKILL.md"'))
    elif is_file(source.path.parent / path):
        yield Fix(
            "Start from this file's folder",
            [*add_import(source, "pathlib", "Path"), *surround(site, "Path(__file__).parent / ", "")],
        )


def _fault(analysis: Analysis, invocation: Invocation, path: Path) -> str | None:
    plugin, use = analysis.plugin, invocation.use
    if not path.is_absolute():
        if use.conditional:
            return None
        if path.parts and path.parts[0].startswith("~"):
            return f"'{path.as_posix()}' is not expanded, so {outcome(analysis, use)}. Call expanduser() on it"
        return (
            f"'{path.as_posix()}' is looked for in the folder that Hermes was started from, "
            f"so {outcome(analysis, use)}. Start from Path(__file__).parent"
        )
    path = Path(os.path.normpath(path))
    if not path.is_relative_to(plugin.repository):
        return None
    shown = Path(os.path.relpath(path, plugin.root)).as_posix()
    if plugin.files.is_folder(path):
        return f"'{shown}' is a folder, so the skill cannot be read. Give the path of its SKILL.md"
    # Under a condition, the code may have tested for the file or written it.
    if plugin.files.is_file(path) or use.conditional or use.deferred or _may_be_written(analysis, invocation):
        return None
    return f"'{shown}' does not exist, so {outcome(analysis, use)}"


def _may_be_written(analysis: Analysis, invocation: Invocation) -> bool:
    """Whether the function that registers the skill writes files, or one that is named for skills."""
    return any(
        header is invocation.call.line.parent or "skill" in (header.defines or "").lower()
        for source in analysis.evaluation.loaded
        for line in source.search(_WRITES)
        for header in line.ancestors()
    )
