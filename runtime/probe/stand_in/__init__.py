"""A host for machines without Hermes. Its facts come from the contract, in the form of `Order.stand_in`."""

from .loader import StandIn

__all__ = ["StandIn"]
