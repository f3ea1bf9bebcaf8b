"""The doctor behind the editor: when it runs, what becomes of its findings, and what it leaves behind."""

import json
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from support.lsp import path_of, start_editor
from support.walkthrough import GHOST_MANIFEST, HELLO_WORLD, MORNING_CHECK, RAISING_PLUGIN, write_plugin

HANGING_PLUGIN = MORNING_CHECK["plugin.py"] + "    __import__('time').sleep(600)\n"


@pytest.fixture
def source(tmp_path):
    return write_plugin(tmp_path / "morning-check", MORNING_CHECK) / "plugin.py"


def runtime_lines(editor, path):
    return [found.range.start.line for found in editor.diagnostics.get(path, []) if found.source.endswith("doctor")]


async def test_a_runtime_finding_follows_its_line_and_goes_when_the_line_changes(tmp_path, source):
    async with start_editor(tmp_path) as editor:
        await editor.open(source, RAISING_PLUGIN)
        await editor.save(source)
        await editor.until_state("failed")

        await editor.replace(source, "    raise", "    ready = False\n    raise")
        assert runtime_lines(editor, source) == [7]
        await editor.change(source, f"# first\n{editor.text(source)}# last\n")
        assert runtime_lines(editor, source) == [8]
        await editor.replace(source, "raise", "# raise")
        assert runtime_lines(editor, source) == []


async def test_a_runtime_finding_stays_while_lines_around_it_are_half_typed(tmp_path, source):
    async with start_editor(tmp_path) as editor:
        await editor.open(source, MORNING_CHECK["plugin.py"] + '    \n    int("x")\n    \n')
        await editor.save(source)
        await editor.until_state("failed")
        for start in (len(editor.text(source)) - 1, editor.text(source).index("\n    int")):
            for offset, key in enumerate('notes = dict(a=["b", """c"""]).keys()', start):
                editor.send_edit(source, offset, offset, key)
                await editor.settle()
                assert ("load-failure", 'int("x")') in editor.findings(), editor.text(source)


LIMITS = """\
LIMITS = {
    "daily": 3,
}


def limit(period):
    return max(
        LIMITS[period],
        0,
    )
"""


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("plugin.py", 'limit("weekly")', 'limit("daily")'),
        ("plugin.py", '    limit("weekly")\n', ""),
        ("limits.py", "3,", '3, "weekly": 9,'),
        ("limits.py", "        0,", "        0 if period in LIMITS else 1,"),
    ],
    ids=["caller changed", "caller removed", "definition", "same statement"],
)
async def test_a_runtime_finding_goes_when_its_cause_may_be_mended_elsewhere(tmp_path, source, name, old, new):
    limits = write_plugin(source.parent, {"limits.py": LIMITS}) / "limits.py"
    async with start_editor(tmp_path) as editor:
        await editor.open(limits)
        await editor.open(source, f'from .limits import limit\n{MORNING_CHECK["plugin.py"]}    limit("weekly")\n')
        await editor.save(source)
        await editor.until_state("failed")
        await editor.change(limits, f"LIMIT = 1\n{LIMITS}other = LIMITS\n")
        await editor.replace(source, "    limit(", "    label = 1\n    limit(")
        assert runtime_lines(editor, limits) == [8]

        await editor.replace(source.with_name(name), old, new)
        assert runtime_lines(editor, limits) == []


async def test_a_runtime_finding_goes_when_other_code_changes_on_disk(tmp_path, source):
    async with start_editor(tmp_path) as editor:
        await editor.open(source, MORNING_CHECK["plugin.py"] + '    int(MORNING_PING["description"])\n')
        await editor.save(source)
        await editor.until_state("failed")
        assert runtime_lines(editor, source) == [6]

        source.with_name("schemas.py").write_text(MORNING_CHECK["schemas.py"] + 'MORNING_PING["description"] = "7"\n')
        await editor.until(lambda: not runtime_lines(editor, source))


