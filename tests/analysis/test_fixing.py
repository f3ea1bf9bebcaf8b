import random
import re

from hermes_plugin_lsp.analysis.files import Files
from hermes_plugin_lsp.analysis.findings import Finding, Fix, Severity
from hermes_plugin_lsp.analysis.fixing import MAX_ROUNDS, Rewrite, fix_all
from hermes_plugin_lsp.analysis.text import Document, Edit, Span, apply_edits


def fixed(folder, text, *rules, unsafe=False):
    """Each rule is a pattern, its replacement, and whether that is safe."""
    path, files = folder / "file", Files()
    files.open(path, text)

    def check(draft):
        document = draft.document(path)
        for pattern, new, safe in rules:
            for found in re.finditer(pattern, document.text):
                span = Span(document, *found.span())
                fixes = [Fix(new, [Edit(span, new)], safe)]
                yield Finding("rule", Severity.ERROR, "", span, repairs=fixes.copy)

    result = fix_all(files, check, unsafe=unsafe)
    assert files.document(path).text == text
    return [rewrite.text for rewrite in result.rewrites]


def test_overlapping_and_repeated_fixes_wait_for_the_next_round(tmp_path):
    assert fixed(tmp_path, "abc", ("ab", "xb", True), ("bc", "by", True)) == ["xby"]
    assert fixed(tmp_path, "b", ("^(?!a)", "a", True), ("^(?!a)", "a", True)) == ["ab"]


def test_safe_fixes_go_before_unsafe_ones(tmp_path):
    rules = [("a(?=  b)", "unsafe", False), ("b", "c", True), ("c", "d", False)]
    assert fixed(tmp_path, "a  b", *rules) == ["a  c"]
    assert fixed(tmp_path, "a  b", *rules, unsafe=True) == ["a  d"]


def test_fixes_that_never_settle_come_to_an_end(tmp_path):
    assert len(fixed(tmp_path, "a", ("a", "b", True), ("b", "a", True))) <= 1
    assert fixed(tmp_path, "a", ("a", "ab", True)) == ["a" + "b" * MAX_ROUNDS]


def test_a_rewrite_as_one_edit_never_splits_a_line_ending(tmp_path):
    chance = random.Random(0)
    for _ in range(2000):
        old, new = ("".join(chance.choices(["a", "b", "\r\n", "\n"], k=chance.randrange(6))) for _ in range(2))
        edit = Rewrite(Document(tmp_path, old), new).edit
        assert list(apply_edits([edit]).values()) == [new]
        assert not any(offset and old.startswith("\r\n", offset - 1) for offset in edit.span[1:])
