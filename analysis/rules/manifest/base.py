"""What the manifest rules share."""

from __future__ import annotations

from collections.abc import Iterable
from textwrap import dedent
from typing import TYPE_CHECKING

from ...contract import Contract, Target
from ...findings import Finding
from ...manifest import Manifest, Route
from ..rule import Example, Rule

if TYPE_CHECKING:
    from ...analysis import Analysis

CATALOG = "the catalog's validation"

_HEAD = 'name: example\nversion: "1.0.0"\ndescription: An example.\n'
_CODE = "def register(ctx):\n    pass\n"


class ManifestRule(Rule):
    """A rule that needs nothing but a readable manifest, and so runs once for each version of it."""

    def check(self, analysis: Analysis) -> Iterable[Finding]:
        manifest = analysis.manifest
        if manifest is None or manifest.error:
            return ()
        key = (self, analysis.contract, analysis.target)
        if key not in manifest.memo:
            manifest.memo[key] = list(self.inspect(manifest, analysis.contract, analysis.target))
        return manifest.memo[key]

    def inspect(self, manifest: Manifest, contract: Contract, target: Target) -> Iterable[Finding]:
        raise NotImplementedError


def route_name(route: Route) -> str:
    """Such as `requires_env[0].name`."""
    return "".join(f"[{step}]" if type(step) is int else f".{step}" for step in route).removeprefix(".")


def example(faulty: str, correct: str, *, code: str = _CODE, fixed: bool = True, hermes: str = "0.20.2") -> Example:
    """An example from two manifests. One that does not start with `name` is put below the three required keys."""

    def manifest(text: str) -> str:
        text = dedent(text).lstrip("\n")
        return "--- plugin.yaml\n" + (text if text.startswith("name") else _HEAD + text)

    return Example(f"{manifest(faulty)}--- __init__.py\n{dedent(code).lstrip()}", manifest(correct), fixed, hermes)
