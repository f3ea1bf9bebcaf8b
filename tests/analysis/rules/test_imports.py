import re

import pytest

from hermes_plugin_lsp.analysis.contract import Contract, Version
from hermes_plugin_lsp.analysis.rules.samples import memory_provider
from hermes_plugin_lsp.analysis.text import apply_edits
from support.plugins import assert_fixes_sound, check, check_fix, report, write
from support.walkthrough import write_plugin

SIBLINGS = """
def register(ctx): ...
--- counting.py
def count(): ...
--- tools.py
def count(): ...
--- secrets.py
def load_key(): ...
--- openai.py
from openai import OpenAI
--- lib/__init__.py
--- lib/words.py
def count(): ...
"""
ON_PATH = "import os, sys\nsys.path.append(os.path.dirname(__file__))\n"


def findings(root, text):
    write(root, text)
    return [(found.rule, found.severity, found.span.text) for found in report(root).findings]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("import counting", "from . import counting"),
        ("import os; from counting import count", "import os; from .counting import count"),
        ("def f(): from counting import count; count()", "def f(): from .counting import count; count()"),
        ("import counting as c, json", "import json\nfrom . import counting as c"),
        ("import lib.words as words", "from .lib import words"),
        ("from lib import words", "from .lib import words"),
        ("from lib.words import (\n    count,  # it\n)", "from .lib.words import (\n    count,  # it\n)"),
        ("from tools import *", "from .tools import *"),
        ("from secrets import load_key", "from .secrets import load_key"),
        ("import secrets\nsecrets.load_key()", "from . import secrets\nsecrets.load_key()"),
        ("from example.counting import count", "from .counting import count"),
        ("from example import counting", "from . import counting"),
        ("from plugins.example.counting import count", "from .counting import count"),
        (
            "def f(x):\n if x: return\n else:\n  import counting",
            "def f(x):\n if x: return\n else:\n  from . import counting",
        ),
        ("try:\n import counting\nexcept Exception: ...", "try:\n from . import counting\nexcept Exception: ..."),
        (f"{ON_PATH}from tools import count", f"{ON_PATH}from .tools import count"),
        (f"import counting\n{ON_PATH}", f"from . import counting\n{ON_PATH}"),
    ],
)
def test_bare_import_becomes_relative(tmp_path, before, after):
    root = tmp_path / "example"
    write(root, before + SIBLINGS)
    [finding] = report(root).findings
    assert finding.rule == "bare-sibling-import"
    assert_fixes_sound(root, {finding.rule})
    assert [*apply_edits(finding.fixes[0].edits).values()] == [f"{after}\ndef register(ctx): ...\n"]


@pytest.mark.parametrize(
    "code",
    [
        "try:\n    from .counting import count\nexcept ImportError:\n    from counting import count",
        "try:\n    from counting import count\nexcept ImportError:\n    from .counting import count",
        "if __package__:\n    from . import counting\nelse:\n    import counting",
        "def load():\n if __package__:\n  return import_module(f'{__package__}.counting')\n import counting",
        "def load():\n try:\n  from . import counting\n  return counting\n except ImportError: ...\n import counting",
        "def start(**kwargs):\n    return Path(kwargs.get('hermes_home', '~/.hermes')).expanduser()",
        "if __name__ == '__main__':\n    import counting",
        f"{ON_PATH}import counting",
        "from tools.registry import tool_error",
        "from tools import registry",
        "import secrets\nKEY = secrets.token_hex()",
        "from openai import OpenAI",
        "from example import Client",
        "from counting import something_of_a_library",
        "'''\nimport counting\nimport fcntl\n'''",
        "try:\n    from ._version import VERSION\nexcept ImportError:\n    VERSION = None",
        "if True:\n    LIMIT = 1\nfrom . import LIMIT",
        "def later():\n    from . import sep\nfrom os import sep",
        "from ..other_plugin import helper",
        "import sys\nif sys.platform != 'win32':\n    import fcntl",
        "def lock():\n    import fcntl",
        "import os\nHOME = os.environ.get('HERMES_HOME') or os.path.expanduser('~/.hermes')",
        "from pathlib import Path\nLOCAL = Path.cwd() / '.hermes'\nprint('Edit ~/.hermes/config.yaml')",
    ],
)
def test_code_that_works(tmp_path, code):
    assert findings(tmp_path / "example", code + SIBLINGS) == []


