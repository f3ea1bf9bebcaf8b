"""Where the evaluator cannot follow, it says so, once, and claims nothing absent."""

import pytest

from support.plugins import report, written

MANIFEST = '--- plugin.yaml\nname: example\nversion: "1"\ndescription: x\nprovides_tools: [hidden]\n--- __init__.py\n'

# It takes so long under an unknown condition that the call after it is not entered.
SET_UP = "import lib\ndef set_up():\n    if lib.on:\n        for _ in range(200): lib.wait()\n        fill()\n"
REGISTER = "def register(ctx):\n    set_up()\n    for row in {}: ctx.register_tool(*row)\n"

OUT_OF_SIGHT = {
    "a registry at the end of a chain of calls": (
        SET_UP + "T = []\ndef fill(): add('hidden')\ndef add(name): T.append([name])\n" + REGISTER.format("T")
    ),
    "an object's registry at the end of a chain of calls": (
        SET_UP + "from .b import box\ndef fill(): box.put('hidden')\n" + REGISTER.format("box.rows") + "--- b.py\n"
        "class Box:\n    def __init__(self): self.rows = []\n    def put(self, name): self.rows.append([name])\n"
        "box = Box()"
    ),
    "a registry that a thread fills": (
        "import threading\nT = []\ndef add(): T.append(['hidden'])\nthreading.Thread(target=lambda: add()).start()\n"
        "def register(ctx):\n    for row in T: ctx.register_tool(*row)"
    ),
    "a table that a context manager lends out": (
        "import contextlib\n@contextlib.contextmanager\ndef batch(ctx):\n    rows = []\n    yield rows\n"
        "    for row in rows: ctx.register_tool(*row)\n"
        "def register(ctx):\n    with batch(ctx) as rows: rows.append(['hidden'])"
    ),
    "fields that are not in their written order": (
        "import dataclasses as d\n@d.dataclass\nclass T:\n    tag: str = d.field(kw_only=True, default='')\n"
        "    name: str\n    about: str\ndef register(ctx):\n    ctx.register_tool(T('hidden', 'x').name)"
    ),
    "a dict that a library adds to": (
        "import lib\nT = {'a': 1}\nlib.extend(T)\ndef register(ctx):\n    for name in T: ctx.register_tool(name)"
    ),
    "a name from a setting": "import os\ndef register(ctx):\n    ctx.register_tool(os.environ['N'], 't', {}, print)",
    "a table from a library": "import lib\ndef register(ctx):\n    for row in lib.rows(): ctx.register_tool(*row)",
    "ctx given to a library": "import lib\ndef register(ctx):\n    lib.install(ctx)",
    "ctx inside an argument": "import lib\ndef register(ctx):\n    lib.install({'host': [ctx]})",
    "a method given to a library": "import lib\ndef register(ctx):\n    lib.install(ctx.register_tool)",
    "a computed member": "import os\ndef register(ctx):\n    getattr(ctx, os.environ['M'])('x')",
    "register from a library": "from lib import register",
    "a star import from a library": "from lib import *",
    "a library's decorator": "import lib\n@lib.plugin\ndef register(ctx): ...",
    "a library's base class": "import lib\nclass P(lib.Base): ...\ndef register(ctx):\n    P(ctx)",
    "ctx stored for a library": "import lib\ndef register(ctx):\n    lib.host = ctx",
    "a table that a library fills": (
        "import lib\ndef register(ctx):\n    t = []\n    lib.fill(t)\n    for row in t: ctx.register_tool(*row)"
    ),
    "a registry that unknown modules fill": (
        "import importlib, lib\nT = []\ndef register(ctx):\n    for m in lib.modules(): importlib.import_module(m)\n"
        "    for row in T: ctx.register_tool(*row)"
    ),
    "a registry that a metaclass fills": (
        "T = []\nclass M(type):\n    def __init__(c, *a): T.append(c)\nclass A(metaclass=M): ...\n"
        "def register(ctx):\n    for row in T: ctx.register_tool(*row)"
    ),
    "Hermes's own tables": "def register(ctx):\n    ctx._manager._plugin_tool_names.add('hidden')",
    "exec": "def register(ctx):\n    exec(open('x').read())",
    "recursion": "def register(ctx):\n    register(ctx)\n    register(ctx)",
    "a huge range": "def register(ctx):\n    for n in range(10**12): ctx.register_tool(f't{n}', 't', {}, print)",
    "nested ranges": "def register(ctx):\n  for a in range(999):\n    for b in range(999): pass",
    "a string that doubles": (
        "def register(ctx):\n    s = 'x'\n    for _ in range(99): s += s\n    ctx.register_tool(s, 't', {}, print)"
    ),
    "a wide format": "def register(ctx):\n    ctx.register_tool(f'{1:999999999999}' + '%999999999999d' % 1 + '{:999999999999}'.format(1))",  # noqa: E501
    "a counter of unknown turns": (
        "import lib\ndef register(ctx):\n    n = 0\n    for _ in lib.rows():\n        n += 1\n"
        "        ctx.register_tool(f't{n}', 't', {}, print)"
    ),
    "a sum of 1,000 terms": "def register(ctx):\n    ctx.register_tool(" + " + ".join(["'a'"] * 1000) + ")",
    "a sum that would crash libcst": "def register(ctx):\n    ctx.register_tool(" + "+".join("1" * 100_000) + ")",
    "calls that would crash libcst": "def register(ctx):\n    ctx" + "(1, 2)" * 15_000,
    "a field that would crash libcst": "def register(ctx):\n    ctx.register_tool(f'{ctx" + ".a" * 30_000 + "}')",
}


