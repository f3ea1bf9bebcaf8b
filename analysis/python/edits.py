"""Edits to Python source for fixes to share. They splice text, so everything else in a file stays as it is."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from itertools import takewhile

import libcst as cst

from ..text import Document, Edit, Span, insert, replace
from .block import Block
from .line import Line, Site, dotted_name
from .source import Source

_STRING_START = re.compile(r"""([A-Za-z]{0,2})("{3}|'{3}|["'])""")
_IMPORTED_FROM = re.compile(r"(?:from|import)\s*([\w.]+)")
_TRIVIA = re.compile(r"(?:\s|\\|#[^\r\n]*)*")


def string_literal(value: str, quote: str = '"') -> str:
    """Source text for any string."""
    escaped = (f"\\{char}" if char == quote[0] else repr(char)[1:-1] for char in value)
    return f"{quote}{''.join(escaped)}{quote}"


def replace_string(site: Site, value: str) -> Edit | None:
    """Give a string literal another value in the same quotes. None where the site is no plain literal."""
    if not isinstance(site.node, cst.SimpleString):
        return None
    return Edit(site.span, string_literal(value, site.node.quote))


def with_parentheses(site: Site) -> Span:
    """An expression's span, with the parentheses around it."""
    line, node = site
    if not isinstance(node, cst.BaseExpression) or not node.lpar:
        return site.span
    return line.span_of(node.lpar[0])._replace(end=line.span_of(node.rpar[-1]).end)


def indent_unit(source: Source) -> str:
    """One level of indentation as this file writes it."""
    return next((line.indentation for line in source.lines if line.indentation), "    ")


def indented(code: str, indentation: str, source: Source) -> str:
    """Lay out code that is written with four spaces a level, and holds no multi-line string, as a file does."""
    unit = indent_unit(source)
    return re.sub(r"(?m)^((?:    )*)(?=.)", lambda found: indentation + unit * (len(found[1]) // 4), code)


def add_import(source: Source, module: str, *names: str) -> list[Edit]:
    """`import module` or `from module import names`, among the imports at the top. Nothing if it is there already."""
    document, body = source.document, source.body
    start = 1 if body and _is_docstring(body[0].line) else 0
    leading = list(takewhile(lambda line: line.keyword in ("import", "from"), (block.line for block in body[start:])))
    present = [node for line in leading for node in line.statements]
    missing = [name for name in names or [None] if not any(_imported_by(node, module, name) for node in present)]
    if not missing:
        return []
    listed = ", ".join(filter(None, missing))
    for line in leading if names else ():
        node = line.statements[0] if line.statements else None
        if isinstance(node, cst.ImportFrom) and _module_of(node) == module and isinstance(node.names, Sequence):
            return _append_item(line, node.names[-1], listed, line.span_of(node.names[-1]).end)
    statement = f"from {module} import {listed}" if names else f"import {module}"
    if leading:
        return [_among_imports(leading, statement)]
    gap = "\n\n" if len(body) > start and body[start].line.keyword in ("def", "class", "@") else "\n"
    if start:
        end = body[0].line.span.end
        return [insert(document, document.line_end(end), f"\n\n{statement}")]
    if not body:
        return [insert(document, len(document.text), f"{_line_break_needed(document)}{statement}\n")]
    return [insert(document, _top_of(body[0]), f"{statement}\n{gap}")]


def _among_imports(leading: list[Line], statement: str) -> Edit:
    """In the order that isort gives, as far as the imports that are there follow it."""
    document, rank = leading[0].source.document, _import_rank(statement)
    before = [line for line in leading if _import_rank(line.text) <= rank]
    after = leading[leading.index(before[-1]) + 1 :] if before else leading
    joins_next = bool(after) and _import_rank(after[0].text)[0] == rank[0]
    if before and (_import_rank(before[-1].text)[0] == rank[0] or not joins_next):
        gap = "" if _import_rank(before[-1].text)[0] == rank[0] else "\n"
        return insert(document, document.line_end(before[-1].span.end), f"\n{gap}{statement}")
    return insert(document, _top_of(after[0].block), statement + ("\n" if joins_next else "\n\n"))


def _import_rank(statement: str) -> tuple[int, bool, str]:
    found = _IMPORTED_FROM.match(statement)
    module = found[1] if found else ""
    top = module.partition(".")[0]
    section = 0 if top == "__future__" else 1 if top in sys.stdlib_module_names else 2 if top else 3
    return section, statement.startswith("from"), module.lower()


def _module_of(node: cst.ImportFrom) -> str:
    return "." * len(node.relative) + dotted_name(node.module)


def _imported_by(node: cst.BaseSmallStatement, module: str, name: str | None) -> bool:
    if name is None:
        aliases = node.names if isinstance(node, cst.Import) else ()
    elif isinstance(node, cst.ImportFrom) and _module_of(node) == module and isinstance(node.names, Sequence):
        aliases = node.names
    else:
        return False
    return any(dotted_name(alias.name) == (name or module) and alias.asname is None for alias in aliases)


def _is_docstring(line: Line) -> bool:
    return bool(_STRING_START.match(line.text))


def _top_of(block: Block) -> int:
    """Where a statement starts, with the comments that touch it. Comments that open the file are the file's own."""
    document = block.line.source.document
    start = top = document.line_start(block.span.start)
    index = block.line.source.index(block.lines[0])
    floor = document.next_line(block.line.source.lines[index - 1].span.end) if index else 0
    for text in reversed(document.text[floor:start].splitlines(keepends=True)):
        if not text.lstrip().startswith("#"):
            return top
        top -= len(text)
    return top if index else start


def _line_break_needed(document: Document) -> str:
    return "\n" if document.text and not document.text.endswith(("\n", "\r")) else ""


def add_definition(source: Source, code: str, before: Block | None = None) -> Edit:
    """Add top-level code above a top-level statement, or else at the end of the file."""
    document, code = source.document, indented(code.strip("\n"), "", source)
    if before:
        return insert(document, _top_of(before), f"{code}\n\n\n")
    end = document.line_end(len(document.text.rstrip()))
    return replace(Span(document, end, len(document.text)), f"\n\n\n{code}\n" if end else f"{code}\n")


def append_statement(function: Block, code: str) -> list[Edit]:
    """Add code at the end of a function or class, but before its `return`, and in place of a lone `pass`."""
    header = function.line
    source, document = header.source, header.source.document
    if not function.body:
        return _append_inline(header, code) if header.statements else []
    last = next((block for block in function.body if block.line.keyword in ("return", "raise")), function.body[-1])
    code = indented(code, last.line.indentation, source)
    if last.line.text.strip() in ("pass", "..."):
        return [replace(last.line.span, code.lstrip())]
    if last.line.keyword in ("return", "raise"):
        return [insert(document, _top_of(last), f"{code}\n")]
    return [insert(document, document.line_end(last.span.end), f"\n{code}")]


def _append_inline(header: Line, code: str) -> list[Edit]:
    """A body on its header's line moves to lines of its own."""
    source, document = header.source, header.source.document
    indentation = header.indentation + indent_unit(source)
    spans = [header.span_of(statement) for statement in header.statements]
    lines = [indentation + span.text for span in spans if span.text not in ("pass", "...")]
    leaves = isinstance(header.statements[-1], cst.Return | cst.Raise)
    lines.insert(len(lines) - leaves, indented(code, indentation, source))
    colon = len(document.text[: spans[0].start].rstrip(" \t"))
    return [replace(Span(document, colon, header.span.end), "".join(f"\n{line}" for line in lines))]


def set_keyword(call: Site, name: str, value: str) -> list[Edit]:
    """Pass `name=value`, where the value is source text, in place of what the call passes under that name."""
    line, node = call
    assert isinstance(node, cst.Call)
    for argument in node.args:
        if argument.keyword and argument.keyword.value == name:
            return [replace(with_parentheses(Site(line, argument.value)), value)]
    if not node.args:
        return [insert(line.source.document, call.span.end - 1, f"{name}={value}")]
    last = node.args[-1]
    if isinstance(last.value, cst.GeneratorExp) and not last.value.lpar:
        span = line.span_of(last)
        return [Edit(span, f"({span.text}), {name}={value}")]
    return _append_item(line, last, f"{name}={value}", with_parentheses(Site(line, last.value)).end)


def add_kwargs(function: Site, name: str = "kwargs") -> list[Edit]:
    """Let a `def` or a lambda take any keyword. The site is the lambda, or anything else on the line of the `def`."""
    line = function.line
    node = function.node if isinstance(function.node, cst.Lambda) else line.node
    if not isinstance(node, cst.FunctionDef | cst.Lambda) or node.params.star_kwarg:
        return []
    # A name that the function already uses would be hidden by the new parameter.
    lines = [line] if isinstance(node, cst.Lambda) else line.block.lines
    while any(re.search(rf"(?<![\w.]){name}\b", used.text if "{" in used.text else used.code) for used in lines):
        name = f"_{name}"
    document, parameters = line.source.document, node.params
    star = [parameters.star_arg] if isinstance(parameters.star_arg, cst.Param) else []
    written = [*parameters.posonly_params, *parameters.params, *star, *parameters.kwonly_params]
    if not written:
        if isinstance(node, cst.Lambda):
            return [insert(document, line.span_of(node).start + len("lambda"), f" **{name}")]
        return [add_first_parameter(line, f"**{name}")]
    last = written[-1]
    ending = last.default or (last.annotation.annotation if last.annotation else last.name)
    end = with_parentheses(Site(line, ending)).end
    if parameters.posonly_params and last is parameters.posonly_params[-1]:
        end = _skip(document, _skip(document, end) + 1) + 1
    return _append_item(line, last, f"**{name}", end)


def add_first_parameter(header: Line, parameter: str) -> Edit:
    """Give a parameter to a `def` that has none."""
    node, document = header.node, header.source.document
    assert isinstance(node, cst.FunctionDef)
    after = header.span_of(node.type_parameters.params[-1] if node.type_parameters else node.name).end
    return insert(document, document.text.index("(", after) + 1, parameter)


def _skip(document: Document, offset: int) -> int:
    found = _TRIVIA.match(document.text, offset)
    assert found is not None
    return found.end()


def _append_item(line: Line, last: cst.CSTNode, item: str, end: int) -> list[Edit]:
    """Add to a list with commas whose last item ends at `end`: on a line of its own if that item has one."""
    document, start = line.source.document, line.span_of(last).start
    lead = document.text[document.line_start(start) : start]
    has_comma = document.text.startswith(",", following := _skip(document, end))
    after = following + 1 if has_comma else end
    rest = document.text[after : document.line_end(after)].partition("#")[0]
    if lead.strip() or rest.strip():
        return [insert(document, end, f", {item}")]
    own_line = insert(document, document.line_end(after), f"\n{lead}{item}{',' if has_comma else ''}")
    return [own_line] if has_comma else [insert(document, end, ","), own_line]
