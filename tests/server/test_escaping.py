import pytest

from hermes_plugin_lsp.server.escaping import code_block, markdown, plain


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("朝 args['a'] :: 100% \\n", "朝 args['a'] :: 100% \\n"),
        ("a\x1b[0m\x9b\n\u202e\udcff", "a\\x1b[0m\\x9b\\n\\u202e\\udcff"),
        (" ::stop-commands::x", " :\\:stop-commands::x"),
        ("a ##[error]b", "a ##\\[error]b"),
    ],
)
def test_plain(text, shown):
    assert plain(text) == shown


def test_markdown_holds_no_link_or_tag():
    assert markdown("![a](b) <i> https://c www.d") == r"\!\[a\]\(b\) \<i\> https\://c www\.d"


def test_a_code_block_cannot_be_closed_from_inside():
    assert code_block("a\n````\nb", "py") == "`````py\na\n````\nb\n`````"
