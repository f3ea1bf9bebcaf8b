"""Other spellings of the faults in using ctx, and correct plugins that look like them."""

from textwrap import dedent, indent

import pytest

from hermes_plugin_lsp.analysis.rules import context
from hermes_plugin_lsp.analysis.rules.samples import memory_provider
from support.plugins import assert_fixes_sound, check_fix, report, written

OURS = {rule.name for rule in context.RULES}
PRELUDE = """\
import functools
import os
from pathlib import Path

HERE = Path(__file__).parent
SCHEMA = {"description": "Ping.", "parameters": {"type": "object", "properties": {}}}


def ping(args, **kwargs):
    return "pong"


def echo(text):
    return text


"""


def plugin(body):
    return f"{PRELUDE}def register(ctx):\n{indent(dedent(body).strip(), '    ')}\n--- skills/a/SKILL.md\nText.\n"


def found(text, hermes="0.20.2"):
    with written(text, hermes=hermes) as (root, _):
        findings = [each for each in report(root, hermes=hermes).findings if each.rule in OURS]
        assert_fixes_sound(root, OURS, hermes=hermes)
        return [(each.rule, each.severity, each.span.text, each.message) for each in findings]


FAULTS = [
    ("print(ctx['config'])", "unknown-ctx-member", "ctx['config']", "not a dict"),
    ("ctx.state['seen'] = 1", "unknown-ctx-member", "ctx.state['seen']", "not a dict"),
    ("ctx.manifest.get('config')", "unknown-ctx-member", "get", "ctx.manifest"),
    ("print(ctx.manifest.path / 'a')", "unknown-ctx-member", "path", "not a Path"),
    ("ctx.register_command('a', lambda text: ctx.llm.chat(text))", "unknown-ctx-member", "chat", "when it runs"),
    (
        "HERE = os.path.join(os.getcwd(), 'a')\nctx.register_skill('a', str(HERE))",
        "string-skill-path",
        "str(HERE)",
        "Path",
    ),
    ("ctx.add_tool('ping', ping)", "unknown-ctx-member", "add_tool", "'register_tool'?"),
    ("ctx.config.get('x')", "unknown-ctx-member", "config", "get_config"),
    ("ctx.logger.info('hi')", "unknown-ctx-member", "logger", "will not load"),
    ("api = ctx\napi.add_command('a', echo)", "unknown-ctx-member", "add_command", "'register_command'?"),
    ("getattr(ctx, 'register_comand')('a', echo)", "unknown-ctx-member", "'register_comand'", "will not load"),
    (
        "def late(text):\n    return ctx.send(text)\nctx.register_command('a', late)",
        "unknown-ctx-member",
        "send",
        "runs",
    ),
    (
        "try:\n    ctx.register_comand('a', echo)\nexcept Exception:\n    pass",
        "unknown-ctx-member",
        "register_comand",
        "",
    ),
    ("ctx.post_message('hi')", "too-new-ctx-member", "post_message", "0.23.4"),
    ("ctx.register_command('a', echo, argument_mode='x')", "too-new-ctx-member", "'x'", "argument_mode"),
    ("ctx.register_tool('ping', SCHEMA, ping)", "wrong-ctx-arguments", "register_tool", "'toolset' is missing"),
    ("ctx.register_tool('ping', SCHEMA, handler=ping)", "wrong-ctx-arguments", "register_tool", "'toolset'"),
    (
        "ctx.register_tool(**{'name': 'ping', 'schema': SCHEMA, 'handler': ping})",
        "wrong-ctx-arguments",
        "register_tool",
        "'toolset'",
    ),
    (
        "for name in ('a', 'b'):\n    ctx.register_tool(name=name, schema=SCHEMA, handler=ping)",
        "wrong-ctx-arguments",
        "register_tool",
        "'toolset'",
    ),
    ("ctx.register_command('a', echo, help='Echo')", "wrong-ctx-arguments", "help", "'description'?"),
    ("ctx.register_command('a', echo, name='b')", "wrong-ctx-arguments", "register_command", "two values"),
    ("ctx.register_hook('pre_llm_call', lambda **k: None, 5)", "wrong-ctx-arguments", "register_hook", "too many"),
    ("ctx.register_platform('a', 'A', echo, lambda: True, emojis='x')", "wrong-ctx-arguments", "emojis", "'emoji'?"),
    ("ctx.manifest()", "wrong-ctx-arguments", "manifest", "not a method"),
    ("ctx.register_skill('p:a', HERE / 'skills/a/SKILL.md')", "invalid-ctx-argument", "'p:a'", "will not load"),
    ("ctx.get_config('model.name')", "invalid-ctx-argument", "'model.name'", "'model'"),
    ("ctx.emit('example:done')", "invalid-ctx-argument", "'example:done'", "bare name"),
    ("ctx.emit('done', [1])", "invalid-ctx-argument", "[1]", "not a dict"),
    ("ctx.subscribe('done', lambda **k: None)", "invalid-ctx-argument", "'done'", "never runs"),
    ("ctx.has_capability('tool.override')", "invalid-ctx-argument", "'tool.override'", "'tools.override'?"),
    ("ctx.register_command('/', echo)", "invalid-ctx-argument", "'/'", "empty"),
    ("ctx.register_system_prompt_section('a', 'b', max_chars=5000)", "invalid-ctx-argument", "5000", "4000"),
    (
        "ctx.register_skill('a', f'{HERE}/skills/a/SKILL.md')",
        "string-skill-path",
        "f'{HERE}/skills/a/SKILL.md'",
        "Path",
    ),
    (
        "path = os.path.join(os.path.dirname(__file__), 'skills', 'a', 'SKILL.md')\nctx.register_skill('a', path=path)",
        "string-skill-path",
        "path",
        "Path",
    ),
    (
        "for skill in (HERE / 'skills').glob('*/SKILL.md'):\n    ctx.register_skill('a', str(skill))",
        "string-skill-path",
        "str(skill)",
        "Path",
    ),
    ("ctx.register_skill('a', HERE / 'skills' / 'a')", "missing-skill-file", "HERE / 'skills' / 'a'", "a folder"),
    ("p = Path('skills/a/SKILL.md')\nctx.register_skill('a', p)", "missing-skill-file", "p", "started from"),
    ("ctx.register_command('a', echo)\nctx.register_command('/A', echo)", "duplicate-registration", "'/A'", "lost"),
    (
        "for name in ('a', 'b', \"a\"):\n    ctx.register_tool(name, 'demo', SCHEMA, ping)",
        "duplicate-registration",
        '"a"',
        "lost",
    ),
    (
        "for name in ('ping', 'terminal'):\n    ctx.register_tool(name, 'demo', SCHEMA, ping, override=False)",
        "builtin-tool-name",
        "'terminal'",
        "never called",
    ),
    ("ctx.register_command(name='/Q', handler=echo)", "reserved-name", "'/Q'", "skips"),
    ("ctx.register_cli_command('chat', 'Chat', echo)", "reserved-name", "'chat'", "subcommand"),
    ("ctx.register_auxiliary_task('vision', display_name='V', description='')", "reserved-name", "'vision'", "Value"),
    ("ctx.register_command('a', lambda args, ctx: '')", "unusable-callback", "lambda args, ctx: ''", "'ctx'"),
    ("ctx.register_command('a', functools.partial(echo, 1))", "unusable-callback", "echo", "too few"),
    ("ctx.register_command('a', 'Echo text')", "unusable-callback", "'Echo text'", "not callable"),
    (
        "class A:\n    def __init__(self, config, key): ...\nctx.register_platform('a', 'A', A, lambda: True)",
        "unusable-callback",
        "__init__",
        "'key'",
    ),
    ("ctx.register_platform('a', 'A', echo, True)", "unusable-callback", "True", "never starts"),
    ("ctx.register_platform('a', 'A', lambda: None, lambda: True)", "unusable-callback", "lambda: None", "(config)"),
    (
        "async def run(args):\n    pass\nctx.register_cli_command('a', 'A', echo, run)",
        "unusable-callback",
        "run",
        "does not await",
    ),
]


