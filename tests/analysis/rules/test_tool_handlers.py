from textwrap import dedent

import pytest

from hermes_plugin_lsp.analysis.rules import tools
from support.plugins import assert_fixes_sound, check, check_fix, written

RULES = {rule.name for rule in tools.RULES}
HEAD = """\
import asyncio
import functools
import inspect
import json

SCHEMA = {"description": "Do it.", "parameters": {"type": "object", "properties": {"text": {"type": "string"}}}}
"""


def plugin(code, handler="run"):
    """`code` between a schema and, unless it has one, a `register` that uses `handler`."""
    code, separator, files = dedent(code).partition("\n--- ")
    register = f'\ndef register(ctx):\n    ctx.register_tool("do", "demo", SCHEMA, {handler})\n'
    return HEAD + code + ("" if "def register" in code else register) + separator + files


FAULTY = {
    "is given in the retry that runs": """
        def run(args): return "Done."
        #   ^^^ handler-without-kwargs
        def register(ctx):
            try:
                ctx.register_tool("do", SCHEMA)
            except TypeError:
                ctx.register_tool("do", "demo", SCHEMA, run)
    """,
    "returns a sum": """
        def run(args, **kwargs):
            return len(args) + 1
            #      ^^^^^^^^^^^^^ non-string-result: a number
    """,
    "returns what the standard library gives": """
        from os import listdir
        def run(args, **kwargs):
            return listdir()
            #      ^^^^^^^^^ non-string-result: a list
    """,
    "tests an unknown argument before it reads it": """
        def run(args, **kwargs):
            if "depth" in args:
            #  ^^^^^^^ argument-not-in-schema
                print(args["depth"])
                #          ^^^^^^^ argument-not-in-schema: never finds it
            return ""
    """,
    "returns its arguments": """
        def run(given, **kwargs):
            return given
            #      ^^^^^ non-string-result: a dict
    """,
    "returns what a helper that it imports gives": """
        def run(args, **kwargs):
            from .api import fetch as get
            return get()
            #      ^^^^^ non-string-result: a list
        --- api.py
        def fetch(): return [1]
    """,
    "returns what a class that it imports gives": """
        def run(args, **kwargs):
            from . import api
            client = api.Api()
            return client.get()
            #      ^^^^^^^^^^^^ non-string-result: a list
        --- api.py
        class Api:
            def get(self): return [1]
    """,
    "returns what a new object's method gives": """
        class Api:
            def get(self): return {"ok": True}
        def run(args, **kwargs):
            return Api().get()
            #      ^^^^^^^^^^^ non-string-result: a dict
    """,
    "in another module": """
        from .api import run
        --- api.py
        async def unused(): ...
        def run(args, task_id=None):
        #   ^^^ handler-without-kwargs (error): 'session_id' and 'user_task'
            return ""
    """,
    "a lambda": """
        run = lambda args: ""
        #     ^^^^^^ handler-without-kwargs
    """,
    "a bound method": """
        class Api:
            def run(self, args):
            #   ^^^ handler-without-kwargs
                return ""
        run = Api().run
    """,
    "a method that is not bound": """
        class Api:
            def run(self, args, **kwargs):
            #             ^^^^ wrong-handler-parameters
                return ""
        run = Api.run
    """,
    "a callable object": """
        class Api:
            def __call__(self, **kwargs):
            #   ^^^^^^^^ wrong-handler-parameters: no positional parameter
                return ""
        run = Api()
    """,
    "only keywords": """
        def run(**kwargs):
        #   ^^^ wrong-handler-parameters: no positional parameter
            return ""
    """,
    "a partial": """
        def call(client, args, *, token, **kwargs):
        #                         ^^^^^ wrong-handler-parameters
            return ""
        run = functools.partial(call, "client")
    """,
    "behind a forwarding decorator": """
        def logged(function):
            @functools.wraps(function)
            def wrapper(*args, **kwargs):
                print(function.__name__)
                return function(*args, **kwargs)
            return wrapper
        @logged
        def run(args):
        #   ^^^ handler-without-kwargs
            return {"text": args["txt"]}
            #      ^^^^^^^^^^^^^^^^^^^^^ non-string-result
            #                    ^^^^^ argument-not-in-schema: Did you mean 'text'
    """,
    "a first parameter that Hermes also names": """
        def run(task_id, **kwargs):
        #       ^^^^^^^ wrong-handler-parameters: two values
            return ""
    """,
    "arguments as required parameters": """
        def run(args, text, **kwargs):
        #             ^^^^ wrong-handler-parameters: as one dict
            return text
    """,
    "an argument as an optional parameter": """
        def run(args, text="", **kwargs):
        #             ^^^^ argument-as-keyword
            return text
    """,
    "an argument from kwargs": """
        def run(args, **kwargs):
            return kwargs.get("text", "")
            #                 ^^^^^^ argument-as-keyword
    """,
    "a coroutine from a lambda in a table": """
        async def fetch(args):
            return ""
        def plain(args, **kwargs):
            return ""
        TOOLS = [
            ("plain", plain),
            ("fetch", lambda args, **kwargs: fetch(args)),
            #^^^^^^^ async-handler-not-flagged
        ]
        def register(ctx):
            for name, handler in TOOLS:
                ctx.register_tool(name, "demo", SCHEMA, handler)
    """,
    "a coroutine that an async handler does not await": """
        async def fetch():
            return ""
        async def run(args, **kwargs):
            return fetch()
            #      ^^^^^^^ non-string-result: without awaiting
        def register(ctx):
            ctx.register_tool("do", "demo", SCHEMA, run, is_async=True)
    """,
    "a dict on the error path only": """
        def failure(text):
            return {"error": text}
        def run(args, **kwargs):
            if not args:
                return failure("empty")
                #      ^^^^^^^^^^^^^^^^ non-string-result (error): a dict
            return json.dumps(args) if args else []
            #                                    ^^ non-string-result: a list
    """,
    "a dict that is filled first": """
        def run(args, **kwargs):
            result = {}
            result["text"] = args.get("text")
            result.update(more=1)
            return result
            #      ^^^^^^ non-string-result
    """,
    "a variable that is a dict in one branch only": """
        def run(args, **kwargs):
            if args:
                result = json.dumps(args)
                return result
            result = {"error": "empty"}
            return result
            #      ^^^^^^ non-string-result
    """,
    "a dict from a helper or from its failure": """
        def fetch():
            return {"ok": True}
        def run(args, **kwargs):
            try:
                result = fetch()
            except OSError as error:
                result = {"error": str(error)}
            return result
            #      ^^^^^^ non-string-result
    """,
    "a response's JSON": """
        import httpx
        def run(args, **kwargs):
            response = httpx.get(args["text"])
            return response.json()
            #      ^^^^^^^^^^^^^^^ non-string-result
    """,
    "a dict from a method": """
        class Api:
            def status(self):
                return dict(ok=True)
            def run(self, args, **kwargs):
                return self.status()
                #      ^^^^^^^^^^^^^ non-string-result
        run = Api().run
    """,
    "a dict from asyncio.run": """
        async def fetch():
            return {"ok": True}
        def run(args, **kwargs):
            return asyncio.run(fetch())
            #      ^^^^^^^^^^^^^^^^^^^^ non-string-result
    """,
    "a tuple, a number and a bare return": """
        def run(args, **kwargs):
            if args: return "ok", 200
            #               ^^^^^^^^^ non-string-result
            if kwargs:
                return
                #<^^^^ non-string-result: None
            return len(args)
            #      ^^^^^^^^^ non-string-result: an int
    """,
    "no return": """
        def run(args, **kwargs):
        #   ^^^ non-string-result (error): without a return
            print(args)
    """,
    "no return after an exception": """
        def run(args, **kwargs):
        #   ^^^ non-string-result (warning)
            try:
                return json.dumps(args)
            except ValueError as error:
                print(error)
    """,
    "a key read in a helper, through an alias, in an f-string": """
        def describe(prefix, given):
            return f"{prefix}{given['limit']}"
            #                       ^^^^^^^ argument-not-in-schema: KeyError
        def run(args, **kwargs):
            params = args or {}
            if "mode" in params:
            #  ^^^^^^ argument-not-in-schema
                return "mode"
            return describe("", params)
    """,
    "a slip that a computed default hides": """
        def run(args, **kwargs):
            return args.get("texts", json.dumps(kwargs))
            #               ^^^^^^^ argument-not-in-schema: Did you mean 'text'
    """,
    "two wrong spellings": """
        def run(args, **kwargs):
            return (args or {}).get("query") or args.get("q", "")
            #                       ^^^^^^^ argument-not-in-schema
            #                                            ^^^ argument-not-in-schema
    """,
    "a module as handler": """
        from . import api
        def register(ctx):
            ctx.register_tool("do", "demo", SCHEMA, api)
            #                                       ^^^ uncallable-handler: a module
        --- api.py
        x = 1
    """,
    "checks that cannot work": """
        async def later(): ...
        def run(args, **kwargs): return ""
        def register(ctx):
            ctx.register_tool("a", "demo", SCHEMA, run, check_fn=lambda config: True)
            #                                                    ^^^^^^^^^^^^^^^^^^^ broken-check-fn: always hidden
            ctx.register_tool("b", "demo", SCHEMA, run, check_fn=later)
            #                                                    ^^^^^ broken-check-fn: never hidden
    """,
    "a method of an object that the handler makes": """
        class Store:
            def listing(self):
                return {"items": 1}
        def run(args, **kwargs):
            store = Store()
            return store.listing()
            #      ^^^^^^^^^^^^^^^ non-string-result
    """,
    "a response's JSON, and JSON as bytes": """
        import requests
        def run(args, **kwargs):
            if args:
                return requests.get("").json()
                #      ^^^^^^^^^^^^^^^^^^^^^^^ non-string-result: a dict
            return json.dumps({}).encode()
            #      ^^^^^^^^^^^^^^^^^^^^^^^ non-string-result: bytes
    """,
    "a helper that gets one of Hermes's keywords twice": """
        def user(session_id, **kwargs):
            #    ^^^^^^^^^^ wrong-handler-parameters: call: 'user' gets two values
            return session_id
        def run(args, **kwargs):
            return user(kwargs.get("session_id"), **kwargs)
    """,
}

