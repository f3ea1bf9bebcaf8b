"""Follow `register(ctx)` through a plugin's code without running it."""

from .evaluator import Evaluator

__all__ = ["Evaluator"]
