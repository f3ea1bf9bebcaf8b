"""Find the reads that can never find their key."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Set
from typing import TYPE_CHECKING, TypeVar

from .callers import may_pass, outside_calls
from .keys import Reach
from .usages import Read, Usage

if TYPE_CHECKING:
    from ..analysis import Analysis

Owner = TypeVar("Owner")

MAX_UNMET = 100
"""A function that reads more keys that it is not given is taken to know something that we do not."""


def unmet_reads(
    analysis: Analysis,
    offers: Iterable[tuple[Owner, Reach, Set[str] | None]],
    is_slip: Callable[[Owner, str], bool] = lambda owner, key: False,
) -> Iterator[tuple[Owner, Read]]:
    """`offers` has each callback with the keys that it is given, or None where it may be given any.

    Shared code is right if any of its callers gives the key. A read is right if it has a fallback that works, unless
    its key `is_slip` for one that was meant.
    """
    readers: dict[Usage, list[tuple[Owner, Reach, Set[str] | None]]] = {}
    for offer in offers:
        for used in offer[1].usages:
            if used.keys:
                readers.setdefault(used, []).append(offer)
    for used, sharing in readers.items():
        unmet = list(used.keys)
        for _, _, offered in sharing:
            unmet = [key for key in unmet if offered is not None and key not in offered]
            if not unmet:
                break
        if not unmet or len(unmet) > MAX_UNMET:
            continue
        owner, _, offered = sharing[0]
        reaches = list({id(reach): reach for _, reach, _ in sharing}.values())
        unmet = [key for key in unmet if not any(reach.supplies(key) for reach in reaches)]
        tries_table = not used.listed.isdisjoint(offered or ())
        for key in unmet:
            reads = [] if key.startswith("_") else used.reads(key)
            dead = all(read.alternatives.issubset(unmet) and not (read.alternatives and tries_table) for read in reads)
            if reads and (dead or is_slip(owner, key)) and not _given_elsewhere(analysis, used, key, reaches):
                yield from ((owner, read) for read in reads)


def _given_elsewhere(analysis: Analysis, used: Usage, key: str, reaches: list[Reach]) -> bool:
    """A helper that other code calls may get any dict. A callback's own callers are taken at their word."""
    known = {each.body for reach in reaches for each in reach.usages}
    step: Usage | None = used
    while step:
        giver = reaches[0].usages[step]
        if any(giver or may_pass(call, key) for call in outside_calls(analysis, step.body, known)):
            return True
        step = giver
    return False
