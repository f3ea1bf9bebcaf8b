from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...findings import Finding, Severity
from ..rule import Example, Rule
from .uses import correct_name, slash_name


class UnderscoreInCommand(Rule):
    """A slash command has `_` in its name, so it works in the terminal but on no messaging platform.

    The gateway turns every `_` into `-` before it looks a command up, and so never finds this one. With a `-` in the
    name, users of the gateway can type either.

    It is only info in a plugin with a `pre_gateway_dispatch` hook, which may answer the command itself.

    The fix writes `-`. It is unsafe, because the name changes for users of the terminal.
    """

    name = "underscore-in-command"
    severity = Severity.WARNING
    examples = (
        Example(
            """
            def register(ctx):
                ctx.register_command("word_count", lambda text: str(len(text.split())))
            #                        ^^^^^^^^^^^^ underscore-in-command
            """,
            """
            def register(ctx):
                ctx.register_command("word-count", lambda text: str(len(text.split())))
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        commands = analysis.registered("command")
        names = {slash_name(found.name) for found in commands if found.name}
        intercepts = any(hook.name == "pre_gateway_dispatch" for hook in analysis.registered("hook"))
        for found in commands:
            if found.name and "_" in found.name and slash_name(found.name).replace("_", "-") not in names:
                wanted = found.name.replace("_", "-")
                yield self.finding(
                    found.name_site.span,
                    f"'{found.name}' is looked up as '{wanted}' by the gateway, so it works only in the terminal"
                    + (" unless the plugin's own hook answers it" if intercepts else ""),
                    severity=Severity.INFO if intercepts else None,
                    fixes=partial(correct_name, found.name_site, found.name, wanted),
                )
