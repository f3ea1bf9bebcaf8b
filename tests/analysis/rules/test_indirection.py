"""Faults of callbacks that are written through a constant, a helper or a flag, each beside a correct twin."""

import pytest

from hermes_plugin_lsp.analysis.files import Files
from hermes_plugin_lsp.analysis.text import apply_edits
from support.plugins import assert_fixes_sound, report, written

HEAD = """\
import asyncio, enum, functools, json, logging, os, typing
import library
SCHEMA = {"description": "Do it.", "parameters": {"type": "object", "properties": {"text": {"type": "string"}}}}
"""
TOOL = 'register_tool("do", "demo", SCHEMA, run)'
ASYNC_TOOL = 'register_tool("do", "demo", SCHEMA, run, is_async=True)'
GUARD = 'register_hook("pre_tool_call", run)'
RUN = "def run(args, **kwargs):\n    "
VERDICT = "def say(word, why='No.'):\n    return {'action': word, 'message': why}\n"
FLAGGED = "if raw:\n        return {'a': 1}\n    return 'a'"


def plugin(call, code):
    return f"{HEAD}{code}\ndef register(ctx):\n    ctx.{call}\n"


def rules(call, code):
    with written(plugin(call, code)) as (root, _):
        found = [finding.rule for finding in report(root).findings if finding.severity != "info"]
        assert_fixes_sound(root, set(found))
        return found


