"""Files as people save them, and files that no editor would."""

import ctypes
import os
import re
import resource
import sys

import pytest

from support.walkthrough import GHOST_MANIFEST, MORNING_CHECK, write_plugin

DRIFTING = {
    **MORNING_CHECK,
    "plugin.yaml": GHOST_MANIFEST,
    "plugin.py": "#\n"
    + MORNING_CHECK["plugin.py"]
    + '    ctx.register_hook("post_tool_call", lambda **kwargs: None)\n',
}
HABITS = {
    "bom": lambda name, text: text.encode("utf-8-sig"),
    "crlf": lambda name, text: text.replace("\n", "\r\n"),
    "cr": lambda name, text: text.replace("\n", "\r"),
    "tabs": lambda name, text: text.replace("    ", "\t") if name.endswith(".py") else text,
    "no final newline": lambda name, text: text.rstrip(),
    "coding line": lambda name, text: text.replace("#", "# coding: shift_jis\n# 朝", 1).encode("shift_jis"),
    "any script": lambda name, text: text.replace("Says", "朝 🙂 بوكر").replace("#", "# 朝\u2028🙂"),
    "flow list": lambda name, text: text.replace(
        "\n  - morning_ping\n  - ghost_tool", " [\n morning_ping,\n ghost_tool]"
    ),
    "quotes": lambda name, text: re.sub(r"- (\w+)", r"- '\1'", text),
    "anchors": lambda name, text: text.replace("provides_tools:", "provides_tools: &tools"),
    "document start": lambda name, text: "---\n" + text if name == "plugin.yaml" else text,
}
PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH = 24, 1, 2
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 30)) + "name: *a29\n"


def said(plugin):
    return [(finding["rule"], finding["file"], finding["message"]) for finding in plugin["findings"]]


def test_habits_of_saving_change_no_finding(command, tmp_path_factory):
    write_plugin(command.folder / "clean", DRIFTING)
    (command.folder / "linked").symlink_to(write_plugin(tmp_path_factory.mktemp("elsewhere"), DRIFTING))
    for habit, save in HABITS.items():
        write_plugin(command.folder / habit, {name: save(name, text) for name, text in DRIFTING.items()})
    plugins = {plugin["path"]: said(plugin) for plugin in command.plugins("check", code=1)}
    assert [rule for rule, *_ in plugins["clean"]] == ["undeclared-hook", "unregistered-tool"]
    assert plugins == dict.fromkeys([*HABITS, "clean", "linked"], plugins["clean"])


def oversized(path):
    with path.open("wb") as file:
        file.truncate(1 << 32)


def unreadable(path):
    path.touch(0o000)


def capped():
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        # Root gives up its right to read any file. For anyone else these calls fail, and are not needed.
        for capability in (CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH):
            ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, capability, 0, 0, 0)


def only_finding(command):
    """Of the plugin `broken`, with limits on time and memory, while its neighbour gets its own finding."""
    broken, neighbour = command.plugins("check", code=1, preexec_fn=capped)
    assert [finding["rule"] for finding in neighbour["findings"]] == ["unregistered-tool"]
    (finding,) = broken["findings"]
    assert finding["rule"] != "internal-error"
    return finding


@pytest.mark.parametrize("name", ["plugin.yaml", "__init__.py", "plugin.py"])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (os.mkfifo, "not a regular file"),
        (lambda path: path.symlink_to(path.name), "symbolic links"),
        (lambda path: path.write_bytes(bytes(range(256))), "not UTF-8"),
        (oversized, "larger than"),
        (unreadable, "Permission denied"),
    ],
    ids=["fifo", "link loop", "binary", "oversized", "unreadable"],
)
def test_a_file_that_gives_no_text_is_one_finding(command, ghost, name, spoil, cause):
    path = write_plugin(command.folder / "broken", MORNING_CHECK) / name
    path.unlink()
    spoil(path)
    finding = only_finding(command)
    assert finding["file"] == name
    assert cause in finding["message"]


@pytest.mark.parametrize("spoil", [os.mkfifo, lambda path: path.write_bytes(b"\0")], ids=["fifo", "binary"])
def test_the_doctor_does_not_report_such_a_file_again_where_it_is_imported(command, clean, spoil):
    (clean / "tools.py").unlink()
    spoil(clean / "tools.py")
    assert command.rules("doctor", code=1) == ["unreadable-file"]


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [(BOMB, "expands"), ("name: " + "[" * 100_000, "nest"), ("provides_tools:\n\t- a\n", "tabs")],
    ids=["alias bomb", "deep", "tabs"],
)
def test_a_manifest_past_reading_is_one_finding(command, ghost, manifest, cause):
    write_plugin(command.folder / "broken", {**MORNING_CHECK, "plugin.yaml": manifest})
    assert cause in only_finding(command)["message"]


def test_folders_that_link_in_a_loop_are_searched_once(command, ghost):
    (command.folder / "loop").symlink_to("loop")
    (command.folder / "up").symlink_to(".")
    (ghost / "again").symlink_to(".")
    assert command.rules("check", code=1, preexec_fn=capped) == ["unregistered-tool"]
