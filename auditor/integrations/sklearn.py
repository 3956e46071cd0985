"""A scikit-learn step that stops a Pipeline before a model is fitted to rows without groups."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from auditor._utils.files import StrPath
from auditor.gate import Verdict
from auditor.pipeline import audit


class NotClusterableError(ValueError):
    """The verdict was not a pass. The message gives the reasons."""


class ClusterabilityGate(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Audits the data in `fit`, and passes it through unchanged in `transform`.

    The parameters are those of `auditor.audit`; `options` holds its further keywords. After a
    pass, `result_` is the audit's record, which holds no rows and can be pickled with the model.
    """

    def __init__(
        self,
        rules: StrPath = "default",
        *,
        schema: Any = None,
        ignore: Iterable[Hashable] = (),
        seed: int = 0,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.rules = rules
        self.schema = schema
        self.ignore = ignore
        self.seed = seed
        self.options = options

    def fit(self, X: Any, y: Any = None) -> Self:
        # A refit that is refused must not leave the step looking fitted.
        self.__dict__.pop("result_", None)
        validate_data(self, X, skip_check_array=True)
        named = {"rules": self.rules, "schema": self.schema, "ignore": self.ignore}
        result = audit(_as_table(X), seed=self.seed, **named, **(self.options or {}))
        if result.verdict is not Verdict.PASS:
            raise NotClusterableError(str(result))
        self.result_ = result.record()
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, skip_check_array=True)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "result_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        accepted = tags.input_tags
        accepted.allow_nan = accepted.categorical = accepted.string = accepted.sparse = True
        return tags


def _as_table(X: Any) -> Any:
    return np.array(X, dtype=object) if isinstance(X, list) else X
