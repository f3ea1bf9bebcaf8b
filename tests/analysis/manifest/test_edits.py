import random
import re
from pathlib import Path

import pytest
import yaml

from hermes_plugin_lsp.analysis.contract import Version
from hermes_plugin_lsp.analysis.manifest import edits, read_manifest
from hermes_plugin_lsp.analysis.text import Document, apply_edits


def read(text):
    return read_manifest(Document(Path("plugin.yaml"), text))


def edited(text, change, *arguments):
    manifest = read(text)
    return apply_edits(change(manifest, *arguments)).get(manifest.document)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "k:\n  - x\n"),
        ("# only a comment", "# only a comment\nk:\n  - x"),
        ("tags:\n- a\n  # - b\n\n# end\n", "tags:\n- a\n  # - b\nk:\n- x\n\n# end\n"),
        ("k:\r\n    -  'a'  # why\r\nz: 1\r\n", "k:\r\n    -  'a'  # why\r\n    -  'x'\r\nz: 1\r\n"),
        ("k:  # none yet\nz: 1\n", "k:  # none yet\n  - x\nz: 1\n"),
        ("k: null\n", "k: [x]\n"),
        ("k: []\n", "k: [x]\n"),
        ('k: ["a"]  # c\n', 'k: ["a", "x"]  # c\n'),
        ("k: [\n  a  # c\n]\n", "k: [\n  a,  # c\n  x\n]\n"),
        ("k: [\n  a,\n]\n", "k: [\n  a,\n  x,\n]\n"),
        ("{name: a}", "{name: a, k: [x]}"),
        ("---\nname: a\n...\n", "---\nname: a\nk:\n  - x\n...\n"),
        ("\ufeffabout: |\n  text", "\ufeffk:\n  - x\nabout: |\n  text"),
        ("k: [a]\nk: [b]\n", "k: [a]\nk: [b, x]\n"),
        ("a: &shared [a]\nk: *shared\n", None),
        ("k: &shared [a]\nb: *shared\n", None),
        ("k: a string\n", None),
        ("k: [", None),
    ],
)
def test_adding_a_name(before, after):
    assert edited(before, edits.add_names, "k", ["x"]) == after


def test_names_that_yaml_would_misread_are_quoted():
    assert edited("k: [a]", edits.add_names, "k", ["on", "n", "1", "a: b"]) == 'k: [a, "on", "n", "1", "a: b"]'


@pytest.mark.parametrize(
    ("before", "index", "after"),
    [
        ("k:\n  - a\n  - b\n", 0, "k:\n  - b\n"),
        ("k:  # c\n  - a\nz: 1\n", 0, "k: []  # c\nz: 1\n"),
        ("k:\n  - a\n  - b  # why\n", 1, "k:\n  - a\n  # why\n"),
        ("k: [a, b]", 0, "k: [b]"),
        ("k: [a, b]", 1, "k: [a]"),
        ("k: [ a ]", 0, "k: [ ]"),
        ("k: [\n  a,  # c\n  b\n]\n", 1, "k: [\n  a  # c\n]\n"),
        ("k:\n  - # a - b\n    a\n  - b\n", 1, "k:\n  - # a - b\n    a\n"),
        ("k: [&first a]\nz: *first\n", 0, None),
    ],
)
def test_removing_an_item(before, index, after):
    assert edited(before, edits.remove, ("k", index)) == after


def test_moving_names_renames_or_merges():
    assert edited("'hooks': [a]  # c\n", edits.move_names, "hooks", "k") == "'k': [a]  # c\n"
    assert edited("hooks: [a, b]\nk:\n  - b\n", edits.move_names, "hooks", "k") == "k:\n  - b\n  - a\n"


def test_separate_additions_can_be_applied_together_at_the_end_of_a_file():
    manifest = read("k:\n  - a")
    both = edits.add_names(manifest, "new", ["b"]) + edits.add_names(manifest, "k", ["c"])
    assert apply_edits(both)[manifest.document] == "k:\n  - a\n  - c\nnew:\n  - b"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("name: a\n", ['name: a\nrequires_hermes: ">=0.21.3"\n']),
        ("requires_hermes: '>0.19, <1'\n", ["requires_hermes: '>=0.21.3,<1'\n"]),
        ("requires_hermes: <0.21\n", []),
    ],
)
def test_requiring_hermes(before, after):
    fixes = edits.require_hermes(read(before), Version(0, 21, 3))
    assert [text for fix in fixes for text in apply_edits(fix.edits).values()] == after


def random_manifest(choose):
    numbers = iter(range(1000))

    def comment():
        return choose(["", "", f"  # note{next(numbers)}, - [日本😀]"])

    def a_list():
        items = [choose(["{}", "'{}'", '"{}"']).format(f"n-{next(numbers)}") for _ in range(choose([1, 1, 2, 4]))]
        indent, comma = choose(["", "  ", "    "]), choose(["", ","])
        return choose(
            [
                comment() + "".join(f"\n{indent}- {item}{comment()}{choose(['', '', chr(10)])}" for item in items),
                f" [{choose([', ', ',', ' , ']).join(items)}{comma}]{comment()}",
                " ["
                + "".join(f"\n  {item},{comment()}" for item in items[1:])
                + f"\n  {items[0]}{comma}{comment()}\n ]",
                f" [ {items[0]}" + "".join(f"{comment()}\n  , {item}" for item in items[1:]) + " ]",
                choose(["", " []", " ~"]) + comment(),
            ]
        )

    entries = [f"{key}:{a_list()}" for key in ("a", "b")] + [f"name: 名前{comment()}", "about: >\n  two\n  lines"]
    entries.sort(key=lambda _: choose(range(9)))
    text = choose(["", "\ufeff", "---\n", "# top\n"]) + "\n".join(entries) + choose(["", "\n", "\n\n# end\n"])
    return text.replace("\n", choose(["\n", "\r\n"]))


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_change_only_what_they_should(seed):
    choose = random.Random(seed).choice
    for _ in range(60):
        text = random_manifest(choose)
        data, crlf, notes = yaml.safe_load(text), "\r" in text, re.findall(r"# note\d+", text)
        for step in range(5):
            key, name = choose(["a", "b", "c"]), choose(["x{}", "it's {}", "{}", "a: {}", "é{}"]).format(step)
            index = choose(range(len(data[key]))) if data.get(key) else None
            action = choose(["add", "remove", "replace", "rename"]) if index is not None else "add"
            before = text
            if action == "add":
                text, data[key] = edited(text, edits.add_names, key, [name]), [*(data.get(key) or []), name]
            elif action == "remove":
                text = edited(text, edits.remove, (key, index))
                del data[key][index]
            elif action == "replace":
                text, data[key][index] = edited(text, edits.set_value, (key, index), name), name
            else:
                text, data[name] = edited(text, edits.rename_key, (key,), name), data.pop(key)
            assert text is not None, (before, action, key, index)
            assert yaml.safe_load(text) == data
            assert re.findall(r"# note\d+", text) == notes
            assert set(re.findall(r"\r\n?|\n", text)) == {"\r\n" if crlf else "\n"}
