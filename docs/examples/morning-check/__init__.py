"""A plugin that has drifted from its manifest: a tool was removed, and a hook was added."""

import json
import logging
from datetime import date
from typing import Any

MORNING_DATE = {
    "name": "morning_date",
    "description": "Get today's date.",
    "parameters": {"type": "object", "properties": {}},
}


def morning_date(args: dict, **kwargs: Any) -> str:
    return json.dumps({"date": date.today().isoformat()})


def log_call(tool_name: str, **kwargs: Any) -> None:
    logging.getLogger(__name__).info("Called %s", tool_name)


def register(ctx: Any) -> None:
    ctx.register_tool(name="morning_date", toolset="morning", schema=MORNING_DATE, handler=morning_date)
    ctx.register_hook("post_tool_call", log_call)
