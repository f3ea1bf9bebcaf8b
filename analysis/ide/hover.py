"""What the word at a cursor means."""

from __future__ import annotations

from typing import NamedTuple

from ..analysis import Analysis
from ..text import Document, Span
from .cards import Card
from .slots import Role, slot_at
from .vocabulary import vocabulary


class Hover(NamedTuple):
    span: Span
    card: Card


def hover(analysis: Analysis, document: Document, offset: int) -> Hover | None:
    slot = slot_at(analysis, document, offset)
    if slot is None or slot.role is Role.KEYWORD:
        return None
    text = slot.span.text
    word = next((word for word in vocabulary(analysis, slot) if word.text == text), None)
    card = word.card() if word else None
    return Hover(slot.span, card) if card else None
