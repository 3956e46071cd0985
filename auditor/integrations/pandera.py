"""A pandera check that a table holds distinct groups."""

from typing import Any

import pandas as pd

from auditor._utils.imports import contained
from auditor.gate import Verdict
from auditor.pipeline import audit

with contained():
    from pandera.errors import SchemaError
    from pandera.pandas import Check


def clusterable(**options: Any) -> Check:
    """A check on the whole of a `DataFrameSchema`. It takes the options of `auditor.audit`."""

    def check(frame: pd.DataFrame) -> bool:
        result = audit(frame, **options)
        if result.verdict is not Verdict.PASS:
            # Returning False would lose the reasons; pandera reports this error's words instead.
            reasons = " ".join(result.reasons)
            raise SchemaError(None, None, str(result), reasons)  # type: ignore[no-untyped-call]
        return True

    return Check(check, name="clusterable", ignore_na=False)
