import sys
import venv
from pathlib import Path

import pytest

from hermes_plugin_lsp.analysis.contract import Contract, Version
from hermes_plugin_lsp.analysis.contract.notation import read_member
from hermes_plugin_lsp.runtime.installation import Installation, find_hermes
from hermes_plugin_lsp.runtime.survey import contract_for, survey
from support.programs import hermes_python
from support.walkthrough import write_plugin

CONTRACT = Contract.builtin()
RELEASE = Version(0, 19, 0)
NEWER = """
import pathlib
with open(pathlib.Path.home() / "notes", "w"):
    pass
VALID_HOOKS = {"pre_tool_call", "on_sunrise"}

class Mixin:
    async def register_alarm(self, name, *, loud=False): ...

class PluginContext(Mixin):
    def __init__(self):
        self.clock = self._private = None
"""


@pytest.fixture(scope="module")
def real():
    return survey(find_hermes(hermes_python()), CONTRACT)


def present(availabilities):
    return {name for name, availability in availabilities.items() if availability.present(RELEASE)}


def names(records):
    return present({name: record.availability for name, record in records.items()})


def shapes(members):
    return {
        member.name: (
            member.kind,
            member.is_async,
            member.abstract,
            [parameter[:4] for parameter in member.parameters if parameter.availability.present(RELEASE)],
        )
        for member in members
        if member.availability.present(RELEASE)
    }


def test_the_data_for_0_19_0_is_what_the_real_release_has(real):
    assert real["version"] == str(RELEASE)
    assert names(CONTRACT.hooks) == set(real["names"]["hooks"])
    assert names(CONTRACT.middleware) == set(real["names"]["middleware"])
    assert present(CONTRACT.platform_fields) == set(real["names"]["platform_fields"])
    assert present(CONTRACT.profile_fields) == set(real["names"]["profile_fields"])
    assert shapes(CONTRACT.members.values()) == shapes(map(read_member, real["members"].values()))
    assert names(CONTRACT.base_classes) == set(real["base_classes"])
    for name, members in real["base_classes"].items():
        assert shapes(CONTRACT.base_classes[name].members.values()) == shapes(map(read_member, members.values()))
    builtin = CONTRACT.builtin_names(RELEASE)
    for kind in builtin._fields[1:]:
        assert getattr(builtin, kind) == set(real["names"][kind])


@pytest.fixture
def newer(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    package = tmp_path / "hermes" / "hermes_cli"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text('__version__ = "0.30.0"')
    (package / "plugins.py").write_text(NEWER)
    return Installation(Path(sys.executable), package.parent, Version(0, 30))


def test_a_newer_hermes_extends_the_contract_and_is_run_once_for_each_update(newer):
    contract = contract_for(newer)
    assert contract.hooks["on_sunrise"].availability.present(newer.version)
    assert contract.members["register_alarm"].is_async
    assert {"clock", "_private"} & set(contract.members) == {"clock"}

    without_python = newer._replace(python=newer.code / "missing")
    assert "on_sunrise" in contract_for(without_python).hooks
    (newer.code / "hermes_cli" / "plugins.py").write_text(NEWER.replace("sunrise", "sunset"))
    assert "on_sunset" in contract_for(newer).hooks


@pytest.mark.parametrize("write", ["open(PATH, 'w')", "os.symlink('a', PATH)", "sqlite3.connect(PATH)"])
def test_a_survey_leaves_no_trace(newer, write):
    tidy = f"import os, sqlite3\nPATH = {str(newer.code / '.env')!r}\ntry:\n    {write}\nexcept OSError:\n    pass\n"
    (newer.code / "hermes_cli" / "plugins.py").write_text(tidy + NEWER)
    before = set(newer.code.rglob("*"))
    assert "on_sunrise" in contract_for(newer).hooks
    assert set(newer.code.rglob("*")) == before
    assert not (Path.home() / "notes").exists()


SEARCHES = """
import builtins, contextlib, importlib.metadata, importlib.util
for point in importlib.metadata.entry_points(group="hermes_agent.plugins"):
    point.load()
for file in pathlib.Path(__file__).parents[1].glob("plugins/*/__init__.py"):
    with contextlib.suppress(Exception):
        spec = importlib.util.spec_from_file_location("plugin", file)
        spec.loader.exec_module(importlib.util.module_from_spec(spec))
from library import HOOK
VALID_HOOKS = {HOOK, *getattr(builtins, "RAN", ())}
"""


def test_a_survey_runs_no_plugin_and_nothing_of_a_workspace(newer, tmp_path):
    def telling(name):
        return f"import builtins; vars(builtins).setdefault('RAN', []).append({name!r})\n"

    venv.create(tmp_path / "venv", symlinks=True)
    newer = newer._replace(python=tmp_path / "venv/bin/python")
    workspace = write_plugin(tmp_path / "workspace", {"sitecustomize.py": telling("workspace")})
    installed = {
        "library.py": "HOOK = 'on_sunrise'",
        "editable.pth": f"{workspace}\n{telling('pth')}",
        "pip_plugin.py": telling("pip"),
        "pip_plugin-1.dist-info/METADATA": "Name: pip-plugin\nVersion: 1\n",
        "pip_plugin-1.dist-info/entry_points.txt": "[hermes_agent.plugins]\npip = pip_plugin\n",
    }
    write_plugin(newer.site_folders[0], installed)
    write_plugin(newer.code, {"hermes_cli/plugins.py": NEWER + SEARCHES, "plugins/mine/__init__.py": telling("mine")})
    assert survey(newer, CONTRACT)["names"]["hooks"] == ["on_sunrise"]


def test_a_broken_hermes_costs_only_what_it_would_have_added(newer, caplog):
    (newer.code / "hermes_cli" / "plugins.py").write_text("import no_such_module")
    assert set(contract_for(newer).hooks) == set(contract_for(newer).hooks) == set(CONTRACT.hooks)
    assert caplog.text.count("No module named") == 1
