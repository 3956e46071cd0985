import pytest

from auditor.errors import InputError
from auditor.rfm import customer_table
from benchmarks.rfm import SIMULATED, simulate


def tastes(log):
    table = customer_table(log, **SIMULATED, product="product").table
    return table.set_index("customer_id").filter(like="taste_")


def test_the_first_axis_parts_two_tastes():
    first = tastes(simulate(0, customers=300, products=50, tastes=2))["taste_1"]
    lower, upper = sorted((side for _, side in first.groupby(first.index.astype(int) % 2)), key=min)
    assert lower.max() < 0 < upper.min()
    assert lower.std() == pytest.approx(upper.std(), rel=0.3)


@pytest.mark.parametrize(
    "options",
    [{"products": 200}, {"products": 5, "orders": 1, "lines": 0}, {"products": 5000, "orders": 1}],
    ids=str,
)
def test_axes_of_random_purchases_are_kept_from_the_audit(options):
    columns = tastes(simulate(0, customers=400, **options)).columns
    assert columns.tolist() == [f"rfm_taste_{number}" for number in (1, 2, 3, 4)]


def test_a_customer_without_a_named_product_has_no_position():
    log = simulate(0, customers=50, products=10)
    log["product"] = log["product"].mask(log["customer"] == log["customer"].max())
    assert tastes(log).isna().any(axis=1).to_numpy().nonzero()[0].tolist() == [
        log["customer"].nunique() - 1
    ]


def test_products_named_only_on_returns_are_refused():
    log = simulate(0, customers=10).assign(product=None)
    log.loc[0, ["amount", "product"]] = -5, "kettle"
    with pytest.raises(InputError, match="No purchase names a product"):
        tastes(log)