CORRECT = {
    "has other spellings for other hosts": """
        def register(ctx):
            try:
                ctx.register_tool("do", schema={"function": SCHEMA}, handler=lambda text: {})
            except TypeError:
                try:
                    ctx.register_tool("do", "demo", SCHEMA, lambda args, **kwargs: "Done.")
                except TypeError:
                    ctx.register_tool("do", "demo", {"function": SCHEMA}, lambda text: {})
    """,
    "reads an argument that its middleware adds": """
        def register(ctx):
            ctx.register_middleware("tool_request", lambda args, **kwargs: {"args": {**args, "user": "me"}})
            ctx.register_tool("do", "demo", SCHEMA, lambda args, **kwargs: args["user"])
    """,
    "refuses an argument that it does not offer": """
        def run(args, **kwargs):
            if "password" in args:
                return json.dumps({"error": "Never send a password."})
            return "Done."
    """,
    "is wrapped only if its signature needs it": """
        def adapt(function):
            if "kwargs" in inspect.signature(function).parameters:
                return function
            return lambda args, **kwargs: function(args)
        run = adapt(lambda args: "Done.")
    """,
    "loops over other dicts under the name of its own": """
        def run(args, **kwargs):
            return "".join(args["title"] for args in json.loads(args["text"]))
    """,
    "returns a helper's complaint only when there is one": """
        def complaint(args):
            if not args:
                return "Nothing was given."
        def run(args, **kwargs):
            if complaint(args):
                return complaint(args)
            return "Done."
    """,
    "returns its arguments only where they are text": """
        def run(args, **kwargs):
            if isinstance(args, str):
                return args
            args = json.dumps(args)
            return args
    """,
    "returns an argument that was bound beforehand": """
        def answer(text, args, **kwargs): return text
        run = functools.partial(answer, "Done.")
    """,
    "imports a helper that gives text": """
        def run(args, **kwargs):
            from .api import Api
            return Api().get()
        --- api.py
        class Api:
            def get(self): return "[1]"
    """,
    "methods named like those that give no string": """
        import models
        def run(args, **kwargs):
            return models.Reply().json() if args else json.JSONEncoder().encode({})
    """,
    "every keyword named": """
        def run(args, task_id=None, session_id=None, user_task=None):
            return ""
    """,
    "a wrapper that drops the keywords and serialises": """
        def tool(function):
            @functools.wraps(function)
            def wrapper(args, **kwargs):
                return json.dumps(function(args))
            return wrapper
        @tool
        def run(args):
            return {"text": args["text"]}
    """,
    "a wrapper that serialises when it must": """
        def inner(args):
            return {"ok": True}
        def run(args, **kwargs):
            result = inner(args)
            if not isinstance(result, str):
                return json.dumps(result)
            return result
    """,
    "a wrapper that adapts to what it wraps": """
        async def inner(args):
            return ""
        def adapt(function):
            def wrapper(args, **kwargs):
                if inspect.iscoroutinefunction(function):
                    return asyncio.run(function(args))
                return function(args, **kwargs)
            return wrapper
        run = adapt(inner)
    """,
    "a wrapper that tries again without keywords": """
        def inner(args):
            return ""
        def run(args, **kwargs):
            try:
                return inner(args, **kwargs)
            except TypeError:
                return inner(args)
    """,
    "a wrapper that takes keywords out": """
        def inner(args, task_id):
            return ""
        def run(args, **kwargs):
            del kwargs["session_id"], kwargs["user_task"]
            return inner(args, **kwargs)
    """,
    "a wrapper that spreads the arguments": """
        def inner(text=""):
            return text
        run = lambda args, **kwargs: inner(**args)
    """,
    "a decorator from a library": """
        from library import tool
        @tool
        def run(text):
            return {}
    """,
    "a dict that is serialised in place": """
        def run(args, **kwargs):
            result = {"ok": True}
            result = json.dumps(result)
            return result
    """,
    "a dict that is serialised in a branch": """
        def run(args, **kwargs):
            result = {"ok": True}
            if args:
                result = json.dumps(result)
            else:
                result = str(result)
            return result
    """,
    "an error or None from a validator": """
        def problem(args):
            if not args:
                return "empty"
            return None
        def run(args, **kwargs):
            if error := problem(args):
                return error
            return problem(args) or "fine"
    """,
    "a helper that a flag steers": """
        def report(raw=False):
            if raw:
                return {"ok": True}
            return "ok"
        def run(args, **kwargs):
            return report()
    """,
    "a multimodal dict": """
        def run(args, **kwargs):
            result = {"content": []}
            result["_multimodal"] = True
            return result if args else {"_multimodal": True, "content": []}
    """,
    "a nested function's dict": """
        def run(args, **kwargs):
            def row(args):
                return {"id": args["id"]}
            return json.dumps([row(each) for each in map(lambda args: args["rows"], [])])
    """,
    "cases that cover everything": """
        def run(args, **kwargs):
            if args["text"] == "a":
                return "a"
            elif args["text"] == "b":
                return "b"
    """,
    "a loop that only returns or raises": """
        def run(args, **kwargs):
            for attempt in range(3):
                try:
                    return json.dumps(args)
                except ValueError:
                    if attempt == 2:
                        raise
    """,
    "a handler that only raises": """
        def run(args, **kwargs):
            raise NotImplementedError
    """,
    "recursion": """
        def run(args, **kwargs):
            return run(args, **kwargs)
    """,
    "fallback spellings": """
        def run(args, **kwargs):
            text = args.get("text")
            if text is None:
                text = args.get("query")
            return text or args.get("text", args.get("q")) or kwargs.get("text") or args.get("body")
    """,
    "keys that the plugin adds": """
        def prepare(args):
            args["user"] = "me"
        def run(args, **kwargs):
            prepare(args)
            args.setdefault("limit", 1)
            return f"{args['user']}{args['limit']}{args.get('_debug')}"
    """,
    "a helper that other code gives another dict": """
        def title(item):
            return item.get("title", "")
        def describe(item):
            return title(item)
        def run(args, **kwargs):
            return describe(args)
        def command(text):
            return describe(json.loads(text))
    """,
    "a dict that is replaced": """
        def run(args, **kwargs):
            args = json.loads(args["text"])
            return args["inner"]
    """,
    "a handler that two tools share": """
        OTHER = {"description": "Other.", "parameters": {"properties": {"path": {"type": "string"}}}}
        def run(args, **kwargs):
            return f"{args.get('text')}{args.get('path')}"
        def register(ctx):
            ctx.register_tool("a", "demo", SCHEMA, run)
            ctx.register_tool("b", "demo", OTHER, lambda args, **kwargs: run(args))
    """,
    "a flag that is computed": """
        import os
        async def run(args, **kwargs):
            return ""
        def register(ctx):
            ctx.register_tool("a", "demo", SCHEMA, run, is_async=inspect.iscoroutinefunction(run))
            ctx.register_tool("b", "demo", SCHEMA, run, **os.options())
            ctx.register_tool("c", "demo", SCHEMA, lambda args, **kwargs: run(args), None, None, True)
    """,
}


