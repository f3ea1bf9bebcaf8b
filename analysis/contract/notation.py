"""The one-line notation of the data files.

    @0.20.1                                  ends anything that came with that release
    @0.20.2..0.22.0                          ... or after the first release and by the second
    manifest, property llm                   an attribute and a property
    abstract async send(text, *, to=None)    a method; each parameter can have its own @
    reason?                                  a payload key that only some call sites pass

Defaults hold no comma, parenthesis or @; the survey writes `...` for those that would.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..values import Passing
from .records import Member, Parameter
from .versions import Availability


def dated(text: str) -> tuple[str, Availability]:
    body, _, when = text.partition("@")
    return body.strip(), Availability.parse(when)


def dated_names(texts: Iterable[str]) -> dict[str, Availability]:
    return dict(map(dated, texts))


def split_member(text: str) -> tuple[str, list[str] | None, str]:
    """The words up to the name, the parameters of a method, and the date."""
    head, parenthesis, rest = text.partition("(")
    if not parenthesis:
        head, _, when = text.partition("@")
        return head.strip(), None, when
    inside, _, when = rest.rpartition(")")
    return head, inside.split(", ") if inside else [], when.lstrip(" @")


def read_member(text: str, doc: str = "", takes: str | None = None) -> Member:
    head, parameters, when = split_member(text)
    *marks, name = head.split()
    kind = "method" if parameters is not None else "property" if "property" in marks else "attribute"
    signature = tuple(_read_parameters(parameters or []))
    return Member(name, kind, signature, Availability.parse(when), "async" in marks, "abstract" in marks, doc, takes)


def _read_parameters(texts: list[str]) -> Iterator[Parameter]:
    passing = Passing.POSITIONAL_ONLY if "/" in texts else Passing.POSITIONAL_OR_KEYWORD
    for text, availability in map(dated, texts):
        name, equals, default = text.partition("=")
        if name == "/":
            passing = Passing.POSITIONAL_OR_KEYWORD
        elif name.startswith("**"):
            yield Parameter(name[2:], Passing.VAR_KEYWORD, False, None, availability)
        elif name.startswith("*"):
            passing = Passing.KEYWORD_ONLY
            if name != "*":
                yield Parameter(name[1:], Passing.VAR_POSITIONAL, False, None, availability)
        else:
            yield Parameter(name, passing, not equals, default or None, availability)
