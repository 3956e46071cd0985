"""For scikit-learn: a step that stops a Pipeline on rows without groups, and a clusterer."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from auditor._utils.arrays import Ints
from auditor._utils.files import StrPath
from auditor.gate import Verdict
from auditor.keeping import assigned_frame, open_extract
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
        return _taking_any_table(super().__sklearn_tags__())


class SegmentClusterer(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Finds the segments in `fit`, and gives them to other rows in `predict`.

    It chooses their number itself. Where there are no groups every label is 0, and
    `result_.verdict` says why. The parameters are those of `auditor.audit`; `options` holds its
    further keywords. A fitted clusterer can be pickled: `result_` is the audit's record.
    """

    def __init__(
        self,
        rules: StrPath = "default",
        *,
        max_segments: int | None = None,
        ignore: Iterable[Hashable] = (),
        seed: int = 0,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.rules = rules
        self.max_segments = max_segments
        self.ignore = ignore
        self.seed = seed
        self.options = options

    def fit(self, X: Any, y: Any = None) -> Self:
        table = self._checked(X, reset=True)
        options: dict[str, Any] = {"max_segments": self.max_segments, **(self.options or {})}
        result = audit(table, self.rules, ignore=self.ignore, seed=self.seed, **options)
        self.result_, self.labels_ = result.record(), result.segments.to_numpy(copy=True)
        return self

    def predict(self, X: Any) -> Ints:
        check_is_fitted(self, "result_")
        extract = open_extract(self._checked(X, reset=False), {})
        return assigned_frame(self.result_.segmenter, extract)["segment"].to_numpy(copy=True)

    def _checked(self, X: Any, *, reset: bool) -> Any:
        """A frame keeps its columns' types. Anything else is checked as scikit-learn's own are."""
        if hasattr(X, "columns"):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        rules = {"accept_sparse": "csr", "dtype": None, "ensure_all_finite": False}
        X = validate_data(self, _as_table(X), reset=reset, ensure_min_samples=1 + reset, **rules)
        if not hasattr(self, "feature_names_in_"):
            return X
        dense = X if isinstance(X, np.ndarray) else X.toarray()
        return pd.DataFrame(dense, columns=self.feature_names_in_).infer_objects()

    def __sklearn_tags__(self) -> Any:
        return _taking_any_table(super().__sklearn_tags__())


def _taking_any_table(tags: Any) -> Any:
    accepted = tags.input_tags
    accepted.allow_nan = accepted.categorical = accepted.string = accepted.sparse = True
    return tags


def _as_table(X: Any) -> Any:
    return np.array(X, dtype=object) if isinstance(X, list) else X
