"""What calling a tool or firing a hook came to, in words."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..analysis.analysis import Analysis
from ..analysis.contract import Hook, ReturnShape, Target
from .answers import clean
from .blame import Blame
from .faults import exception_text
from .run import Answer, Ending, Frame, Run, Stop

_TYPES: dict[str, type] = {"str": str, "dict": dict, "list": list, "bool": bool}


class Outcome(NamedTuple):
    ok: bool
    lines: Sequence[str]
    """Plain text, with the plugin's own words in it."""
    inconclusive: bool = False
    """Whether it failed because of the isolation."""


def outcome(run: Run, analysis: Analysis) -> Outcome | None:
    """None where neither was asked for."""
    if (subject := run.call.tool if run.call else run.fire) is None:
        return None
    if run.declined:
        return Outcome(False, [f"'{subject}' was not {'called' if run.call else 'fired'}: {run.declined}"])
    lines, ok, causes = [], run.stop is None, []
    if not run.call:
        lines.append(f"'{subject}' was sent {_json(run.payload)}")
    for answer in run.answers:
        worked, told = (
            _result(answer, analysis)
            if run.call
            else _reaction(answer, analysis.contract.hooks[subject], run, analysis)
        )
        ok = ok and worked
        lines += told
        if answer.raised and (cause := Blame(run, analysis).for_exception(answer.raised)):
            causes.append(cause.partition(";")[0])
    if run.stop:
        lines.append(f"'{subject}' {_stopped(run.stop, run)}{_at(run.stop.frames, analysis)}")
    if printed := run.output.splitlines():
        lines += ["Printed during the run:", *printed]
    lines += [f"This is inconclusive, because {cause}" for cause in causes]
    return Outcome(ok, lines, inconclusive=bool(causes))


def _result(answer: Answer, analysis: Analysis) -> tuple[bool, list[str]]:
    lines = []
    if answer.raised:
        lines.append(f"'{answer.callback}' raises {exception_text(answer.raised)}{_at(answer.raised.frames, analysis)}")
    if answer.value is not None:
        text = clean(answer.value) if isinstance(answer.value, str) else _json(answer.value)
        lines += ["The model would receive:", *text.splitlines()]
    refused = isinstance(answer.value, str) and '"error_type": "tool_result_contract"' in answer.value
    return not (answer.raised or refused), lines


def _reaction(answer: Answer, hook: Hook, run: Run, analysis: Analysis) -> tuple[bool, list[str]]:
    if answer.raised:
        place = _at(answer.raised.frames or answer.frames, analysis)
        return False, [
            f"'{answer.callback}' fails with {exception_text(answer.raised)}{place}",
            "Hermes would log that and carry on.",
        ]
    host = Target(run.version or analysis.target.version)
    shape = next(
        (each for each in hook.shapes if not host.lacks(each.availability) and _fits(answer.value, each)), None
    )
    if shape:
        effect = f"This answer {shape.effect}."
    elif answer.value is None:
        effect = "Hermes would carry on unchanged."
    else:
        effect = f"Hermes would ignore this answer. {hook.returns}"
    return True, [f"'{answer.callback}' returns {_json(answer.value)}", effect]


def _fits(value: Any, shape: ReturnShape) -> bool:
    if value is None or not isinstance(value, _TYPES.get(shape.type, object)):
        return False
    if not isinstance(value, dict):
        return value != ""
    required = (
        isinstance(value.get(key), _TYPES.get(kind, object)) and value.get(key) for key, kind in shape.required.items()
    )
    return all(value.get(key) == wanted for key, wanted in shape.when.items()) and all(required)


def _stopped(stop: Stop, run: Run) -> str:
    return {
        Ending.HANG: f"has not finished after {run.limits.seconds:g} s",
        Ending.CRASH: f"crashes the interpreter ({stop.detail})",
        Ending.EXIT: f"exits ({stop.detail})",
        Ending.LIMIT: f"was stopped at the limit of {stop.detail}",
        Ending.HOST: f"could not be run: {stop.detail}",
    }[stop.ending]


def _at(frames: Sequence[Frame], analysis: Analysis) -> str:
    return f", at {os.path.relpath(frames[-1].path, analysis.plugin.root)}:{frames[-1].line + 1}" if frames else ""


def _json(value: object) -> str:
    return clean(json.dumps(value, ensure_ascii=False))
