"""Keeps the numerical libraries to one thread while an audit measures."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from threadpoolctl import ThreadpoolController

#: Finding the loaded libraries takes longer than auditing a small table, so it is done once.
_controller = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    """The matrices are too small to gain from more, and sums then do not depend on the cores."""
    before = torch.get_num_threads()
    try:
        with _controller().limit(limits=1):
            torch.set_num_threads(1)
            yield
    finally:
        torch.set_num_threads(before)
