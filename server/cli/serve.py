"""`serve`: the language server."""

from argparse import Namespace

from ...analysis import checker as checker  # Imported here, while the garbage collector is off.


def run(arguments: Namespace) -> int:
    # Imported once it is on again: lsprotocol leaves 10 MB of garbage, which the server would carry all day.
    from ..lsp import serve

    return serve() or 0
