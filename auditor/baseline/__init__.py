"""Compares an audit with the stored result of an earlier one."""
