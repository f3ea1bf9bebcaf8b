import os

import pytest

from support.plugins import check, check_fix, report, write, written

MANIFEST = '--- plugin.yaml\nname: x\nversion: "1"\ndescription: X.\n'
LAYOUT = {"missing-init", "missing-register", "missing-manifest", "uncallable-register", "async-register"}


@pytest.mark.parametrize(
    "text",
    [
        f"{MANIFEST}provides_locales: [eo]",
        f"{MANIFEST}--- desktop/plugin.js\nexport default 1",
        f"{MANIFEST}kind: model-provider\n--- __init__.py\nfrom . import profile\n--- profile.py\nX = 1",
        "from agent.memory_provider import MemoryProvider\nclass Notes(MemoryProvider): ...",
        "from library import register",
        "from library import *",
        "import library\ndef __getattr__(name):\n    return library.load(name)",
        "def register(ctx, settings=None): ...",
        "def register(*args): ...",
        "class Plugin:\n    def go(self, ctx): ...\nregister = Plugin().go",
        "try:\n    from .a import register\nexcept ImportError:\n    register = None\n--- a.py\ndef register(ctx): ...",
    ],
)
def test_layouts_that_load(text):
    check(text, only=LAYOUT)


def test_register_in_a_sibling_is_reexported():
    check_fix(
        '"""Doc."""\n#<^^^^^^^^ missing-register\n--- main.py\ndef register(ctx): ...',
        '"""Doc."""\n\nfrom .main import register',
        safe=True,
    )


def test_an_unrelated_register_is_not_reexported():
    check_fix(
        '"""Doc."""\n#<^^^^^^^^ missing-register\n--- a.py\ndef register(kernel, call): ...\n'
        "--- main.py\ndef register(ctx, **options): ...",
        '"""Doc."""\n\nfrom .main import register',
        safe=True,
    )


def test_function_that_is_used_elsewhere_keeps_its_name():
    code = "def setup(ctx):\n{}    ctx.register_command('x', print)\n__all__ = ['setup']\n"
    check_fix(code.format("#   ^^^^^ missing-register\n"), code.format("") + "\n\nregister = setup\n")


def test_register_that_cannot_take_ctx_alone():
    check("def register(ctx, config): ...\n#   ^^^^^^^^ uncallable-register: requires 'config'")
    check(
        "from . import register\n#<^^^^^^^^^^^^^^^^^^^^ uncallable-register: a module\n--- register.py\nX = 1",
        only=LAYOUT,
    )


def test_async_register_that_awaits_has_no_fix():
    [finding] = check("async def register(ctx):\n#         ^^^^^^^^ async-register\n    await later()")
    assert finding.fixes == ()


def test_syntax_error_is_an_error_only_where_the_file_is_always_loaded():
    check("""
        from . import always, newer
        try:
            from . import sometimes
        except Exception:
            pass
        def register(ctx): ...
        --- always.py
        x = = 1
        #<^^^^^ python-syntax-error (error)
        --- sometimes.py
        x = = 1
        #<^^^^^ python-syntax-error (warning)
        --- never.py
        x = = 1
        --- newer.py
        type Pair[T] = tuple[T, T]
    """)


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.write_bytes(b"caf\xe9 = 1\0")], ids=["fifo", "binary"])
@pytest.mark.parametrize("name", ["__init__.py", "main.py"])
def test_unreadable_file_is_one_finding(tmp_path, make, name):
    write(tmp_path, f"from .main import register\n--- main.py\nX = 1\n{MANIFEST}provides_tools: [roll]")
    (tmp_path / name).unlink()
    make(tmp_path / name)
    assert [(found.rule, found.span.path.name) for found in report(tmp_path).findings] == [("unreadable-file", name)]


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        ({"../__init__.py": "", "init.py.in": ""}, "info"),
        ({"install.sh": "cp plugin.yaml code/", "code/__init__.py": "def register(ctx): ..."}, "info"),
        ({"install.sh": "cp plugin.yaml main.py $TARGET", "main.py": "def register(ctx): ..."}, "error"),
        ({"code/__init__.py": "def register(ctx): ..."}, "error"),
    ],
)
def test_parts_that_an_installer_puts_together_need_no_init(files, severity):
    with written(files) as (root, _):
        (finding,) = report(root).findings
        assert (finding.rule, finding.severity, bool(finding.fixes)) == ("missing-init", severity, severity == "error")


@pytest.mark.parametrize(("call", "rules"), [("add(ctx)", ["async-register"]), ("asyncio.run(add(ctx))", [])])
def test_an_async_helper_of_register(call, rules):
    code = f"import asyncio\nasync def add(ctx):\n    ctx.register_command('a', str)\ndef register(ctx):\n    {call}\n"
    with written(code) as (root, _):
        assert [finding.rule for finding in report(root).findings if finding.rule in LAYOUT] == rules
