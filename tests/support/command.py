"""Run the real `hermes-plugin-lsp` command."""

import json
import os
import subprocess
import sysconfig
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
SCRIPTS = Path(sysconfig.get_path("scripts"))


class Command:
    def __init__(self, folder, program=SCRIPTS / "hermes-plugin-lsp"):
        self.folder = folder
        self.program = program

    def __call__(self, *words, code=None, env=None, **options):
        """With `code`, the command must exit with it. It never ends in a traceback."""
        inherited = {name: value for name, value in os.environ.items() if name not in _AMBIENT}
        done = subprocess.run(
            [self.program, *map(str, words)],
            cwd=self.folder,
            env={**inherited, "PYTHONUTF8": "1", **(env or {})},
            capture_output=True,
            timeout=300,
            **options,
        )
        # Decoded here, because text mode would hide carriage returns.
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        assert code is None or done.returncode == code, f"exit {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def plugins(self, *words, **options):
        return json.loads(self(*words, "--format", "json", **options).stdout)["plugins"]

    def findings(self, *words, **options):
        return [finding for plugin in self.plugins(*words, **options) for finding in plugin["findings"]]

    def rules(self, *words, **options):
        return [finding["rule"] for finding in self.findings(*words, **options)]


_AMBIENT = ("FORCE_COLOR", "NO_COLOR", "GITHUB_WORKSPACE", "PYTHONPATH")


def contents(folder):
    """Every file under a folder, to tell afterwards that nothing changed."""
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
