import json
import random
import subprocess
import sys
from pathlib import Path

from jsonschema import Draft7Validator

from hermes_plugin_lsp.analysis.contract import Contract
from hermes_plugin_lsp.analysis.manifest.schema import manifest_schema, plainly_valid

SCHEMA = manifest_schema(Contract.builtin())


def test_the_published_schema_is_current_and_valid():
    published = json.loads((Path(__file__).parents[3] / "editors" / "plugin.schema.json").read_text())
    assert published == SCHEMA, "run: python -m hermes_plugin_lsp.runtime.survey"
    Draft7Validator.check_schema(published)


def test_the_shortcut_never_passes_what_jsonschema_refuses():
    choose = random.Random(0).choice

    def value(depth):
        if depth and choose([True, True, False]):
            keys = [choose(["name", "id", "type", "required", "other"]) for _ in range(choose(range(3)))]
            return choose([[value(depth - 1) for _ in keys], {key: value(depth - 1) for key in keys}])
        return choose([None, True, 0, 2, 1.5, "", "1", "TOKEN", "token", "str", "backend", "tools.override"])

    passed = 0
    for schema in SCHEMA["properties"].values():
        for data in (value(2) for _ in range(200)):
            if plainly_valid(data, schema):
                passed += 1
                assert Draft7Validator(schema).is_valid(data), (schema, data)
    assert passed > 1000


def test_a_correct_manifest_does_not_import_jsonschema():
    program = """
import pathlib, sys
from hermes_plugin_lsp.analysis import contract, manifest, text
from hermes_plugin_lsp.analysis.manifest.schema import violations
source = "{name: a, kind: backend, requires_env: [A, {name: B}], config_schema: {c: {type: int}}, provides_hooks: [d]}"
read = manifest.read_manifest(text.Document(pathlib.Path(), source))
print(violations(read, contract.Contract.builtin()), "jsonschema" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[] False\n"