@pytest.mark.parametrize(("body", "rule", "marked", "words"), FAULTS)
def test_fault_is_found_once_and_its_fixes_are_sound(body, rule, marked, words):
    ((name, severity, text, message),) = found(plugin(body))
    assert (name, text) == (rule, marked)
    assert severity != "info"
    assert words in message


@pytest.mark.parametrize(
    "body",
    [
        "if hasattr(ctx, 'register_slash_command'):\n    ctx.register_slash_command('a', echo)",
        "config = getattr(ctx, 'config', None) or {}",
        "config = ctx['config'] if isinstance(ctx, dict) else [ctx['a'] for ctx in ()]",
        "print(ctx.manifest.version, Path(ctx.manifest.path) / 'a', ctx.state.get('a'), [ctx['a'] for ctx in ()])",
        "try:\n    config = ctx.config\nexcept AttributeError:\n    config = {}",
        "try:\n    ctx.register_command('a', echo)\nexcept AttributeError:\n    ctx.register_commands('a', echo)",
        "p = HERE / 'skills/a/SKILL.md'\ntry:\n ctx.register_skill('a', p)\n"
        "except TypeError:\n ctx.register_skill('a', str(p))",
        "from hermes_cli.commands import resolve_command\n"
        "if not resolve_command('new'):\n ctx.register_command('new', echo)",
        "from tools.registry import registry\n"
        "if not registry.get_entry('patch'):\n ctx.register_tool('patch', 'a', SCHEMA, ping)",
        "ctx.mine = 1\nprint(ctx.mine, ctx._manager)",
        "def other(ctx):\n    return ctx.invoked_subcommand\nctx.register_command('a', other)",
        "if hasattr(ctx, 'post_message'):\n    ctx.post_message('hi')",
        "ctx.register_tool(name='ping', **os.environ)",
        "try:\n    ctx.register_command('a', echo, hint='x')\nexcept TypeError:\n    ctx.register_command('a', echo)",
        "if os.environ.get('A'):\n    ctx.register_command('a', echo)\nelse:\n    ctx.register_command('a', str.upper)",
        "ctx.register_command('a', echo)\nctx.register_cli_command('a', 'A', echo, None)",
        "ctx.register_command('a_b', echo)\nctx.register_command('a-b', echo)",
        "ctx.register_command('terminal', echo)\nctx.register_tool('status', 'demo', SCHEMA, ping)",
        "ctx.register_hook('pre_llm_call', lambda **k: None)\nctx.register_hook('pre_llm_call', lambda **k: '')",
        "ctx.register_skill('a', Path(os.path.join(HERE, 'skills', 'a', 'SKILL.md')))",
        "path = HERE / 'later.md'\nif path.exists():\n    ctx.register_skill('a', path)",
        "path = HERE / 'made.md'\npath.write_text('Text.')\nctx.register_skill('a', path)",
        "ctx.register_skill('a', Path.home() / 'SKILL.md')",
        "async def run(text='', **extra):\n    pass\nctx.register_command('a', run)",
        "ctx.register_platform('a', 'A', echo, lambda: True, validate_config=None, emoji='x')",
        "ctx.register_system_prompt_section('a.b', lambda session: '')\nctx.get_config('retry.models')",
        "if ctx.has_capability('tools.override'):\n    ctx.register_tool('ping', 'demo', SCHEMA, ping, override=True)",
    ],
)
def test_correct_use_is_left_alone(body):
    assert found(plugin(body)) == []


