"""The cutter and the tree, held against Python's own parser and against a fresh start."""

import ast
import inspect
import random
import textwrap
from pathlib import Path

import pytest

from hermes_plugin_lsp.analysis.python.nodes import walk
from hermes_plugin_lsp.analysis.python.source import Source
from hermes_plugin_lsp.analysis.python.syntax import first_error
from hermes_plugin_lsp.analysis.text import Document, difference

SAMPLE = '''\
"""A docstring with a ' and a ( and
def not_code(): ..."""
import os  # A comment with a " and a [.
TABLE = [
"at the margin",
    {"a": (1,
  2)},  # )
]
total = 1 + \\
    2
@decorator(1)
@other
async def first(a, /, *b,
                c="):"):
    if a: return 1
    elif b:
        match c:
            case "x" | "y": pass
            case _:
                match = {1: 2}

    else:
        try:
            x = f"{a!r:>{c}} {{"; y = r'\\''
        except (A, B) as error:
            raise
        else: pass
        finally:
            del x
class Second(Base):
\tdef method(self):
\t\tfor i in self: yield i
\t\telse:
\t\t\twith a as b, c: ...
'''
KEYS = ["", "x", "\n", "\r\n", "\r", "(", ")", "]", '"', '"""', "'", "    ", "\t", "#", "\\", ":", 'f"{', "🙂", "\f",
        "\nelse:\n", "\n@d\n", "\n  if x:\n", "\ndef f(", "\ufeff"]  # fmt: skip


def source(text):
    return Source(Document(Path("sample.py"), text))


def shape(blocks):
    return [
        (block.line.span[1:], block.size, len(block.decorators), block.line.parent and block.line.parent.span[1:],
         block.line.block is block, [line.text for line in block.lines], shape(block.body), shape(block.clauses))
        for block in blocks
    ]  # fmt: skip


def fault(parsed):
    error = first_error(parsed)
    return error and (error.line.span.first.line + 1, error.reason)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("text", [SAMPLE, inspect.getsource(textwrap), inspect.getsource(ast)], ids=len)
def test_statements_start_where_python_says(text, newline):
    parsed = source(text.replace("\n", newline))
    starts = {line.span.first for line in parsed.lines}
    expected = [(node.lineno - 1, node.col_offset) for node in ast.walk(ast.parse(text)) if isinstance(node, ast.stmt)]
    first_on_their_lines = {min(place for place in expected if place[0] == row) for row in {row for row, _ in expected}}
    assert first_on_their_lines - starts <= {
        place for place in expected if text.split("\n")[place[0]][: place[1]].strip()
    }
    assert len(parsed.body) == len(ast.parse(text).body)
    assert all(line.node is not None for line in parsed.lines)
    assert fault(parsed) is None


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_name_s_span_is_its_text(newline):
    names = [
        (line.span_of(node).text, node.value)
        for line in source(SAMPLE.replace("\n", newline).replace("os", "日本語")).lines
        for node in walk(line.node)
        if type(node).__name__ == "Name" and node.value != "_"
    ]
    assert len(names) > 30
    assert [found for found, _ in names] == [name for _, name in names]


@pytest.mark.parametrize("seed", range(20))
def test_following_edits_equals_starting_afresh(seed):
    chance, text = random.Random(seed), SAMPLE
    followed = source(text)
    for _ in range(150):
        start = chance.randint(0, len(text))
        edited = text[:start] + chance.choice(KEYS) + text[start + chance.choice([0, 0, 1, 4, 60]) :]
        change = difference(text, edited)
        assert text[: change.start] + edited[change.start : change.new_end] + text[change.old_end :] == edited
        text = edited if chance.random() < 0.8 else SAMPLE
        followed.update(Document(followed.path, text))
        fresh = source(text)
        assert shape(followed.body) == shape(fresh.body)
        assert fault(followed) == fault(fresh)


@pytest.mark.parametrize("typed", ["call(", 'call("na', "x = [1,", "x = {", "if x", "ctx.", 'f"{x', "def f(a,"])
def test_a_half_typed_line_spoils_only_itself(typed):
    parsed = source(f"def f():\n    a = 1\n    {typed}\n    b = (\n        2)\n\ndef g():\n    return 3\n")
    assert [line.text for line in parsed.lines if line.node is None] == [typed]
    assert [len(block.body) for block in parsed.body] == [3, 1]
    assert fault(parsed)[0] == 3


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("def f():\nx = 1\n", 1),
        ("x = 1\n  y = 2\n", 2),
        ("if x:\n    a\n  b\n", 3),
        ("x = 1\nelse:\n  pass\n", 2),
        ("try:\n  pass\nx = 1\n", 1),
        ("@d\nx = 1\n", 1),
        ('x = """\ny = 1\n', 1),
    ],
)
def test_a_fault_in_the_shape_is_found(text, line):
    assert fault(source(text))[0] == line


@pytest.mark.parametrize(
    "text", ["type A[T] = list[T]\n", "def f[T](x: T): ...\n", 'x = f"{a["#("]}"\ny = 1\n', 'x = f"{\n  a\n}"\n']
)
def test_the_syntax_of_a_newer_python_is_no_fault(text):
    parsed = source(text)
    assert fault(parsed) is None
    assert all(line.node is not None for line in parsed.lines)


def test_lines_and_offsets_agree_in_any_order():
    chance = random.Random(1)
    text = "".join(chance.choices(["a", "\n", "\r\n", "\r", "\f", "\u2028", "🙂"], k=400))
    document = Document(Path("x"), text)
    for offset in chance.sample(range(len(text) + 1), len(text)):
        if text[offset - 1 : offset + 1] != "\r\n":
            before = text[:offset].replace("\r\n", "\n").replace("\r", "\n").split("\n")
            expected = (len(before) - 1, len(before[-1]))
            assert Document(Path("x"), text).offset(*expected) == document.offset(*expected) == offset
            assert document.position(offset) == expected
