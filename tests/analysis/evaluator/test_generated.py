"""Plugins generated from combinations of idioms: certain <= run <= certain + conditional, under every setting."""

import random
from itertools import count, product
from textwrap import indent

import pytest

from support.plugins import write
from support.recording import evaluated, run

PRELUDE = """\
import contextlib, functools, json, os
from dataclasses import dataclass
from typing import NamedTuple

class Row(NamedTuple):
    name: str
    extra: int = 0

@dataclass
class Spec:
    name: str

class Box:
    def __init__(self, value):
        self.value = value
    def get(self):
        return self.value
    def put(self, value):
        self.value = value

def same(value):
    return value

def risky():
    int(os.environ["B"] or "x")

SHARED = []
"""
CONDITIONS = ('os.environ.get("A")', 'not os.getenv("B")', 'os.environ["A"] == "1"', "True", "0", "flag", "not flag",
              'hasattr(ctx, "register_hook")', "box.value", 'current == "start"', "names", "len(names) > 1",
              '"start" in table', 'os.getenv("A") and flag')  # fmt: skip
NAMES = ('"@"', 'same("@")', 'Row("@").name', 'Spec(name="@").name', '{"name": "@"}["name"]', 'f"{same(\'@\')}"',
         '"@_".rstrip("_")', 'Box("@").get()', '["x", "@"][-1]', '(lambda: "@")()', 'json.loads(\'"@"\')',
         '"@" if os.getenv("A") else "@b"', '{"1": "@"}.get(os.environ["A"], "@c")')  # fmt: skip
TABLES = ("[{0}, {1}]", "({0},) + ({1},)", "[*[{0}], {1}]", "{{({0}): 1, ({1}): 2}}", "[n for n in ({0}, {1})]",
          '[n for n in ({0}, {1}) if os.getenv("B")]', "sorted({{{0}, {1}}})", "names", "table", "SHARED",
          "names[:1]", "names[::-1]", "[n for _, n in enumerate(names)]", "[n for n, _ in zip(names, [1, 2])]",
          "list(table.keys())", "names or [{0}]", "[{0}] if flag else [{1}]", "reversed(names)",
          "[n for i, n in enumerate(sorted(names)) if i]", "set(names) - set(table)")  # fmt: skip
REGISTER = ("ctx.register_tool({0})", "ctx.register_tool(name={0})", 'ctx.register_tool(**{{"name": {0}}})',
            'getattr(ctx, "register_hook")({0}, print)', "functools.partial(ctx.register_tool, {0})()",
            "Box(ctx).get().register_tool({0})", "(lambda host: host.register_tool({0}))(ctx)")  # fmt: skip
CHANGES = ("names.append({0})", "names += [{0}]", "names = [{0}]", "names = names + [{0}]", "names.insert(0, {0})",
           "table[{0}] = 1", "table.update({{({0}): 1}})", "table.setdefault({0})", "table.pop(current, None)",
           "SHARED.append({0})", "current = {0}", "flag = True", "flag = not flag", "box.put(1)", "box.value = 0",
           "names.clear()", "names and names.pop()", "names.reverse()", "names.sort()")  # fmt: skip
STATE = 'names, table, current, flag, box = [], {"start": 0}, "start", False, Box(0)\n'


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = count()
        self.files = {}

    def name(self):
        return self.random.choice(NAMES).replace("@", f"n{next(self.numbers)}")

    def suite(self, depth, looping):
        return indent("".join(self.statement(depth, looping) for _ in range(self.random.randint(1, 3))), "    ")

    def statement(self, depth, looping):
        pick = self.random.choice
        roll = self.random.random() * (1 if depth else 0.55)
        condition, table = pick(CONDITIONS), pick(TABLES).format(self.name(), self.name())
        if roll < 0.15:
            return pick(REGISTER).format(pick([self.name(), "current"])) + "\n"
        if roll < 0.4:
            return pick(CHANGES).format(self.name()) + "\n"
        if roll < 0.5:
            return f"for name in list({table}):\n    {pick(REGISTER).format('name')}\n"
        if roll < 0.55:
            return f"if {condition}: {pick(['return', 'break', 'continue'] if looping else ['return'])}\n"
        body, other = self.suite(depth - 1, looping), self.suite(depth - 1, looping)
        if roll < 0.7:
            return f"if {condition}:\n{body}" + pick(["", f"else:\n{other}", f"elif {pick(CONDITIONS)}:\n{other}"])
        if roll < 0.78:
            return f"try:\n{body}    risky()\n{self.suite(0, looping)}except ValueError:\n{other}"
        if roll < 0.82:
            return f"with contextlib.suppress(ValueError):\n{body}    risky()\n{other}"
        if roll < 0.92:
            return f"for current in list({table}):\n{self.suite(depth - 1, True)}" + pick(["", f"else:\n{other}"])
        module = f"part{next(self.numbers)}"
        self.files[f"{module}.py"] = self.module("install", depth - 1)
        return pick(
            [f"from .{module} import install\ninstall(ctx)\n", f"from . import {module}\n{module}.install(ctx)\n"]
        )

    def module(self, function, depth):
        ending = "for name in [*names, *table, *SHARED, current]:\n    ctx.register_tool(name)\n"
        body = indent(STATE, "    ") + self.suite(depth, False) + self.suite(depth, False) + indent(ending, "    ")
        return f"from .common import *\n\ndef {function}(ctx):\n{body}"

    def plugin(self):
        self.files |= {"common.py": PRELUDE, "plugin.yaml": "name: example\n"}
        self.files["__init__.py"] = self.module("register", 2)
        return self.files


@pytest.mark.parametrize("first", [0, 50, 300, 650])
def test_a_complete_analysis_brackets_every_run(first, tmp_path):
    seeds, complete, sure = range(first, first + 50), 0, 0
    for seed in seeds:
        root = tmp_path / str(seed)
        write(root, Generator(seed).plugin())
        evaluation, certain, conditional = evaluated(root)
        complete += evaluation.complete
        sure += bool(certain)
        for a, b in product(("", "1"), repeat=2):
            names = run(root, A=a, B=b)
            assert certain <= names, f"seed {seed}"
            assert not evaluation.complete or names <= certain | conditional, f"seed {seed}"
    # An evaluator that gave up on everything would pass the rest.
    assert complete > 0.8 * len(seeds)
    assert sure > 0.5 * len(seeds)
