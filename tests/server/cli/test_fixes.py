import subprocess

import pytest

from support.command import contents
from support.programs import program
from support.walkthrough import HELLO_WORLD, write_plugin

DECLARATIONS = "provides_tools:\n  - hello_world\nprovides_hooks:\n  - post_tool_call\n"
NARROW_HANDLER = HELLO_WORLD["__init__.py"].replace("greet(params, **kwargs)", "greet(params)")


def test_only_safe_fixes_are_applied_unasked(command, ghost, hello):
    before = contents(ghost)
    assert command.rules("check", "--fix", code=1) == ["unregistered-tool"]
    assert contents(ghost) == before
    assert (hello / "plugin.yaml").read_text() == HELLO_WORLD["plugin.yaml"] + DECLARATIONS


def test_fixes_repeat_until_nothing_is_left(command, hello):
    """The drift shows only once the plugin has an entry module."""
    (hello / "__init__.py").rename(hello / "plugin.py")
    command("check", "--fix", code=0)
    assert (hello / "plugin.yaml").read_text().endswith(DECLARATIONS)
    settled = contents(hello)
    assert command("check", "--fix", "--unsafe-fixes", code=0).stderr == ""
    assert contents(hello) == settled


def test_an_ignored_rule_is_not_fixed(command, hello):
    command("check", "--fix", "--ignore", "undeclared-hook", "--ignore", "undeclared-tool", code=0)
    assert (hello / "plugin.yaml").read_text() == HELLO_WORLD["plugin.yaml"]


def test_a_fix_keeps_encoding_line_endings_and_mode(command, hello):
    def saved(manifest, code):
        return {
            "plugin.yaml": f"# 朝\n{manifest}".replace("\n", "\r\n").encode("utf-8-sig"),
            "__init__.py": f"# coding: latin-1\n# café\n{code}".replace("\n", "\r\n").encode("latin-1"),
        }

    write_plugin(hello, saved(HELLO_WORLD["plugin.yaml"], NARROW_HANDLER))
    (hello / "__init__.py").chmod(0o750)
    command("check", "--fix", code=0)
    assert contents(hello) == saved(HELLO_WORLD["plugin.yaml"] + DECLARATIONS, HELLO_WORLD["__init__.py"])
    assert (hello / "__init__.py").stat().st_mode & 0o777 == 0o750


@pytest.mark.parametrize("manifest", [b"%s", b"\xef\xbb\xbf%s"], ids=["plain", "bom"])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_diff_is_the_patch_of_what_fix_writes(command, hello, manifest, newline):
    (hello / "plugin.yaml").write_bytes(manifest % HELLO_WORLD["plugin.yaml"].encode().rstrip().replace(b"\n", newline))
    (hello / "__init__.py").rename(hello / "plugin.py")
    before = contents(hello)
    patch = command("check", "--diff", code=1).stdout
    assert contents(hello) == before
    twin = write_plugin(command.folder / "twin/hello-world", before)
    subprocess.run([program("git"), "apply"], input=patch.encode(), cwd=twin.parent, check=True)
    command("check", "hello-world", "--fix", code=0)
    assert contents(twin) == contents(hello)
    assert command("check", "--diff", code=0).stdout == ""


def test_a_link_inside_the_project_is_written_through(command, hello):
    (hello / "plugin.yaml").rename(hello / "real.yaml")
    (hello / "plugin.yaml").symlink_to("real.yaml")
    command("check", "--fix", code=0)
    assert (hello / "plugin.yaml").is_symlink()
    assert (hello / "real.yaml").read_text().endswith(DECLARATIONS)


def test_a_link_out_of_the_project_stops_all_of_a_plugins_fixes(command, hello, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "plugin.yaml"
    (hello / "plugin.yaml").rename(outside)
    (hello / "plugin.yaml").symlink_to(outside)
    (hello / "__init__.py").write_text(NARROW_HANDLER)
    before = contents(hello)
    assert "leads outside the project" in command("check", "--fix", code=2).stderr
    assert contents(hello) == before


def test_a_linked_folder_is_fixed_only_when_it_is_named(command, tmp_path_factory):
    outside = write_plugin(tmp_path_factory.mktemp("outside") / "hello-world", HELLO_WORLD)
    (command.folder / "linked").symlink_to(outside)
    assert "leads outside the project" in command("check", "--fix", code=2).stderr
    assert (outside / "plugin.yaml").read_text() == HELLO_WORLD["plugin.yaml"]
    command("check", "linked", "--fix", code=0)


def test_a_read_only_file_is_left_alone_and_other_plugins_are_fixed(command, hello):
    other = write_plugin(command.folder / "other", HELLO_WORLD)
    (hello / "plugin.yaml").chmod(0o444)
    assert "is read-only" in command("check", "--fix", code=2).stderr
    assert (hello / "plugin.yaml").read_text() == HELLO_WORLD["plugin.yaml"]
    assert (other / "plugin.yaml").read_text().endswith(DECLARATIONS)


def test_a_module_that_two_plugins_share_is_fixed_once(command):
    entry = (
        "import pathlib, sys\nsys.path.append(str(pathlib.Path(__file__).parent.parent))\nfrom common import register\n"
    )
    write_plugin(command.folder, {".git/HEAD": "", "common.py": NARROW_HANDLER})
    for name in ("one", "two"):
        write_plugin(command.folder / name, {**HELLO_WORLD, "__init__.py": entry})
    assert command("check", "--diff", code=1).stdout.count("+++ b/common.py") == 1
    command("check", "--fix", code=0)
    assert (command.folder / "common.py").read_text() == HELLO_WORLD["__init__.py"]
    assert (command.folder / "two/plugin.yaml").read_text().endswith(DECLARATIONS)
