"""Reading the contract out of an installed Hermes."""

from __future__ import annotations

import json
import os
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...analysis.contract import Contract, Version
from ...analysis.contract.contract import DATA
from ..installation import Installation
from ..user_folders import user_folder

TIME_LIMIT = 60
RETRY_AFTER = 3600
"""Seconds for which a failed survey is not repeated, so that a broken Hermes does not slow every check."""


class SurveyError(Exception):
    """The message says why Hermes could not be read."""


def contract_for(installation: Installation | None) -> Contract:
    """The contract, with what a Hermes newer than its data has. That takes a few seconds once for each update."""
    if installation is None:
        return Contract.builtin()
    return known_contract(installation) or Contract(_extension(installation), installation.code, installation.version)


def known_contract(installation: Installation) -> Contract | None:
    """What `contract_for` gives at once, or None where it would have to start Hermes."""
    version = installation.version
    if version is not None and version <= max(map(Version.parse, Contract.builtin().part("builtin_names"))):
        return Contract(None, installation.code, version)
    path = _cache_file(installation)
    with suppress(OSError, ValueError, LookupError, TypeError):
        kept = json.loads(path.read_bytes())
        if kept["stamp"] == _stamp(installation) and (
            kept["parts"] or time.time() - path.stat().st_mtime < RETRY_AFTER
        ):
            return Contract(kept["parts"], installation.code, version)
    return None


def survey(installation: Installation, contract: Contract) -> dict[str, Any]:
    """Run `script.py` in Hermes's interpreter, in an empty environment with a home of its own."""
    import subprocess
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="hermes-plugin-lsp-") as scratch:
        Path(scratch, "classes.json").write_text(json.dumps(list(contract.base_classes)))
        command = [installation.python, "-ISB", Path(__file__).with_name("script.py"), scratch, installation.code]
        environment: dict[str, str] = dict.fromkeys(("HOME", "USERPROFILE", "HERMES_HOME", "TMPDIR"), scratch)
        try:
            subprocess.run(
                command, cwd=scratch, env=environment, input=b"", capture_output=True, timeout=TIME_LIMIT, check=True
            )
            found = json.loads(Path(scratch, "survey.json").read_bytes())
            return found | {"version": str(installation.version or Version.parse(found["version"]))}
        except subprocess.CalledProcessError as error:
            last_line = error.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise SurveyError(f"{installation} could not be read: {last_line or error}") from error
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            raise SurveyError(f"{installation} could not be read: {error}") from error


def _extension(installation: Installation) -> dict[str, Any] | None:
    from ...analysis.contract.surveys import absorb

    path, stamp = _cache_file(installation), _stamp(installation)
    try:
        parts = absorb(Contract.builtin(), survey(installation, Contract.builtin()))
    except SurveyError as error:
        import logging

        logging.getLogger(__name__).warning("%r. Its own hooks and ctx members may be reported as unknown.", str(error))
        parts = None
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        # A reader that meets a half-written file only surveys again.
        path.write_text(json.dumps({"stamp": stamp, "parts": parts}))
    return parts


def _cache_file(installation: Installation) -> Path:
    return user_folder("XDG_CACHE_HOME", ".cache") / f"contract-{zlib.crc32(os.fsencode(installation.code)):08x}.json"


def _stamp(installation: Installation) -> str:
    """Changes when Hermes, or the data that its survey was added to, is updated."""
    files = [*Path(DATA).glob("*.json"), *(installation.code / "hermes_cli").glob("plugins*.py")]
    changes = sum(about.st_mtime_ns + about.st_size for about in map(os.stat, files))
    return f"{installation.code} {installation.version} {changes}"
