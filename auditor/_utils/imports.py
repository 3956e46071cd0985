"""Imports of libraries that are optional, or that would change the caller's process."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

from auditor.errors import InputError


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


def extra(module: str, name: str, needed_by: str, package: str | None = None) -> ModuleType:
    """Imports a library that only the extra of this name installs, or says how to get it."""
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"{needed_by} takes {module} to read. Install auditor with its `{name}` extra, or run "
            f"`pip install {package or module}`."
        ) from None
