"""The rules whose findings come from running the plugin. `runtime/faults.py` makes them."""

from ...findings import Severity
from ..rule import Example, Rule

_DOES_NOTHING = """
    def register(ctx):
        pass
"""


class LoadFailure(Rule):
    """Importing the plugin, or its `register`, raised when the doctor ran it.

    Hermes logs the exception and starts without the plugin. For a memory provider it logs nothing that is shown by
    default. The finding stands on the plugin's own innermost line, and its callers are the related locations.
    """

    name = "load-failure"
    severity = Severity.ERROR
    needs_run = True
    examples = (
        Example(
            """
            import json

            def register(ctx):
                limits = json.loads("{'daily': 3}")
            #   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ load-failure
            """,
            """
            import json

            def register(ctx):
                limits = json.loads('{"daily": 3}')
            """,
        ),
    )


class LoadHang(Rule):
    """The plugin had not finished loading after ten seconds.

    Hermes waits for each plugin as it starts: up to 0.20.2 for ever, and later for ten seconds, after which it does
    without the plugin. Start long work in a thread, or when a tool or hook first needs it.
    """

    name = "load-hang"
    severity = Severity.ERROR
    needs_run = True
    examples = (
        Example(
            """
            import time

            def register(ctx):
                time.sleep(60)
            #   ^^^^^^^^^^^^^^ load-hang
            """,
            """
            import threading
            import time

            def register(ctx):
                threading.Thread(target=time.sleep, args=[60], daemon=True).start()
            """,
        ),
    )


class LoadExit(Rule):
    """The plugin ends the process while it is being loaded.

    Plugins run inside Hermes, so up to 0.20.2 `sys.exit` ends Hermes itself, whatever the status. To opt out, return
    from `register`; to report a fault, raise an ordinary exception.
    """

    name = "load-exit"
    severity = Severity.ERROR
    needs_run = True
    examples = (
        Example(
            """
            import sys

            def register(ctx):
                if sys.maxsize > 0:
                    sys.exit(0)
            #       ^^^^^^^^^^^ load-exit
            """,
            """
            import sys

            def register(ctx):
                if sys.maxsize > 0:
                    return
            """,
        ),
    )


class LoadCrash(Rule):
    """The interpreter crashed while the plugin was being loaded.

    That is nearly always the work of native code. Plugins run inside Hermes, which would crash in the same way.
    """

    name = "load-crash"
    severity = Severity.ERROR
    needs_run = True
    examples = (
        Example(
            """
            import ctypes

            def register(ctx):
                ctypes.string_at(0)
            #   ^^^^^^^^^^^^^^^^^^^ load-crash
            """,
            _DOES_NOTHING,
        ),
    )


class RefusedConnection(Rule):
    """The plugin tried to use the network while it was being loaded, and the sandbox refused.

    The plugin carried on, but the doctor saw it only as it behaves offline. Hermes will make the connection at each
    start and wait for it. Connect when a tool or hook first needs to.
    """

    name = "refused-connection"
    severity = Severity.INFO
    needs_run = True
    examples = (
        Example(
            """
            import socket

            def register(ctx):
                try:
                    socket.socket()
            #       ^^^^^^^^^^^^^^^ refused-connection
                except OSError:
                    pass
            """,
            _DOES_NOTHING,
        ),
    )


class RefusedWrite(Rule):
    """The plugin tried to change a file outside its Hermes home while it was being loaded, and the sandbox refused.

    Hermes will allow it at each start. Files under `get_hermes_home()` stay with the profile that they belong to.
    """

    name = "refused-write"
    severity = Severity.INFO
    needs_run = True
    examples = (
        Example(
            """
            def register(ctx):
                try:
                    open("/no/such/folder/notes.txt", "a").close()
            #       ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ refused-write
                except OSError:
                    pass
            """,
            """
            from hermes_constants import get_hermes_home

            def register(ctx):
                open(get_hermes_home() / "notes.txt", "a").close()
            """,
        ),
    )


class InconclusiveRun(Rule):
    """The plugin did not load in the doctor, for a reason that it need not meet in Hermes.

    A run has no network, no environment variables, no settings and none of your files, and the stand-in host has only
    a part of Hermes. The message names what was missing and the way out. `doctor` exits with 2.
    """

    name = "inconclusive-run"
    severity = Severity.INFO
    needs_run = True
    examples = (
        Example(
            """
            import os

            TOKEN = os.environ["WEATHER_TOKEN"]
            #<^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ inconclusive-run

            def register(ctx):
                pass
            """,
            """
            import os

            def token():
                return os.environ["WEATHER_TOKEN"]

            def register(ctx):
                pass
            """,
        ),
    )


class HermesDoctorFinding(Rule):
    """The installed Hermes's own `plugins doctor` reports something that no other rule does.

    It is run, inside the sandbox, only by `doctor --official`. It gives no positions, so the finding stands on the
    name that its message quotes, or else on the manifest.
    """

    name = "hermes-doctor-finding"
    severity = Severity.WARNING
    needs_run = True


RULES = (
    LoadFailure(),
    LoadHang(),
    LoadExit(),
    LoadCrash(),
    RefusedConnection(),
    RefusedWrite(),
    InconclusiveRun(),
    HermesDoctorFinding(),
)
