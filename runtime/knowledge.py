"""What the static checks take from an installed Hermes."""

from __future__ import annotations

from ..analysis.contract import Contract, Version
from .installation import Installation
from .survey import contract_for


def known(installation: Installation | None) -> tuple[Contract, Version | None]:
    """The contract, with whatever a newer Hermes adds to it, and the installed version."""
    return contract_for(installation), installation.version if installation else None
