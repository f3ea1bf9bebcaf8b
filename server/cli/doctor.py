"""`doctor`: the static findings and those of a sandboxed run."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from typing import Any

from .. import api
from ..errors import CheckError
from ..reports.style import PLAIN, Style
from .checking import options, report


def run(arguments: Namespace) -> int:
    result = api.doctor(
        *arguments.paths,
        ci=arguments.ci,
        trust=arguments.trust,
        official=arguments.official,
        call=arguments.call and (arguments.call[0], _tool_arguments(arguments.call[1])),
        fire=arguments.fire,
        **options(arguments),
    )
    return report(result, arguments.format, PLAIN if arguments.ci else Style.of(sys.stdout))


def _tool_arguments(text: str) -> dict[str, Any]:
    expected = """--call takes the tool's arguments as a JSON object, such as '{"text": "hello"}'"""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise CheckError(f"{expected} ({error})") from error
    if not isinstance(value, dict):
        raise CheckError(expected)
    return value
