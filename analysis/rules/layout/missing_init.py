from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...findings import Finding, Fix, Severity
from ...plugin import Plugin
from ...registrations import DECLARED_KINDS
from ...text import create
from ..rule import Example, Rule
from .entry import is_locale_pack, modules_with_register


class MissingInit(Rule):
    """There is no `__init__.py` beside the manifest.

    That is the only file Hermes imports from a plugin's folder, so loading fails with a line in the log. No manifest
    key can name another. Language packs and desktop plugins need none. For a pip package with an entry point this is
    only advice, since it loads once it is installed, and so it is for a folder of parts that an installer puts
    together.

    The fix creates the file and re-exports `register`. It is safe when one module beside the manifest defines it.
    """

    name = "missing-init"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            --- plugin.yaml
            name: audit
            #<^^ missing-init
            version: "1.0.0"
            description: Logs tool calls.
            provides_hooks: [post_tool_call]
            --- plugin.py
            def register(ctx):
                ctx.register_hook("post_tool_call", lambda tool_name, **kwargs: print(tool_name))
            """,
            """
            --- __init__.py
            from .plugin import register

            __all__ = ["register"]
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        plugin, files = analysis.plugin, analysis.plugin.files
        if plugin.manifest is None or "__init__.py" in files.listing(plugin.root):
            return
        if plugin.manifest.error or is_locale_pack(plugin) or files.is_file(plugin.root / "desktop/plugin.js"):
            return
        if plugin.entry_point:
            severity, consequence = Severity.INFO, "the plugin loads only when it is installed with pip"
        elif _is_assembled(plugin):
            severity, consequence = Severity.INFO, "the plugin loads only if its installer adds one"
        elif files.is_file(plugin.root / "dashboard/manifest.json") and not any(modules_with_register(plugin)):
            severity, consequence = Severity.WARNING, "Hermes will report a failed plugin and only its dashboard works"
        else:
            severity, consequence = Severity.ERROR, "Hermes will fail to load the plugin"
        yield self.finding(
            plugin.anchor,
            f"'__init__.py' is missing beside {plugin.manifest.document.path.name}, so {consequence}",
            severity=severity,
            fixes=tuple if severity is Severity.INFO else partial(_fixes, plugin),
        )


def _is_assembled(plugin: Plugin) -> bool:
    """Whether the manifest is a package's data file, or one that a script beside it copies to where the code is."""
    files, modules = plugin.files, [module for module, _ in modules_with_register(plugin)]
    if not modules:
        return files.is_file(plugin.root.parent / "__init__.py") and "plugins" not in plugin.root.parts[-3:-1]
    if any(files.is_file(plugin.root / f"{module[1:]}.py") for module in modules):
        return False
    scripts = (files.document(plugin.root / name) for name in files.listing(plugin.root) if name.startswith("install"))
    return any(script and "plugin.y" in script.text for script in scripts)


def _fixes(plugin: Plugin) -> Iterator[Fix]:
    path, modules = plugin.root / "__init__.py", [module for module, _ in modules_with_register(plugin)]
    for module in modules:
        text = f'from {module} import register\n\n__all__ = ["register"]\n'
        safe = len(modules) == 1 and module.count(".") == 1
        yield Fix(f"Create __init__.py with 'from {module} import register'", [create(path, text)], safe)
    if not modules and plugin.manifest and not any(map(plugin.manifest.declared, DECLARED_KINDS)):
        yield Fix("Create __init__.py with an empty register()", [create(path, "def register(ctx):\n    pass\n")])
