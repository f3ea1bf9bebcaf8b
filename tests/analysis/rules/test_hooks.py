from textwrap import dedent

import pytest

from hermes_plugin_lsp.analysis.rules import hooks
from support.plugins import assert_fixes_sound, check, written

RULES = {rule.name for rule in hooks.RULES}
MIDDLEWARE = ("tool_request", "tool_execution", "llm_request", "llm_execution")


def plugin(names, code):
    """`code`, whose `run` is registered under each of the names."""
    calls = [f'ctx.register_{"middleware" if name in MIDDLEWARE else "hook"}("{name}", run)' for name in names.split()]
    return f"import functools\n{dedent(code)}\ndef register(ctx):\n    {'; '.join(calls)}\n"


def returning(answer, mark=""):
    carets = f"#          {'^' * len(answer)} ignored-callback-result{mark}\n" if mark else ""
    return f"def run(**kwargs):\n    return {answer}\n{carets}"


FAULTY = {
    "an observer that returns the result rewritten": (
        "post_tool_call",
        """
        def run(result, **kwargs):
            return result.replace("secret", "")
            #      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^ ignored-callback-result: transform_tool_result
        """,
    ),
    "a guard that raises an exception of its own": (
        "pre_tool_call",
        """
        class Denied(RuntimeError): ...
        def run(tool_name, **kwargs):
            if tool_name == "terminal": raise Denied
            #                                 ^^^^^^ raise-does-not-block (warning)
            return {"action": "allow"}
        """,
    ),
    "a key that a parameter has taken": (
        "pre_tool_call",
        """
        def run(tool_name, args=None, **kwargs):
            args = kwargs.get("args") or {}
            #                 ^^^^^^ unknown-payload-key (warning): Use the parameter
            print(args, kwargs["tool_name"])
            #                  ^^^^^^^^^^^ unknown-payload-key (warning): KeyError
        """,
    ),
    "an option that no answer depends on": (
        "pre_tool_call",
        """
        def run(tool_name, **kwargs):
            platform = kwargs.get("platform")
            #                     ^^^^^^^^^^ unknown-payload-key (info)
            if tool_name == "terminal":
                return {"action": "block", "message": f"No shell."}
            if platform == "qq":
                return {"action": "block", "message": "Not here."}
        """,
    ),
    "a key without which the guard gives up": (
        "pre_tool_call",
        """
        def run(tool_name, **kwargs):
            platform = kwargs.get("platform", "")
            #                     ^^^^^^^^^^ unknown-payload-key (warning)
            public = platform.startswith("q")
            if not public:
                return None
            if tool_name == "terminal":
                return {"action": "block", "message": "No shell."}
            return {"action": "allow"}
        """,
    ),
    "a bound method": (
        "post_llm_call",
        """
        class Log:
            def run(self, response, **kwargs):
            #             ^^^^^^^^ unknown-callback-parameter (error): Did you mean 'assistant_response'
                print(f"{response}", response.response, dict(response=1))
        run = Log().run
        """,
    ),
    "a parameter of another hook": (
        "pre_tool_call post_tool_call",
        """
        def run(result, **kwargs): print(result)
        #       ^^^^^^ unknown-callback-parameter: will not block
        """,
    ),
    "a positional-only parameter": (
        "pre_tool_call",
        """
        def run(tool_name, /, **kwargs): print(tool_name)
        #       ^^^^^^^^^ unknown-callback-parameter: positional-only
        """,
    ),
    "a parameter that only some callers pass": (
        "on_session_end",
        """
        run = lambda reason, **kwargs: None
        #            ^^^^^^ unknown-callback-parameter (warning)
        """,
    ),
    "an optional parameter that is never passed": (
        "pre_tool_call",
        """
        def run(tool_name="", params=None, **kwargs):
        #                     ^^^^^^ unknown-callback-parameter (warning): always has its default
            print(params or {})
        """,
    ),
    "a key in a helper": (
        "pre_llm_call",
        """
        def text_of(payload):
            return payload["prompt"]
            #              ^^^^^^^^ unknown-payload-key: KeyError
        def run(**kwargs):
            print(text_of(kwargs))
        """,
    ),
    "keys that an observer asks for": (
        "post_llm_call",
        """
        def run(**kwargs):
            print(kwargs.get("duration_ms"), kwargs.get("colour"))
            #                ^^^^^^^^^^^^^ unknown-payload-key (warning)
            #                                           ^^^^^^^^ unknown-payload-key (info)
        """,
    ),
    "a guard that looks for a tool's argument among the keywords": (
        "pre_tool_call",
        """
        def run(**kwargs):
            if kwargs.get("path", "").endswith(".env"):
            #             ^^^^^^ unknown-payload-key (warning)
                return {"action": "block", "message": "No."}
        """,
    ),
    "no kwargs on a narrowed hook": (
        "pre_tool_call",
        """
        def run(tool_name): ...
        #   ^^^ callback-without-kwargs (warning): doctor
        """,
    ),
    "no kwargs on a queued hook": (
        "post_llm_call on_stream_end",
        """
        def run(model): ...
        #   ^^^ callback-without-kwargs (error)
        """,
    ),
    "no kwargs behind a wrapper that hides it": (
        "pre_tool_call",
        """
        def guard(tool_name): ...
        #   ^^^^^ callback-without-kwargs (error)
        run = lambda **kwargs: guard(**kwargs)
        """,
    ),
    "no kwargs in middleware": (
        "tool_execution",
        """
        def run(args, next_call): return next_call(args)
        #   ^^^ callback-without-kwargs (error)
        """,
    ),
    "a coroutine from a lambda": (
        "on_session_start",
        """
        async def start(): await functools.go()
        #         ^^^^^ async-callback (error)
        run = lambda **kwargs: start()
        """,
    ),
    "middleware that drops the result": (
        "llm_execution",
        """
        def run(request, next_call, **kwargs):
        #   ^^^ ignored-callback-result: next_call
            next_call(request)
        """,
    ),
    "a wrong answer from a helper": (
        "pre_tool_call",
        """
        def deny(why):
            return {"decision": "deny", "reason": why}
        def run(args, **kwargs):
            return deny("No.") if args else None
            #      ^^^^^^^^^^^ ignored-callback-result
        """,
    ),
    "a wrong action from a constant": (
        "pre_tool_call",
        """
        DENY = "deny"
        def run(**kwargs):
            return {"action": DENY, "message": "No."}
            #      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ ignored-callback-result: action 'deny'
        """,
    ),
    "a wrong answer that is built up": (
        "pre_llm_call",
        """
        def run(**kwargs):
            answer = {}
            answer["system"] = "Be brief."
            return answer
            #      ^^^^^^ ignored-callback-result
        """,
    ),
    "a wrong key whose value is converted afterwards": (
        "pre_tool_call",
        """
        def run(**kwargs):
            given = kwargs.get("tool_input") or {}
            #                  ^^^^^^^^^^^^ unknown-payload-key (warning): Did you mean 'args'
            if isinstance(given, str):
                given = functools.parse(given)
            print(given)
        """,
    ),
    "options of the plugin's own beside a real key": (
        "pre_llm_call",
        """
        def run(user_message, **kwargs):
            folder = kwargs.get("notes_folder")
            #                   ^^^^^^^^^^^^^^ unknown-payload-key (info)
            origin = kwargs.get("source") or "chat"
            #                   ^^^^^^^^ unknown-payload-key (info)
            return f"{user_message}{folder}{origin}"
        """,
    ),
    "a tool's argument looked for among the keywords": (
        "pre_tool_call",
        """
        def run(tool_name, **kwargs):
            if tool_name == "web_extract" and kwargs.get("urls"):
                #                                        ^^^^^^ unknown-payload-key (warning)
                return {"action": "block", "message": "No."}
        """,
    ),
    "a list that is filled later": (
        "pre_tool_call",
        """
        def run(**kwargs):
            answers = []
            answers.append({"action": "block", "message": "No."})
            return answers
            #      ^^^^^^^ ignored-callback-result
        """,
    ),
}