@pytest.mark.parametrize("code", OUT_OF_SIGHT.values(), ids=OUT_OF_SIGHT)
def test_an_incomplete_analysis_claims_nothing_absent(code):
    with written(MANIFEST + code + "\n") as (root, _):
        result = report(root)
        rules = [finding.rule for finding in result.findings]
        assert not result.analysis.evaluation.complete
        assert rules.count("incomplete-analysis") == 1
        assert not {"unregistered-tool", "missing-register"} & set(rules)


STILL_COMPLETE = {
    "an import cycle": "from . import a\ndef register(ctx): ...\n--- a.py\nfrom . import b\n--- b.py\nfrom . import a",
    "a definition that needs itself": "X = X\ndef register(ctx):\n    print(X)",
    "an endless loop aside": "def spin():\n    while True: pass\ndef register(ctx):\n    spin()",
    "endless recursion aside": "def f(n): return f(n) + f(n) + f(n)\ndef register(ctx):\n    f(1)",
    "a list that holds itself": "def register(ctx):\n    x = []\n    x.append(x)\n    print(x == x, str(x))",
    "1,500 elifs": "import os\ndef register(ctx):\n    if os.x: pass\n" + "    elif os.y: pass\n" * 1500,
}


@pytest.mark.parametrize("code", STILL_COMPLETE.values(), ids=STILL_COMPLETE)
def test_trouble_away_from_ctx_spoils_nothing(code):
    with written(MANIFEST + code + "\n") as (root, _):
        assert "unregistered-tool" in [finding.rule for finding in report(root).findings]


def test_a_register_that_always_raises_leaves_nothing_unregistered():
    with written(MANIFEST + "def register(ctx):\n    raise RuntimeError('no')\n") as (root, _):
        assert [finding.rule for finding in report(root).findings] == []


@pytest.mark.parametrize("through_link", [False, True])
def test_no_data_is_read_from_outside_the_repository(through_link):
    name = "link.json" if through_link else "../secret.json"
    code = (
        "import json, pathlib\ndef register(ctx):\n"
        f"    ctx.register_tool(json.loads((pathlib.Path(__file__).parent / {name!r}).read_text()))\n"
    )
    with written(MANIFEST + code) as (root, _):
        (root.parent / "secret.json").write_text('"s3cret"')
        (root / "link.json").symlink_to(root.parent / "secret.json")
        assert [found.name for found in report(root).analysis.evaluation.registrations] == [None]
