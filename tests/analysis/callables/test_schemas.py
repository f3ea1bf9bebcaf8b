from hermes_plugin_lsp.analysis.callables.schemas import NotJson, plain, site_at
from support.plugins import report, written

PLUGIN = """
    import os

    from .parts import TEXT

    SCHEMA = {
        "description": os.environ["ABOUT"],
        "parameters": {"properties": {**os.extra(), "text": TEXT}, "required": ("text",), "enum": {1}},
    }

    def register(ctx):
        ctx.register_tool("echo", "demo", SCHEMA, print)
    --- parts.py
    TEXT = {"type": "string"}
"""


def test_a_schema_is_plain_data_with_a_way_back_to_the_code():
    with written(PLUGIN) as (root, _):
        schema = report(root).analysis.registered("tool")[0].value("schema")
        assert plain(schema) == {
            "description": ...,
            "parameters": {
                "properties": {"text": {"type": "string"}, ...: ...},
                "required": ["text"],
                "enum": NotJson("a set"),
            },
        }
        span = site_at(schema, ["parameters", "properties", "text", "type"]).span
        assert (span.path.name, span.text) == ("parts.py", '"string"')
        assert site_at(schema, ["parameters", "required"], key=True).span.text == '"required"'
        assert site_at(schema, ["parameters", "required", 7]).span.text == '"text",'


def test_a_schema_that_holds_itself_ends():
    text = """
        def register(ctx):
            schema = {"description": "Loop."}
            schema["parameters"] = {"properties": {"a": schema, "b": schema}}
            ctx.register_tool("loop", "demo", schema, print)
    """
    with written(text) as (root, _):
        assert plain(report(root).analysis.registered("tool")[0].value("schema"))["description"] == "Loop."
