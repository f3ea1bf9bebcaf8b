from pathlib import Path

import pytest

from hermes_plugin_lsp.analysis.manifest import read_manifest
from hermes_plugin_lsp.analysis.text import Document

ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(50))
MERGE_BOMB = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(50))


def read(text):
    return read_manifest(Document(Path("plugin.yaml"), text))


@pytest.mark.parametrize(
    "text",
    [
        "provides_tools:\n  - a\n  - b",
        "\ufeff---\r\nname: 日本😀\r\nprovides_tools:\r\n- a # 😀\r\n- b\r\n",
        "{provides_tools: [a, b]}",
        "provides_tools:\t[a,\tb]",
        "names: &names [a, b]\nprovides_tools: *names",
        "base: &base {provides_tools: [a, b]}\nother: &other {provides_tools: [c]}\n<<: [*base, *other]",
        "provides_tools: [c]\nprovides_tools: [a, 1, b]",
    ],
)
def test_declared_names_and_their_spans(text):
    assert [(name, span.text) for name, span, _ in read(text).declared("tool")] == [("a", "a"), ("b", "b")]


def test_routes():
    manifest = read("name: x\nenv:\n  - name: 'A'  # c\n\n# d\nempty:\n")
    assert manifest.value("env", 0, "name").text == "'A'"
    assert manifest.value("env").text == "- name: 'A'"
    assert manifest.value("empty").text == "empty"
    assert manifest.value("env", 7, "x").text == "env"
    assert manifest.value("absent").text == "name"


@pytest.mark.parametrize("text", ["", "# nothing", "---\n", "[]"])
def test_an_empty_manifest_is_valid(text):
    assert (read(text).data, read(text).error) == ({}, None)


def test_misplaced_names():
    manifest = read("hooks: [a, {name: b}]\nprovides_tools: c, d\nprovides_hooks: [e]")
    assert [found.name for kind in ("hook", "tool") for found in manifest.misplaced(kind)] == ["a", "b", "c", "d"]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("a: 1\nb: c: d\n", 1, "needs quotes"),
        ("a:\n\t- b\n", 1, "tabs"),
        ("a: 1\nb\nc: 2\n", 1, "no ': '"),
        ('a: "open\nb: 2\n', 0, "quote is never closed"),
        ("a: [b\nc: 2\n", 0, "bracket"),
        ("a: 1\n---\nb: 2\n", 1, "second YAML document"),
        ("a: 1\nb: *nowhere\n", 1, "undefined alias"),
        ("a: 1\nb: !!python/object/apply:os.getpid []\n", 1, "constructor"),
        ("a: 1\nb: 2026-13-01\n", 1, "cannot be converted"),
        ("a: 1\nb: \x1b[0m\n", 1, "U+001B"),
        ("a:\u00a01\nb: 2\n", 0, "U+00A0"),
        ("```yaml\na: 1\n```\n", 0, "Markdown fence"),
        ("- a\n", 0, "not a mapping"),
        ("a: &a [*a]\n", 0, "its own anchor"),
        pytest.param("a: " + "[" * 200_000, 0, "nest", id="deep flow"),
        pytest.param("- " * 200_000, 0, "nested", id="deep block"),
        pytest.param(ALIAS_BOMB, 14, "expands", id="alias bomb"),
        pytest.param(MERGE_BOMB, 14, "expands", id="merge bomb"),
        pytest.param("#" * (2 << 20), 0, "longer", id="long"),
    ],
)
def test_a_broken_manifest_has_one_reason(text, line, words):
    manifest = read(text)
    assert words in manifest.error.reason
    assert manifest.error.span.first.line == line
    assert (manifest.data, manifest.declared("tool")) == ({}, [])
