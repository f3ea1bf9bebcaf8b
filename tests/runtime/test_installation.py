import os

import pytest

from hermes_plugin_lsp.runtime.installation import InstallationError, NeedsConsent, find_hermes
from support.hermes import mock_hermes, real_hermes


def launcher(folder, text):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "hermes").write_text(text)
    (folder / "hermes").chmod(0o755)
    return folder / "hermes"


def test_a_wheel_is_found_by_its_program_interpreter_or_environment():
    hermes = real_hermes()
    assert (str(hermes), hermes.code.name) == ("Hermes 0.19.0", "site-packages")
    for setting in (hermes.python.with_name("hermes"), hermes.python.parent.parent):
        assert find_hermes(setting)[1:] == hermes[1:]


@pytest.mark.parametrize(
    "text",
    [
        '#!/usr/bin/env bash\nunset PYTHONPATH\nexec "{python}" "{checkout}/hermes" "$@"\n',
        "#!/bin/sh\n'''exec' '{python}' \"$0\" \"$@\"\n' '''\n",
    ],
)
def test_a_launcher_on_the_path_is_read_and_not_run(tmp_path, monkeypatch, text):
    checkout = mock_hermes(tmp_path / "my hermes")
    python = checkout / "venv" / "bin" / "python"
    monkeypatch.setenv("PATH", str(launcher(tmp_path / "bin", text.format(python=python, checkout=checkout)).parent))
    assert find_hermes() == find_hermes("hermes") == (python, checkout, (0, 20, 2))
    assert find_hermes("none") is None


def test_the_usual_install_is_found_even_from_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert find_hermes() is None
    checkout = mock_hermes(tmp_path / ".hermes" / "hermes-agent")
    assert find_hermes(workspace=[tmp_path]).code == checkout
    monkeypatch.setenv("HERMES_HOME", str(tmp_path / ".hermes" / "profiles" / "work"))
    assert find_hermes().code == checkout


def test_a_hermes_inside_the_workspace_needs_consent(tmp_path, monkeypatch):
    workspace = tmp_path / "workspace"
    checkout = mock_hermes(workspace / "hermes")
    program = launcher(tmp_path / "bin", f"#!{checkout}/venv/bin/python\n")
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{checkout}/venv/bin")
    (tmp_path / "link").symlink_to(workspace)
    assert find_hermes(workspace=[tmp_path / "link"]) is None
    with pytest.raises(NeedsConsent):
        find_hermes(program, workspace=[workspace])
    assert find_hermes(program, workspace=[workspace], consent=True).code == checkout


def test_the_repository_around_a_workspace_chooses_no_hermes_either(tmp_path, monkeypatch):
    checkout = mock_hermes(tmp_path / "clone" / "tools")
    (checkout / "venv/bin/hermes").touch(0o755)
    monkeypatch.setenv("PATH", str(checkout / "venv/bin"))
    workspace = [tmp_path / "clone" / "plugins" / "weather"]
    assert find_hermes(workspace=workspace).code == checkout
    (tmp_path / "clone" / ".git").mkdir()
    assert find_hermes(workspace=workspace) is None


def test_a_setting_that_leads_nowhere_is_an_error(tmp_path):
    with pytest.raises(InstallationError, match="does not exist"):
        find_hermes(tmp_path / "nothing")
    with pytest.raises(InstallationError, match="leads to no Hermes"):
        find_hermes(launcher(tmp_path, f"#!/bin/sh\nexec {tmp_path}/hermes\n"))
