"""Keeps a library's import from changing the caller's process."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def contained() -> Iterator[None]:
    """Silences warnings and removes new environment variables: pandera sets some for Spark."""
    before = set(os.environ)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        for name in set(os.environ) - before:
            del os.environ[name]
