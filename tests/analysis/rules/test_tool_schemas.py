import random
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from jsonschema import Draft202012Validator

from hermes_plugin_lsp.analysis.rules import tools
from hermes_plugin_lsp.analysis.rules.tools.validity import KEYWORDS, review
from support.plugins import assert_fixes_sound, check, check_fix, report, written
from support.values import from_plain

RULES = {rule.name for rule in tools.RULES}


def plugin(code):
    register = 'def register(ctx):\n    ctx.register_tool("do", "demo", SCHEMA, lambda args, **kwargs: "")\n'
    return f"import os\n{dedent(code)}\n{register}"


FAULTY = {
    "a bad type beside unknown parts": """
        SCHEMA = {"description": os.about(), "parameters": {**os.more(), "properties": {
            "a": os.schema(),
            "b": {"type": "array", "items": {"type": int}},
            #                                        ^^^ invalid-schema: cannot be sent as JSON
            "c": {"type": "strng", "enum": os.choices()},
            #             ^^^^^^^ invalid-schema: parameters.properties.c.type
            "d": {"type": "string", "required": True},
            #                                   ^^^^ invalid-schema
            "e": "The text to use",
            #    ^^^^^^^^^^^^^^^^^ invalid-schema
        }}}
    """,
    "a description that a comma made a tuple": """
        SCHEMA = {"description": ("Do it.",)}
        #                         ^^^^^^^^^ invalid-schema
    """,
    "not a dict": """
        SCHEMA = '{"description": "Do it."}'
    """,
    "a helper's envelope": """
        def schema(about):
            return {"type": "function", "function": {"description": about}}
            #                           ^^^^^^^^^^ wrapped-schema
        SCHEMA = schema("Do it.")
    """,
    "a nested required": """
        INNER = {"type": "object", "properties": {"a": {}}, "required": ["b"]}
        #                                                                ^^^ unknown-required-argument
        SCHEMA = {"description": "Do it.", "parameters": {"properties": {"inner": INNER}}}
    """,
    "required beside parameters": """
        SCHEMA = {"description": "Do it.", "parameters": {"properties": {"a": {}}}, "required": ["a"]}
        #                                                                           ^^^^^^^^^^ misplaced-parameters
    """,
    "a keyword of dict()": """
        SCHEMA = dict(description="Do it.", input_schema={"properties": {"a": {}}})
        #                                   ^^^^^^^^^^^^ misplaced-parameters
    """,
    "a blank description": """
        SCHEMA = {"description": " "}
        #                        ^^^ missing-tool-description
    """,
}

CORRECT = {
    "properties named like keywords": """
        SCHEMA = {"description": "Do it.", "parameters": {"type": "object", "properties": {
            "type": {"type": ["string", "null"]}, "required": {"type": "boolean"}, "function": "string",
        }, "required": ("type",)}}
    """,
    "both spellings": """
        PARAMETERS = {"type": "object", "properties": {"a": {}}}
        SCHEMA = {"description": "Do it.", "parameters": PARAMETERS, "inputSchema": PARAMETERS}
    """,
    "properties that are added later": """
        SCHEMA = {"parameters": {"type": "object", "properties": {}, "required": ["a", "b"]}}
        SCHEMA["description"] = "Do it."
        SCHEMA["parameters"]["properties"]["a"] = {}
        SCHEMA["parameters"]["properties"].update(os.more())
    """,
    "required in a branch": """
        SCHEMA = {"description": "Do it.", "parameters": {"properties": {"a": {}}, "anyOf": [{"required": ["a"]}]}}
    """,
    "an envelope that is taken off": """
        SCHEMA = {"type": "function", "function": {"description": "Do it."}}["function"]
    """,
    "an unknown schema": "SCHEMA = os.schema()",
}


@pytest.mark.parametrize("code", FAULTY.values(), ids=FAULTY)
def test_faults_are_found_and_their_fixes_are_sound(code):
    text = plugin(code) + ("" if "^" in code else "#" + " " * 35 + "^^^^^^ invalid-schema: not a dict")
    assert check(text, only=RULES)
    with written(text) as (root, _):
        assert_fixes_sound(root, RULES)


