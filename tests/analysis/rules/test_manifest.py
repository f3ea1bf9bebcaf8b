"""Other spellings of the manifest's faults, and correct manifests that look faulty."""

import random

import pytest

from hermes_plugin_lsp.analysis.contract import Contract
from hermes_plugin_lsp.analysis.files import Files
from hermes_plugin_lsp.analysis.rules.manifest import RULES
from hermes_plugin_lsp.analysis.text import apply_edits
from support.plugins import applied, assert_fixes_sound, fixes, report, written

NAMES = {rule.name for rule in RULES}
HEAD = 'name: example\nversion: "1"\ndescription: An example.\n'
NOTHING = "def register(ctx): ...\n"
HOOK = 'def register(ctx):\n    ctx.register_hook("on_session_end", lambda **kwargs: None)\n'
MEMORY = """
from agent.memory_provider import MemoryProvider
class Notes(MemoryProvider): ...
def register(ctx):
    ctx.register_memory_provider(Notes())
"""


def plugin(manifest, code=NOTHING):
    return written({"plugin.yaml": f"{'' if manifest.startswith('name') else HEAD}{manifest}\n", "__init__.py": code})


def findings(manifest, code=NOTHING, hermes="0.20.2"):
    with plugin(manifest, code) as (root, _):
        return [finding for finding in report(root, hermes=hermes).findings if finding.rule in NAMES]


@pytest.mark.parametrize(
    ("manifest", "code"),
    [
        ("repository: x\nauthors: [a]\nprovides_toolsets: [a]\napp_version: 1\ntools: [git]\nhooks: []", NOTHING),
        ("name: a\nversion: 1.1\ndescription: b\nauthor: {name: c}\nkind: ' Backend'\nmanifest_version: '1'", NOTHING),
        ("name: a\nversion: 2026-08-16\ndescription: b\nrequires_env:\nconfig_schema: []\ntags:", NOTHING),
        ("hooks: [sync_turn, on_session_end]", NOTHING),
        ("config_keys:\n  base_url: {default: localhost}", NOTHING),
        ("config_schema:\n  type: {type: STR}\n  properties: {type: dict, default: {}}", NOTHING),
        ("config_schema:\n  properties: {default: {a: 1}}", NOTHING),
        ("python_dependencies: ['a[b]>=1,<2', 'c~=1.2; python_version > \"3\"']", NOTHING),
        ("requires_hermes: '>=0.19, <1.0'\nrequires_plugins: [a, {id: b}]\n'on': 1", NOTHING),
        ("a: &a {x: 1}\nb:\n  <<: *a\n  x: 2", NOTHING),
        ("hooks: [on_session_end]\nprovides_hooks: [on_session_end]", HOOK),
        ("hooks: [on_session_end, sync_turn]", MEMORY),
        ("kind: standalone", "# MemoryProvider\n" + HOOK),
        ("", "# MemoryProvider\nimport notes\ndef register(ctx):\n    notes.install(ctx)\n"),
    ],
)
def test_correct_manifests_that_look_faulty(manifest, code):
    assert findings(manifest, code) == []


@pytest.mark.parametrize(
    ("manifest", "code", "rule", "repaired"),
    [
        ("tags:\n\t- a", NOTHING, "invalid-manifest", "tags:\n  - a"),
        ("license:\u00a0MIT", NOTHING, "invalid-manifest", "license: MIT"),
        ("requires_hermes: >=0.20  # c", NOTHING, "invalid-manifest", 'requires_hermes: ">=0.20"  # c'),
        ("requires_hermes: 0.20", NOTHING, "unquoted-version", 'requires_hermes: "0.20"'),
        ("requires_hermes: ==0.20.*", NOTHING, "invalid-hermes-requirement", 'requires_hermes: ">=0.20"'),
        ("requires_hermes: '>=2026.8.13'", NOTHING, "invalid-hermes-requirement", None),
        ("name: 404\nversion: '1'\ndescription: a", NOTHING, "invalid-manifest-value", 'name: "404"'),
        ("name: a\nversion: '1'\ndescription:", NOTHING, "missing-manifest-field", None),
        ("manifest_version: two", NOTHING, "invalid-manifest-value", None),
        ("manifest_version: 3", NOTHING, "unsupported-manifest-version", "manifest_version: 1"),
        ("api_version: 0", NOTHING, "invalid-manifest-value", None),
        ("requires_env: [{description: a}]", NOTHING, "invalid-manifest-value", None),
        ("requires_env: [{name: a_b}]", NOTHING, "invalid-env-name", "[{name: A_B}]"),
        ("config_schema: {a: {required: 'yes'}}", NOTHING, "invalid-manifest-value", "{required: true}"),
        ("config_schema: {properties: {a: {type: int}}}", NOTHING, "wrapped-config-schema", "schema: {a: {type: int}}"),
        ("config_schema:\n  a: {}\n  a: {type: int}", NOTHING, "duplicate-key", "schema:\n  a: {type: int}"),
        ("configSchema: {a: {type: int}}", NOTHING, "ineffective-key", "config_schema:"),
        ("enabled: false", NOTHING, "ineffective-key", "An example.\n"),
        ("kind: model_provider", NOTHING, "unknown-kind", "kind: standalone"),
        ("kind: [backend]", NOTHING, "unknown-kind", "kind: standalone"),
        ("kind: memory", MEMORY, "unknown-kind", "kind: exclusive"),
        ("capabilities: [llm.side_question]", NOTHING, "unknown-capability", '">=0.23.1"'),
        ("python_dependencies: [a @ https://example.com/a.zip]", NOTHING, "unbounded-dependency", None),
        ("provides_hooks: on_session_end", HOOK, "malformed-declarations", "provides_hooks: [on_session_end]"),
        ("provides_hooks:\n  - name: on_session_end", HOOK, "malformed-declarations", "  - on_session_end"),
        ("hooks: [on_session_end, pre_llm_call]", HOOK, "misplaced-declarations", "provides_hooks: [on_session_end]"),
        ("hooks: {on_session_end: log}", HOOK, "misplaced-declarations", "provides_hooks:\n  - on_session_end"),
        ("", "# register_provider, ProviderProfile\n" + HOOK, "accidental-kind", "kind: standalone"),
    ],
)
def test_faults_and_their_first_fixes(manifest, code, rule, repaired):
    [finding] = findings(manifest, code)
    assert finding.rule == rule
    if repaired is None:
        assert finding.fixes == ()
    else:
        assert repaired in apply_edits(finding.fixes[0].edits).popitem()[1]
    if manifest:
        with plugin(manifest, code) as (root, _):
            assert_fixes_sound(root, {rule})


