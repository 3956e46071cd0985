"""Imports for a command, whose process is ours to tune."""

import gc
from importlib import import_module


def load(module: str) -> None:
    """Libraries leave no garbage, yet searching them for it takes a fifth of their import."""
    gc.disable()
    try:
        import_module(module)
    finally:
        gc.freeze()
        gc.enable()
