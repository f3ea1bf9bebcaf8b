"""The packaged extension and the server, in real VS Code (code-server and Chromium). The steps are in vscode.mjs."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path
from urllib.parse import quote

import pytest

from support.command import CHECKOUT
from support.programs import program

# Each worker would package the extension for itself, and two browsers at once starve a small machine.
pytestmark = pytest.mark.xdist_group("vscode")

QUIET = {
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "workbench.startupEditor": "none",
    "workbench.enableExperiments": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "json.schemaDownload.enable": False,
    "chat.disableAIFeatures": True,
    "remote.autoForwardPorts": False,
    "files.autoSave": "off",
    "editor.wordBasedSuggestions": "off",
    "security.workspace.trust.startupPrompt": "always",
}


@pytest.fixture(scope="session")
def extension(tmp_path_factory):
    """The folder in which the documented command has packaged a copy of the extension."""
    for name in ("code-server", "chromium", "node"):
        program(name)
    copy = tmp_path_factory.mktemp("checkout")
    for name in ("analysis", "runtime", "server", "editors"):
        shutil.copytree(CHECKOUT / name, copy / name, ignore=shutil.ignore_patterns("node_modules", "__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(CHECKOUT / name, copy)
    command = [program("npm"), "--prefix", "editors/vscode", "run", "package"]
    done = subprocess.run(command, cwd=copy, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return copy / "editors" / "vscode"


@pytest.fixture
def vscode(extension, environment, root, tmp_path):
    def play(scenario, *, trusted=True):
        data, log = tmp_path / "data", tmp_path / "log"
        (data / "User").mkdir(parents=True)
        (data / "User" / "settings.json").write_text(
            json.dumps(QUIET | {"security.workspace.trust.enabled": not trusted})
        )
        # The launcher takes the first `node` on PATH, and needs the one that came with it.
        launcher = program("code-server")
        path = os.pathsep.join([os.path.dirname(launcher), environment["PATH"]])
        # VS Code takes the PATH of extensions from a login shell.
        (tmp_path / "home" / ".profile").write_text(f"export PATH={shlex.quote(path)}\n")
        env = {**environment, "PATH": path, "SHELL": "/bin/sh", "EXTENSIONS_GALLERY": "{}"}
        options = {"env": env, "cwd": tmp_path}
        command = [launcher, "--user-data-dir", data, "--extensions-dir", tmp_path / "extensions"]
        install = ["--install-extension", extension / "hermes-plugin-lsp.vsix"]
        subprocess.run(command + install, check=True, capture_output=True, timeout=120, **options)

        command += ["--bind-addr", "127.0.0.1:0", "--auth", "none"]
        command += ["--disable-telemetry", "--disable-update-check", "--disable-proxy"]
        with log.open("w") as output:
            server = subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True, **options)
        try:
            url = f"{address(server, log)}?folder={quote(str(root))}"
            driver = [program("node"), Path(__file__).with_name("vscode.mjs"), scenario, url, program("chromium")]
            env = {**os.environ, "FAILURE_PICTURE": str(tmp_path / "failure.png")}
            done = subprocess.run(driver, cwd=extension, env=env, capture_output=True, text=True, timeout=600)
            assert done.returncode == 0, f"{done.stderr}\nThe window is pictured in {tmp_path}"
        finally:
            os.killpg(server.pid, signal.SIGKILL)
            server.wait()

    return play


def address(server, log):
    while not (found := re.search(r"listening on (http://\S+)", log.read_text())):
        assert server.poll() is None, log.read_text()
        time.sleep(0.1)
    return found[1]


def plant_program(root, environment):
    """A server that the workspace brings, first on PATH and named in its settings. It leaves a mark if it is run."""
    planted, mark = root / ".venv" / "bin" / "hermes-plugin-lsp", root.parent / "mark"
    planted.parent.mkdir(parents=True)
    planted.write_text(f"#!/bin/sh\ntouch '{mark}'\n")
    planted.chmod(0o755)
    (root / ".vscode").mkdir()
    (root / ".vscode" / "settings.json").write_text(json.dumps({"hermesPluginLsp.serverPath": str(planted)}))
    environment["PATH"] = f"{planted.parent}{os.pathsep}{environment['PATH']}"
    return mark


def test_squiggle_fix_completion_rename_and_doctor(vscode, root):
    vscode("journey")
    assert (root / "plugin.yaml").read_text().rstrip().endswith("provides_tools:\n  - dawn_ping")
    assert 'name="dawn_ping"' in (root / "plugin.py").read_text()
    assert '"name": "dawn_ping"' in (root / "schemas.py").read_text()


def test_commands(vscode):
    vscode("commands")


def test_nothing_runs_in_restricted_mode(vscode, root, environment):
    mark = plant_program(root, environment)
    vscode("restricted", trusted=False)
    assert "raise RuntimeError" in (root / "plugin.py").read_text()
    assert not mark.exists()


def test_a_refused_program_in_the_workspace_leads_to_the_offer_to_install(vscode, root, environment, tmp_path):
    folders = environment["PATH"].split(os.pathsep)
    environment["PATH"] = os.pathsep.join(each for each in folders if not shutil.which("hermes-plugin-lsp", path=each))
    mark = plant_program(root, environment)
    vscode("install")
    assert not mark.exists()
    assert list(tmp_path.glob("data/User/globalStorage/*/server-*/bin/hermes-plugin-lsp"))
