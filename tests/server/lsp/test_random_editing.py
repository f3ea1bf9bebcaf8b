"""Type real plugins key by key and edit them at random, asking for every feature on the way."""

import asyncio
import random
import shutil
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from hermes_plugin_lsp.analysis.checker import check
from hermes_plugin_lsp.analysis.discovery import plugin_root
from hermes_plugin_lsp.analysis.files import Files
from hermes_plugin_lsp.analysis.plugin import Plugin
from support.lsp import path_of, start_editor
from support.programs import hermes_python
from support.walkthrough import HELLO_WORLD, MORNING_CHECK, write_plugin

OWN = {"hello-world": HELLO_WORLD, "morning-check": MORNING_CHECK}
SCRAPS = [*"\"'()[]{}:,.#\\-*&!@= \t\n\f", '"""', "\r\n", "\r", "😀", "朝", "\u2028", "ctx.", "def ", "if x:\n", "    "]
TYPED_KEYS = 200
RANDOM_EDITS = 80


def copy_plugin(name, folder):
    if name in OWN:
        return write_plugin(folder / name, OWN[name])
    (bundled,) = Path(hermes_python()).parents[1].glob(f"lib/*/site-packages/plugins/{name}")
    return Path(shutil.copytree(bundled, folder / bundled.name, ignore=shutil.ignore_patterns("__pycache__")))


class Examiner:
    def __init__(self, editor, root):
        self.editor = editor
        self.root = root
        self.comparisons = 0

    async def edit(self, path, start, end, text):
        self.editor.send_edit(path, start, end, text)
        await self.ask_everything(path, whole_characters(self.editor.text(path), start + len(text)))
        # A change that types nothing, so that no name counts as unfinished.
        self.editor.send_edit(path, 0, 0, "")
        await self.editor.settle()
        self.compare_with_fresh_analysis()

    async def ask_everything(self, path, offset):
        editor, client = self.editor, self.editor.client
        at = editor.document(path), editor.position(path, offset)
        answers = await asyncio.gather(
            client.text_document_completion_async(types.CompletionParams(*at)),
            client.text_document_hover_async(types.HoverParams(*at)),
            client.text_document_signature_help_async(types.SignatureHelpParams(*at)),
            client.text_document_definition_async(types.DefinitionParams(*at)),
            client.text_document_references_async(types.ReferenceParams(types.ReferenceContext(True), *at)),
            refusable(client.text_document_prepare_rename_async(types.PrepareRenameParams(*at))),
            refusable(client.text_document_rename_async(types.RenameParams(*at, "other_name"))),
            editor.lenses(path),
            editor.actions(path, only=["quickfix", "refactor"]),
        )
        self.check_ranges(client.protocol._converter.unstructure(answers), path)
        for file, diagnostics in editor.diagnostics.items():
            self.check_ranges(client.protocol._converter.unstructure(diagnostics), file)

    def check_ranges(self, data, path):
        """Each range belongs to the file that its nearest surrounding object names."""
        if isinstance(data, list | tuple):
            for item in data:
                self.check_ranges(item, path)
        elif isinstance(data, dict) and data.keys() == {"start", "end"}:
            self.editor.marked(path, types.Range(types.Position(**data["start"]), types.Position(**data["end"])))
        elif isinstance(data, dict):
            uri = data.get("uri") or data.get("targetUri") or data.get("textDocument", {}).get("uri")
            for key, item in data.items():
                own = key if key.startswith("file:") else None if key == "originSelectionRange" else uri
                self.check_ranges(item, path_of(own) if own else path)

    def compare_with_fresh_analysis(self):
        editor, files = self.editor, Files()
        for path, text in editor.buffers.items():
            files.open(path, text)
        if not any(plugin_root(path, files) for path in editor.buffers):
            assert editor.diagnostics == {}
            return
        report = check(Plugin(self.root, files))
        assert not report.failures, editor.buffers
        if report.analysis.evaluation.broken or report.analysis.manifest.error:
            return
        fresh = [(found.span.path, found.span.start, found.span.end, found.message) for found in report.findings]
        shown = [
            (path, editor.offset(path, found.range.start), editor.offset(path, found.range.end), found.message)
            for path, diagnostics in editor.diagnostics.items()
            for found in diagnostics
        ]
        assert sorted(shown) == sorted(fresh), editor.buffers
        self.comparisons += 1


async def refusable(request):
    """A rename may be refused with a reason, which is not a failure."""
    try:
        return await request
    except JsonRpcException as error:
        assert error.code == types.LSPErrorCodes.RequestFailed, error


def whole_characters(text, offset):
    """No editor puts its cursor between a carriage return and its line feed."""
    return offset - 1 if offset and text.startswith("\r\n", offset - 1) else offset


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("hello-world", "__init__.py"),
        ("morning-check", "plugin.yaml"),
        ("spotify", "__init__.py"),
        ("disk-cleanup", "__init__.py"),
        ("disk-cleanup", "plugin.yaml"),
    ],
)
async def test_typing_the_end_of_a_file_key_by_key(tmp_path, capfd, name, file):
    root = copy_plugin(name, tmp_path)
    path = root / file
    text = path.read_text(encoding="utf-8")
    start = max(len(text) - TYPED_KEYS, 0)
    async with start_editor(tmp_path, client="neovim", encoding="utf-8", options={"doctorOnSave": False}) as editor:
        examiner = Examiner(editor, root)
        await editor.open(path, text[:start])
        for offset in range(start, len(text)):
            await examiner.edit(path, offset, offset, text[offset])
    assert examiner.comparisons
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", ["hello-world", "morning-check", "spotify", "disk-cleanup", "memory/holographic"])
async def test_random_edits(tmp_path, capfd, name):
    chance = random.Random(name)
    root = copy_plugin(name, tmp_path)
    paths = sorted(path for path in root.iterdir() if path.suffix in (".py", ".yaml"))
    async with start_editor(tmp_path, options={"doctorOnSave": False}) as editor:
        examiner = Examiner(editor, root)
        for path in paths:
            await editor.open(path)
        for _ in range(RANDOM_EDITS):
            path = chance.choice([*paths, root / "__init__.py", root / "plugin.yaml"])
            before = editor.text(path)
            start, end, text = random_edit(chance, before)
            await examiner.edit(path, start, end, text)
            # Most edits are taken back, or the text would soon never parse again.
            if chance.random() < 0.95:
                await editor.change(path, before)
                examiner.compare_with_fresh_analysis()
    assert examiner.comparisons > 20
    assert capfd.readouterr().err == ""


def random_edit(chance, text):
    start = chance.randrange(len(text) + 1)
    if chance.random() < 0.5:
        end, new = min(start + chance.choice([0, 0, 1, 5, 40]), len(text)), chance.choice(["", *SCRAPS])
    else:
        start = text.rfind("\n", 0, start) + 1
        end = chance.choice([start, text.find("\n", start) + 1 or len(text)])
        new = chance.choice(["", chance.choice(text.splitlines(keepends=True) or [""])])
    return whole_characters(text, start), whole_characters(text, end), new
