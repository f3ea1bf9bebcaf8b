"""Findings about where a plugin is installed and how Hermes is configured. `runtime.status` makes them."""

from ..findings import Severity
from .rule import Rule


class InactivePlugin(Rule):
    """The plugin lies where Hermes looks for plugins, and Hermes would not use it.

    Plugins are opt-in, providers have to be chosen, a later source can shadow an earlier one, and folders are
    searched only two levels deep. The message says which applies and what changes it. This finding appears only in
    the editor; `hermes-plugin-lsp status` gives the same answer for every installed plugin.
    """

    name = "inactive-plugin"
    severity = Severity.INFO


RULES = (InactivePlugin(),)
