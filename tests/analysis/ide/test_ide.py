"""The editor features on plugins written as text, in which `‸` marks the cursor."""

import random
from contextlib import contextmanager, suppress

import pytest

from hermes_plugin_lsp.analysis.contract import Contract
from hermes_plugin_lsp.analysis.files import Files
from hermes_plugin_lsp.analysis.ide.callback_writer import write_callback
from hermes_plugin_lsp.analysis.ide.completion import complete
from hermes_plugin_lsp.analysis.ide.hover import hover
from hermes_plugin_lsp.analysis.ide.navigation import definitions, references
from hermes_plugin_lsp.analysis.ide.rename import Refusal, rename
from hermes_plugin_lsp.analysis.ide.signature_help import signature_help
from hermes_plugin_lsp.analysis.rules.examples import read_files
from hermes_plugin_lsp.analysis.rules.samples import memory_provider
from hermes_plugin_lsp.analysis.text import apply_edits
from support.plugins import applied, report, written

CONTRACT = Contract.builtin()
TOOL = """\
SCHEMA = {"description": "Ping.", "parameters": {"type": "object", "properties": {"host": {}, "port": {}}}}
def ping(args, **kwargs):
    return ""
"""
REGISTERED = f"""{TOOL}def register(ctx):
    ctx.register_tool("ping", "net", SCHEMA, ping)
    ctx.register_tool("pong", "net", SCHEMA, ping)
    ctx.register_hook("post_llm_call", lambda **kwargs: None)
--- plugin.yaml
"""


@contextmanager
def at(text, hermes="0.20.2"):
    files = read_files(text)
    ((name, offset),) = [(name, content.index("‸")) for name, content in files.items() if "‸" in content]
    with written({name: content.replace("‸", "") for name, content in files.items()}, hermes=hermes) as (root, _):
        analysis = report(root, hermes=hermes).analysis
        yield analysis, analysis.plugin.files.document(root / name), offset


def offered(text, hermes="0.20.2"):
    with at(text, hermes) as cursor:
        found = complete(*cursor)
        return [each.text for each in found.suggestions] if found else []


def renamed(text, name="fresh"):
    with at(text) as cursor:
        return {document.path.name: new for document, new in apply_edits(rename(*cursor, name)).items()}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("def register(api):\n    api.‸", "register_tool"),
        ("def register(ctx):\n    ctx.‸\n    ctx.register_command('a', print)\n", "register_tool"),
        ("def add(host):\n    host.reg‸\ndef register(ctx):\n    add(ctx)\n", "register_tool"),
        ("def register(ctx):\n    def later(text):\n        return ctx.‸\n", "dispatch_tool"),
        (
            "class App:\n    def __init__(self, ctx):\n        self.host = ctx\n    def run(self):\n"
            "        self.host.‸\ndef register(ctx):\n    App(ctx)\n",
            "dispatch_tool",
        ),
        ("HOST = None\ndef run():\n    HOST.‸\ndef register(ctx):\n    global HOST\n    HOST = ctx\n", "llm"),
        ("def register(ctx):\n    ctx.register_hook('‸", "pre_llm_call'"),
        (
            "def register(ctx):\n    ctx.register_hook(\n        callback=f,  # it's\n        hook_name='‸')",
            "pre_llm_call",
        ),
        ("def register(ctx):\n    ctx.register_middleware('tool‸')", "tool_request"),
        ("def register(ctx):\n    ctx.has_capability('‸')", "tools.override"),
        ("def register(ctx):\n    ctx.dispatch_tool('‸')", "read_file"),
        ("def register(ctx):\n    ctx.register_tool(\n        name='a',\n        ‸\n", "toolset="),
        ("def register(ctx):\n    ctx.register_platform('a', ‸)", "platform_hint="),
        ("def register(ctx):\n    ctx.register_hook('pre_tool_call', lambda args, ‸", "tool_name"),
        ("def register(ctx):\n    ctx.register_hook('pre_tool_call', lambda **kw: kw.get('‸", "tool_name'"),
        ("def end(session_id, ‸\ndef register(ctx):\n    ctx.register_hook('on_session_end', end)", "reason=None"),
        ("def end(‸):\n    pass\ndef register(ctx):\n    ctx.register_hook('on_session_end', end)", "completed"),
        (
            "from .hooks import Log\ndef register(ctx):\n    ctx.register_hook('post_tool_call', Log().write)\n"
            "--- hooks.py\nclass Log:\n    def write(self, **payload):\n        print(payload['‸",
            "duration_ms'",
        ),
        (REGISTERED.replace('return ""', 'return args.get("‸'), 'port"'),
        (REGISTERED.replace('return ""', 'return (args or {}).get("‸")'), "port"),
        (REGISTERED.replace('return ""', "return f\"{{at}} {args['host']}:{args.get('‸')}\""), "port"),
        ("def register(ctx):\n    print(f'{ctx.‸}')", "plugin_id"),
        (REGISTERED.replace("SCHEMA, ping)", "SCHEMA, lambda a, **k: a['‸'])", 1), "host"),
        ("def register(ctx):\n    ctx.get_config('‸')\n--- plugin.yaml\nconfig_schema:\n  units: {}\n", "units"),
        ("def register(ctx):\n    ctx.register_tool('‸\n--- plugin.yaml\nprovides_tools: [ghost]\n", "ghost'"),
        (f"{REGISTERED}name: a\npro‸\n", "provides_tools: "),
        (f"{REGISTERED}‸", "name: "),
        (f"{REGISTERED}kind: ‸", "exclusive"),
        (f"{REGISTERED}requires_hermes: ‸", '">=0.20.2"'),
        (f"{REGISTERED}capabilities:\n- ‸", "tools.override"),
        (f"{REGISTERED}config_schema:\n  units:\n    default: 1\n    ‸", "type: "),
        (f"{REGISTERED}config_schema:\n  units:\n    type: s‸", "str"),
        (f"{REGISTERED}requires_env:\n  - name: KEY\n    ‸", "secret: "),
        (f"{REGISTERED}config_schema:\n  units:\n    required: ‸", "true"),
        (f"{REGISTERED}config_schema:\n  units: {{default: 'a, b', ‸}}", "type: "),
        (f"{REGISTERED}config_schema: {{units: {{type: ‸", "str"),
        (f"{REGISTERED}requires_env:\n  - {{name: KEY, ‸}}", "secret: "),
        (f"{REGISTERED}{{name: a, provides_tools: [ping, ‸]}}", "pong"),
        (f'{REGISTERED}{{\n  "name": "a",\n  "kind": "‸"\n}}', "exclusive"),
        (f"{REGISTERED}{{description: 'One\n  two', kind: ‸}}", "exclusive"),
        (f"{REGISTERED}tags: [open\nkind: ‸", "exclusive"),
        (f"{REGISTERED}description: |\n  [open\nkind: ‸", "exclusive"),
    ],
)
def test_completion_offers(text, wanted):
    assert wanted in offered(text)


