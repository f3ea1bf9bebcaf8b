"""`serve`: the language server."""

from argparse import Namespace

from ..lsp import serve


def run(arguments: Namespace) -> int:
    return serve() or 0