@pytest.mark.parametrize("code", CORRECT.values(), ids=CORRECT)
def test_correct_schemas_that_look_faulty(code):
    assert not check(plugin(code), only=RULES)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            """
            SCHEMA = {
                "type": "function",
                "function": {
                #<^^^^^^^^ wrapped-schema
                    "description": "Do it.",  # Shown to the model.
                },
            }
            """,
            """
            SCHEMA = {
                "description": "Do it.",  # Shown to the model.
            }
            """,
        ),
        (
            """
            SCHEMA = {
                'description': 'Do it.',
                'type': 'object',
                'properties': {
                #<^^^^^^^^^^ misplaced-parameters
                    'a': {},
                },
            }
            """,
            """
            SCHEMA = {
                'description': 'Do it.',
                'parameters': {
                    'type': 'object',
                    'properties': {
                        'a': {},
                    },
                },
            }
            """,
        ),
        (
            """
            SCHEMA = {"description": "Do.", "parameters": {"a": {"type": "string"}}}
            #                               ^^^^^^^^^^^^ misplaced-parameters
            """,
            """
            SCHEMA = {"description": "Do.", "parameters": {"type": "object", "properties": {"a": {"type": "string"}}}}
            """,
        ),
    ],
)
def test_fixes_keep_the_layout(before, after):
    check_fix(plugin(before), plugin(after), only=RULES)


@pytest.mark.parametrize(
    ("schema", "rule"), [("Input.model_json_schema()", "misplaced-parameters"), ("json.dumps({})", "invalid-schema")]
)
def test_a_schema_that_a_library_makes(schema, rule):
    text = f"""
        import json
        from models import Input
        def register(ctx):
            ctx.register_tool("do", "demo", {schema}, lambda args, **kwargs: "")
            #                               {"^" * len(schema)} {rule}
        """
    assert check(text, only=RULES)


def test_the_plain_tests_agree_with_jsonschema():
    rng, metaschema = random.Random(4), Draft202012Validator(Draft202012Validator.META_SCHEMA)
    values = [None, True, -1, 0, 1.5, "", "x", [], ["x"], ["x", "x"], [1], [{}], {}, {"a": {}}, {"a": 1}]
    outcomes = set()
    for _ in range(400):
        parameters = {rng.choice(sorted(KEYWORDS)): rng.choice(values)}
        valid = metaschema.is_valid(parameters)
        assert (not review(from_plain({"parameters": parameters}, None)).invalid) == valid, parameters
        outcomes.add(valid)
    assert outcomes == {True, False}


def test_an_ordinary_schema_needs_no_jsonschema():
    program = """
        import sys
        from hermes_plugin_lsp.analysis.rules.tools.validity import review
        from support.values import from_plain
        review(from_plain({"parameters": {"type": "object", "properties": {"a": {"minimum": 1}}}}, None))
        print("jsonschema" in sys.modules)
    """
    tests = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", dedent(program)], cwd=tests, text=True).strip() == "False"


def test_a_schema_from_a_file_is_judged_and_the_code_is_left_alone():
    code = """
        import json, pathlib
        SCHEMA = json.loads((pathlib.Path(__file__).parent / "schema.json").read_text())
    """
    schema = '--- schema.json\n{"description": "Do it.", "parameters": {"properties": {"a": {"type": "str"}}}}'
    with written(plugin(code) + schema) as (root, _):
        (finding,) = (found for found in report(root).findings if found.rule in RULES)
        assert (finding.rule, finding.fixes) == ("invalid-schema", ())


def test_passing_only_the_parameters_is_one_finding_at_the_call():
    text = """
        TEXT = {"type": "object", "properties": {"text": {"type": "string"}}}
        SCHEMAS = [{"name": name, "description": "Do it.", "parameters": TEXT} for name in ("a", "b")]
        def register(ctx):
            for schema in SCHEMAS:
                ctx.register_tool(schema["name"], "demo", schema["parameters"], lambda args, **kwargs: "")
                #                                         ^^^^^^^^^^^^^^^^^^^^ misplaced-parameters
    """
    check_fix(text, text.replace('schema["parameters"]', "schema"), safe=False)


def test_a_schema_that_is_filled_in_later_is_not_half_moved():
    (finding,) = check("""
        SCHEMA = {"description": "Do it.", "properties": {"text": {"type": "string"}}}
        #                                  ^^^^^^^^^^^^ misplaced-parameters
        SCHEMA["required"] = ["text"]
        def register(ctx):
            ctx.register_tool("do", "demo", SCHEMA, lambda args, **kwargs: "")
    """)
    assert not finding.fixes