CORRECT = {
    "a label that is read only where it is passed": (
        "on_session_start",
        """
        def run(**kwargs):
            if "turn_id" in kwargs:
                print(kwargs["turn_id"])
            try:
                print(kwargs["task_id"])
            except KeyError:
                pass
        """,
    ),
    "a needless fallback for a parameter": (
        "pre_tool_call",
        """
        def run(tool_name="", args=None, **kwargs):
            if args is None:
                args = kwargs.get("args")
            print(tool_name or kwargs.get("tool_name"), args)
        """,
    ),
    "exceptions that are caught, report a bug or are not Hermes's to catch": (
        "pre_tool_call",
        """
        class Stop(BaseException): ...
        def run(tool_name, **kwargs):
            if not isinstance(tool_name, str): raise TypeError(tool_name)
            if tool_name == "halt": raise Stop()
            try:
                raise ValueError(tool_name)
            except ValueError as error:
                raise RuntimeError(tool_name) from error
        """,
    ),
    "a wrapper that turns an exception into a block": (
        "pre_tool_call",
        """
        def check(tool_name, **kwargs): raise PermissionError(tool_name)
        def run(**kwargs):
            try:
                return check(**kwargs)
            except PermissionError:
                return {"action": "block", "message": "No."}
        """,
    ),
    "spellings for several hosts, with ours in a table": (
        "post_llm_call",
        """
        def run(**kwargs):
            if text := kwargs.get("transcript") or kwargs.get("text"):
                print(text)
            print([kwargs.get(key) for key in ("user_message", "question")])
        """,
    ),
    "shared by several hooks": (
        "pre_tool_call pre_llm_call post_tool_call",
        """
        def run(result=None, **kwargs):
            if kwargs.get("user_message"):
                return {"context": "Hello"}
            if kwargs.get("tool_name") and not result:
                return {"action": "block", "message": "No."}
        """,
    ),
    "shared with a hook that is not known": ("pre_tool_call on_later", 'run = lambda **kwargs: kwargs.get("later")'),
    "fallback spellings": (
        "pre_tool_call",
        """
        def run(tool_name="", args=None, params=None, **kwargs):
            name = tool_name or kwargs.get("name")
            given = args if args is not None else params
            session = kwargs.get("session") or kwargs.get("session_id")
            task = kwargs.get("task")
            if task is None:
                task = kwargs.get("task_id")
            print(name, given, session, task)
        """,
    ),
    "keywords that the plugin passes": (
        "on_session_start",
        """
        def record(store, limit=5, unused=None, **kwargs):
            print(store, limit, kwargs["event"], kwargs["level"])
        bound = functools.partial(record, [], level=1)
        run = lambda **kwargs: bound(event="start", **kwargs)
        """,
    ),
    "a second spelling that is handed on with the real one": (
        "transform_tool_result",
        """
        def run(result, args=None, arguments=None, **kwargs):
            kwargs.pop("internal", None)
            return functools.shorten(result, args=args, arguments=arguments)
        """,
    ),
    "a label that an observer asks every hook for": (
        "on_session_finalize",
        'run = lambda **kw: print(kw.get("turn_id"))',
    ),
    "a keyword that the plugin's own call passes": (
        "pre_llm_call",
        """
        def run(preview=None, **kwargs):
            return f"{preview}{kwargs.get('width')}"
        def command(text):
            return run(preview=text, width=80)
        """,
    ),
    "a wrapper that picks the keywords": (
        "pre_tool_call",
        """
        def guard(name): ...
        run = lambda **kwargs: guard(kwargs["tool_name"])
        """,
    ),
    "a coroutine that is run": (
        "on_session_start",
        """
        import asyncio
        async def start(): ...
        run = lambda **kwargs: asyncio.run(start())
        """,
    ),
    "an observer that passes on a helper's value": (
        "post_tool_call",
        """
        def record(name):
            return {"ok": True, "message": "Saved."}
        run = lambda tool_name, **kwargs: record(tool_name)
        """,
    ),
}