@pytest.mark.parametrize(
    "text",
    [
        "def command(ctx):\n    ctx.‸\ndef register(ctx):\n    pass\n",
        "def register(ctx):\n    def inner(ctx):\n        ctx.‸\n",
        "def register(ctx):\n    pass\nctx.‸",
        "def register(ctx):\n    other.ctx.‸",
        "def register(ctx):\n    print(f'{1} {{ctx.‸}}')",
        "def register(ctx):\n    print('{ctx.‸}')",
        "def register(ctx):\n    # ctx.‸\n    pass",
        'def register(ctx):\n    """Call\n    ctx.‸\n    """',
        "def register(ctx):\n    bus.register_hook('‸')",
        "def register(ctx):\n    ctx.register_command('‸')",
        "def helper(**kwargs):\n    kwargs.get('‸')\ndef register(ctx):\n    pass",
        REGISTERED.replace('return ""', 'return args.get("host", "‸")'),
        f"{REGISTERED}description: The kind ‸",
        f"{REGISTERED}description: |\n  ‸",
        f"{REGISTERED}# kind: ‸",
        f"{REGISTERED}{{description: The kind ‸}}",
        f"{REGISTERED}{{description: 'One, ‸'}}",
    ],
)
def test_completion_is_silent_where_we_know_nothing(text):
    assert offered(text) == []


@pytest.mark.parametrize(
    "listing",
    [
        "\n  - ping\n  - ‸\nname: a",
        "\n- ‸\n- 'ping'",
        " [ping, ‸",
        " [\n  ping,\n  ‸\n]",
        " ['‸', ping]",
        "\n  [ping, ‸]",
    ],
)
def test_only_undeclared_tools_are_offered(listing):
    assert offered(f"{REGISTERED}provides_tools:{listing}") == ["pong"]


