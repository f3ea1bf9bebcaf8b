"""The edge of the stand-in. The doctor knows these errors by name, and blames no plugin for them."""

from __future__ import annotations

from typing import Any, NoReturn


class StandInLacks(Exception):
    pass


class _LacksAttribute(StandInLacks, AttributeError):
    pass


class Partial:
    """An object of which Hermes's own has more attributes."""

    def __init__(self, label: str, /, **attributes: Any) -> None:
        vars(self).update(attributes, _label=label)

    def __getattr__(self, name: str) -> Any:
        raise _LacksAttribute(f"{vars(self).get('_label', type(self).__name__)}.{name}")


def unusable(name: str) -> type:
    """Something that can be imported, derived from and named in annotations, but not called or looked into."""

    class Unusable(type):
        def __call__(cls, *arguments: Any, **keywords: Any) -> NoReturn:
            raise StandInLacks(name)

        __getitem__ = __iter__ = __contains__ = __call__

        def __getattr__(cls, attribute: str) -> NoReturn:
            raise _LacksAttribute(f"{name}.{attribute}")

    return Unusable(name.rpartition(".")[2], (Exception,) if name.endswith("Error") else (), {})
