"""The `hermes-plugin-lsp` command. Each subcommand imports only what it needs."""

from __future__ import annotations

import gc
import io
import os
import sys
from importlib import import_module

from ..errors import CheckError
from ..escaping import plain
from .arguments import PROGRAM, parse


def main() -> int:
    arguments = parse(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        # Importing libcst makes many objects and no garbage, so collecting meanwhile, or ever after, is wasted.
        gc.disable()
        command = import_module(f".{arguments.command}", __name__)
        gc.freeze()
        gc.enable()
        code: int = command.run(arguments)
        sys.stdout.flush()
    except CheckError as error:
        print(f"{PROGRAM}: {plain(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain once more when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        # Python's own exit code for this is 1, which would read as "findings".
        sys.excepthook(type(error), error, error.__traceback__)
        print(f"{PROGRAM}: this is a bug. Please report it with the lines above", file=sys.stderr)
        return 2
    # Spares the interpreter a last collection of what the system is about to take back.
    gc.freeze()
    return code