def test_import_is_followed_into_lazily_loaded_packages_and_no_further():
    check_fix(
        """
        def register(ctx): ...
        def later():
            from .lib import words
        --- lib/words.py
        from counting import count
        #    ^^^^^^^^ bare-sibling-import
        --- counting.py
        count = len
        --- script.py
        import counting
        """,
        "--- lib/words.py\nfrom ..counting import count",
    )


def test_name_that_a_sibling_lacks():
    check_fix(
        "from .counting import counts\n#                     ^^^^^^ unresolved-import" + SIBLINGS,
        "from .counting import count as counts\ndef register(ctx): ...",
    )
    check("from . import countng\n#             ^^^^^^^ unresolved-import" + SIBLINGS)


@pytest.mark.parametrize(
    "module",
    [
        "a, (b, name) = 1, (2, 3)",
        "[a, name] = 1, 2",
        "try:\n    from x import (\n        y as name,\n    )\nexcept ImportError: ...",
        "if True: name = 1",
        "a = 1; name = 2",
        "for name in (1,): ...",
        "with open(__file__) as name: ...",
        "print(name := 1)",
        "def f():\n    global name",
        "from x import *",
        "globals().update(x)",
        "def __getattr__(key): ...",
    ],
)
def test_every_way_to_bind_a_name_counts(tmp_path, module):
    assert findings(tmp_path, f"from .a import name\ndef register(ctx): ...\n--- a.py\n{module}") == []


PROJECT = """
--- plugin.yaml (absent)
--- pyproject.toml
[project.entry-points."hermes_agent.plugins"]
tally = "{}"
--- src/tally/__init__.py
from tally.counting import count
def register(ctx): ...
class Plugin:
    register = staticmethod(register)
--- src/tally/counting.py
def count(): ...
--- src/gateway.py
def register(ctx): ...
"""


@pytest.mark.parametrize(
    ("target", "rule"),
    [
        ("tally", None),
        ("tally:Plugin", None),
        ("tally:register", "entry-point-names-function"),
        ("tally.plugin", "unresolved-entry-point"),
        ("gateway", "shadowed-hermes-module"),
    ],
)
def test_entry_point_targets(tmp_path, target, rule):
    loud = [found[0] for found in findings(tmp_path, PROJECT.format(target)) if found[1] != "info"]
    assert loud == ([rule] if rule else [])


def test_function_entry_point_works_on_a_later_hermes():
    check(
        PROJECT.format("tally:register") + '--- plugin.yaml\nrequires_hermes: ">=0.22.0"',
        hermes="0.22.0",
        only={"entry-point-names-function"},
    )


@pytest.mark.parametrize(
    ("edit", "sibling", "severity"),
    [
        ("sys.path[:0] = [HERE]", "cron/__init__.py", "warning"),
        ("sys.path.insert(0, HERE)", "tools.py", "info"),
        ("sys.path.insert(0, HERE)", "cron/jobs.py", None),
        ("sys.path.append(HERE)", "cli.py", None),
        ("sys.path.insert(0, HERE + '/vendor')", "cli.py", None),
        ("sys.path.insert(0, HERE)\nsys.path.remove(HERE)", "cli.py", None),
    ],
)
def test_shadowing_needs_a_real_module_at_the_front(tmp_path, edit, sibling, severity):
    text = f"import os, sys\nHERE = os.path.dirname(__file__)\n{edit}\ndef register(ctx): ...\n--- {sibling}\nX = 1"
    assert findings(tmp_path, text) == ([("shadowed-hermes-module", severity, edit)] if severity else [])


def test_imports_are_checked_against_the_installed_hermes(tmp_path):
    files = {"agent/__init__.py": "", "agent/kept.py": "def here(): ...\n", "utils.py": "from x import *\n"}
    contract = Contract(code=write_plugin(tmp_path, files), code_version=Version(0, 20, 2))
    text = """
        from agent import kept
        from agent.kept import here, moved
        #                            ^^^^^ missing-hermes-import (error)
        from utils import anything
        try:
            import agent.gone
        except ImportError:
            pass
        def register(ctx): ...
        def later():
            import agent.gone
            #      ^^^^^^^^^^ missing-hermes-import (warning)
    """
    check(text, contract=contract)
    check(re.sub(r" *# +\^.*\n", "", text), contract=contract, hermes="0.19.0")


