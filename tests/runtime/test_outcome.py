"""Calling a tool and firing a hook."""

import pytest

from hermes_plugin_lsp.runtime.run import ToolCall

PLUGIN = """
    import asyncio, json, os

    def schema(**more):
        city = {"type": "string", **more}
        parameters = {"type": "object", "properties": {"city": city}, "required": ["city"]}
        return {"description": "Weather.", "parameters": parameters}

    def now(args, **kwargs):
        print("called")
        return json.dumps({"city": args["city"], "keywords": sorted(kwargs)})

    async def later(args, **kwargs):
        await asyncio.sleep(0)
        return str(1 / len(args["city"]))

    def guard(tool_name, args, **kwargs):
        print("fired")
        return {"action": "block", "message": f"no {tool_name}"}

    def register(ctx):
        ctx.register_tool("now", "weather", schema(), now)
        ctx.register_tool("later", "weather", schema(), later, is_async=True)
        ctx.register_tool("keyed", "weather", schema(), lambda args, **kwargs: os.environ["KEY"])
        ctx.register_tool("raw", "weather", schema(), lambda args, **kwargs: args)
        ctx.register_tool("picky", "weather", schema(pattern="^(a+)+$"), now)
        ctx.register_hook("pre_tool_call", guard)
        ctx.register_hook("pre_tool_call", lambda **kwargs: {"action": "block"})
        ctx.register_hook("pre_llm_call", lambda user_message: user_message)
        ctx.register_hook("pre_gateway_dispatch", lambda event, **kwargs: {"action": "rewrite", "text": event.text})
"""


def told(verdict):
    return verdict.outcome.ok, "\n".join(verdict.outcome.lines)


def test_nothing_is_called_unasked(stand_in):
    verdict = stand_in.run(PLUGIN)
    assert (verdict.outcome, verdict.run.output) == (None, "")


def test_a_tool_is_called_as_hermes_calls_it(host):
    assert told(host.run(PLUGIN, call=ToolCall("now", {"city": "Oslo"}))) == (
        True,
        'The model would receive:\n{"city": "Oslo", "keywords": ["session_id", "task_id", "user_task"]}'
        "\nPrinted during the run:\ncalled",
    )


@pytest.mark.parametrize(
    ("tool", "city", "words"),
    [("later", "", "ZeroDivisionError: division by zero, at __init__.py:14"), ("raw", "", "dict")],
)
def test_a_failing_tool_shows_the_error_that_the_model_gets(host, tool, city, words):
    ok, text = told(host.run(PLUGIN, call=ToolCall(tool, {"city": city})))
    assert not ok
    assert words in text
    assert '{"error": ' in text


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (ToolCall("now", {"city": 3}), "$.city: 3 is not of type 'string'"),
        (ToolCall("now", {}), "'city' is a required property"),
        (ToolCall("noww", {}), "Did you mean 'now'?"),
    ],
)
def test_a_wrong_call_is_not_made(stand_in, call, words):
    verdict = stand_in.run(PLUGIN, call=call)
    assert (verdict.outcome.ok, verdict.run.output) == (False, "")
    assert words in verdict.outcome.lines[0]


def test_a_schema_that_takes_for_ever_to_apply_stops_the_call(impatient):
    verdict = impatient.run(PLUGIN, call=ToolCall("picky", {"city": "a" * 99 + "b"}))
    assert (verdict.outcome.ok, verdict.run.output) == (False, "")
    assert "could not be applied" in verdict.outcome.lines[0]


def test_a_call_that_needs_a_secret_is_inconclusive(stand_in):
    verdict = stand_in.run(PLUGIN, call=ToolCall("keyed", {"city": ""}))
    assert (verdict.status, "KEY is not set" in told(verdict)[1]) == ("inconclusive", True)


def test_a_fired_hook_says_what_hermes_would_do(host):
    ok, text = told(host.run(PLUGIN, fire="pre_tool_call"))
    assert ok
    assert text.index("This answer blocks the call") < text.index("Hermes would ignore this answer")
    assert '"text": "hello"' in host.run(PLUGIN, fire="pre_gateway_dispatch").outcome.lines[1]


def test_a_narrow_callback_gets_what_its_hermes_sends(stand_in):
    assert [stand_in.run(PLUGIN, fire="pre_llm_call", version=old).outcome.ok for old in ("0.19.0", "0.20.2")] == [
        False,
        True,
    ]


def test_a_hook_without_a_callback_is_not_fired(stand_in):
    assert told(stand_in.run(PLUGIN, fire="post_tool_call")) == (
        False,
        "'post_tool_call' was not fired: the plugin registers no callback for it",
    )
