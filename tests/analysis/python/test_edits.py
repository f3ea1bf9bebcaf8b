import ast
import random
from pathlib import Path

import libcst as cst
import pytest

from hermes_plugin_lsp.analysis.python import edits
from hermes_plugin_lsp.analysis.python.line import Site
from hermes_plugin_lsp.analysis.python.source import Source
from hermes_plugin_lsp.analysis.text import Document, apply_edits


def edited(text, write):
    source = Source(Document(Path("/plugin/module.py"), text))
    return apply_edits(write(source)).get(source.document, text)


def site_of(source, kind):
    return next(Site(line, node) for line in source.lines for node in line.find(kind))


@pytest.mark.parametrize(
    ("before", "wanted", "after"),
    [
        ("", ["json"], "import json\n"),
        ("import json\n", ["json"], "import json\n"),
        ("import json as j\n", ["json"], "import json as j\nimport json\n"),
        ('"""Doc."""\n\nX = 1\n', ["json"], '"""Doc."""\n\nimport json\n\nX = 1\n'),
        ("#!/bin/python\n# coding: utf-8\nX = 1", ["json"], "#!/bin/python\n# coding: utf-8\nimport json\n\nX = 1"),
        ("def f(): ...\n", ["json"], "import json\n\n\ndef f(): ...\n"),
        ("import io\nimport os\n", ["json"], "import io\nimport json\nimport os\n"),
        ("from __future__ import annotations\n", ["json"], "from __future__ import annotations\n\nimport json\n"),
        ("from .a import b\n", ["json"], "import json\n\nfrom .a import b\n"),
        ("import os  # why\n", [".a", "b"], "import os  # why\n\nfrom .a import b\n"),
        ("from .a import b\n", [".a", "b", "c"], "from .a import b, c\n"),
        ("from .a import (\n\tb,  # why\n)\n", [".a", "c"], "from .a import (\n\tb,  # why\n\tc,\n)\n"),
        ("from .a import *\r\n", [".a", "c"], "from .a import *\r\nfrom .a import c\r\n"),
    ],
)
def test_import_goes_where_isort_would_put_it(before, wanted, after):
    assert edited(before, lambda source: edits.add_import(source, *wanted)) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def f(a, b=(1, 2)): ...", "def f(a, b=(1, 2), **kwargs): ..."),
        ("def f(a, /): ...", "def f(a, /, **kwargs): ..."),
        ("def f(\n\ta,  # why\n): ...", "def f(\n\ta,  # why\n\t**kwargs,\n): ..."),
        ("def f(a):\n    kwargs = 1", "def f(a, **_kwargs):\n    kwargs = 1"),
        ("def f(**rest): ...", "def f(**rest): ..."),
    ],
)
def test_kwargs_follow_the_layout_and_hide_no_name(before, after):
    assert edited(before, lambda source: edits.add_kwargs(Site(source.lines[0]))) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def f():\n\tpass  # soon", "def f():\n\tg(\n\t\t1\n\t)  # soon"),
        ("def f():\n  a()\n  # done\n  return 1\n", "def f():\n  a()\n  g(\n    1\n  )\n  # done\n  return 1\n"),
        ("def f(): a()  # why\n", "def f():\n    a()\n    g(\n        1\n    )  # why\n"),
    ],
)
def test_statement_is_appended_in_the_files_indentation(before, after):
    assert edited(before, lambda source: edits.append_statement(source.body[0], "g(\n    1\n)")) == after


def listed(pick, items):
    """Items in brackets, laid out in any of the ways that people write them."""
    gaps = ["", " ", "\n    ", "  # note, (\n    ", "\n\n\t"]
    parts = [pick(gaps) + item + pick(["", "", "", " ", "  # x\n"]) for item in items]
    return "(" + ",".join(parts) + (pick(["", ","]) if items else "") + pick(gaps) + ")"


EXPRESSIONS = ["1", "(1)", "()", "(1, 2)", "'é,#)'", '"""a\n  b"""', "[\n1,\n]", "lambda: 0", "((a) + (b))", "g(x=1)"]


