from __future__ import annotations

from collections.abc import Iterator

from ...analysis import Analysis
from ...findings import Finding, Severity
from ..rule import Example, Rule
from .uses import invocations, outcome

_START = """
            async def poll():
                pass


            def register(ctx):"""


class TaskWithoutLoop(Rule):
    """`register` itself calls `ctx.spawn_task`.

    That method needs a running event loop and raises RuntimeError without one, and Hermes usually loads plugins
    outside any loop. Start the task from a callback that runs inside one, such as an async slash command.
    """

    name = "task-without-loop"
    severity = Severity.WARNING
    examples = (
        Example(
            _START
            + """
                ctx.spawn_task(poll())
            #       ^^^^^^^^^^ task-without-loop
            """,
            _START
            + """
                async def start(text):
                    ctx.spawn_task(poll())

                ctx.register_command("poll", start)
            """,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for use, _, member, _ in invocations(analysis):
            if member.name == "spawn_task" and not (use.deferred or use.conditional or use.guarded):
                message = f"'spawn_task' needs an event loop, which register() seldom has, so {outcome(analysis, use)}"
                yield self.finding(use.site.span, message)
