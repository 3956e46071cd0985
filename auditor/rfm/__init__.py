"""Turns a transaction log into a customer table that the audit takes as it is."""

from auditor.rfm.customers import Customers, customer_table
from auditor.rfm.orders import KEY, Fate
from auditor.rfm.scores import MEASURES, TIERS

__all__ = ["KEY", "MEASURES", "TIERS", "Customers", "Fate", "customer_table"]
