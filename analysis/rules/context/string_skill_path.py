from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import libcst as cst

from ...analysis import Analysis
from ...callables.bodies import Body
from ...findings import Finding, Fix, Severity
from ...python.edits import add_import
from ...python.line import Line, Site, dotted_name
from ...python.nodes import walk
from ...text import Edit
from ...values import Const, External, Unknown, Value, options, text_of
from ..rule import Example, Rule
from .attempts import for_other_hosts
from .uses import Invocation, invocations, outcome

_START = """
            --- skills/haiku/SKILL.md
            Write three short lines.
            --- __init__.py
            from pathlib import Path

            SKILL = Path(__file__).parent / "skills" / "haiku" / "SKILL.md"


            def register(ctx):"""


class StringSkillPath(Rule):
    """`register_skill` is given a string where it needs a `Path`.

    Hermes calls `path.exists()`, which a string does not have, so the plugin fails to load. Releases by 0.22.0 accept
    a string.

    The fix drops a needless `str()` or wraps the value in `Path()`. It is safe.
    """

    name = "string-skill-path"
    severity = Severity.ERROR
    examples = (
        Example(
            _START
            + """
                ctx.register_skill("haiku", str(SKILL))
            #                               ^^^^^^^^^^ string-skill-path
            """,
            _START
            + """
                ctx.register_skill("haiku", SKILL)
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for invocation in invocations(analysis):
            path = invocation.arguments.get("path") if invocation.member.name == "register_skill" else None
            if (
                path is None
                or not all(map(_is_string, options(path.value)))
                or invocation.call in for_other_hosts(analysis)
            ):
                continue
            if gap := analysis.target.shortfall(analysis.contract.changes["register_skill_accepts_str_path"]):
                effect = outcome(analysis, invocation.use)
                yield self.finding(
                    path.site.span,
                    f"'path' of register_skill() is a str and must be a Path, so {effect} on {gap.where}",
                    # The string is a slip that any Hermes can do without, not a reliance on a newer one.
                    severity=Severity.ERROR if gap.on_target else gap.severity,
                    fixes=partial(_make_path, analysis, invocation, path.site),
                )


def _is_string(value: Value) -> bool:
    return text_of(value) is not None or (isinstance(value, Unknown) and value.type == "str")


def _make_path(analysis: Analysis, invocation: Invocation, site: Site) -> Iterator[Fix]:
    line, node = site
    call = invocation.call.node
    if not isinstance(call, cst.Call) or not any(node is found.value and not found.star for found in call.args):
        return
    if "read_text" in line.words:
        return  # It is the file's content.
    scope = analysis.evaluator.module(line.source.path).scope
    span = site.span
    if isinstance(node, cst.Call) and dotted_name(node.func) in ("str", "os.fspath") and len(node.args) == 1:
        inner = node.args[0].value
        is_global = not any(_is_local(line, each.value) for each in walk(inner) if isinstance(each, cst.Name))
        if is_global and _is_path(analysis.evaluator.evaluate(inner, line, scope)):
            yield Fix("Pass the Path itself", [Edit(span, line.span_of(inner).text)], safe=True)
            return
    taken = analysis.evaluator.lookup(scope, "Path") if "Path" in scope.names else None
    is_free = taken is None or (isinstance(taken, External) and taken.name == "pathlib.Path")
    if is_free and not _is_local(line, "Path"):
        name, imports = "Path", add_import(line.source, "pathlib", "Path")
    else:
        name, imports = "pathlib.Path", add_import(line.source, "pathlib")
    yield Fix("Wrap it in Path()", [*imports, Edit(span, f"{name}({span.text})")], safe=True)


def _is_local(line: Line, name: str) -> bool:
    """Whether a function around the line gives the name a value of its own. An import above the line does not count."""
    index = line.source.index
    bodies = (Body(each, each.node, each.block) for each in line.ancestors() if isinstance(each.node, cst.FunctionDef))
    return any(
        name in body.parameters
        or any(each.keyword != "from" or index(each) > index(line) for each, _ in body.bindings(name))
        for body in bodies
    )


def _is_path(value: Value) -> bool:
    return (isinstance(value, Const) and isinstance(value.value, Path)) or (
        isinstance(value, Unknown) and value.type == "Path"
    )
