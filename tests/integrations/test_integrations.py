import pickle

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from auditor.integrations.pandera import clusterable
from auditor.integrations.sklearn import ClusterabilityGate, NotClusterableError, SegmentClusterer
from auditor.testing import assert_clusterable

pytestmark = pytest.mark.usefixtures("workplace")

NUMBERS = ["age", "visits_per_month", "basket_value"]


def test_the_assertion_returns_the_result_or_gives_the_reasons():
    assert assert_clusterable("customers.csv").metrics["segments.count"] == 3
    with pytest.raises(AssertionError, match="Rule separation failed"):
        assert_clusterable("noise.csv")


def test_the_pandera_check_sits_beside_others_and_gives_the_reasons():
    schema = pa.DataFrameSchema({"age": pa.Column(int, pa.Check.lt(85))}, checks=clusterable())
    assert len(schema.validate(pd.read_csv("customers.csv"))) == 600
    with pytest.raises(pa.errors.SchemaErrors) as caught:
        schema.validate(pd.read_csv("noise.csv"), lazy=True)
    cases = caught.value.failure_cases.groupby("check").failure_case.first()
    assert set(cases.index) == {"clusterable", "less_than(85)"}
    assert "Rule separation failed" in cases["clusterable"]


def test_a_pipeline_stops_before_its_model_is_fitted():
    model = make_pipeline(ClusterabilityGate(), KMeans(3))
    with pytest.raises(NotClusterableError, match="No distinct groups found"):
        model.fit(pd.read_csv("noise.csv")[NUMBERS])
    assert not hasattr(model[-1], "cluster_centers_")


def test_the_gate_passes_data_through_and_can_be_cloned_and_pickled():
    frame = pd.read_csv("customers.csv")
    gate = clone(ClusterabilityGate(options={"fail_on": "warning"}))
    with pytest.raises(NotFittedError):
        gate.transform(frame)
    restored = pickle.loads(pickle.dumps(gate.fit(frame)))
    assert restored.transform(frame) is frame
    assert restored.result_.verdict == "pass"
    assert list(restored.get_feature_names_out()) == list(frame.columns)


def test_the_gate_takes_arrays():
    array = pd.read_csv("customers.csv")[NUMBERS].to_numpy()
    assert np.array_equal(ClusterabilityGate().fit_transform(array), array)


def test_the_clusterer_gives_the_segments_to_other_rows(passed):
    frame = pd.read_csv("customers.csv")
    fitted = pickle.loads(pickle.dumps(SegmentClusterer().fit(frame)))
    assert np.array_equal(fitted.labels_, passed.segments)
    assert np.array_equal(fitted.predict(frame[::-7]), passed.segments[::-7])
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        assert np.array_equal(fitted.predict(frame[:5].to_numpy()), passed.segments[:5])
    assert not SegmentClusterer().fit_predict(pd.read_csv("noise.csv")).any()


def test_the_clusterer_passes_every_check_of_scikit_learn():
    results = check_estimator(SegmentClusterer(), on_skip=None)
    # scikit-learn skips this one unless SciPy was started in its array API mode.
    assert {r["check_name"] for r in results if r["status"] != "passed"} <= {
        "check_array_api_input"
    }
