"""A second process for the embedding and the clusterers.

Loading torch and scikit-learn takes longer than most audits, so it goes on there while this
process reads and tests the table. Threads would only take turns. The results are the same.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from auditor.cli.console import collecting_seldom

if TYPE_CHECKING:
    from auditor.pipeline import Start


@contextmanager
def second_process() -> Iterator["Start"]:
    if "torch" in sys.modules or (os.cpu_count() or 1) < 2:
        yield partial
        return
    try:
        pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent)
        pool.submit(_load)
    except (OSError, NotImplementedError):
        # Some sandboxes have no semaphores, or allow no further process.
        yield partial
        return
    try:
        yield lambda *call: pool.submit(*call).result
    finally:
        # It has nothing to save, and unloading torch would take half a second.
        for child in multiprocessing.active_children():
            child.kill()
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leaves Ctrl-C to the parent, and ends with it, even if that is killed."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _load() -> None:
    # igraph loads pyplot if it can, and nothing is drawn here.
    sys.modules["matplotlib"] = None  # type: ignore[assignment]
    with collecting_seldom():
        import_module("auditor.structure.recipes")
        gc.freeze()