async def test_a_verdict_outlasts_a_save_but_not_a_branch_switch_under_open_files(tmp_path, source):
    schemas = source.with_name("schemas.py")
    async with start_editor(tmp_path) as editor:
        await editor.open(schemas)
        await editor.open(source, MORNING_CHECK["plugin.py"] + '    int(MORNING_PING["description"])\n')
        await editor.save(source)
        await editor.until_state("failed")
        editor.published.clear()
        await editor.save(source)
        await editor.until_state("failed")
        assert all(each.diagnostics for each in editor.published)

        schemas.write_text(MORNING_CHECK["schemas.py"] + 'MORNING_PING["description"] = "7"\n')
        await editor.change(schemas, schemas.read_text())
        await editor.until_state("idle")
        assert runtime_lines(editor, source) == []


async def test_a_run_settles_what_could_not_be_read_until_the_registrations_change(tmp_path, source):
    computed = '    ctx.register_hook(__import__("codecs").decode("cer_yyz_pnyy", "rot13"), lambda **kwargs: None)\n'
    with source.with_name("plugin.yaml").open("a") as manifest:
        manifest.write("provides_hooks: [pre_llm_call, post_llm_call]\n")
    async with start_editor(tmp_path) as editor:
        await editor.open(source, MORNING_CHECK["plugin.py"] + computed)
        assert list(dict(editor.findings())) == ["incomplete-analysis"]
        await editor.save(source)
        await editor.until_state("passed")
        await editor.change(source, "# later\n" + editor.text(source))
        assert editor.findings() == [("unregistered-hook", "post_llm_call")]

        await editor.change(source, editor.text(source) + '    ctx.register_hook("post_llm_call", lambda **k: None)\n')
        assert list(dict(editor.findings())) == ["incomplete-analysis"]


async def test_a_newer_save_replaces_a_run_that_hangs_and_typing_goes_on_meanwhile(tmp_path, source):
    async with start_editor(tmp_path) as editor:
        await editor.open(source, HANGING_PLUGIN)
        await editor.save(source)
        await editor.open(source.with_name("plugin.yaml"), GHOST_MANIFEST)
        assert editor.findings() == [("unregistered-tool", "ghost_tool")]
        assert editor.statuses[-1].state == "running"

        await editor.change(source, MORNING_CHECK["plugin.py"])
        await editor.save(source)
        await editor.until_state("passed")
        assert {status.state for status in editor.statuses} == {"idle", "running", "passed"}
        reports = editor.client.progress_reports.values()
        await editor.until(lambda: [[step.kind for step in steps] for steps in reports] == [["begin", "end"]] * 2)


async def test_a_verdict_lands_on_the_text_that_was_typed_during_the_run(tmp_path, source):
    async with start_editor(tmp_path) as editor:
        await editor.open(source, RAISING_PLUGIN.replace("    raise", "    __import__('time').sleep(0.5)\n    raise"))
        await editor.save(source)
        await editor.change(source, "\n\n" + editor.text(source))
        await editor.until_state("failed")
        assert runtime_lines(editor, source) == [9]


async def test_a_name_that_only_the_run_saw_can_be_declared_by_its_fix(tmp_path, source):
    computed = '    ctx.register_hook(__import__("codecs").decode("cer_yyz_pnyy", "rot13"), lambda **kwargs: None)\n'
    async with start_editor(tmp_path) as editor:
        await editor.open(source, MORNING_CHECK["plugin.py"] + computed)
        await editor.save(source)
        await editor.until_state("passed")
        await editor.change(source, "# later\n" + editor.text(source))
        (action,) = (action for title, action in (await editor.actions(source)).items() if "pre_llm_call" in title)
        await editor.apply(action.edit)
        assert "undeclared-hook" not in dict(editor.findings())


async def test_few_plugins_run_at_a_time(tmp_path):
    async with start_editor(tmp_path) as editor:
        sources = [write_plugin(tmp_path / name, MORNING_CHECK) / "plugin.py" for name in "abcd"]
        for source in sources:
            await editor.open(source, HANGING_PLUGIN)
            await editor.save(source)
        await editor.close(sources[0])

        def history():
            return [(path_of(status.root).name, status.state) for status in editor.statuses if status.state != "idle"]

        await editor.until(lambda: ("c", "running") in history())
        assert history()[:2] == [("a", "running"), ("b", "running")]
        assert history()[2][1] != "running"


