from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

import libcst as cst

from ...analysis import Analysis
from ...callables import Result, described
from ...callables.edits import surround
from ...findings import Finding, Fix, Severity
from ...manifest.edits import offer
from ...python.edits import add_import
from ...python.line import Site
from ...values import Const, Mapping
from ..callbacks import blamed, registered_here
from ..rule import Example, Rule
from .tool import Tool, tools

_MULTIMODAL = re.compile(r"\b_multimodal\b")
_JSON = re.compile(r"^(?:from \S+ )?import\b.*\bjson\b|^(?:def|class) json\b|^json\s*[:=]", re.DOTALL)
_SERIALISABLE = ("dict", "list", "tuple", "int", "float", "number", "bool")


class NonStringResult(Rule):
    """A tool's handler returns something other than a string.

    From Hermes 0.19.0 the model gets an error in place of any such result, a dict and `None` included. The one
    exception is a dict with `"_multimodal": True` and a `content` list. A handler whose end can be reached without a
    `return` gives `None`.

    The fix wraps the value in `json.dumps`. It is unsafe, because other callers may rely on the value as it is.
    """

    name = "non-string-result"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            def ping(args, **kwargs):
                return {"ok": True}
                #      ^^^^^^^^^^^^ non-string-result

            def register(ctx):
                ctx.register_tool("ping", "demo", {"description": "Ping."}, ping)
            """,
            """
            import json


            def ping(args, **kwargs):
                return json.dumps({"ok": True})

            def register(ctx):
                ctx.register_tool("ping", "demo", {"description": "Ping."}, ping)
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        refused = analysis.target.has(analysis.contract.changes["tool_result_must_be_str"])
        seen = set()
        for tool in tools(analysis):
            for result in tool.results:
                if not _is_refused(analysis, result):
                    continue
                site, related = blamed(result)
                if site in seen:
                    continue
                seen.add(site)
                unsure = _runs_off_the_end(result) and len(tool.results) > 1
                yield self.finding(
                    site.span,
                    f"{tool.label} {_fault(result)}, so the model gets an error in place of the result"
                    + ("" if refused else " from Hermes 0.19.0"),
                    severity=Severity.ERROR if refused and not unsure else Severity.WARNING,
                    related=[*related, *registered_here(tool.registration)],
                    fixes=partial(_serialise, tool, site),
                )


def _is_refused(analysis: Analysis, result: Result) -> bool:
    if len(result.coroutines) > 1:
        return True
    if result.type != "dict":
        return result.type not in (None, "str")
    value = result.value
    if not isinstance(value, Mapping) or (value.open and "_multimodal" not in value.entries):
        sources = {*analysis.evaluation.loaded, *(site.line.source for site in result.trail)}
        return not any(source.search(_MULTIMODAL) for source in sources)
    mark = value.get("_multimodal")
    unmarked = mark is None or (isinstance(mark, Const) and mark.value is not True)
    return unmarked or not (value.open or "content" in value.entries)


def _runs_off_the_end(result: Result) -> bool:
    line, node = result.trail[-1]
    return result.type == "NoneType" and line.keyword == "def" and node is getattr(line.node, "name", None)


def _fault(result: Result) -> str:
    if len(result.coroutines) > 1:
        return f"returns the coroutine of '{result.coroutines[1].name}' without awaiting it"
    if _runs_off_the_end(result):
        return f"returns None, not a string, when '{result.trail[-1].line.defines}' ends without a return"
    return f"returns {described(result.type or '')}, not a string"


def _serialise(tool: Tool, site: Site) -> list[Fix]:
    through = [result for result in tool.results if site in result.sites]
    source = site.line.source
    if not isinstance(site.node, cst.BaseExpression) or any(
        result.type not in _SERIALISABLE or len(result.coroutines) > 1 for result in through
    ):
        return []
    if any(result.coroutines and not _holds(result, site) for result in through) or _hides_json(site):
        return []
    imported = any(line.text.strip() == "import json" and line.parent is None for line in source.search(_JSON))
    imports = [] if imported else add_import(source, "json")
    return offer("Wrap in json.dumps()", [*imports, *surround(site, "json.dumps(", ")")])


def _hides_json(site: Site) -> bool:
    """Whether `json` may not be the module there: it names something else, or the function imports it further on."""
    source = site.line.source
    functions = [line for line in (site.line, *site.line.ancestors()) if line.keyword == "def"]
    if any("json" in line.words for line in functions):
        return True
    for line in source.search(_JSON):
        if line.keyword not in ("import", "from") and line.parent in (None, *functions):
            return True
        if any(outer in functions for outer in line.ancestors()) and source.index(line) > source.index(site.line):
            return True
    return False


def _holds(result: Result, site: Site) -> bool:
    """Whether the site is in the `async def` itself, or in what that calls, and not in a wrapper around it."""
    block = result.coroutines[0].block
    sites = result.sites
    return block is not None and any(each.line in block.lines for each in sites[: sites.index(site) + 1])
