"""The published embedding: numbers are binned, and every column is embedded as a category."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from auditor._utils.arrays import Floats, Ints
from auditor.errors import InputError
from auditor.structure.embedding.network import FLOAT, AutoEmbedder, plain_torch
from auditor.structure.projection import principal

# The paper gives none of these. They were chosen to come close to its results: see docs/paper.md.
BINS = 7
#: The hidden layer and the code, as shares of the embeddings' total width.
HIDDEN_SHARE = 1 / 5
CODE_SHARE = 2 / 3
STEPS = 800
BATCH = 64
RATE = 0.003
#: With fewer units than this, a narrow table's levels would share codes.
LEAST_HIDDEN = 16
#: Embeddings of levels + 1 make time and memory quadratic in the levels.
MOST_LEVELS = 2000


@plain_torch()
def embed_binned(rows: pd.DataFrame, seed: int) -> Floats:
    """Embeds typed rows. Every column counts alike."""
    codes = [levels_of(column) for _, column in rows.items()]
    levels = [int(column.max()) + 1 for column in codes]
    if sum(levels) > MOST_LEVELS:
        widest = rows.columns[levels.index(max(levels))]
        raise InputError(
            f"The paper recipe embeds at most {MOST_LEVELS:,} levels and bins, and this table has "
            f"{sum(levels):,}, of which {max(levels):,} are in {widest}. "
            "Leave columns out with --ignore, or use the default rules."
        )
    indicators = [column[:, None] == np.arange(column.max() + 1) for column in codes]
    inputs = torch.from_numpy(np.hstack(indicators, dtype=np.float32))
    weights = torch.full((sum(levels),), 1 / len(levels), dtype=FLOAT)

    widths = [count + 1 for count in levels]
    hidden = max(round(HIDDEN_SHARE * sum(widths)), LEAST_HIDDEN)
    network = AutoEmbedder(0, levels, widths, hidden, round(CODE_SHARE * sum(widths)), seed)

    def loss_of(drawn: Tensor) -> Tensor:
        return network.loss(network.encode(inputs[drawn]), inputs[drawn], weights)

    network.train(loss_of, len(rows), STEPS, BATCH, RATE)
    with torch.no_grad():
        return principal(network.encode(inputs).numpy())


def levels_of(column: pd.Series) -> Ints:
    """Codes from 0: a category's levels, or quantile bins. Blanks are a level of their own."""
    if not isinstance(column.dtype, pd.CategoricalDtype) and column.nunique() > BINS:
        # By mid-rank, since quantiles as borders put a column of mostly zeros in a single bin.
        column = (column.rank() - 0.5) * BINS // column.count()
    return pd.factorize(column, use_na_sentinel=False)[0]
