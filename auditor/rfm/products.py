"""What customers buy: the customer-product graph, reduced to a few numbers for each customer."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import null_space
from scipy.sparse import csr_array, diags_array
from sklearn.utils.extmath import randomized_svd

from auditor._utils.arrays import Floats, Ints, Mask
from auditor.errors import InputError

AXES = 4
SHUFFLES = 3
#: An axis shows real tastes when it is this much stronger than the strongest of any shuffled log.
MARGIN = 1.1


@dataclass(frozen=True)
class Tastes:
    #: A row for each customer and a column for each axis, strongest first.
    positions: Floats
    #: The axes that are stronger than chance.
    real: Mask


def find_tastes(customers: Ints, products: Ints) -> Tastes:
    """Places customers by the leading eigenvectors of the graph that links co-buyers.

    The arguments are the edges of the customer-product graph, each side numbered from 0, with -1
    for a blank product. The graph between customers is that matrix times its transpose, so it is
    never built. A customer with no named product has no position (NaN).
    """
    count, named = int(customers.max()) + 1, products >= 0
    customers, products = customers[named], products[named]
    if not named.any():
        raise InputError("No purchase names a product, so --product has nothing to add.")
    strengths, positions = _axes(customers, products, count)
    # Every log has strongest axes. Dealing the same purchases out at random shows how strong.
    generator = np.random.default_rng(0)
    by_chance = max(
        _axes(customers, generator.permutation(products), count)[0].max(initial=0)
        for _ in range(SHUFFLES)
    )
    return Tastes(positions, strengths > MARGIN * by_chance)


def _axes(customers: Ints, products: Ints, rows: int) -> tuple[Floats, Floats]:
    shape = rows, int(products.max()) + 1
    bought = csr_array((np.ones(len(customers)), (customers, products)), shape=shape).sign()
    basket, buyers = np.diff(bought.indptr), np.bincount(bought.indices, minlength=shape[1])
    # Adding the mean degree keeps a rare product and its one buyer from taking a whole axis.
    per_customer, per_product = (diags_array((n + n.mean()) ** -0.5) for n in (basket, buyers))
    count = min(AXES + 1, *bought.shape)
    _, strengths, axes = randomized_svd(per_customer @ bought @ per_product, count, random_state=0)
    # One direction among these only tells which products are popular. It need not be the first
    # axis: where two ranges share no buyer, the first two axes each hold one range.
    others = null_space([axes @ (per_product @ buyers)])
    _, strengths, turn = np.linalg.svd(strengths[:, None] * others, full_matrices=False)
    places = per_product @ axes.T @ others @ turn.T * np.sqrt(len(customers))
    # A customer lies at the mean of the products that they bought.
    return strengths, bought @ places / np.where(basket > 0, basket, np.nan)[:, None]
