"""What a plugin's callbacks take, read and return, found without running them."""

from .bodies import body_of
from .callee import Callee, callees, until_edited
from .fallbacks import parameter_alternatives
from .frames import Frame, frames, mismatches
from .keys import Reach
from .literals import described, type_of
from .results import Result
from .signatures import Call, Mismatch, Problem, Signature, quoted, signatures, uncallable
from .unmet import unmet_reads
from .usages import Read

__all__ = [
    "Call",
    "Callee",
    "Frame",
    "Mismatch",
    "Problem",
    "Reach",
    "Read",
    "Result",
    "Signature",
    "body_of",
    "callees",
    "described",
    "frames",
    "mismatches",
    "parameter_alternatives",
    "quoted",
    "signatures",
    "type_of",
    "uncallable",
    "unmet_reads",
    "until_edited",
]
