"""The findings that only a run can make: a failure to load, a hang, a crash, an exit, and what the sandbox refused."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..analysis.analysis import Analysis
from ..analysis.findings import Finding, Related, Severity
from ..analysis.rules import Rule, context, imports, providers
from ..analysis.rules import runtime as rules
from .blame import Blame
from .places import line_at, span_at, traceback
from .run import Ending, Failure, Frame, Raised, Run, Stop, Want

_MAX_MESSAGE = 500
_REFUSALS = {
    Want.NETWORK: (rules.RefusedConnection(), "contacted from here"),
    Want.WRITE: (rules.RefusedWrite(), "changed from here"),
}
_UNREADABLE = {"python-syntax-error", "unreadable-file"}
_NO_ENTRY = {"missing-init", "missing-register", "async-register", "uncallable-register", *_UNREADABLE}
_RAISING = {
    *("async-register", "uncallable-register", "wrong-constructor-arguments"),
    *(rule.name for rule in (*context.RULES, *imports.RULES)),
}
_FORESEEN_BY = {
    "manifest": {"missing-manifest", "invalid-manifest", "non-string-key", "unreadable-file"},
    "entry": {*_NO_ENTRY, "unmet-hermes-requirement", *(rule.name for rule in imports.RULES)},
    "provider": {*_NO_ENTRY, *(rule.name for rule in providers.RULES)},
    "import": _UNREADABLE,
    "register": _RAISING,
}
"""For each step of loading, the static rules whose errors make it fail."""
_TOO_NEW = ("entry-point-names-function", "too-new-ctx-member", "string-skill-path")


class Faults:
    def __init__(self, run: Run, analysis: Analysis) -> None:
        self._run = run
        self._analysis = analysis
        self._plugin = analysis.plugin
        self._blame = Blame(run, analysis)

    def of_loading(self) -> Finding | None:
        """Why the plugin did not load, or why that cannot be told."""
        run = self._run
        if failure := self._failure():
            return self._failed(failure)
        if run.loaded is None:
            return self.of_stop(run.stop or Stop(Ending.HOST, "the probe gave no answer"))
        return None

    def refusals(self) -> Iterator[Finding]:
        """One for each line that tried to connect or write."""
        first = {lack.frames[-1]: lack for lack in reversed(self._run.lacks) if lack.want in _REFUSALS and lack.frames}
        for lack in first.values():
            rule, deed = _REFUSALS[lack.want]
            subject = f"'{lack.subject}' is {deed}" if lack.subject else f"'{self._name(lack.frames)}' opens a socket"
            yield self._finding(rule, lack.frames, f"{subject}. The sandbox refused that, and Hermes will allow it")

    def foreseen(self, fault: Finding, static: Sequence[Finding]) -> Finding | None:
        """The finding, made without running, that already gives the reason why the plugin did not load."""
        candidates = [finding for finding in static if finding.severity is Severity.ERROR]
        if fault.severity is Severity.ERROR:
            # These were only warnings because the target was a guess. The run has had the last word.
            warnings = (finding for finding in static if finding.severity is Severity.WARNING)
            candidates += [finding for finding in warnings if finding.rule in _TOO_NEW]
        return next(filter(self._explains, candidates), None)

    def _explains(self, error: Finding) -> bool:
        failure, stop = self._failure(), self._run.stop
        frames = failure.raised.frames if failure else stop.frames if stop else ()
        if error.rule == "accidental-kind":
            # The wrong loader has it, so whatever that meets follows from this.
            return True
        if not frames:
            return failure is not None and error.rule in _FORESEEN_BY[failure.step]
        line = line_at(frames[-1], self._plugin.files)
        if error.rule == "unreadable-file" and line and line.keyword in ("import", "from"):
            # Python has no line to name in such a file, so the failure lands on the import of it.
            path = error.span.path
            return (path.parent.name if path.stem == "__init__" else path.stem) in line.words
        if failure and "SyntaxError" in failure.raised.types:
            return error.rule in _UNREADABLE and error.span.path == frames[-1].path
        if failure and "abstract" in failure.raised.message:
            return error.rule == "missing-abstract-member"
        if line is None:
            return False
        span = error.span
        if error.rule == "script-runs-on-load":
            return not failure and span.path == frames[0].path
        # A decorated function's frame starts at its decorator.
        lines = [line.span, line.block.line.span]
        return error.rule in _RAISING and any(span.path == at.path and at.start <= span.start <= at.end for at in lines)

    def of_stop(self, stop: Stop) -> Finding:
        name, frames, seconds = self._name(stop.frames), stop.frames, f"{self._run.limits.seconds:g} s"
        if stop.ending is Ending.HANG:
            event = f"'{name}' has not finished after {seconds}"
            cause = "a library is slow to import here; import it on first use instead" if stop.importing else None
            refused = any(lack.want is Want.NETWORK for lack in self._run.lacks)
            cause = cause or self._blame.for_place(frames) or (self._blame.for_anything() if refused else None)
            return self._judged(rules.LoadHang(), frames, event, "so it will hold up the start of Hermes", cause)
        if stop.ending is Ending.EXIT:
            event = f"'{name}' exits ({stop.detail})"
            cause = self._blame.for_giving_up(stop.detail, frames)
            return self._judged(rules.LoadExit(), frames, event, "which can end Hermes as it starts", cause)
        if stop.ending is Ending.CRASH:
            event = f"'{name}' crashes the interpreter ({stop.detail})"
            cause = None if frames else "the crash has no place in the plugin; run the doctor again"
            return self._judged(rules.LoadCrash(), frames, event, "which will take Hermes down with it", cause)
        if stop.ending is Ending.LIMIT:
            event = f"'{name}' was stopped"
            return self._inconclusive(frames, event, f"it passed the limit of {stop.detail}; do less while loading")
        return self._inconclusive(frames, f"'{self._run.host}' could not run the plugin", f"of this: {stop.detail}")

    def _failure(self) -> Failure | None:
        failures = self._run.failures
        failure = next((each for each in failures if each.step != "sibling"), None)
        # A provider's loader keeps a module that failed half way, and the error then shows where that is imported.
        for sibling in reversed([each for each in failures if each.step == "sibling" and each.raised.frames]):
            if failure and f".{sibling.raised.frames[0].path.stem}'" in failure.raised.message:
                failure = Failure(failure.step, sibling.raised)
        return failure

    def _failed(self, failure: Failure) -> Finding:
        raised, name, rule = failure.raised, self._plugin.name, rules.LoadFailure()
        if failure.step == "provider":
            kind = self._plugin.loader.removesuffix("-provider").removesuffix("-engine")
            event = f"'{name}' is taken for a {kind} provider, and that loader finds none in it"
            return self._judged(rule, (), event, "so Hermes cannot use it", self._blame.for_anything())
        if failure.step in ("manifest", "entry") and not raised.frames:
            # A `try` around an import can leave a module without its `register`.
            event = f"'{name}' does not load ({_short(raised.message)})"
            return self._judged(rule, (), event, "so Hermes will start without it", self._blame.for_anything())
        effect = "so Hermes will not load the plugin"
        if self._run.loaded and self._run.loaded.active:
            effect = "which Hermes hides: it uses the provider, without whatever was still to be registered"
        event = f"'{self._name(raised.frames)}' raises {exception_text(raised)}"
        finding = self._judged(rule, raised.frames, event, effect, self._blame.for_exception(raised))
        return replace(finding, related=[*finding.related, *self._origin(raised)])

    def _origin(self, raised: Raised) -> list[Related]:
        cause = raised.cause
        span = span_at(cause.frames[-1], self._plugin.files) if cause and cause.frames else None
        return [Related(span, f"it began here, as {exception_text(cause)}")] if span and cause else []

    def _judged(self, rule: Rule, frames: Sequence[Frame], event: str, effect: str, cause: str | None) -> Finding:
        return self._inconclusive(frames, event, cause) if cause else self._finding(rule, frames, f"{event}, {effect}")

    def _inconclusive(self, frames: Sequence[Frame], event: str, cause: str) -> Finding:
        return self._finding(rules.InconclusiveRun(), frames, f"{event}. The run is inconclusive because {cause}")

    def _finding(self, rule: Rule, frames: Sequence[Frame], message: str) -> Finding:
        files = self._plugin.files
        span = (span_at(frames[-1], files) if frames else None) or self._plugin.anchor
        return replace(rule.finding(span, message, related=traceback(frames, files)), source="runtime")

    def _name(self, frames: Sequence[Frame]) -> str:
        if not frames:
            return self._plugin.name
        return frames[-1].path.name if frames[-1].function == "<module>" else frames[-1].function


def exception_text(raised: Raised) -> str:
    name = "AttributeError" if raised.types[0].startswith("_Lacks") else raised.types[0]
    return f"{name}: {_short(raised.message)}" if raised.message.strip() else name


def _short(message: str) -> str:
    text = " ".join(message.split()).removesuffix(".")
    return text if len(text) <= _MAX_MESSAGE else f"{text[:_MAX_MESSAGE]}..."
