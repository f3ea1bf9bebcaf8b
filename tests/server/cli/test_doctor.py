import sys

import pytest

from support.command import Command
from support.hermes import WITHOUT_SANDBOX
from support.programs import hermes_python
from support.walkthrough import HELLO_WORLD, MORNING_CHECK, write_plugin


@pytest.mark.parametrize("name", ["morning-check", "folder", "daily/folder"])
def test_an_installed_plugin_is_found_by_its_id(command, tmp_path_factory, name):
    home = tmp_path_factory.mktemp("hermes-home")
    root = write_plugin(home / "plugins/daily/folder", MORNING_CHECK)
    (plugin,) = command.plugins("doctor", name, env={"HERMES_HOME": str(home)}, code=0)
    assert (plugin["path"], plugin["run"]["tools"]) == (str(root), 1)


def test_a_target_is_found_as_hermes_finds_it_or_a_near_one_is_suggested(command, tmp_path_factory):
    home = {"HOME": str(folder := tmp_path_factory.mktemp("home"))}
    write_plugin(folder / ".hermes/plugins/morning-check", MORNING_CHECK)
    command("doctor", "~/.hermes/plugins/morning-check", env=home, code=0)
    assert "Did you mean 'morning-check'?" in command("doctor", "morning-chek", env=home, code=2).stderr


def test_a_bundled_plugin_is_loaded_by_real_hermes(command):
    (plugin,) = command.plugins("doctor", "spotify", "--hermes", hermes_python(), code=0)
    assert plugin["target"] == {"version": "0.19.0", "origin": "installed"}
    assert (plugin["run"]["host"], plugin["run"]["tools"]) == ("Hermes 0.19.0", 7)


def test_ci_also_fails_on_what_hermes_calls_an_error(command, hello):
    (hello / "__init__.py").write_text(HELLO_WORLD["__init__.py"].replace("tool_name, **kwargs", "tool_name"))
    command("doctor", code=0)
    command("doctor", "--ci", code=1)


def test_call_shows_what_the_model_would_receive(command, hello):
    assert "Hello, Ada!" in command("doctor", "--call", "hello_world", '{"name": "Ada"}', code=0).stdout
    assert "'name'" in command("doctor", "--call", "hello_world", "{}", code=1).stdout


def test_fire_says_what_hermes_would_do(command):
    code = (
        "def register(ctx):\n    ctx.register_hook('pre_tool_call', lambda **_: dict(action='block', message='Nay'))\n"
    )
    write_plugin(command.folder, {**HELLO_WORLD, "__init__.py": code})
    (plugin,) = command.plugins("doctor", "--fire", "pre_tool_call", code=0)
    assert "block" in plugin["run"]["answer"]
    assert "Nay" in plugin["run"]["answer"]


def test_a_call_needs_one_plugin(command, hello, clean):
    assert "2 were found" in command("doctor", "--call", "hello_world", "{}", code=2).stderr


def test_an_inconclusive_run_is_no_pass_and_no_failure(command, clean):
    (clean / "tools.py").write_text("import os\nKEY = os.environ['MORNING_KEY']\n" + MORNING_CHECK["tools.py"])
    (plugin,) = command.plugins("doctor", code=2)
    assert plugin["run"]["outcome"] == "inconclusive"
    assert {finding["severity"] for finding in plugin["findings"]} == {"info"}
    command("doctor", "--call", "morning_ping", "{}", code=2)


def test_a_call_that_needs_a_variable_is_inconclusive_and_shows_what_was_printed(command, clean):
    code = "import os\ndef morning_ping(args, **kwargs):\n    print('asking')\n    return os.environ['MORNING_KEY']\n"
    (clean / "tools.py").write_text(code)
    assert "| asking" in command("doctor", "--call", "morning_ping", "{}", code=2).stdout


@pytest.mark.parametrize(("name", "said"), [("", "no such hook"), ("tool_request", "it is middleware")])
def test_what_is_no_hook_is_not_fired(command, clean, name, said):
    assert said in command("doctor", "--fire", name, code=1).stdout


@pytest.mark.parametrize(
    ("code", "settings"),
    [
        ("1 / 0", "exclude = ['vendor/']"),
        ("from .absent import x", "exclude = ['vendor/']"),
        ("from .absent import x", "severity = { unresolved-import = 'ignore' }"),
    ],
)
def test_settings_do_not_hide_that_a_plugin_fails_to_load(command, clean, code, settings):
    write_plugin(clean, {"vendor/lib.py": f"{code}\n", "hermes-plugin-lsp.toml": settings})
    (clean / "__init__.py").write_text("from .vendor import lib\n" + MORNING_CHECK["__init__.py"])
    assert command.rules("doctor", code=1) == ["load-failure"]


def test_a_warning_that_the_run_confirms_is_one_error(command):
    project = '[project.entry-points."hermes_agent.plugins"]\nweather = "weather_1:register"\n'
    write_plugin(command.folder, {"pyproject.toml": project, "weather_1/__init__.py": "def register(ctx): pass\n"})
    findings = [(each["rule"], each["severity"]) for each in command.findings("doctor", code=1)]
    assert findings == [("entry-point-names-function", "error")]


@pytest.mark.skipif(sys.platform != "linux", reason="the sandboxes are taken away with a seccomp filter")
def test_where_no_sandbox_holds_nothing_runs_without_trust(command, clean):
    mark = command.folder / "ran"
    (clean / "tools.py").write_text(f"open({str(mark)!r}, 'w').close()\n" + MORNING_CHECK["tools.py"])
    python, *words = WITHOUT_SANDBOX
    bare = Command(command.folder, python)
    (plugin,) = bare.plugins(*words, command.program, "doctor", code=2)
    assert ("--trust" in plugin["problem"], plugin["run"], mark.exists()) == (True, None, False)
    (plugin,) = bare.plugins(*words, command.program, "doctor", "--trust", code=0)
    assert (plugin["run"]["isolation"], mark.exists()) == ("none", True)


def test_official_says_when_there_is_no_such_doctor(command, clean):
    assert "Hermes" in command.plugins("doctor", "--official", code=2)[0]["problem"]


def test_a_tree_is_loaded_plugin_by_plugin(command):
    for number in range(8):
        write_plugin(command.folder / f"p{number}", MORNING_CHECK)
    (command.folder / "p3/tools.py").write_text("import os\nos.abort()\n" + MORNING_CHECK["tools.py"])
    outcomes = [plugin["run"]["outcome"] for plugin in command.plugins("doctor", code=1)]
    assert outcomes == ["passed"] * 3 + ["failed"] + ["passed"] * 4


def test_a_portable_package_has_nothing_to_run(command):
    schema = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"
    write_plugin(command.folder, {"plugin.json": f'{{"$schema": "{schema}", "name": "portable"}}'})
    (plugin,) = command.plugins("doctor", "--ci", code=0)
    assert (plugin["findings"], plugin["run"]) == ([], None)
