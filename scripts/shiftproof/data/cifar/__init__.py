"""CIFAR-10: what is known of it, where it comes from, and its cache."""

from typing import TYPE_CHECKING

from shiftproof.lazy import exports

if TYPE_CHECKING:
    from shiftproof.data.cifar.cache import fetch as fetch

__getattr__, __dir__ = exports(__name__, __file__)