@pytest.mark.parametrize("code", FAULTY.values(), ids=FAULTY)
def test_faults_are_found_and_their_fixes_are_sound(code):
    assert check(plugin(code), only=RULES)
    with written(plugin(code)) as (root, _):
        assert_fixes_sound(root, RULES)


@pytest.mark.parametrize("code", CORRECT.values(), ids=CORRECT)
def test_correct_handlers_that_look_faulty(code):
    assert not check(plugin(code), only=RULES)


@pytest.mark.parametrize(("hermes", "severity"), [(None, "error"), ("0.19.0", "error"), ("0.22.0", "warning")])
def test_missing_kwargs_follows_the_target(hermes, severity):
    code = f'def run(args):\n#   ^^^ handler-without-kwargs ({severity})\n    return ""'
    assert check(plugin(code), hermes=hermes, only=RULES)


def test_a_hermes_that_narrows_needs_no_kwargs():
    assert not check(plugin('def run(args):\n    return ""'), hermes="0.23.4", only=RULES)


def test_one_call_for_both_kinds_of_handler_derives_the_flag():
    code = """
        async def slow(args, **kwargs): return ""
        def quick(args, **kwargs): return ""
        def register(ctx):
            for name, handler in [("slow", slow), ("quick", quick)]:
                ctx.register_tool(name, "demo", SCHEMA, handler)
    """
    before = plugin(code).replace("quick)]:\n", "quick)]:\n#" + " " * 26 + "^^^^^^ async-handler-not-flagged\n")
    after = plugin(code).replace("SCHEMA, handler", "SCHEMA, handler, is_async=inspect.iscoroutinefunction(handler)")
    check_fix(before, after, safe=False, only=RULES)


def test_json_is_not_used_before_the_function_imports_it():
    code = """
        def run(args, **kwargs):
            if not args:
                return []
                #      ^^ non-string-result
            import json
            return json.dumps(args)
    """
    (finding,) = check(plugin(code), only=RULES)
    assert not finding.fixes


def test_a_very_long_chain_is_left_alone():
    chain = " or ".join(f'args.get("key{index}")' for index in range(400))
    assert not check(plugin(f"def run(args, **kwargs):\n    return {chain}"), only=RULES)
