"""The rule reference, written from the rules. Run as a module, it prints `docs/rules.md`."""

from __future__ import annotations

from inspect import cleandoc
from pathlib import PurePath

from . import FAMILIES
from .examples import read_files
from .rule import Example, Rule

REFRESH = "python -m hermes_plugin_lsp.analysis.rules.reference > docs/rules.md"

_LANGUAGES = {".py": "python", ".yaml": "yaml", ".yml": "yaml", ".toml": "toml", ".cfg": "ini", ".json": "json"}
_INTRODUCTION = f"""\
<!-- Written from the rules' own text by: {REFRESH} -->

# Rules

`hermes-plugin-lsp explain RULE` prints one entry of this page.

| Severity | Meaning |
|---|---|
| error | Something will not work on the target version of Hermes. |
| warning | It probably misbehaves, a declaration has no effect, or Hermes's doctor or catalog objects. |
| info | Advice, or a failure only on an older Hermes that the manifest admits. |

A rule is listed with its usual severity. The target version and the [settings](settings.md) can change it.

To silence one finding, write `# hermes-plugin-lsp: ignore[RULE]` at the end of its line or alone above it, in Python
or YAML. Separate several rules with commas. In Python, a comment above a statement or on its first or last line covers
the whole statement.

In the examples, a row of `^` marks the finding in the line above it. An example that shows no `plugin.yaml` has one
that declares what the code registers."""


def summary(rule: Rule) -> str:
    """The first paragraph of a rule's explanation, on one line."""
    return " ".join(_explanation(rule).partition("\n\n")[0].split())


def explain(rule: Rule, *, level: int = 1) -> str:
    """One rule's entry in Markdown, under a heading of that level."""
    parts = [f"{'#' * level} {rule.name}", f"Severity: {rule.severity}", _explanation(rule)]
    if rule.examples:
        parts += _example(rule.examples[0])
    return "\n\n".join(parts) + "\n"


def reference() -> str:
    parts = [_INTRODUCTION + "\n"]
    for heading, family in FAMILIES.items():
        rows = [f"| [{rule.name}](#{rule.name}) | {rule.severity} | {_cell(summary(rule))} |\n" for rule in family]
        parts += [f"## {heading}\n", "".join(["| Rule | Severity | Finds |\n|---|---|---|\n", *rows])]
        parts += [explain(rule, level=3) for rule in family]
    return "\n".join(parts)


def _explanation(rule: Rule) -> str:
    return cleandoc(rule.__doc__ or "")


def _cell(text: str) -> str:
    return text.replace("|", "\\|")


def _example(example: Example) -> list[str]:
    target = "" if example.hermes == Example("", "").hermes else f", on Hermes {example.hermes}"
    after = "After the quick fix:" if example.fixed else "Write instead:"
    return [f"Faulty{target}:", *_listings(example.faulty), after, *_listings(example.correct)]


def _listings(text: str) -> list[str]:
    return [
        f"There is no `{name}`."
        if content is None
        else f"```{_LANGUAGES.get(PurePath(name).suffix, '')}\n# {name}\n{content}```"
        for name, content in read_files(text).items()
    ]


if __name__ == "__main__":
    print(reference(), end="")