@pytest.mark.parametrize(("names", "code"), FAULTY.values(), ids=FAULTY)
def test_faults_are_found_and_their_fixes_are_sound(names, code):
    assert check(plugin(names, code), only=RULES)
    with written(plugin(names, code)) as (root, _):
        assert_fixes_sound(root, RULES)


@pytest.mark.parametrize(("names", "code"), CORRECT.values(), ids=CORRECT)
def test_correct_callbacks_that_look_faulty(names, code):
    assert not check(plugin(names, code), only=RULES)


@pytest.mark.parametrize(
    ("hook", "answer"),
    [
        ("pre_tool_call", '{"action": "block"}'),
        ("pre_tool_call", '{"action": "block", "message": ""}'),
        ("pre_tool_call", '{"action": "block", "reason": kwargs["tool_name"]}'),
        ("pre_tool_call", '{"action": "deny", "message": "No."}'),
        ("pre_tool_call", 'dict(allow=False, reason="No.")'),
        ("pre_tool_call", '{"args": kwargs["args"]}'),
        ("pre_tool_call", '"Not allowed."'),
        ("pre_tool_call", "False"),
        ("pre_llm_call", '{"system_prompt": "Be brief."}'),
        ("pre_llm_call", '["Be brief."]'),
        ("pre_llm_call", '{"action": "block", "message": "No."}'),
        ("transform_tool_result", '{"result": "Redacted."}'),
        ("pre_gateway_dispatch", '{"action": "drop"}'),
        ("pre_gateway_dispatch", '{"action": "rewrite", "message": "Hello"}'),
        ("pre_verify", '{"action": "continue"}'),
        ("post_tool_call", '{"action": "block", "message": "Too late."}'),
        ("post_llm_call", '"Another reply."'),
        ("on_session_start", '{"context": "Be brief."}'),
        ("tool_request", '{"arguments": kwargs["args"]}'),
    ],
)
def test_ignored_answers(hook, answer):
    text = plugin(hook, returning(answer, " (warning)"))
    assert check(text, only=RULES)
    with written(text) as (root, _):
        assert_fixes_sound(root, RULES)


