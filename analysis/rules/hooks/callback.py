"""A registered hook or middleware callback as the rules of this family see it."""

from __future__ import annotations

from functools import cached_property

from ...analysis import Analysis, per_analysis
from ...callables import Call, Frame, Reach, Result, body_of, frames, keyword_reach, results
from ...contract import Hook
from ...findings import Severity
from ...registrations import Registration
from ...spelling import closest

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


class Callback:
    def __init__(self, analysis: Analysis, registration: Registration, hook: Hook) -> None:
        self.registration = registration
        self.hook = hook
        self.is_middleware = registration.kind == "middleware"
        self.label = f"{registration.kind.capitalize()} '{hook.name}'"
        self.value = registration.value("callback")
        self.call = Call(0, tuple(hook.payload))
        """With every keyword of any release, so that what is missing from it is missing from them all."""
        self._analysis = analysis

    @cached_property
    def frames(self) -> list[Frame]:
        return frames(self._analysis, self.value, self.call)

    @cached_property
    def reach(self) -> Reach:
        """Where its `**kwargs` goes."""
        return keyword_reach(self._analysis, self.value, self.call)

    @cached_property
    def results(self) -> list[Result]:
        return results(self._analysis, self.value, self.call)

    @property
    def loss(self) -> str:
        """What follows when the callback does not run."""
        return "it will not block any call" if self.hook.name == "pre_tool_call" else "it has no effect"

    def meant_by(self, wrong: str) -> str | None:
        """The key of the payload that a wrong one probably stands for."""
        payload = self.hook.payload
        known = next((key for key, others in _MEANT.items() if key in payload and wrong in others.split()), None)
        return known or closest(wrong, payload, 0.85)

    def uses(self, key: str) -> bool:
        """Whether it reads a key of the payload, as a parameter or from `**kwargs`."""
        bodies = [body_of(frame.signature.function) for frame in self.frames]
        named = any(body and key in body.parameters and body.uses(key) for body in bodies)
        return named or any(key in used.keys for used in self.reach.usages)

    def weigh_absent(self, key: str) -> Severity | None:
        """How much it matters that the callback asks, with a default, for a key that it is never passed."""
        if meant := self.meant_by(key):
            return None if self.uses(meant) else Severity.WARNING
        if self.hook.shapes and any(result.type != "NoneType" for result in self.results):
            return Severity.WARNING
        if key in _SURROUNDINGS:
            return None
        return Severity.WARNING if key in self._analysis.contract.part("hooks")["keys"] else Severity.INFO


@per_analysis
def callbacks(analysis: Analysis) -> list[Callback]:
    """Those of the hooks and middleware whose payloads are known."""
    contract = analysis.contract
    return [
        Callback(analysis, registration, hook)
        for registration in analysis.registered("hook", "middleware")
        if (
            hook := (contract.hooks if registration.kind == "hook" else contract.middleware).get(
                registration.name or ""
            )
        )
        and hook.described
    ]
