"""A long statement that is typed in is parsed by rows. Nothing but the time may show it."""

import random
from pathlib import Path

import libcst as cst
import pytest

from hermes_plugin_lsp.analysis.python.nodes import walk
from hermes_plugin_lsp.analysis.python.source import Source
from hermes_plugin_lsp.analysis.text import Document

ROW = '{"name": "twin", "description": "A ) and a # in 日本語", "required": []}'
SHAPES = [
    f"{ROW},",
    f"{ROW},  # The same again, (",
    f'("pair",\n     {ROW}, lambda args, **_: run(args)),',
    f"tools.Spec(name='x', schema={ROW}),",
    f'{{"key": {ROW}, **{ROW}}},',
    f"*[{ROW} for _ in range(2)],",
    f'f"{{twin}} [", ", ".join({ROW}), not({ROW}),',
]
TABLE = "TOOLS = [\n" + "".join(f"    {shape}\n" for shape in SHAPES * 2) + "]\n"
KEYS = ["", "x", ",", "\n", "(", ")", "]", "{", '"', "#", ":", "=", ".", " if a else ", " + ", "lambda: ", "🙂", ROW]


def source(text):
    return Source(Document(Path("sample.py"), text))


def trees(parsed):
    return [
        line.node and [(type(node), line.span_of(node)[1:]) for node in walk(line.node) if is_placed(node)]
        for line in parsed.lines
    ]


def is_placed(node):
    return isinstance(node, cst.BaseExpression | cst.Arg | cst.DictElement)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("seed", range(3))
def test_every_node_is_where_a_whole_parse_has_it(seed, newline):
    chance, clean = random.Random(seed), TABLE.replace("\n", newline)
    followed = source(clean)
    for _ in range(25):
        at = chance.randrange(len(clean))
        text = clean[:at] + chance.choice(KEYS).replace("\n", newline) + clean[at + chance.choice([0, 0, 1]) :]
        followed.update(Document(followed.path, text))
        assert trees(followed) == trees(source(text))


def test_only_the_row_that_is_typed_in_is_parsed_again():
    followed, rows = source(TABLE), []
    for name in ("Spe", "Sp"):
        followed.update(Document(followed.path, TABLE.replace("Spec", name, 1)))
        rows.append({element.value for element in followed.lines[0].statements[0].value.elements})
    calls = [row for row in rows[1] - rows[0] if isinstance(row, cst.Call) and row.func.attr.value.startswith("Sp")]
    assert [call.func.attr.value for call in calls] == ["Sp"]