@pytest.mark.parametrize(
    ("hook", "answer"),
    [
        ("pre_tool_call", '{"action": "allow"}'),
        ("pre_tool_call", '{"block": False}'),
        ("pre_tool_call", "{}"),
        ("pre_tool_call", "[]"),
        ("pre_tool_call", "True"),
        ("pre_tool_call", '{"action": "approve"}'),
        ("pre_tool_call", '{"action": functools.decide(), "message": "No."}'),
        ("pre_tool_call", '{"action": "block", **functools.more()}'),
        ("pre_tool_call", '{"action": "block", "message": f"No {kwargs}", "reason": 1}'),
        ("pre_llm_call", '{"context": ""}'),
        ("pre_llm_call", '{"context": "Be brief.", "source": "me"}'),
        ("pre_llm_call", '"Be brief."'),
        ("pre_verify", '{"action": "block", "reason": "Run the tests."}'),
        ("pre_transcription", '{"language": "de"}'),
        ("transform_llm_output", 'f"{kwargs}"'),
        ("post_tool_call", '{"status": "ok"}'),
        ("tool_execution", '{"any": "thing"}'),
    ],
)
def test_answers_that_count_or_ask_for_nothing(hook, answer):
    assert not check(plugin(hook, returning(answer)), only=RULES)


def test_findings_follow_the_target():
    modify = returning('{"action": "modify", "args": kwargs["args"]}', ": on Hermes 0.19.0")
    assert check(plugin("pre_tool_call", modify), hermes="0.19.0", only=RULES)
    awaited = "async def run(**kwargs): ...\n"
    assert not check(plugin("pre_llm_call", awaited), hermes="0.22.0", only=RULES)
    assert check(plugin("pre_llm_call", awaited + "#         ^^^ async-callback (error)"), hermes=None, only=RULES)
    assert check(plugin("llm_request", awaited + "#         ^^^ async-callback (warning)"), hermes="0.22.0", only=RULES)


def test_a_hermes_that_blocks_on_an_exception():
    assert not check(plugin("pre_tool_call", "def run(**kwargs): raise PermissionError"), hermes="0.23.1", only=RULES)