@pytest.mark.parametrize(
    ("hermes", "floor", "severities"),
    [("0.19.0", "", ["error"]), ("0.20.2", "", ["info"]), (None, "", ["info"]), ("0.19.0", ">=0.20.1", [])],
)
def test_a_newer_member_follows_the_target(hermes, floor, severities):
    manifest = f'--- plugin.yaml\nname: example\nrequires_hermes: "{floor}"\n'
    assert [each[1] for each in found(plugin("ctx.on_unload(lambda: None)") + manifest, hermes)] == severities


def test_severity_at_the_edges_of_what_is_known():
    assert found(plugin("ctx.post_message('hi')"), None)[0][1] == "warning"
    assert found(plugin("ctx.brand_new()"), "0.30.0")[0][1] == "warning"
    assert found(plugin("ctx.register_skill('a', str(HERE / 'skills/a/SKILL.md'))"), None)[0][1] == "error"
    assert found(plugin("ctx.register_skill('a', str(HERE / 'skills/a/SKILL.md'))"), "0.22.0") == []


def test_asking_for_a_method_does_not_excuse_its_arguments():
    ((_, severity, _, message),) = found(
        plugin('if hasattr(ctx, "register_tool"):\n    ctx.register_tool("a", SCHEMA, ping)')
    )
    assert severity == "error"
    assert "will not load" in message


