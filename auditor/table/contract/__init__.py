"""The data contract: a pandera schema, checked by pandera itself on every row."""

from auditor.table.contract.checking import check_contract
from auditor.table.contract.pushing import check_in_warehouse
from auditor.table.contract.schemas import load_contract

__all__ = ["check_contract", "check_in_warehouse", "load_contract"]
