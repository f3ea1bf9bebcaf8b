import pytest

from hermes_plugin_lsp.server.writing import FileChange, WriteError, write_changes
from support.command import contents
from support.walkthrough import write_plugin


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("saved", "as it was read", "new", "changed while it was being checked"),
        ("saved", None, "new", "changed while it was being checked"),
        ("deleted", "as it was read", "new", "changed while it was being checked"),
        ("saved", "saved meanwhile", "朝", "cannot hold the new text"),
        ("saved/inside", None, "new", "cannot be written"),
    ],
)
def test_one_change_that_cannot_be_made_stops_them_all(tmp_path, name, old, new, said):
    before = contents(write_plugin(tmp_path, {"first": "old", "saved": "saved meanwhile"}))
    changes = [FileChange(tmp_path / "first", "old", "new", "utf-8"), FileChange(tmp_path / name, old, new, "latin-1")]
    with pytest.raises(WriteError, match=said):
        write_changes(changes, tmp_path)
    assert contents(tmp_path) == before


def test_no_file_is_created_through_a_dangling_link(tmp_path):
    project = write_plugin(tmp_path / "project", {"a": ""})
    (project / "new").symlink_to(tmp_path / "outside")
    with pytest.raises(WriteError, match="outside the project"):
        write_changes([FileChange(project / "new", None, "text", "utf-8")], project)
    assert not (tmp_path / "outside").exists()
