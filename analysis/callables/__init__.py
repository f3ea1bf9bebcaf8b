"""What a plugin's callbacks take, read and return, found without running them."""

from .bodies import body_of
from .fallbacks import parameter_alternatives
from .frames import Frame, frames, mismatches
from .keys import Reach, Read, argument_reach, keyword_reach
from .literals import described, type_of
from .results import Result, results
from .signatures import Call, Mismatch, Problem, Signature, quoted, signatures, uncallable
from .unmet import unmet_reads

__all__ = [
    "Call",
    "Frame",
    "Mismatch",
    "Problem",
    "Reach",
    "Read",
    "Result",
    "Signature",
    "argument_reach",
    "body_of",
    "described",
    "frames",
    "keyword_reach",
    "mismatches",
    "parameter_alternatives",
    "quoted",
    "results",
    "signatures",
    "type_of",
    "uncallable",
    "unmet_reads",
]