@pytest.mark.parametrize(
    "path",
    [
        "os.path.join(os.path.expanduser('~'), '.hermes', 'x')",
        "Path('~/.hermes/x').expanduser()",
        "os.path.expanduser('~/.hermes')",
        "f'{Path.home()}/.hermes/x'",
        "os.environ['HOME'] + '/.hermes'",
        "_Path.home() / '.hermes'",
        "Path.home().joinpath('.hermes')",
        "'~/.hermes/x.db'",
        "Path('~').expanduser() / '.hermes'",
        "'%s/.hermes/x' % os.environ['HOME']",
        "Path.home()\nQ = P / '.hermes'",
        "'.hermes'\nQ = Path.home() / P",
        "os.path.expandvars('${HOME}/.hermes/x')",
    ],
)
def test_spellings_of_the_default_home(tmp_path, path):
    [(rule, _, _)] = findings(tmp_path, f"import os\nfrom pathlib import Path\nP = {path}\ndef register(ctx): ...")
    assert rule == "hardcoded-hermes-home"
    assert_fixes_sound(tmp_path, {rule})
    for fix in report(tmp_path).findings[0].fixes:
        assert re.search(r"P = (str\()?get_hermes_home\(\)", *apply_edits(fix.edits).values())


def test_sibling_imported_by_a_call():
    code = "from importlib import import_module\n\ncounting = import_module({})\n"
    mark = "#                         ^^^^^^^^ bare-sibling-import\n"
    check_fix(
        "--- __init__.py\n" + code.format("'counting'") + mark + SIBLINGS,
        code.format("'.counting', __package__") + "\ndef register(ctx): ...\n",
        safe=True,
    )


@pytest.mark.parametrize(
    ("code", "faulty"),
    [
        ('__import__("counting")', ["counting"]),
        ('import importlib\nimportlib.import_module("counting", package=__package__)', ["counting"]),
        ("from signal import SIGINT, SIGKILL", ["signal"]),
        ("from signal import SIGINT", []),
        ('import sys\nsys.path.insert(0, ".")\nimport counting', ["counting"]),
        ("import os, sys\nsys.path.append(os.getcwd())\nimport counting", ["counting"]),
        ('import sys\nimport counting\nsys.modules.pop("other", None)', ["counting"]),
        ("from ..counting import count", ["..counting"]),
        ("from ...anything import count", ["...anything"]),
        ("from ..another_plugin import count", []),
        ("try:\n    from ..counting import count\nexcept ImportError:\n    from .counting import count", []),
        ('from importlib import import_module\nimport_module("tools")', []),
        ('from importlib import import_module as load\n# import_module("counting")', []),
        ('import importlib\nx = None if __package__ else importlib.import_module("counting")', []),
    ],
)
def test_other_ways_to_miss_a_sibling(tmp_path, code, faulty):
    assert [text for _, _, text in findings(tmp_path / "example", f"--- __init__.py\n{code}\n{SIBLINGS}")] == faulty


def test_main_is_no_script_once_it_is_registered(tmp_path):
    code = "--- __init__.py\ndef main(text):\n    import counting\n"
    assert findings(tmp_path / "script", code + SIBLINGS) == []
    registered = SIBLINGS.replace("(ctx): ...", '(ctx):\n    ctx.register_command("tally", main)')
    assert findings(tmp_path / "command", code + registered) == [("bare-sibling-import", "error", "counting")]


def package(code, **groups):
    tables = "".join(f'[project.entry-points."hermes_agent.{name}"]\nx = "{to}"\n' for name, to in groups.items())
    return f'--- plugin.yaml (absent)\n--- pyproject.toml\n[project]\nname = "x"\n{tables}--- pkg/__init__.py\n{code}'


PROFILE = """from providers import register_provider
from providers.base import ProviderProfile

def register():
    register_provider(ProviderProfile(name="acme"))
"""
COMMAND = 'def register(ctx):\n    ctx.register_command("tally", lambda text: text)\n'


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (package(memory_provider(), plugins="pkg:register", memory_providers="pkg"), []),
        (package(memory_provider(), plugins="pkg"), ["exclusive-without-loader"]),
        (package(PROFILE, plugins="pkg:register"), []),
        (package("# No MemoryProvider is needed.\n" + COMMAND, plugins="pkg"), ["accidental-kind"]),
        (package(COMMAND, plugins="pkg:register"), ["entry-point-names-function"]),
    ],
    ids=["both groups", "memory in the general group", "model provider", "marker in a comment", "ordinary"],
)
def test_which_loader_takes_an_entry_point(tmp_path, text, rules):
    assert [rule for rule, _, _ in findings(tmp_path, text)] == rules


