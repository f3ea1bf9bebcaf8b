from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from ...contract import Contract, Target
from ...findings import Finding, Related, Severity
from ...manifest import Manifest, edits
from ...text import Edit
from .base import CATALOG, ManifestRule, example


class WrappedConfigSchema(ManifestRule):
    """`config_schema` is written as a JSON Schema, with the settings under `properties`.

    Hermes wants each setting's name directly under `config_schema`. It checks none of the settings, and the catalog's
    validation fails the plugin. The fix moves them up, and marks those in a `required` list with `required: true`.
    """

    name = "wrapped-config-schema"
    severity = Severity.WARNING
    examples = (
        example(
            """
            config_schema:
            #<^^^^^^^^^^^ wrapped-config-schema
              type: object
              required: [limit]
              properties:
                limit:
                  type: integer
            """,
            """
            config_schema:
              limit:
                type: integer
                required: true
            """,
        ),
    )

    def inspect(self, manifest: Manifest, contract: Contract, target: Target) -> Iterable[Finding]:
        if is_wrapped(manifest):
            yield self.finding(
                manifest.key("config_schema"),
                "'config_schema' is a JSON Schema, not a mapping from each setting's name to its description, "
                f"so Hermes checks no setting and the plugin would fail {CATALOG}",
                related=[Related(manifest.key("config_schema", "properties"), "The settings belong one level up")],
                fixes=lambda: edits.offer("Move the settings out of 'properties'", _unwrap(manifest)),
            )


def is_wrapped(manifest: Manifest) -> bool:
    schema = manifest.data.get("config_schema")
    if not isinstance(schema, dict) or not isinstance(properties := schema.get("properties"), dict):
        return False
    # A setting that happens to be called `properties` has a type or a description, which are no mappings.
    nested = properties.keys() - {"default"} and all(isinstance(setting, dict) for setting in properties.values())
    return schema.get("type") == "object" or bool(nested)


def _unwrap(manifest: Manifest) -> list[Edit]:
    schema = manifest.data["config_schema"]
    required = schema["required"] if isinstance(schema.get("required"), list) else []
    marks = [
        partial(edits.set_value, route=("config_schema", name, "required"), value=True)
        for name, setting in schema["properties"].items()
        if name in required and isinstance(setting, dict)
    ]
    return edits.in_turn(manifest, [partial(edits.hoist, route=("config_schema", "properties")), *marks])
