"""Rule out the exits that a flag turns off, as in `def handle(args, raw=False, **kwargs): if raw: return {...}`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ..python.line import Line
from ..values import Const, Passing
from .bodies import Body, per_body
from .exits import Condition, Exit, exits
from .frames import Frame

if TYPE_CHECKING:
    from ..analysis import Analysis

_TEST = re.compile(r"""if (not )?(\w+(?:\.\w+)?)(?:\(["'](\w+)["'](?:, False)?\))?:""")


def open_exits(analysis: Analysis, frame: Frame, body: Body) -> list[Exit]:
    flags: dict[object, bool | None] = {}

    def fails(condition: Condition) -> bool:
        name, key, holds = condition
        if (asked := condition if key else name) not in flags:
            flags[asked] = _flag(analysis, frame, name, key, holds)
        return flags[asked] is (not holds)

    ways = [way for way in exits(body) if not any(map(fails, way.conditions))]
    for test, (name, key, holds) in _plain_tests(body):
        for outcome in (True, False):
            if fails((name, key, holds == outcome)):
                unreached = _reached_only(test, outcome)
                ways = [way for way in ways if unreached.isdisjoint(site.line for site in way.trail)]
    return ways


def _flag(analysis: Analysis, frame: Frame, name: str, key: str, holds: bool) -> bool | None:
    """The value of what is tested, where it was settled before Hermes got the function."""
    signature = frame.signature
    if key:
        # Only the plugin's own callers can ask a tool for something else through its keywords.
        asked = holds and frame.first and name == f"{signature.collector(Passing.VAR_KEYWORD)}.get"
        return False if asked and not (frame.passes(key) or signature.given(key)) else None
    names = tuple(name.split("."))
    is_set = signature.given(names[0]) or (
        len(names) == 1 and not frame.passes(name) and name in signature.function.defaults
    )
    value = frame.resolve(analysis, names) if is_set or frame.is_made_with(name) else None
    if not (isinstance(value, Const) and isinstance(value.value, bool) and value.site):
        return None
    # A value that the class gives itself is state, which any method may change.
    line = value.site.line
    in_class = not line.keyword and line.parent is not None and line.parent.keyword == "class"
    return None if in_class or line.text.startswith("self.") else value.value


@per_body
def _plain_tests(body: Body) -> list[tuple[Line, Condition]]:
    tests = ((line, _TEST.match(line.text)) for line in body.lines if line.keyword == "if")
    return [(line, (found[2], found[3] or "", not found[1])) for line, found in tests if found]


def _reached_only(test: Line, outcome: bool) -> set[Line]:
    """The lines that run only where an `if` comes out one way."""
    block = test.block
    if outcome:
        return {test, *(line for child in block.body for line in child.lines)}
    leaves = bool(block.body) and block.body[-1].line.keyword in ("return", "raise")
    suite = test.parent.block.body if test.parent and leaves else ()
    rest = suite[suite.index(block) + 1 :] if block in suite else ()
    return {line for other in (*block.clauses, *rest) for line in other.lines}