@pytest.mark.parametrize(
    ("code", "reported"),
    [
        ("x = 1; import counting", True),
        ("def f(): import json, counting", True),
        ("import os; x = 'a; import counting'", False),
        ("import os, sys; sys.path.append(os.path.dirname(__file__)); import counting", False),
        ("try:\n    x = 1; import counting\nexcept ImportError: from . import counting", False),
    ],
)
def test_imports_that_do_not_start_their_line(tmp_path, code, reported):
    assert findings(tmp_path / "example", code + SIBLINGS) == [("bare-sibling-import", "error", "counting")] * reported


def pip_project(group, target, code="def register(ctx): ..."):
    table = f'[project]\nname = "audit"\n[project.entry-points.{group}]\naudit = "{target}"'
    return f"--- plugin.yaml (absent)\n--- pyproject.toml\n{table}\n--- audit/__init__.py\n{code}\n"


@pytest.mark.parametrize("group", ["hermes_agent.plugins", "hermes.plugins"])
def test_a_group_without_quotes(tmp_path, group):
    assert findings(tmp_path, pip_project(group, "audit")) == [("unknown-entry-point-group", "warning", group)]
    (text,) = apply_edits(report(tmp_path).findings[0].fixes[0].edits).values()
    assert '[project.entry-points."hermes_agent.plugins"]' in text


@pytest.mark.parametrize(
    ("member", "reported"),
    [
        ("def __init__(self, ctx): ...", True),
        ("def register(self, ctx): ...", True),
        ("@classmethod\n    def register(cls, ctx): ...", False),
        ("@staticmethod\n    def register(ctx): ...", False),
    ],
)
def test_an_entry_point_that_names_a_class(tmp_path, member, reported):
    text = pip_project('"hermes_agent.plugins"', "audit:Audit", f"class Audit:\n    {member}")
    assert findings(tmp_path, text) == [("entry-point-names-function", "error", "audit:Audit")] * reported


def test_a_real_group_wins_over_a_misspelled_one(tmp_path):
    groups = '"hermes.memory_providers"]\naudit = "audit:other"\n[project.entry-points."hermes_agent.plugins"'
    assert findings(tmp_path, pip_project(groups, "audit")) == []
    assert report(tmp_path).analysis.plugin.entry_attribute == "register"


def test_a_misspelled_memory_group_is_taken_for_the_memory_group(tmp_path):
    write(tmp_path, pip_project('"hermes.plugins.memory"', "audit"))
    assert "'hermes_agent.memory_providers'?" in report(tmp_path).findings[0].message


def test_a_package_that_needs_pip_is_one_finding():
    check_fix(
        """
        from audit.plugin import register
        #    ^^^^^^^^^^^^ bare-sibling-import (warning): 'audit' will be found only if
        --- pyproject.toml
        [project.entry-points."hermes_agent.plugins"]
        audit = "audit.plugin"
        --- src/audit/plugin.py
        from audit.log import log
        def register(ctx): ...
        --- src/audit/log.py
        log = print
        """,
        """
        from .src.audit.plugin import register
        --- src/audit/plugin.py
        from .log import log
        def register(ctx): ...
        """,
        safe=False,
    )


def test_a_plugin_that_imports_itself_as_bundled_under_another_spelling(tmp_path):
    text = "from plugins.word_count.counting import count" + SIBLINGS
    assert findings(tmp_path / "word-count", text) == [
        ("bare-sibling-import", "warning", "plugins.word_count.counting")
    ]


@pytest.mark.parametrize(("package", "severity"), [("engine", "info"), ("motor", "error")])
def test_a_package_of_the_project_may_be_copied_in_by_its_installer(tmp_path, package, severity):
    write_plugin(tmp_path, {"pyproject.toml": '[project]\nname = "engine"\n', "src/engine/__init__.py": ""})
    text = f"from .{package} import start\ndef register(ctx): ..."
    assert findings(tmp_path / "src/engine/plugin", text) == [("unresolved-import", severity, f".{package}")]
