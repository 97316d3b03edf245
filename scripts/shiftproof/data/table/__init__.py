"""The one reader of users' tables."""

from typing import TYPE_CHECKING

from shiftproof.lazy import exports

if TYPE_CHECKING:
    from shiftproof.data.table.categories import Categories as Categories
    from shiftproof.data.table.columns import Table as Table
    from shiftproof.data.table.columns import read_table as read_table

__getattr__, __dir__ = exports(__name__, __file__)
