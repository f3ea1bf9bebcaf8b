"""The doctor's life, its copy of a plugin, and what it makes of a run's registrations."""

import gc
import os
import tempfile
import time
from concurrent.futures import CancelledError

import pytest

from hermes_plugin_lsp.analysis.files import Files
from hermes_plugin_lsp.analysis.text import apply_edits
from hermes_plugin_lsp.runtime.doctor import CannotRun, Doctor
from hermes_plugin_lsp.runtime.installation import find_hermes
from hermes_plugin_lsp.runtime.verdict import fails_ci, judge
from support.hermes import analyse, examine, mock_hermes
from support.plugins import write

MANIFEST = "--- plugin.yaml\nname: example\nversion: '1.0'\ndescription: An example.\n"
HIDDEN = """\
import os

def register(ctx):
    schema = {"description": "Ping.", "parameters": {"type": "object", "properties": {}}}
    name = os.fsdecode(b"ping")
    ctx.register_tool(name, "example", schema, lambda args, **kwargs: "{}")
"""


@pytest.fixture
def folders(tmp_path, monkeypatch):
    """Lists the doctor's temporary folders."""
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    return lambda: os.listdir(tmp_path / "tmp")


def rules(verdict):
    return [finding.rule for finding in verdict.report.findings]


def test_a_run_can_be_cancelled_and_closing_leaves_nothing(tmp_path, folders):
    write(slow := tmp_path / "slow", "import time\nopen('started', 'w')\ntime.sleep(600)\n")
    write(quick := tmp_path / "quick", "def register(ctx): pass\n")
    gc.collect()  # Or an earlier test's garbage could close a descriptor meanwhile.
    descriptors = os.listdir("/dev/fd")
    with Doctor(None) as doctor:
        job = doctor.start(analyse(slow))
        while not any(tmp_path.glob("tmp/*/scratch/work/started")):
            assert not job.future.done()
            time.sleep(0.02)
        job.cancel()
        with pytest.raises(CancelledError):
            job.result()
        assert examine(doctor, analyse(quick)).status == "passed"
        unfinished = doctor.start(analyse(slow))
    assert unfinished.future.cancelled()
    assert (folders(), os.listdir("/dev/fd")) == ([], descriptors)


def test_each_run_has_a_fresh_worker(tmp_path):
    write(
        tmp_path, "import sys\ndef register(ctx):\n    assert not hasattr(sys, 'used')\n    sys.used = open('a', 'x')\n"
    )
    with Doctor(None) as doctor:
        doctor.warm()
        assert [examine(doctor, analyse(tmp_path)).status for _ in range(3)] == ["passed"] * 3


def test_a_file_that_was_compiled_ahead_is_run_only_if_it_is_unchanged(tmp_path):
    with Doctor(None) as doctor:
        for divisor, status in ((0, "failed"), (0, "failed"), (1, "passed")):
            write(tmp_path, f"from . import rate\ndef register(ctx): pass\n--- rate.py\n1 / {divisor}\n")
            verdict = examine(doctor, analyse(tmp_path))
            assert verdict.status == status
            assert [finding.span.text for finding in verdict.report.findings] == ["1 / 0"][divisor:]


def test_buffers_are_run_as_they_were_at_the_start(stand_in):
    write(stand_in.root, "def register(ctx): pass\n")
    files = Files()
    files.open(stand_in.root / "__init__.py", "from .new import register\r\n")
    files.open(stand_in.root / "new.py", "# coding: latin-1\ndef register(ctx):\n    int('é')\n")
    saved = files.snapshot()
    job = stand_in.doctor.start(analyse(stand_in.root, files=files))
    files.open(stand_in.root / "new.py", "def register(ctx): pass\n")
    [finding] = judge(job.result(), analyse(stand_in.root, files=saved)).report.findings
    assert (finding.span.text, "10: 'é'" in finding.message) == ("int('é')", True)


@pytest.mark.parametrize(
    "code",
    [
        "sys.path.insert(0, str(TOP / 'lib'))\nimport shared",
        "sys.path.insert(0, os.fsdecode(os.fsencode(TOP / 'lib')))\n__import__('shared')",
        "(TOP / 'VERSION').read_text()",
    ],
)
def test_the_repository_is_there_for_a_plugin_that_uses_it(stand_in, code):
    head = "import os, sys\nfrom pathlib import Path\nTOP = Path(__file__).parents[2]\n"
    files = {".git/HEAD": "\n", "plugin.yaml": None, "VERSION": "1\n", "lib/shared.py": "\n"}
    write(stand_in.root / "plugins" / "one", f"{head}{code}\ndef register(ctx): pass\n")
    assert stand_in.run(files, at="plugins/one").status == "passed"


def test_the_copy_leaves_out_what_is_not_the_plugins(stand_in):
    root = stand_in.root
    text = "import os\ndef register(ctx):\n    print(sorted(os.listdir(os.path.dirname(__file__))))\n"
    others = (".git/config", ".env.local", ".env.example", ".aws/credentials", ".pypirc", "v/pyvenv.cfg")
    write(root, {"__init__.py": text, **dict.fromkeys(others, "\n")})
    os.mkfifo(root / "fifo")
    for name, target in {"loop": ".", "self": "self", "secret": ".env.local", "alias": "__init__.py"}.items():
        (root / name).symlink_to(target)
    with open(root / "huge", "wb") as huge:
        huge.truncate(1 << 30)
    output = examine(stand_in.doctor, analyse(root)).run.output
    assert output == "['.env.example', '__init__.py', 'alias', 'plugin.yaml']\n"


def test_a_home_folder_is_never_copied(stand_in, monkeypatch):
    monkeypatch.setenv("HOME", str(stand_in.root))
    with pytest.raises(CannotRun, match="home folder"):
        stand_in.run("def register(ctx): pass\n")


