"""`new`: a plugin to start from, and the steps that put it to use."""

from __future__ import annotations

import os
import shlex
from argparse import Namespace
from pathlib import Path

from ..escaping import plain
from ..scaffold import new_plugin


def run(arguments: Namespace) -> int:
    folder = Path(os.path.abspath(arguments.name))
    for path in new_plugin(folder, arguments.kind):
        print(plain(f"Wrote {os.path.relpath(path)}"))
    here = plain(shlex.quote(os.path.relpath(folder)))
    category = "model-providers/" if arguments.kind == "model-provider" else ""
    print(
        f"\nLoad it in a sandbox:  hermes-plugin-lsp doctor {here}"
        f"\nRun its tests:         pytest {here}"
        f"\nUse it:                move or link it to ~/.hermes/plugins/{category}{folder.name}, and"
        f"\n                       `hermes-plugin-lsp status {folder.name}` says what else it needs"
    )
    return 0
