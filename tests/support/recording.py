"""Hold the evaluator against Python: really import a plugin of the tests' own, and record what it registers."""

import importlib.util
import os
import sys
from unittest import mock

from hermes_plugin_lsp.analysis.registrations import DECLARED_KINDS
from support.plugins import report

PACKAGE = "hermes_plugins.example"


class Recorder:
    def __init__(self):
        self.names = set()

    def register_tool(self, name, *args, **kwargs):
        self.names.add(getattr(name, "value", name))

    register_hook = register_middleware = register_tool


def run(root, **environment):
    """The names of the tools, hooks and middleware of one run."""
    recorder = Recorder()
    spec = importlib.util.spec_from_file_location(PACKAGE, root / "__init__.py", submodule_search_locations=[str(root)])
    module = importlib.util.module_from_spec(spec)
    parent = importlib.util.module_from_spec(importlib.machinery.ModuleSpec("hermes_plugins", None, is_package=True))
    with (
        mock.patch.dict(sys.modules, {"hermes_plugins": parent, PACKAGE: module}),
        mock.patch.dict(os.environ, environment),
        mock.patch.object(sys, "path", list(sys.path)),
        mock.patch.object(sys, "dont_write_bytecode", True),
    ):
        spec.loader.exec_module(module)
        module.register(recorder)
    return recorder.names


def evaluated(root):
    """The evaluation, its certain names and its conditional ones."""
    evaluation = report(root).analysis.evaluation
    found = [one for one in evaluation.registrations if one.kind in DECLARED_KINDS and one.name and not one.served]
    certain = {one.name for one in found if not one.conditional}
    return evaluation, certain, {one.name for one in found} - certain
