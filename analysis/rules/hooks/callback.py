"""A registered hook or middleware callback as the rules of this family see it."""

from __future__ import annotations

from ...analysis import Analysis
from ...callables import Call, Callee, body_of, callees, until_edited
from ...callables.influence import unswayed
from ...contract import Hook
from ...findings import Severity
from ...python.line import Line
from ...registrations import Registration
from ...spelling import closest
from .answers import asks_nothing

# What authors who know other agents' hooks call the parts of a payload.
_MEANT = {
    "args": "tool_input tool_args params parameters arguments input tool_params tool_arguments function_args",
    "tool_name": "name tool function_name",
    "result": "output tool_output tool_result tool_response response",
    "user_message": "prompt message user_prompt user_input user_msg query text input",
    "assistant_response": "response assistant_message reply output text response_text",
    "response_text": "response text output content reply assistant_response",
    "conversation_history": "messages history conversation",
    "next_call": "next call_next next_fn handler",
    "sender_id": "user_id",
}
# Most hooks pass these, so observers ask every hook for them in order to label what they record.
_SURROUNDINGS = ("session_id", "task_id", "turn_id", "api_request_id", "tool_call_id", "platform", "model", "provider")


class Callback(Callee):
    def __init__(self, analysis: Analysis, registration: Registration, hook: Hook) -> None:
        # The call has every keyword of any release, so that what is missing from it is missing from them all.
        super().__init__(analysis, registration.value("callback"), Call(0, tuple(hook.payload)))
        self.registration = registration
        self.hook = hook
        self.is_middleware = registration.kind == "middleware"
        self.label = f"{registration.kind.capitalize()} '{hook.name}'"

    @property
    def loss(self) -> str:
        """What follows when the callback does not run."""
        return "it will not block any call" if self.hook.name == "pre_tool_call" else "it has no effect"

    @property
    @until_edited
    def answers(self) -> list[Line]:
        """The lines that may return something other than "carry on"."""
        saying = (result for result in self.results if not asks_nothing(self.hook, result.value))
        return [result.trail[0].line for result in saying if result.trail]

    def meant_by(self, wrong: str) -> str | None:
        """The key of the payload that a wrong one probably stands for."""
        payload = self.hook.payload
        known = next((key for key, others in _MEANT.items() if key in payload and wrong in others.split()), None)
        return known or closest(wrong, payload, 0.85)

    def uses(self, key: str) -> bool:
        """Whether it reads a key of the payload, as a parameter or from `**kwargs`."""
        bodies = [body_of(frame.signature.function) for frame in self.frames]
        named = any(body and key in body.parameters and body.uses(key) for body in bodies)
        return named or any(key in used.keys for used in self.keyword_reach.usages)

    def weigh_absent(self, key: str, line: Line, *, has_stand_in: bool = False) -> Severity | None:
        """How much it matters that the callback asks, with a default, for a key that it is never passed.

        `line` reads the key, or is the `def` that has it as a parameter.
        """
        if meant := self.meant_by(key):
            return None if self.uses(meant) else Severity.WARNING
        of_other_hook = key in self.analysis.contract.part("hooks")["keys"]
        if self.hook.shapes and any(result.type != "NoneType" for result in self.results):
            # A key of the plugin's own invention beside real ones is an option for its tests or for another host,
            # unless it may be one of the tool's arguments, looked for in the wrong place.
            invented = not of_other_hook and "args" not in self.hook.payload and any(map(self.uses, self.hook.payload))
            return Severity.INFO if has_stand_in or invented or self._works_without(key, line) else Severity.WARNING
        if key in _SURROUNDINGS:
            return None
        return Severity.WARNING if of_other_hook and not self._works_without(key, line) else Severity.INFO

    def _works_without(self, key: str, line: Line) -> bool:
        """Whether one of its answers, or the last thing that an observer does, owes nothing to the key."""
        free = unswayed(line, key if line.keyword == "def" else None)
        if self.hook.shapes and self.answers:
            return any(answer in free for answer in self.answers)
        body = body_of(self.frames[0].signature.function) if self.frames else None
        calls = [each for each in body.lines if "(" in each.code and not each.keyword] if body else []
        return any(last in free for last in calls[-1:])


@callees
def callbacks(analysis: Analysis) -> list[Callback]:
    """Those of the hooks and middleware whose payloads are known."""
    known = {"hook": analysis.contract.hooks, "middleware": analysis.contract.middleware}
    return [
        Callback(analysis, registration, hook)
        for registration in analysis.registered(*known)
        if (hook := known[registration.kind].get(registration.name or "")) and hook.described
    ]
