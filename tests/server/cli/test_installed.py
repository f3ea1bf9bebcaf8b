"""As a new user gets it: built, and installed into a fresh environment outside the checkout."""

import shutil
import subprocess
import sys

import pytest

from support import journey
from support.command import CHECKOUT, Command
from support.lsp import start_editor
from support.programs import program
from support.walkthrough import GHOST_MANIFEST, MORNING_CHECK, write_plugin


def run(*words, cwd=None, code=0):
    done = subprocess.run(words, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == code, done.stdout
    return done.stdout


def commit(folder):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        run(program("git"), *identity, *words, cwd=folder)


@pytest.fixture
def source(tmp_path):
    """A repository with the checkout's files as they are now, committed or not."""
    folder = tmp_path / "source"
    for name in ("analysis", "runtime", "server"):
        shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(CHECKOUT / name, folder)
    commit(folder)
    return folder


def wheel(source):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", source.parent / "dist", source)
    (built,) = (source.parent / "dist").iterdir()
    return built


def git_url(source):
    return f"git+{source.as_uri()}"


def install(requirement, folder):
    """Returns the command."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    run(sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", requirement)
    return folder / "bin/hermes-plugin-lsp"


def empty(folder):
    folder.mkdir()
    return folder


@pytest.mark.parametrize("form", [wheel, git_url])
async def test_an_install_does_the_main_job(tmp_path, source, form):
    installed = install(form(source), tmp_path / "venv")
    shutil.rmtree(source)
    for step in journey.STEPS:
        step(Command(empty(tmp_path / step.__name__), installed))
    journey.bundled_plugins(Command(empty(tmp_path / "bundled"), installed))

    root = write_plugin(tmp_path / "editor/morning-check", MORNING_CHECK)
    async with start_editor(root.parent, server=[str(installed), "serve", "--stdio"]) as editor:
        await editor.open(root / "plugin.yaml")
        await editor.change(root / "plugin.yaml", GHOST_MANIFEST)
        (diagnostic,) = await editor.until(lambda: editor.client.diagnostics.get((root / "plugin.yaml").as_uri()))
        assert editor.marked(root / "plugin.yaml", diagnostic.range) == "ghost_tool"
        actions = await editor.actions(root / "plugin.yaml", diagnostic.range)
        assert any("ghost_tool" in title for title in actions)


def test_from_an_empty_folder_to_a_plugin_that_hermes_loads(tmp_path, source):
    command = Command(empty(tmp_path / "project"), install(wheel(source), tmp_path / "venv"))
    try_hook = (sys.executable, "-m", "pre_commit", "try-repo", source, "--all-files")
    command("new", "my-plugin", code=0)
    manifest = command.folder / "my-plugin/plugin.yaml"
    manifest.write_text(manifest.read_text().partition("provides_tools")[0])
    commit(command.folder)

    assert "warning[undeclared-tool]" in run(*try_hook, cwd=command.folder, code=1)
    annotation = command("check", "--format", "github", code=1).stdout
    assert annotation.startswith("::warning title=undeclared-tool,file=my-plugin/__init__.py,")

    command("check", "--fix", code=0)
    assert "Passed" in run(*try_hook, cwd=command.folder)
    journey.use_in_hermes(command, "tools")


def test_the_example_workflow_passes_actionlint():
    assert run(program("actionlint"), CHECKOUT / "docs/examples/github-actions.yml") == ""
