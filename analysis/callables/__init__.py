"""What a plugin's callbacks take, read and return, found without running them."""

from .signatures import Call, Mismatch, Problem, Signature, quoted, signatures, uncallable

__all__ = ["Call", "Mismatch", "Problem", "Signature", "quoted", "signatures", "uncallable"]
