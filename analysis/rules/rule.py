"""What a rule is made of."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from ..findings import Finding, Fix, Related, Severity
from ..text import Span

if TYPE_CHECKING:
    from ..analysis import Analysis


class Example(NamedTuple):
    """A faulty plugin and its correct twin, each written as text.

    A line `--- NAME` starts a file, and text before any such line is `__init__.py`. Without a `plugin.yaml`, the
    plugin gets one that declares what it registers. In `faulty`, a comment line such as `#   ^^^^ rule-name` marks
    a finding in the line above it; `#<^^^` starts at the comment's own column. `correct` holds only the files that
    differ, and `--- NAME (absent)` says that there is no such file.
    """

    faulty: str
    correct: str
    fixed: bool = False
    """Whether the finding's first fix turns `faulty` into `correct`."""
    hermes: str = "0.20.2"


class Rule:
    """A subclass's docstring is the explanation that users read: what is found, why it matters, how it is fixed."""

    name: ClassVar[str]
    """Names the fault, never the cure."""
    severity: ClassVar[Severity]
    """The usual severity. The target version can change it for one finding."""
    examples: ClassVar[Sequence[Example]] = ()
    """Every rule that reads the plugin's text has at least one."""
    needs_run: ClassVar[bool] = False
    """Whether only running the plugin shows the fault."""

    def check(self, analysis: Analysis) -> Iterable[Finding]:
        """Runs on every keystroke, and stays silent where it would need an unknown value.

        A rule whose findings are made elsewhere, as the doctor's are, leaves this as it is.
        """
        return ()

    def finding(
        self,
        span: Span,
        message: str,
        *,
        severity: Severity | None = None,
        related: Sequence[Related] = (),
        fixes: Callable[[], Iterable[Fix]] = tuple,
    ) -> Finding:
        return Finding(self.name, severity or self.severity, message, span, related, fixes)
