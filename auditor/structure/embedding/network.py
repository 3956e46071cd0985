"""The AutoEmbedder: category embeddings and numbers in, a code out, and back again."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.adam import adam

#: Named for every tensor, because the default type is the whole process's, and the caller's.
FLOAT = torch.float32


@contextmanager
def plain_torch() -> Iterator[None]:
    """Sets aside the caller's modes and threads, which torch keeps for each Python thread."""
    threads = torch.get_num_threads()
    # A default device slows every call, so it is set only to undo the caller's.
    device = nullcontext() if torch.get_default_device().type == "cpu" else torch.device("cpu")
    try:
        torch.set_num_threads(1)
        with torch.inference_mode(False), torch.autocast("cpu", enabled=False), device:
            yield
    finally:
        torch.set_num_threads(threads)


class AutoEmbedder:
    """Plain tensors from a private generator, so that torch's global one is left alone."""

    def __init__(
        self,
        numbers: int,
        levels: Sequence[int],
        widths: Sequence[int],
        hidden: int,
        code: int,
        seed: int,
    ) -> None:
        """`levels` and `widths` give each category's indicators and the size of its embedding."""
        self.generator = torch.Generator().manual_seed(seed)
        self.numbers = numbers
        category = torch.arange(len(levels)).repeat_interleave(
            torch.tensor(levels, dtype=torch.long)
        )
        self.members = (category[:, None] == torch.arange(len(levels))).float()
        # Indicators times a block-diagonal matrix look up every category's embedding at once.
        owner = torch.arange(len(widths)).repeat_interleave(torch.tensor(widths, dtype=torch.long))
        self.own = (category[:, None] == owner).float()
        self.embeddings = self._normal(*self.own.shape).requires_grad_()
        self.encoder = self._layers(numbers + sum(widths), hidden, code)
        self.decoder = self._layers(code, hidden, numbers + sum(levels))

    def encode(self, rows: Tensor) -> Tensor:
        embedded = rows[:, self.numbers :] @ (self.embeddings * self.own)
        return _through(self.encoder, torch.cat([rows[:, : self.numbers], embedded], dim=1))

    def loss(self, code: Tensor, rows: Tensor, weights: Tensor) -> Tensor:
        """Squared error on numbers and cross-entropy on levels, with a weight for each column.

        The targets are the levels themselves: trainable embeddings as targets would collapse.
        """
        decoded = _through(self.decoder, code)
        errors = (decoded[:, : self.numbers] - rows[:, : self.numbers]).square() / 2
        logits, is_set = decoded[:, self.numbers :].clamp(max=30), rows[:, self.numbers :]
        # Every category has one more level with a logit of 0, for rows without an indicator.
        totals = (logits.exp() @ self.members).log1p()
        of_numbers, of_levels = weights[: self.numbers], weights[self.numbers :]
        of_categories = of_levels @ self.members / self.members.sum(dim=0)
        return (errors @ of_numbers + totals @ of_categories - logits * is_set @ of_levels).mean()

    def train(
        self, loss_of: Callable[[Tensor], Tensor], rows: int, steps: int, batch: int, rate: float
    ) -> None:
        """`loss_of` takes the positions of a batch of rows."""
        parameters = [self.embeddings, *self.encoder, *self.decoder]
        means, squares = ([torch.zeros_like(p) for p in parameters] for _ in range(2))
        counts = [torch.zeros((), dtype=FLOAT) for _ in parameters]
        for drawn in torch.randint(rows, (steps, batch), generator=self.generator):
            with torch.enable_grad():
                gradients = list(torch.autograd.grad(loss_of(drawn), parameters))
            # The functional form, because torch.optim.Adam spends over a second on imports.
            with torch.no_grad():
                adam(
                    parameters, gradients, means, squares, [], counts,
                    fused=True, amsgrad=False, beta1=0.9, beta2=0.99, lr=rate,
                    weight_decay=0, eps=1e-8, maximize=False,
                )  # fmt: skip

    def _normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self.generator, dtype=FLOAT)

    def _layers(self, *sizes: int) -> list[Tensor]:
        layers = []
        for inputs, outputs in pairwise(sizes):
            weight = self._normal(outputs, inputs) / inputs**0.5
            layers += [weight.requires_grad_(), weight.new_zeros(outputs, requires_grad=True)]
        return layers


def _through(layers: list[Tensor], inputs: Tensor) -> Tensor:
    return functional.linear(functional.linear(inputs, *layers[:2]).relu(), *layers[2:])
