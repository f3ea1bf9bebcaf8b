"""The Neovim client and the server, in real Neovim. The steps are in neovim.lua."""

import shutil
import subprocess
from pathlib import Path

import pytest

from support.command import CHECKOUT
from support.programs import program
from support.walkthrough import MORNING_CHECK, write_plugin

CLIENT = CHECKOUT / "editors" / "neovim"


@pytest.fixture
def neovim(environment):
    def play(scenario, folder, **variables):
        command = [
            program("nvim"),
            "--clean",
            "--headless",
            "-n",
            "-l",
            Path(__file__).with_name("neovim.lua"),
            scenario,
        ]
        env = {**environment, "CLIENT": str(CLIENT), **variables}
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        assert "Error" not in done.stderr

    return play


def test_squiggle_fix_completion_rename_and_doctor(neovim, root):
    neovim("journey", root)


def test_a_fix_creates_a_file(neovim, root):
    neovim("create_file", root)
    assert "from .plugin import register" in (root / "__init__.py").read_text()


def test_wide_characters_and_crlf(neovim, tmp_path):
    files = {name: text.replace("\n", "\r\n") for name, text in MORNING_CHECK.items()}
    root = write_plugin(tmp_path / "プラグイン 插件 😀" / "morning-check", files)
    neovim("wide_characters", root)
    assert (root / "plugin.yaml").read_bytes().decode().endswith("tags: [😀]\r\nprovides_tools: [morning_ping]\r\n")


def test_a_plugin_is_written_in_an_empty_folder_code_first(neovim, tmp_path):
    (tmp_path / "fresh").mkdir()
    neovim("empty_folder", tmp_path / "fresh")


def test_commands_and_health(neovim, root):
    neovim("commands", root.parent)


def test_no_server_starts_for_other_files(neovim, root):
    neovim("other_files", root)


def test_a_plugin_manager_installs_it_with_its_help(neovim, root, tmp_path):
    if subprocess.run([program("nvim"), "--version"], capture_output=True).stdout.startswith(b"NVIM v0.11"):
        pytest.skip("vim.pack came with Neovim 0.12")
    repository = tmp_path / "repository"
    shutil.copytree(CLIENT, repository / "editors" / "neovim")
    for words in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=test@test", "commit", "-m", "."]):
        subprocess.run([program("git"), *words], cwd=repository, check=True, capture_output=True)
    neovim("plugin_manager", root, REPOSITORY=repository.as_uri())