def test_what_is_written_already_or_too_new_is_not_offered():
    assert offered(f"{REGISTERED}provides_hooks: [‸]")[0] == "post_llm_call"
    assert "name: " not in offered(f"{REGISTERED}‸\nname: a\n")
    assert "name=" not in offered("def register(ctx):\n    ctx.register_tool('a', ‸)")
    assert "get_config" not in offered("def register(ctx):\n    ctx.‸", "0.19.0")
    provider = offered(f"{memory_provider()}    ctx.‸")
    assert "register_hook" in provider
    assert "llm" not in provider


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def register(ctx):\n    ctx.get_con‸fig('a')", "since Hermes 0.20.1"),
        ("def register(ctx):\n    ctx.post_mes‸sage('a')", "0.20.2 lacks it"),
        ("HOOKS = ['pre_ver‸ify']\ndef register(ctx):\n    ctx.register_hook(HOOKS[0], print)", "since Hermes 0.18.0"),
        (
            "def end(rea‸son=None):\n    pass\ndef register(ctx):\n    ctx.register_hook('on_session_end', end)",
            "default",
        ),
        (REGISTERED.replace('"pong"', '"po‸ng"'), '"name": "pong"'),
        (f"{REGISTERED}requires_e‸nv: []", "Environment variables"),
        (f"{REGISTERED}kind: exclu‸sive", CONTRACT.kinds["exclusive"][:20]),
    ],
)
def test_hover_says(text, words):
    with at(text) as cursor:
        assert any(words in getattr(part, "text", part) for part in hover(*cursor).card)


@pytest.mark.parametrize(
    ("code", "active"),
    [
        ("ctx.register_tool(‸", "name"),
        ("ctx.register_tool('a,b', 'c', {'d': 1, ‸", "schema"),
        ("ctx.register_tool(f(1, 2), is_async=‸)", "is_async=False"),
        ("ctx.register_hook('pre_tool_call', lambda tool_n‸", "tool_name: str"),
        ("ctx.register_tool('a', str(‸", None),
    ],
)
def test_signature_help_follows_the_argument(code, active):
    with at(f"def register(ctx):\n    {code}") as cursor:
        found = signature_help(*cursor)
        assert (found and found.parameters[found.active][0]) == active


def test_references_from_a_handler_lead_to_the_manifest():
    with at(REGISTERED.replace("def ping", "def pi‸ng") + "provides_tools: [ping]\n") as cursor:
        assert "plugin.yaml" in {span.path.name for span in references(*cursor)}


def test_rename_follows_tables_and_leaves_other_meanings_of_the_word():
    code = """\
__all__ = ["search"]
SCHEMAS = [{"name": "NAME", "description": "search", "parameters": {"type": "object", "properties": {"search": {}}}}]
def search(args, **kwargs):
    return "" if args.get("mode") == "search" else args["search"]
HANDLERS = {"NAME": search}
LABELS = {"title": "search"}
ALIASES = {"find": "NAME"}
def guard(tool_name, **kwargs):
    print(tool_name in ("terminal", 'NAME'), "search")  # "search"
def register(ctx):
    for schema in SCHEMAS:
        ctx.register_tool(schema["name"], "search", schema, HANDLERS[schema["name"]])
    ctx.register_command("search", lambda text: ctx.dispatch_tool("NAME", {"search": text}))
    ctx.register_hook("pre_tool_call", guard)
"""
    result = renamed(f"{code.replace('NAME', 'search')}--- plugin.yaml\nname: search\nprovides_tools: [sea‸rch]\n")
    assert result == {
        "__init__.py": code.replace("NAME", "fresh"),
        "plugin.yaml": "name: search\nprovides_tools: [fresh]\n",
    }


@pytest.mark.parametrize(
    "code",
    [
        'LIMITS = {"NAME": 5}\nLIMIT = LIMITS["NAME"] + LIMITS.get("NAME", 0) + other["net_ping"]',
        'def pick(name):\n    return {"NAME": ping, "b": {"net_ping": 1}}[name]',
        'GUARDED_TOOL = "NAME"\nTOOLSET = ENDPOINT = "net_ping"',
        'SCHEMA["parameters"]["properties"]["host"] = {"enum": ["net_ping"]}\n'
        'def run(action, tool_name):\n    return action == "net_ping" or tool_name == "NAME"',
    ],
)
def test_rename_keeps_the_code_in_agreement_with_itself(code):
    code = f"{TOOL}{code}\ndef register(ctx):\n    ctx.register_tool('NAME', 'net', SCHEMA, ping)\n"
    result = renamed(code.replace("NAME", "net_ping") + "--- plugin.yaml\n{name: a, provides_tools: [net_‸ping]}")
    assert result["__init__.py"] == code.replace("NAME", "fresh")
    assert result["plugin.yaml"].startswith("{name: a, provides_tools: [fresh]}")