async def test_the_run_on_save_can_be_turned_off_and_asked_for(tmp_path, source):
    async with start_editor(tmp_path) as editor:
        await editor.configure(doctorOnSave=False)
        await editor.open(source, RAISING_PLUGIN)
        await editor.save(source)
        assert [status.state for status in editor.statuses] == ["idle"]

        (lens,) = await editor.lenses(source)
        params = types.ExecuteCommandParams(lens.command.command, arguments=lens.command.arguments)
        assert (await editor.client.workspace_execute_command_async(params))["state"] == "failed"
        assert runtime_lines(editor, source) == [6]


async def test_nothing_runs_in_an_untrusted_workspace(tmp_path, source):
    async with start_editor(tmp_path, options={"trusted": False}) as editor:
        await editor.configure(trusted=True, doctorOnSave=True)
        await editor.open(source.with_name("plugin.yaml"), GHOST_MANIFEST)
        await editor.open(source)
        await editor.save(source)
        for command in (["runDoctor"], ["callTool", "morning_ping", "{}"]):
            with pytest.raises(JsonRpcException, match="untrusted"):
                await editor.command(command[0], source.as_uri(), *command[1:])

        assert editor.findings() == [("unregistered-tool", "ghost_tool")]
        assert {status.state for status in editor.statuses} == {"blocked"}
        assert descendants(editor.process.pid) == []


async def test_a_tool_is_called_with_the_arguments_that_the_user_fills_in(tmp_path):
    source = write_plugin(tmp_path / "hello-world", HELLO_WORLD) / "__init__.py"
    async with start_editor(tmp_path) as editor:
        await editor.open(source)
        (tool,) = await editor.command("listTools", source.as_uri())
        assert json.loads(tool["arguments"]) == {"name": ""}

        outcome = await editor.command("callTool", source.as_uri(), tool["name"], '{"name": "Ada"}')
        assert outcome["ok"]
        assert "Hello, Ada!" in "\n".join(outcome["lines"])
        with pytest.raises(JsonRpcException, match="not JSON"):
            await editor.command("callTool", source.as_uri(), tool["name"], "{name}")


async def test_a_new_plugin_is_clean_and_never_overwrites(tmp_path):
    async with start_editor(tmp_path) as editor:
        kind = (await editor.command("listKinds"))[0]
        manifest = path_of(await editor.command("newPlugin", tmp_path.as_uri(), "greeter", kind))
        await editor.open(manifest)
        assert (await editor.command("runDoctor", manifest.as_uri()))["state"] == "passed"
        assert editor.diagnostics == {}
        with pytest.raises(JsonRpcException, match="already exists"):
            await editor.command("newPlugin", tmp_path.as_uri(), "greeter", kind)


def descendants(pid):
    children = []
    # Threads and processes end while they are being listed.
    with suppress(OSError):
        for task in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError):
                children += map(int, Path(f"/proc/{pid}/task/{task}/children").read_text().split())
    return [each for child in children for each in (child, *descendants(child))]


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("ending", ["shutdown", "end of input", signal.SIGTERM, signal.SIGKILL])
async def test_no_process_or_folder_outlives_the_server(tmp_path, tmp_path_factory, source, ending):
    scratch = tmp_path_factory.mktemp("scratch")
    async with start_editor(tmp_path, env={"TMPDIR": str(scratch)}) as editor:
        await editor.open(source)
        await editor.command("runDoctor", source.as_uri())
        await editor.change(source, HANGING_PLUGIN)
        await editor.save(source)
        started = await editor.until(lambda: descendants(editor.process.pid))

        if ending == "shutdown":
            await editor.client.shutdown_session()
        elif ending == "end of input":
            editor.process.stdin.close()
        else:
            editor.process.send_signal(ending)
        await editor.until(lambda: editor.process.returncode is not None)

        assert editor.process.returncode == (-ending if ending == signal.SIGKILL else 0)
        await editor.until(lambda: not any(map(is_alive, started)) and not os.listdir(scratch))
