"""From a manifest's text to its data, or to the one reason why Hermes would drop the plugin."""

from __future__ import annotations

import re

import yaml
from yaml.reader import Reader

from ..text import Document, Span, Unreadable
from .manifest import Fault, Manifest
from .nodes import Loader, Node, TooLarge, compose

MAX_CHARACTERS = 1 << 20
ODD_SPACE = re.compile(r"(?:^|(?<=\w:)|(?<=[ \n]-))[\u00a0\u3000]+", re.MULTILINE)
"""No-break and full-width spaces, as pasted from a web page, where YAML needs plain ones."""


def read_manifest(document: Document) -> Manifest:
    text = document.text
    if isinstance(document, Unreadable):
        return _broken(document, 0, document.reason, past_limit="larger" in document.reason)
    if len(text) > MAX_CHARACTERS:
        return _broken(document, 0, f"it is longer than {MAX_CHARACTERS:,} characters", past_limit=True)
    if control := Reader.NON_PRINTABLE.search(text):
        return _broken(document, control.start(), f"YAML does not allow the character U+{ord(control[0]):04X}")
    root = None
    try:
        root = compose(text)
        data = yaml.load(text, Loader) or {}
    except TooLarge as error:
        return _broken(document, error.offset, str(error), past_limit=True)
    except yaml.MarkedYAMLError as error:
        return _broken(document, *_explain(error, document))
    except (yaml.YAMLError, ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        # PyYAML lets out whatever converting a scalar raises, as for the date 2026-13-01.
        return _broken(document, _unconvertible(root, text), f"this value cannot be converted ({error})")
    if not isinstance(data, dict):
        return _broken(document, root.start if root else 0, "its top level is not a mapping of keys to values")
    return Manifest(document, data, root)


def _broken(document: Document, offset: int, reason: str, *, past_limit: bool = False) -> Manifest:
    start = min(offset, len(document.text))
    if not document.text[start : document.line_end(start)].strip():
        last = len(document.text[:start].rstrip())
        start = document.line_span(document.position(last).line).start
    return Manifest(document, {}, None, Fault(Span(document, start, document.line_end(start)), reason, past_limit))


def _explain(error: yaml.MarkedYAMLError, document: Document) -> tuple[int, str]:
    """The place and cause of a syntax error, in plain words for the slips that people really make."""
    text, problem, context = document.text, error.problem or "", error.context or ""
    shift = text.startswith("\ufeff")
    offset = error.problem_mark.index + shift if error.problem_mark else 0
    opening = error.context_mark.index + shift if error.context_mark else offset
    line = text[document.line_start(offset) : offset + 1]
    if "\t" in line and line.isspace():
        return document.line_start(offset), "YAML does not allow tabs in indentation"
    if line.endswith("`") and text.startswith("```", document.line_start(offset)):
        return offset, "this Markdown fence is no part of YAML"
    previous_line = document.offset(max(document.position(opening).line - 1, 0))
    if odd := ODD_SPACE.search(text, previous_line, document.line_end(offset)):
        return odd.start(), f"the space here is U+{ord(odd[0][0]):04X}, which YAML does not count as one"
    if "mapping values are not allowed" in problem:
        return offset, "a value that holds ': ' needs quotes, and a key must line up with its neighbours"
    if "simple key" in context:
        return opening, "this line has no ': ' after its key, or is not indented enough"
    if "quoted scalar" in context and "end of stream" in problem:
        return opening, "this quote is never closed"
    if "flow" in context and "expected ','" in problem:
        return opening, "this bracket is never closed, or a comma is missing inside it"
    if "single document" in context:
        return offset, "it holds a second YAML document"
    return offset, f"{context}, {problem}".removeprefix(", ")


def _unconvertible(root: Node | None, text: str) -> int:
    for node in root.walk() if root else ():
        if node.kind == "scalar":
            try:
                yaml.load(text[node.start : node.end], Loader)
            except yaml.YAMLError:
                continue
            except Exception:
                return node.start
    return 0
