"""Turns a transaction log into a customer table that the audit takes as it is."""

from auditor.rfm.customers import Customers, customer_table

__all__ = ["Customers", "customer_table"]