@pytest.mark.parametrize(
    "line",
    [
        b"{broken",
        b'{"event": "loaded", "active": 1}',
        b'{"event": "lack", "want": "x", "subject": "", "frames": []}',
        b'{"event": "exit", "how": "", "frames": [[1, 2]]}',
        b'{"a": ' + b"[" * 100_000,
    ],
    ids=range(5),
)
def test_a_garbled_answer_is_inconclusive(stand_in, line):
    write(
        stand_in.root, f"import json, os, sys\nos.write(json.loads(sys.orig_argv[-1])['answers'], {line!r} + b'\\n')\n"
    )
    verdict = examine(stand_in.doctor, analyse(stand_in.root))
    assert (verdict.status, "inconclusive-run" in rules(verdict)) == ("inconclusive", True)


def test_a_forged_answer_cannot_point_at_other_files(stand_in, tmp_path):
    (secret := tmp_path / "secret.py").write_text("hunter2")
    event = {"event": "exit", "how": "\ud800", "frames": [[str(secret), 1, "f"]]}
    send = f"os.write(json.loads(sys.orig_argv[-1])['answers'], json.dumps({event!r}).encode() + b'\\n')"
    write(stand_in.root, f"import json, os, posix, sys\ndef register(ctx):\n    {send}\n    posix._exit(0)\n")
    [finding] = [
        found for found in examine(stand_in.doctor, analyse(stand_in.root)).report.findings if found.source == "runtime"
    ]
    assert (finding.span.path.name, finding.message.isascii()) == ("plugin.yaml", True)


def test_a_hermes_that_does_not_import_is_inconclusive(tmp_path):
    hermes = find_hermes(mock_hermes(tmp_path / "hermes", plugins="import yaml_1"))
    write(tmp_path / "example", "def register(ctx): pass\n")
    with Doctor(hermes) as doctor:
        verdict = examine(doctor, analyse(tmp_path / "example"))
    assert verdict.status == "inconclusive"
    assert "No module named 'yaml_1'" in verdict.report.findings[0].message


def test_a_run_settles_a_name_that_the_evaluator_could_not(host):
    write(host.root, f"{HIDDEN}{MANIFEST}provides_tools: [ghost]\n")
    analysis = analyse(host.root, host.hermes)
    assert not analysis.evaluation.complete
    verdict = examine(host.doctor, analysis)
    undeclared, _ = verdict.report.findings
    assert rules(verdict) == ["undeclared-tool", "unregistered-tool"]
    assert (undeclared.source, undeclared.span.first.line) == ("runtime", 5)
    assert any("ping" in text for fix in undeclared.fixes for text in apply_edits(fix.edits).values())
    assert not analysis.evaluation.complete


@pytest.mark.parametrize(
    "more", ["if os.getenv('MORE'): eval(os.getenv('MORE'))(ctx)", "eval(os.getenv('MORE', 'id'))(ctx)", "int('x')"]
)
def test_a_run_that_lacked_something_or_failed_calls_nothing_unregistered(stand_in, more):
    write(stand_in.root, f"{HIDDEN}    {more}\n{MANIFEST}provides_tools: [ping, ghost]\n")
    assert "unregistered-tool" not in rules(examine(stand_in.doctor, analyse(stand_in.root)))


def test_a_conditional_registration_stays_one(stand_in):
    text = """
        import sys

        def register(ctx):
            if len(sys.argv) > 9:
                ctx.register_hook("post_tool_call", lambda **kwargs: None)
    """
    assert rules(stand_in.run(text)) == []


def test_the_ordinary_rules_judge_what_only_the_run_saw(host):
    write(
        host.root,
        """
        import operator

        def guard(tool_name):
            pass

        def register(ctx):
            eval("operator.methodcaller")("register_hook", "pre_tool_call", guard)(ctx)
        """,
    )
    verdict = examine(host.doctor, analyse(host.root, host.hermes))
    found = {finding.rule: finding for finding in verdict.report.findings}
    assert set(found) == {"callback-without-kwargs", "undeclared-hook"}
    assert found["callback-without-kwargs"].span.first.line == 2
    assert [rule for rule, finding in found.items() if fails_ci(finding)] == ["callback-without-kwargs"]


def test_a_finding_of_the_run_can_be_silenced(stand_in):
    verdict = stand_in.run("def register(ctx):\n    int('x')  # hermes-plugin-lsp: ignore[load-failure]\n")
    assert (verdict.status, rules(verdict)) == ("failed", [])


def test_hermess_own_doctor_adds_only_what_we_lack(tmp_path):
    official = """
        import shutil
        from types import SimpleNamespace as Record

        def doctor_plugin(folder):
            shutil.copytree(folder, "copy")
            return Record(findings=[
                Record(level="warning", message="manifest declares tool 'ghost' but registration did not add it"),
                Record(level="error", message=f"tool 'ghost' has no icon in {folder}"),
            ])
    """
    hermes = find_hermes(mock_hermes(tmp_path / "hermes", plugin_dev=official))
    write(root := tmp_path / "example", f"def register(ctx): pass\n{MANIFEST}provides_tools: [ghost]\n")
    with Doctor(hermes) as doctor:
        theirs, ours = examine(doctor, analyse(root), official=True).report.findings
    assert (ours.rule, theirs.severity, theirs.span.text) == ("unregistered-tool", "error", "ghost")
    assert theirs.message.endswith(f"has no icon in {root}")


def test_a_host_without_a_doctor_says_so(host):
    declined = host.run("def register(ctx): pass\n", official=True).run.official_declined
    assert declined == ("Hermes 0.19.0 has no `plugins doctor`" if host.hermes else "no Hermes is installed")
