from hermes_plugin_lsp.analysis.values import Const, Entry, Item, Mapping, Sequence


def from_plain(data, site):
    """JSON-like data as values that all stand at one site."""
    if isinstance(data, dict):
        return Mapping({key: Entry(Const(key, site), from_plain(item, site)) for key, item in data.items()}, site)
    if isinstance(data, list | tuple):
        return Sequence("list", [Item(from_plain(item, site)) for item in data], site)
    return Const(data, site)