def random_module(seed):
    pick = random.Random(seed).choice
    parameters = [
        *pick([[], ["a"], ["a", "/"], ["a: (int)"], ["a: dict[str, int]", f"b={pick(EXPRESSIONS)}"], ["a=1", "/"]]),
        *pick([[], [], ["*rest"], ["*rest: str"], ["*", f"c: int = {pick(EXPRESSIONS)}"]]),
    ]
    arguments = [
        *pick([[], [pick(EXPRESSIONS)], ["*many"], ["(x for x in y)"]]),
        *pick([[], [f"flag={pick(EXPRESSIONS)}"], [f"other = {pick(EXPRESSIONS)}"], ["**more"]]),
    ]
    call = "call" + pick([listed(pick, arguments)] * 9 + ["(x for x in y)"])
    unit = pick(["    ", "  ", "\t"])
    ending = pick(["", "", f"\n{unit}return 1", f"\n{unit}if a:\n{unit * 2}b()\n{unit}else:\n{unit * 2}c()  # end"])
    body = pick([f"\n{unit}{call}{ending}", f"  # 日本\n\n{unit}{call}{ending}", f" {call}", f" {call}; return 2"])
    top = pick(
        ["", '"""Doc."""\n', "# note\n", "import os; import re\n", "from .a import (b\n)\n", "from .a import b\n"]
    )
    text = f"{top}{pick(['', '@wrap' + chr(10)])}def f{listed(pick, parameters)}:{body}{pick(['', chr(10)])}"
    return text.replace("\n", pick(["\n", "\r\n"]))


def expect_kwargs(function, call):
    function.args.kwarg = ast.arg("kwargs")


def expect_keyword(function, call):
    call.keywords += [] if _flag(call) else [ast.keyword("flag", ast.Constant(None))]
    _flag(call).value = ast.Constant(True)


def _flag(call):
    return next((keyword for keyword in call.keywords if keyword.arg == "flag"), None)


def expect_statement(function, call):
    function.body.insert(len(function.body) - isinstance(function.body[-1], ast.Return), ast.parse("new()").body[0])


def the_call(source):
    calls = (Site(line, node) for line in source.lines for node in line.find(cst.Call))
    return next(site for site in calls if edits.dotted_name(site.node.func) == "call")


@pytest.mark.parametrize(
    ("write", "expect"),
    [
        (lambda source: edits.add_kwargs(Site(source.body[-1].line)), expect_kwargs),
        (lambda source: edits.set_keyword(the_call(source), "flag", "True"), expect_keyword),
        (lambda source: edits.append_statement(source.body[-1], "new()"), expect_statement),
    ],
)
def test_edit_changes_the_tree_in_that_one_way_whatever_the_layout(write, expect):
    for seed in range(300):
        text = random_module(seed)
        tree, after = ast.parse(text), edited(text, write)
        call = next(node for node in ast.walk(tree) if isinstance(node, ast.Call) and node.func.id == "call")
        expect(tree.body[-1], call)
        assert ast.unparse(ast.parse(after)) == ast.unparse(tree), (text, after)
        assert "\r" not in text or "\n" not in after.replace("\r\n", ""), (text, after)


def test_import_and_definition_leave_the_rest_of_any_module_alone():
    for seed in range(200):
        text = random_module(seed)
        after = edited(
            text, lambda source: [*edits.add_import(source, ".a", "c"), edits.add_definition(source, "X = 1")]
        )
        old, new = ast.parse(text), ast.parse(after)
        assert ast.get_docstring(new) == ast.get_docstring(old)
        assert [ast.dump(node) for node in new.body[-2:]] == [
            ast.dump(old.body[-1]),
            ast.dump(ast.parse("X=1").body[0]),
        ]
        assert "c" in [alias.name for node in new.body if isinstance(node, ast.ImportFrom) for alias in node.names]


@pytest.mark.parametrize("lambda_", ["lambda: 1", "lambda a: a", "lambda a=(1), *b: a", "lambda a, /: a"])
def test_lambda_takes_kwargs(lambda_):
    after = edited(f"f({lambda_})", lambda source: edits.add_kwargs(site_of(source, cst.Lambda)))
    assert ast.parse(after).body[0].value.args[0].args.kwarg.arg == "kwargs"


@pytest.mark.parametrize("quote", ["'", '"', '"""'])
@pytest.mark.parametrize("value", ["plain", 'it\'s "so"', "back\\slash\n", "日本"])
def test_string_keeps_its_quotes(quote, value):
    after = edited(
        f"r{quote}old{quote}", lambda source: [edits.replace_string(site_of(source, cst.SimpleString), value)]
    )
    assert after.startswith(quote)
    assert ast.literal_eval(after) == value
