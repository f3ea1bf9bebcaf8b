"""Findings about the checker and its settings rather than about a plugin."""

from ..findings import Severity
from .rule import Rule


class InvalidSetting(Rule):
    """A project setting is misspelled or has a value that cannot be used.

    The setting keeps its default, so a rule that was meant to be off, or to fail the build, is not.
    """

    name = "invalid-setting"
    severity = Severity.ERROR


class InternalError(Rule):
    """A part of hermes-plugin-lsp failed on this plugin.

    This is a bug in the checker and says nothing about the plugin. The findings of the part that the message names
    may be missing; the others stand. Please report the message with the code that causes it.
    """

    name = "internal-error"
    severity = Severity.INFO


RULES = (InvalidSetting(), InternalError())
