"""The work over all rows of a table that stays in its database."""

from auditor.table.warehouse.census import census_of

__all__ = ["census_of"]
