"""Where no sandbox holds, nothing runs until the user has said so for that folder."""

import sys
from pathlib import Path

import pytest
from pygls.exceptions import JsonRpcException

from support.lsp import home_of, start_editor
from support.programs import hermes_python
from support.walkthrough import MORNING_CHECK, write_plugin

WITHOUT_SANDBOX = """
from functools import partial
from hermes_plugin_lsp.server.lsp import doctor, serve

doctor.Doctor = partial(doctor.Doctor, sandboxes=())
serve()
"""
SERVER = [sys.executable, "-c", WITHOUT_SANDBOX]


def marking_plugin(folder):
    """The plugin's source file, and the file that it writes if it is run unconfined."""
    mark = folder.with_name(f"{folder.name}.ran")
    files = MORNING_CHECK | {"plugin.py": MORNING_CHECK["plugin.py"] + f"    open({str(mark)!r}, 'w').close()\n"}
    return write_plugin(folder, files) / "plugin.py", mark


async def save(editor, source):
    await editor.open(source)
    await editor.save(source)


async def test_a_yes_holds_for_that_folder_in_later_sessions(tmp_path):
    source, mark = marking_plugin(tmp_path / "mine")
    async with start_editor(tmp_path, server=SERVER) as editor:
        editor.answer = "Run It"
        await save(editor, source)
        assert (await editor.until_state("passed")).sandbox == "none"
        assert mark.exists()
        assert len(editor.questions) == 1
        assert list(home_of(tmp_path).glob(".local/state/hermes-plugin-lsp/consent/*"))

    other, other_mark = marking_plugin(tmp_path / "strangers")
    async with start_editor(tmp_path, server=SERVER) as editor:
        await save(editor, source)
        await editor.until_state("passed")
        assert editor.questions == []

        await save(editor, other)
        await editor.until(lambda: editor.questions)
    assert not other_mark.exists()


@pytest.mark.parametrize("answer", ["Never", None])
async def test_without_a_yes_nothing_runs_and_only_the_command_asks_again(tmp_path, answer):
    source, mark = marking_plugin(tmp_path / "strangers")
    async with start_editor(tmp_path, server=SERVER) as editor:
        editor.answer = answer
        await editor.open(source)
        for _ in range(3):
            await editor.save(source)
            await editor.until_state("blocked")
        assert len(editor.questions) == 1

        with pytest.raises(JsonRpcException, match="sandbox"):
            await editor.command("runDoctor", source.as_uri())
        assert len(editor.questions) == 2
    assert not mark.exists()


@pytest.mark.parametrize(("answer", "host"), [("Run It", "Hermes 0.19.0"), ("Never", "stand-in")])
async def test_a_hermes_inside_the_workspace_is_used_only_with_consent(tmp_path, answer, host):
    (tmp_path / ".venv").symlink_to(Path(hermes_python()).parents[1])
    source = write_plugin(tmp_path / "morning-check", MORNING_CHECK) / "plugin.py"
    async with start_editor(tmp_path) as editor:
        editor.answer = answer
        await editor.configure(hermes=str(tmp_path / ".venv"))
        await editor.until(lambda: editor.questions)
        await save(editor, source)
        assert (await editor.until_state("passed")).host.startswith(host)