def test_a_plugin_may_answer_its_own_command_in_the_gateway():
    body = "ctx.register_command('a_b', echo)\nctx.register_hook('pre_gateway_dispatch', lambda **kwargs: None)"
    assert [each[:2] for each in found(plugin(body))] == [("underscore-in-command", "info")]


def test_a_declared_override_is_only_a_note():
    manifest = "--- plugin.yaml\nname: example\ncapabilities: [tools.override]\n"
    text = plugin("ctx.register_tool('terminal', 'demo', SCHEMA, ping, override=True)") + manifest
    assert [each[:2] for each in found(text)] == [("builtin-tool-name", "info")]


@pytest.mark.parametrize(
    ("line", "hermes", "expected"),
    [
        ("ctx.register_hook('pre_llm_call', lambda **k: None)", "0.19.0", ["warning"]),
        ("ctx.register_hook('pre_llm_call', lambda **k: None)", "0.20.2", []),
        ("ctx.register_command('notes', str.upper)", "0.19.0", ["error"]),
        ("ctx.register_cli_command('notes', 'Notes', print)", "0.20.2", ["warning"]),
        ("print(ctx.manifest.name)", "0.20.2", ["error"]),
        ("print(getattr(ctx, 'llm', None))", "0.20.2", []),
    ],
)
def test_a_memory_provider_gets_a_reduced_context(line, hermes, expected):
    findings = found(f"{memory_provider()}    {line}\n", hermes)
    assert [each[:2] for each in findings] == [("unavailable-to-provider", severity) for severity in expected]


def test_toolset_is_put_before_a_positional_schema():
    before = """
        SCHEMA = {"description": "Ping."}
        def register(ctx):
            ctx.register_tool(
            #   ^^^^^^^^^^^^^ wrong-ctx-arguments
                "ping",
                SCHEMA,  # shared
                lambda args, **kwargs: "",
            )
        """
    after = before.replace("SCHEMA,  #", '"example",\n                SCHEMA,  #')
    check_fix(before, after, only={"wrong-ctx-arguments"})


def test_path_is_imported_to_wrap_a_string():
    check_fix(
        """
        import os

        def register(ctx):
            ctx.register_skill("a", os.path.abspath(__file__))
            #                       ^^^^^^^^^^^^^^^^^^^^^^^^^ string-skill-path
        """,
        """
        import os
        from pathlib import Path

        def register(ctx):
            ctx.register_skill("a", Path(os.path.abspath(__file__)))
        """,
        safe=True,
    )


def test_a_memory_providers_tool_cannot_take_a_built_in_name():
    serving = memory_provider().replace("return []", 'return [{"name": "memory", "description": "Recall."}]')
    assert [each[:3] for each in found(serving)] == [("builtin-tool-name", "error", '"memory"')]


def test_a_call_through_an_alias_is_blamed_where_it_is_made():
    assert [each[2] for each in found(plugin("setting = ctx.get_config\nsetting()"))] == ["setting()"]
