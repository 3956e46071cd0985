"""Keeps a library's import from changing the caller's process."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def contained() -> Iterator[None]:
    """For pandera, which sets variables for Spark and imports it, warnings and all."""
    before = set(os.environ)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        for name in set(os.environ) - before:
            del os.environ[name]
