"""Add what an installed Hermes has to the contract's data, and write the manifest's JSON Schema from the result."""

from __future__ import annotations

import argparse
from pathlib import Path

from ...analysis.contract import Contract
from ...analysis.contract.contract import DATA
from ...analysis.contract.surveys import absorb, write_data
from ...analysis.manifest.schema import manifest_schema
from ..installation import InstallationError, find_hermes
from . import SurveyError, survey


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m hermes_plugin_lsp.runtime.survey", description=__doc__)
    parser.add_argument("hermes", nargs="?", help="the hermes program, its interpreter or its checkout")
    try:
        installation = find_hermes(parser.parse_args().hermes, consent=True)
        if installation is None:
            parser.error("no Hermes is installed")
        found = survey(installation, Contract.builtin())
    except (InstallationError, SurveyError) as error:
        parser.error(str(error))
    parts = absorb(Contract.builtin(), found)
    changed = write_data(parts, Path(DATA))
    # Only a checkout of this project has the folder.
    if (editors := Path(DATA).parents[2] / "editors").is_dir():
        changed += write_data({"plugin.schema": manifest_schema(Contract(parts))}, editors)
    for name, reason in found["unread"].items():
        print(f"not in {installation}: {name} ({reason})")
    print("\n".join(f"wrote {path}" for path in changed) or f"The data already holds all that {installation} has.")


if __name__ == "__main__":
    main()