@pytest.mark.parametrize(
    ("manifest", "hermes", "severities"),
    [
        ("a: 1\na: 2", "0.20.2", ["warning"]),
        ("a: 1\na: 2", "0.22.0", ["error"]),
        ("manifest_version: 2", "0.20.2", ["error"]),
        ("manifest_version: 2", None, ["warning"]),
        ("manifest_version: 2", "0.22.0", ["info"]),
        ("manifest_version: 2\nrequires_hermes: '0.22'", None, []),
        ("requires_hermes: <0.20", "0.20.2", []),
        ("entry: __init__.py", None, ["info"]),
    ],
)
def test_severity_follows_the_target(manifest, hermes, severities):
    assert [finding.severity for finding in findings(manifest, hermes=hermes)] == severities


def test_no_value_of_any_key_breaks_a_rule_or_a_fix():
    choose, contract = random.Random(0).choice, Contract.builtin()
    keys = [*contract.manifest_keys, *contract.inert_keys, "tools", "on", "~", "1", "<<", "require_env"]
    scalars = [
        "",
        "~",
        "no",
        "1.10",
        "2026-01-01",
        "on_session_end",
        "'a b'",
        "*a",
        ".nan",
        "!!set {a}",
        "!!omap [a: 1]",
    ]

    def value(depth):
        if not depth or choose([True, False]):
            return choose(scalars)
        key = choose(["name", "type", "properties", "required", "id", "on", "1", "~"])
        return choose([f"[{value(depth - 1)}]", f"{{{key}: {value(depth - 1)}}}"])

    seen = set()
    with plugin("", HOOK) as (root, _):
        for _ in range(400):
            files = Files()
            chosen = [choose(["config_schema", "requires_env", "provides_hooks", "hooks"]), choose(keys), choose(keys)]
            files.open(root / "plugin.yaml", "x: &a [b]\n" + "".join(f"{key}: {value(3)}\n" for key in chosen))
            result = report(root, files)
            for finding in result.findings:
                seen.add(finding.rule)
                for fix in fixes(result, finding) if finding.rule in NAMES else ():
                    applied(fix, Files())
    assert len(seen & NAMES) >= 8


def test_key_that_the_plugin_reads_itself_has_an_effect():
    reads = 'import yaml\n\ndef limit():\n    return yaml.safe_load(open("plugin.yaml"))["config"]\n'
    found = findings("config: {limit: 3}\nenv: [TOKEN]", reads + NOTHING)
    assert [(finding.rule, finding.span.text) for finding in found] == [("ineffective-key", "env")]


def test_own_class_that_is_named_like_a_provider_sets_the_kind_by_accident():
    code = "class InMemoryProvider: ...\nclass Cache(InMemoryProvider): ...\n" + HOOK
    assert [finding.rule for finding in findings("provides_hooks: [on_session_end]", code)] == ["accidental-kind"]


@pytest.mark.parametrize(("code", "key"), [(NOTHING, "python_dependencies"), (MEMORY, "pip_dependencies")])
def test_dependencies_go_under_the_key_that_the_plugins_loader_reads(code, key):
    (finding,) = findings("dependencies: [httpx<1]", code)
    assert finding.fixes[0].title == f"Rename 'dependencies' to '{key}'"
