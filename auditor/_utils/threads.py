"""Keeps the numerical libraries to one thread while an audit measures."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

_measuring = threading.RLock()


@contextmanager
def one_thread() -> Iterator[None]:
    """The matrices are too small to gain from more, and sums then do not depend on the cores.

    The limit is the whole process's, so audits in several threads take turns. They would mostly
    wait for each other anyway, as their many small steps hold Python's own lock.
    """
    with _measuring, threadpool_limits(1, "blas"), warnings.catch_warnings():
        # A product of finite numbers now and then raises this flag, on one run and not the next.
        warnings.filterwarnings("ignore", "invalid value encountered in matmul", RuntimeWarning)
        yield