# `$` stands for the faulty text, and then for the correct one.
TWINS = {
    "non-string-result": [
        (TOOL, f"class Out($): ...\n{RUN}return Out()", "typing.TypedDict", "str"),
        (TOOL, f"class Out($): ...\n{RUN}return Out()", "typing.NamedTuple", "library.Text"),
        (TOOL, f"def find(a) -> $:\n    return library.find(a)\n{RUN}return find(args)", "list[str]", "str"),
        (TOOL, "def run(args, **kwargs) -> dict:\n    return $(args)", "library.find", "library.tool_result"),
        (TOOL, f"{RUN}out: $ = library.find(args)\n    return out", "dict", "str"),
        (TOOL, f"{RUN}try:\n        return 'a'\n    except OSError as e:\n        return $", "e", "str(e)"),
        (TOOL, f"{RUN}if args:\n        out = 'a'\n    else:\n        out = $\n    return out", "{}", "'b'"),
        (TOOL, f"{RUN}if not args:\n        return 'a'\n    $json.dumps(args)", "", "return "),
        (TOOL, f"{RUN}if $:\n        return None\n    return 'a'", "args", "False"),
        (TOOL, f"def a(): return $\nALL = {{'a': a}}\n{RUN}act = ALL.get(args['text'])\n    return act()", "1", "''"),
        (TOOL, f"def a(): return None\ndef load():\n    $\n{RUN}return a()", "pass", "global a; a = library.a"),
        (TOOL, f"def run(args, raw=$, **kwargs):\n    {FLAGGED}", "True", "False"),
        (TOOL, "def run(args, raw=$, **kwargs):\n    return 'a' if not raw else {}", "True", "False"),
        (TOOL, f"def a(args, raw, **kwargs):\n    {FLAGGED}\nrun = functools.partial(a, raw=$)", "True", "False"),
        (TOOL, f"{RUN}if kwargs.get('$'):\n        return []\n    return 'a'", "task_id", "raw"),
        (TOOL, f"def a():\n    b = a()\n    return b.c()\n{RUN}return a().d() or $", "1", "''"),
        (
            TOOL,
            "class A:\n    ready = False\n    def run(self, args, **kwargs):\n"
            "        if not self.ready:\n            return ''\n        return $\nrun = A().run",
            "{}",
            "'a'",
        ),
        (TOOL, f"notes = $\n{RUN}return notes", "[]", "''"),
        (
            TOOL,
            "class Api:\n    def split(self): return $\n_api = None\n"
            "def api():\n    global _api\n    if _api is None:\n        _api = Api()\n    return _api\n"
            f"{RUN}client = api()\n    return client.split()",
            "{}",
            "''",
        ),
        (ASYNC_TOOL, f"def work(): return $\nasync {RUN}return await asyncio.to_thread(work)", "[]", "''"),
        (
            ASYNC_TOOL,
            f"async def a():\n    if os.sep: return 'a'\n    return None\nasync {RUN}hit = await a()\n    return $",
            "hit",
            "hit or 'b'",
        ),
    ],
    "handler-without-kwargs": [
        (
            TOOL,
            "class A:\n    def run(self, args$): return ''\n"
            "class B(A):\n    def run(self, *a, **k): return super().run(*a, **k)\nrun = B().run",
            "",
            ", **more",
        ),
        (
            TOOL,
            "def a(args$): return ''\ndef run(*given, **named):\n    logging.info('%s', named)\n"
            "    return a(*given, **named)",
            "",
            ", **more",
        ),
    ],
    "wrong-handler-parameters": [
        (TOOL, "def a(args, context): return ''\nrun = lambda args, **kwargs: a(args$)", "", ", kwargs"),
        (TOOL, f"{RUN}return args$", ".text", "['text']"),
        (TOOL, f"{RUN}$\n    return json.loads(args)['text']", "pass", "if not isinstance(args, str): return ''"),
        (TOOL, f"{RUN}return kwargs['$']", "ctx", "task_id"),
        (
            TOOL,
            f"{RUN}try:\n        name = kwargs['ctx']\n    except Exception:\n        $\n    return name",
            "return 'error'",
            "name = ''",
        ),
    ],
    "argument-not-in-schema": [
        (TOOL, f"KEY = '$'\n{RUN}return args[KEY]", "txt", "text"),
        (TOOL, f"def find(text, limit): return text\n{RUN}return find(**args$)", "", ", limit=3"),
        (TOOL, f"class Keys:\n    TEXT = 'text'\n{RUN}return $args.get('txt')", "", "args.get(Keys.TEXT) or "),
        (TOOL, f"def need(given, key):\n    return given[key]\n{RUN}return need(args, '$')", "txt", "text"),
        (TOOL, f"def get(a, k):\n    return a.get(k)$\n{RUN}return get(args, 'token')", "", " or os.getenv(k)"),
        (TOOL, f"{RUN}$(args)\n    return args['mode']", "logging.info", "library.fill"),
        (
            TOOL,
            "def a(name, args):\n    if name == '$':\n        return str(args['depth'])\n    return ''\n"
            f"{RUN}return a('do', args)",
            "do",
            "other",
        ),
    ],
    "unknown-payload-key": [
        (GUARD, "KEY = '$'\ndef run(**kwargs):\n    print(kwargs.get(KEY))", "tool_input", "args"),
    ],
    "ignored-callback-result": [
        (GUARD, f"{VERDICT}{RUN}return say('$') if args else say('allow', '')", "deny", "block"),
        (GUARD, f"{VERDICT}{RUN}return say('block', why='$')", "", "No."),
        (GUARD, f"{RUN}word = '$'\n    return {{'action': word, 'message': 'No.'}}", "deny", "block"),
        (GUARD, f"{RUN}return {{'action': '$' if args else 'log', 'message': 'No.'}}", "deny", "block"),
        (GUARD, f"KEY = '$'\n{RUN}return {{KEY: 'block', 'message': 'No.'}}", "decision", "action"),
        (
            GUARD,
            f"class A(enum.Enum):\n    NO = '$'\n{RUN}return dict(action=A.NO.value, message='a')",
            "deny",
            "block",
        ),
        (GUARD, f"KEY = 'action'\n{RUN}said = {{KEY: 'block'}}\n    $\n    return said", "pass", "said.update(args)"),
        (GUARD, f"{RUN}return $", "{**args, 'safe': True}", "{'action': 'modify', 'args': {**args, 'safe': True}}"),
        (
            GUARD,
            f"def judge(): return {{'block': True}}\n{RUN}said = judge()\n    if said:\n        $\n    return said",
            "logging.info('%s', said)",
            "said.update(action='block', message='No.')",
        ),
    ],
}


@pytest.mark.parametrize(("rule", "twin"), [(rule, twin) for rule, twins in TWINS.items() for twin in twins])
def test_only_the_faulty_twin_is_reported(rule, twin):
    call, code, faulty, correct = twin
    assert rules(call, code.replace("$", faulty)) == [rule]
    assert rules(call, code.replace("$", correct)) == []


def test_a_helper_that_also_allows_is_not_made_to_block_everything():
    with written(plugin(GUARD, f"{VERDICT}{RUN}return say('deny') if args else say('allow')")) as (root, _):
        ((fix,),) = [finding.fixes for finding in report(root).findings]
        (text,) = apply_edits(fix.edits).values()
    assert f"{VERDICT}{RUN}return say('block') if args else say('allow')" in text


def test_typing_global_into_another_function_is_noticed():
    code = f"def a(): return None\ndef load():\n    pass\n{RUN}return a()"
    with written(plugin(TOOL, code)) as (root, _):
        files = Files()
        before = report(root, files).analysis
        files.open(root / "__init__.py", plugin(TOOL, code.replace("pass", "global a")))
        assert not before.evaluator.holds_for(before.plugin, before.contract, before.target.version)
