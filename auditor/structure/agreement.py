"""Whether clusterers that work in different ways find the same groups.

Centroid methods divide any cloud, and so do graph methods, often alike. Density methods divide
only where the rows thin out. So centroid and density methods agree on groups, and seldom otherwise.
"""

from collections.abc import Sequence
from itertools import product
from statistics import median

from auditor.indices import fmi, nmi
from auditor.metrics import Measure, Undefined
from auditor.structure.records import Partition

INDICES = {"nmi": nmi, "fmi": fmi}


def agreement(partitions: Sequence[Partition]) -> dict[str, Measure]:
    """The median NMI and FMI over pairs of a centroid method and a density method.

    A method that leaves the rows whole agrees with no division, so its pairs score 0.
    """
    families = ([p.labels for p in partitions if p.family == f] for f in ("centroid", "density"))
    if not (pairs := list(product(*families))):
        return dict.fromkeys(INDICES, Undefined("centroid and density methods did not both run"))
    return {
        name: median(index(*pair) if all(each.max() > 0 for each in pair) else 0 for pair in pairs)
        for name, index in INDICES.items()
    }