@pytest.mark.parametrize(
    ("spelling", "method"), [('f"_do_{name}"', "_do_ping"), ('"on_" + name', "on_ping"), ("tool_name", "ping")]
)
def test_rename_is_refused_where_a_call_finds_its_method_by_the_name(spelling, method):
    router = f"class Router:\n    def {method}(self): ...\n    def run(self, name, tool_name):\n"
    with pytest.raises(Refusal, match="found by that name"):
        renamed(f"{router}        return getattr(self, {spelling})()\n{REGISTERED}provides_tools: [pi‸ng]")


def test_rename_does_not_declare_a_name_twice():
    with pytest.raises(Refusal, match="another"):
        renamed(f"{REGISTERED}provides_tools: [ping, gho‸st]", "ping")


@pytest.mark.parametrize(
    ("registration", "name", "reason"),
    [
        ("ctx.register_tool(f'p{\"ing\"}', 'net', SCHEMA, ping)", "fresh", "computed"),
        ("ctx.register_tool(ping.__name__, 'net', SCHEMA, ping)", "fresh", "computed"),
        ("ctx.register_tool(input(), 'net', SCHEMA, ping)", "fresh", "may be computed"),
        ("name = 'ping'; ctx.register_tool(name, name, SCHEMA, ping)", "fresh", "depends on that string"),
        ("name = 'ping'; ctx.register_tool(name, 'net', SCHEMA, globals()[name])", "fresh", "depends on that string"),
        ("ctx.register_tool('ping', 'net', SCHEMA, ping", "fresh", "syntax error"),
        ("ctx.register_tool('ping', 'net', SCHEMA, ping)", "two words", "no name for a tool"),
        ("ctx.register_tool('ping', 'net', SCHEMA, ping)", "terminal", "built-in"),
        ("ctx.register_tool('ping', 'net', SCHEMA, ping)", "off", "manifest"),
        ("[ctx.register_tool(name, 'net', SCHEMA, ping) for name in ('ping', 'b')]", "b", "another"),
    ],
)
def test_rename_is_refused(registration, name, reason):
    with pytest.raises(Refusal, match=reason):
        renamed(f"{TOOL}def register(ctx):\n    {registration}\n--- plugin.yaml\nprovides_tools: [pi‸ng]\n", name)


@pytest.mark.parametrize(
    ("kind", "name"), [*(("hook", name) for name in CONTRACT.hooks), *(("middleware", n) for n in CONTRACT.middleware)]
)
def test_the_written_callback_passes_every_rule(kind, name):
    with at(f"def register(ctx):\n\tctx.register_{kind}('{name}'‸)\n", "0.23.5") as (analysis, document, offset):
        (fix,) = write_callback(analysis, document, offset)
        assert report(analysis.plugin.root, applied(fix, Files()), hermes="0.23.5").findings == []


def test_only_an_undefined_callback_is_written():
    code = "def register(ctx):\n    ctx.register_hook('pre_llm_call', no‸te)\n"
    with at(code) as cursor:
        assert [fix.title for fix in write_callback(*cursor)] == ["Write the callback 'note' for 'pre_llm_call'"]
    with at(f"from elsewhere import note\n{code}") as cursor:
        assert list(write_callback(*cursor)) == []


def test_no_feature_fails_on_damaged_text():
    chance = random.Random(6)
    manifest = "provides_tools:\n  - ping\nprovides_hooks: [pre_llm_call]\nconfig_schema:\n  a:\n    type: str\n"
    pieces = ["", "", *"\"'([{}]),.:#-\\\n\r\t🌦", "'''", "lambda ", "ctx.", "- ", "\ufeff"]
    with written(REGISTERED + manifest) as (root, _):
        for _ in range(150):
            files, path = Files(), root / chance.choice(["__init__.py", "plugin.yaml"])
            text = path.read_text()
            for _ in range(chance.randrange(3)):
                start = chance.randrange(len(text))
                text = text[:start] + chance.choice(pieces) + text[start + chance.randrange(12) :]
            document = files.open(path, text)
            analysis = report(root, files).analysis
            for offset in chance.sample(range(len(text) + 1), 25):
                cursor = (analysis, document, offset)
                spans = [*definitions(*cursor), *references(*cursor)]
                if found := complete(*cursor):
                    assert found.slot.span.start <= offset <= found.slot.span.end
                    assert "\n" not in found.slot.span.text
                hover(*cursor)
                signature_help(*cursor)
                spans += [edit.span for fix in write_callback(*cursor) for edit in fix.edits]
                with suppress(Refusal):
                    spans += [edit.span for edit in rename(*cursor, "fresh") or ()]
                assert all(0 <= span.start <= span.end <= len(span.document.text) for span in spans)
