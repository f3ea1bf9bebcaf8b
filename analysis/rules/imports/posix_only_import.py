from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...findings import Finding, Fix, Severity
from ...import_graph import import_graph
from ...imports import Import, absolute_imports
from ...python.edits import indented
from ...text import replace
from ..rule import Example, Rule

_POSIX_ONLY = frozenset(
    ("crypt", "curses", "fcntl", "grp", "posix", "pty", "pwd", "readline", "resource", "syslog", "termios", "tty")
)
_POSIX_NAMES = {
    "os": ("fork", "getuid", "geteuid", "getgid", "getpgid", "killpg", "setsid", "chown", "mkfifo", "uname"),
    "signal": ("SIGKILL", "SIGHUP", "SIGALRM", "SIGUSR1", "SIGUSR2", "SIGCHLD", "SIGPIPE", "SIGQUIT", "alarm"),
}
_SUSPECTS = _POSIX_ONLY | _POSIX_NAMES.keys()


class PosixOnlyImport(Rule):
    """Loading the plugin imports a standard module or name that Windows lacks, with no `try` or `if` around it.

    The whole plugin then fails to load on Windows. Nothing is reported when the manifest's `platforms` leaves
    Windows out.

    The fix sets the module to None where it is missing. It is unsafe, because each use must then allow for that.
    """

    name = "posix-only-import"
    severity = Severity.INFO
    examples = (
        Example(
            """
            import fcntl
            #      ^^^^^ posix-only-import

            def register(ctx):
                print("can lock:", fcntl is not None)
            """,
            """
            try:
                import fcntl
            except ImportError:
                fcntl = None

            def register(ctx):
                print("can lock:", fcntl is not None)
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        graph = import_graph(analysis)
        for source in graph.sources:
            statements = absolute_imports(source)
            tops = sorted(statements.keys() & _SUSPECTS)
            for found in (found for top in tops for found in statements[top]):
                if (lacked := _lacked(found)) is None:
                    continue
                loads = _runs_on_load(found) and source in graph.certain and not graph.is_own(found)
                if loads and _supports_windows(analysis):
                    message = f"'{lacked}' does not exist on Windows, so the plugin will fail to load there"
                    yield self.finding(found.span, message, fixes=partial(_fixes, found))


def _lacked(found: Import) -> str | None:
    if found.top in _POSIX_ONLY:
        return found.top
    return next((f"{found.top}.{each.name}" for each in found.names if each.name in _POSIX_NAMES[found.top]), None)


def _runs_on_load(found: Import) -> bool:
    function = found.function
    return not found.guarded and (function is None or function.defines == "register")


def _supports_windows(analysis: Analysis) -> bool:
    platforms = analysis.manifest.names("platforms") if analysis.manifest else []
    return not platforms or any(platform.name.lower().startswith("win") for platform in platforms)


def _fixes(found: Import) -> Iterator[Fix]:
    line = found.line
    names = [alias.bound for alias in found.names] or [found.alias or found.top]
    if (
        "*" not in names
        and (found.top in _POSIX_ONLY or len(names) == 1)
        and line.keyword in ("import", "from")
        and not any(mark in line.text for mark in (";\n" if found.names else ",;\n"))
    ):
        code = f"try:\n    {line.text.rstrip()}\nexcept ImportError:\n    {' = '.join(names)} = None"
        yield Fix("Guard the import", [replace(line.span, indented(code, line.indentation, line.source).lstrip())])
