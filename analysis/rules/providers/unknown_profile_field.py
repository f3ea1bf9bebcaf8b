from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

import libcst as cst

from ...analysis import Analysis
from ...contract.target import Origin
from ...findings import Finding, Fix, Severity
from ...manifest.edits import require_hermes
from ...python.line import Site
from ...spelling import closest, did_you_mean
from ...text import Edit
from ...values import Class, Instance, Value
from ..rule import Example, Rule
from .classes import base_class

_CONSTRUCTOR = re.compile(r"__init__|__new__")
_START = """
            from providers import register_provider
            from providers.base import ProviderProfile

"""


class UnknownProfileField(Rule):
    """A model provider's `ProviderProfile` is given a keyword that it does not have, or not yet on the target.

    Making the profile raises TypeError. Hermes logs a warning and does not offer the provider. Nothing is reported
    under `try` or `if`, or for a subclass that has fields or an `__init__` of its own.

    The fix corrects a misspelled keyword, or raises `requires_hermes`. Both are unsafe.
    """

    name = "unknown-profile-field"
    severity = Severity.ERROR
    examples = (
        Example(
            _START
            + """
            register_provider(ProviderProfile(name="acme", env_var=("ACME_KEY",)))
            #                                              ^^^^^^^ unknown-profile-field
            """,
            _START
            + """
            register_provider(ProviderProfile(name="acme", env_vars=("ACME_KEY",)))
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for registration in analysis.registered("model_provider"):
            keywords = _keywords(analysis, registration.value("profile"))
            for name, site in keywords.items():
                if name not in analysis.contract.profile_fields:
                    guess = closest(
                        name, (field for field in analysis.contract.profile_fields if field not in keywords), 0.8
                    )
                    yield self.finding(
                        site.span,
                        f"'{name}' is no field of ProviderProfile, so making the profile raises TypeError and the "
                        f"provider will not be offered{did_you_mean(guess)}",
                        severity=_unknown_severity(analysis),
                        fixes=partial(_correct, site, guess),
                    )
                elif gap := analysis.target.shortfall(analysis.contract.profile_fields[name]):
                    yield self.finding(
                        site.span,
                        f"'{name}' needs Hermes {gap.needs}, so the provider will not be offered on {gap.where}",
                        severity=gap.severity,
                        fixes=partial(require_hermes, analysis.manifest, gap.needs),
                    )


def _unknown_severity(analysis: Analysis) -> Severity:
    """The fields are known only for the releases that were surveyed."""
    version = analysis.target.version
    surveyed = analysis.contract.builtin_names(version).version == version
    return Severity.ERROR if surveyed and analysis.target.origin is not Origin.DEFAULT else Severity.WARNING


def _keywords(analysis: Analysis, profile: Value | None) -> dict[str, Site]:
    """Those that certainly reach Hermes's own dataclass, with nothing to catch its refusal."""
    if not (isinstance(profile, Instance) and profile.site and isinstance(profile.site.node, cst.Call)):
        return {}
    line, call = profile.site.line, profile.site.node
    if any(header.keyword != "def" for header in line.ancestors()) or not is_plain_profile(analysis, profile):
        return {}
    return {argument.keyword.value: Site(line, argument.keyword) for argument in call.args if argument.keyword}


def is_plain_profile(analysis: Analysis, profile: Instance) -> bool:
    """Whether it is made by the constructor of Hermes's own dataclass."""
    return all(
        each.block and not each.block.decorators and not each.block.search(_CONSTRUCTOR)
        if isinstance(each, Class)
        else base_class(analysis.contract, each)
        for each in (profile.of.ancestry() if profile.of else ())
    )


def _correct(keyword: Site, guess: str | None) -> list[Fix]:
    return [Fix(f"Change to '{guess}'", [Edit(keyword.span, guess)])] if guess else []
