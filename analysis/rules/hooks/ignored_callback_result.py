from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...callables import Result, type_of, until_edited
from ...callables.edits import elements, entry_span, entry_text, insert_entry, rename_key, respell, surround
from ...findings import Finding, Fix, Severity
from ...manifest.edits import offer, require_hermes
from ...text import Edit
from ...values import Const, Mapping, text_of
from ..callbacks import blamed, registered_here
from ..rule import Example, Rule
from .answers import PERMISSIONS, REFUSALS, SELECTORS, TEXTS, Objection, choices, objection, refuses
from .callback import Callback, callbacks


class IgnoredCallbackResult(Rule):
    """A hook or middleware callback returns an answer in a shape that Hermes does not act on.

    Each hook reads only its own shapes, and drops all else without a log line. `pre_tool_call` blocks only on
    `{"action": "block", "message": "..."}` with a message that is not empty. `pre_llm_call` takes a string or
    `{"context": "..."}`. The `transform_*` hooks take a string, and observers such as `post_tool_call` take nothing.
    Execution middleware must return the result, because even `None` replaces it.

    An answer that only says "carry on", such as `{"action": "allow"}`, is not reported, nor is one that another hook
    with the same callback acts on.

    The fixes rewrite the answer in the hook's own words. They are unsafe, because it then starts to take effect.
    """

    name = "ignored-callback-result"
    severity = Severity.WARNING
    examples = (
        Example(
            """
            def guard(tool_name, **kwargs):
                if tool_name == "terminal":
                    return {"block": True, "reason": "No shell."}
                    #      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ ignored-callback-result

            def register(ctx):
                ctx.register_hook("pre_tool_call", guard)
            """,
            """
            def guard(tool_name, **kwargs):
                if tool_name == "terminal":
                    return {"action": "block", "message": "No shell."}

            def register(ctx):
                ctx.register_hook("pre_tool_call", guard)
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        ignored: dict[object, tuple[Callback, Result, Objection]] = {}
        accepted = set()
        for callback in callbacks(analysis):
            for result in _answers(callback):
                line, direct = result.trail[0].line, _is_direct(callback, result)
                if found := objection(callback.hook, analysis.target, result.value, line, direct=direct):
                    ignored.setdefault(_identity(result), (callback, result, found))
                elif callback.hook.shapes and result.type != "NoneType":
                    accepted.add(_identity(result))
        for answer, (callback, result, found) in ignored.items():
            if answer not in accepted:
                site, related = blamed(result)
                yield self.finding(
                    site.span,
                    f"{callback.label} {found.reason}",
                    severity=found.severity,
                    related=[*related, *registered_here(callback.registration)],
                    fixes=partial(_fixes, analysis, callback, result, found),
                )


@until_edited
def _answers(callback: Callback) -> list[Result]:
    known = (result for result in callback.results if result.trail and result.type)
    return [result._replace(value=value) for result in known for value in choices(result.value)]


def _identity(result: Result) -> object:
    """Where an answer is written, and what it says that a caller of its helper may have chosen."""
    entries = result.value.entries if isinstance(result.value, Mapping) else {}
    said = ((key, text_of(entry.value)) for key, entry in entries.items())
    return result.trail[-1], result.value.site, *(each for each in said if each[0] in SELECTORS or each[1] == "")


def _is_direct(callback: Callback, result: Result) -> bool:
    """Whether the value is written as an answer, and is not just what a lambda's last call happens to give."""
    return bool(callback.hook.shapes) or (len(result.trail) == 1 and "return" in result.trail[0].line.words)


def _fixes(analysis: Analysis, callback: Callback, result: Result, found: Objection) -> list[Fix]:
    if found.needs:
        return require_hermes(analysis.manifest, found.needs)
    value, hook = result.value, callback.hook
    if hook.name == "pre_tool_call":
        if isinstance(value, Mapping) and refuses(value):
            return offer("Block in the words that Hermes reads", _as_block(value))
        site = result.sites[-1]
        if type_of(value) == "str" and site == value.site:
            return offer("Block with this message", surround(site, '{"action": "block", "message": ', "}"))
    keys = [
        key for shape in hook.shapes if not shape.when and len(shape.required) == 1 for key in shape.required.items()
    ]
    if isinstance(value, Mapping) and len(value.entries) == 1 and keys and not refuses(value):
        ((old, entry),), (new, type) = value.entries.items(), keys[0]
        if isinstance(old, str) and type_of(entry.value) in (None, type):
            return offer(f"Rename '{old}' to '{new}'", rename_key(value, old, new))
    return []


def _as_block(answer: Mapping) -> list[Edit]:
    written = list(elements(answer))
    saying = [key for key in written if key in (*SELECTORS, *REFUSALS, *PERMISSIONS)]
    if not saying:
        return []
    selector = "action" if "action" in saying else saying[0]
    said = answer.entries[selector].value
    if not isinstance(said, Const):
        return []
    if said.site is None or said.site.node is not elements(answer)[selector].value:
        # The word is one of several that can stand here, so it is changed where it is written.
        complete = selector == "action" and "message" in written and text_of(answer.get("message")) != ""
        return respell(said.site, str(said.value), "block") if complete else []
    edits = [Edit(entry_span(answer, selector), entry_text(answer, "action", "block"))]
    text = next((key for key in TEXTS if key in written), None)
    if text is None:
        return [*insert_entry(answer, selector, entry_text(answer, "message", "Blocked by a plugin.")), *edits]
    message = answer.entries[text].value
    if type_of(message) not in (None, "str") or (isinstance(message, Const) and not message.value):
        return []
    return edits if text == "message" else edits + rename_key(answer, text, "message")
