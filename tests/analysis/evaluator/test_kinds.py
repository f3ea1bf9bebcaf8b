"""Everything that goes through `ctx` is recorded, at the place where its name is written."""

from support.plugins import report, written


def registrations(text):
    with written(text) as (root, _):
        return [
            (found.kind, found.name, found.name_site.span.path.name, found.name_site.span.text, found.served)
            for found in report(root).analysis.evaluation.registrations
        ]


def test_commands_skills_and_platforms():
    found = registrations("""
        from pathlib import Path
        def register(ctx):
            ctx.register_command("ping", print)
            ctx.register_cli_command(name="pong", help="", setup_fn=print)
            ctx.register_platform("chat", "Chat", print, print)
            for skill in sorted((Path(__file__).parent / "skills").glob("*/SKILL.md")):
                ctx.register_skill(skill.parent.name, skill)
        --- skills/howto/SKILL.md
        Text.
    """)
    expected = [("command", "ping"), ("cli_command", "pong"), ("platform", "chat"), ("skill", "howto")]
    assert [row[:2] for row in found] == expected


def test_a_name_points_at_its_table_row():
    assert registrations("""
        from .table import ROWS
        def register(ctx):
            for name, handler in ROWS:
                ctx.register_hook(name, handler)
        --- table.py
        ROWS = [
            ("🙂", None)[1:] and ('pre_llm_call', print),
        ]
    """) == [("hook", "pre_llm_call", "table.py", "'pre_llm_call'", False)]


def test_a_provider_and_the_tools_that_it_serves_once_it_is_ready():
    found = registrations("""
        from agent.memory_provider import MemoryProvider
        class Notes(MemoryProvider):
            def __init__(self):
                self.ready = False
            @property
            def name(self):
                return "notes"
            def get_tool_schemas(self):
                return [{"name": "recall"}] if self.ready else []
        def register(ctx):
            ctx.register_memory_provider(Notes())
    """)
    assert [(kind, name, served) for kind, name, *_, served in found] == [
        ("memory_provider", "notes", False),
        ("tool", "recall", True),
    ]


def test_a_model_provider_registers_on_import():
    found = registrations("""
        from providers import register_provider
        from providers.base import ProviderProfile
        class Custom(ProviderProfile): ...
        register_provider(ProviderProfile(name="plain"))
        register_provider(Custom(name="custom"))
    """)
    assert [row[:2] for row in found] == [("model_provider", "plain"), ("model_provider", "custom")]


def test_uses_of_ctx_after_register_has_returned():
    text = """
        class Client:
            def __init__(self, ctx):
                self._ctx = ctx
            def ask(self):
                return self._ctx.in_method
        def helper(args, host):
            return host.in_helper, args.wrong
        def bound(host, args):
            return host.in_partial, args.wrong
        def register(ctx):
            from functools import partial
            ctx.register_command("a", lambda args: helper(args, ctx))
            ctx.register_command("b", partial(bound, ctx))
            def handler(args):
                return ctx.in_closure, ctx.asked_for
            def shadowed(ctx):
                return ctx.wrong
            def rebound():
                ctx = object()
                return ctx.wrong
            getattr(ctx, "asked_for", None)
            ctx.on_unload(lambda: ctx.in_lambda)
            ctx.on_unload(lambda ctx: ctx.wrong)
            ctx.on_unload(Client(ctx).ask)
    """
    with written(text) as (root, _):
        late = {use.member: use.guarded for use in report(root).analysis.evaluation.uses if use.deferred}
    assert late.pop("asked_for")
    assert late == dict.fromkeys(["in_closure", "in_lambda", "in_method", "in_helper", "in_partial"], False)


def test_no_name_is_guessed_from_the_ways_to_tidy_a_setting():
    found = registrations("""
        import os
        def register(ctx):
            prefix = os.environ.get("PREFIX") or "web_"
            ctx.register_tool(("" if prefix == "none" else prefix) + "fetch")
    """)
    assert [name for _, name, *_ in found] == [None]


def test_a_keyword_that_may_not_be_passed_is_not_held_against_the_call():
    text = """
        import os
        def add(ctx, **options):
            ctx.register_hook("pre_llm_call", print, **options)
        def register(ctx):
            extra = {}
            if CONDITION:
                extra["priority"] = 1
            add(ctx, **extra)
    """
    for condition, expected in [("os.environ.get('FORK')", []), ("True", ["priority"])]:
        with written(text.replace("CONDITION", condition)) as (root, _):
            assert [*report(root).analysis.evaluation.uses[0].keywords] == expected


def test_a_turn_that_is_skipped_leaves_no_row_for_the_next():
    found = registrations("""
        def register(ctx):
            for row in [{"name": "a"}, {"name": "b"}, {"name": "c"}]:
                try:
                    name = row["name"]
                except KeyError:
                    continue
                ctx.register_tool(name)
    """)
    assert [name for _, name, *_ in found] == ["a", "b", "c"]
