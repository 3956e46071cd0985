"""A test that fails, with the reasons, when the groups are gone. Run it with pytest or python."""

from pathlib import Path

from auditor.testing import assert_clusterable


def test_customers_fall_into_three_groups():
    result = assert_clusterable(Path(__file__).with_name("customers.csv"))
    assert result.metrics["segments.count"] == 3


if __name__ == "__main__":
    test_customers_fall_into_three_groups()
    print("The customers fall into three groups.")
