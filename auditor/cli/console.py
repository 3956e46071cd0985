"""Everything that touches the terminal or the process: streams, progress, errors and signals."""

import atexit
import gc
import os
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path
from typing import TextIO

from auditor._utils.files import discard_unfinished
from auditor._utils.text import printable
from auditor.errors import InputError
from auditor.report import WIDTH

#: A log gets a line of progress only after this many seconds without one.
LOG_SILENCE = 3
NARROWEST = 40
#: New objects between two searches for garbage. Python allows 700 or 2,000.
OBJECTS_A_COLLECTION = 100_000
ERASE_LINE = "\r\x1b[K"
#: Windows has only the first two.
STOPPING = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")]


class Exit(IntEnum):
    """From the worst to the best."""

    INTERNAL_ERROR = 3
    BAD_INPUT = 2
    FAIL = 1
    INCONCLUSIVE = 4
    PASS = 0


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def has_colour(stream: TextIO) -> bool:
    return is_terminal(stream) and not os.environ.get("NO_COLOR")


def width(stream: TextIO) -> int:
    columns = shutil.get_terminal_size().columns if is_terminal(stream) else WIDTH
    return min(max(columns, NARROWEST), WIDTH)


def emit(content: str | bytes, stream: TextIO) -> None:
    """Prints text or bytes. Only a failure of standard output is an error: it loses a result."""
    try:
        if isinstance(content, str):
            encoding = stream.encoding or "utf-8"
            print(content.encode(encoding, "backslashreplace").decode(encoding), file=stream)
        else:
            stream.buffer.write(content)
        stream.flush()
    except OSError as error:
        # What is still in the buffer would fail again at exit, and change the status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # A reader that has gone, as `head` does, wanted no more.
        if stream is sys.stdout and not isinstance(error, BrokenPipeError):
            raise InputError(f"Cannot write to standard output: {error.strerror}.") from None


def reopen_closed_streams() -> None:
    """Sends a closed standard output or error nowhere, before another file takes its number."""
    for name in "stdout", "stderr":
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115


def notify(message: str) -> None:
    emit("\n".join(map(printable, message.split("\n"))), sys.stderr)


def report_error(error: Exception, table: str | None = None) -> Exit:
    subject = f"{table}: " if table else ""
    if isinstance(error, InputError):
        notify(f"error: {subject}{error}")
        return Exit.BAD_INPUT
    if isinstance(error, MemoryError):
        notify(f"error: {subject}There is too little memory for this table.")
        return Exit.BAD_INPUT
    notify("".join(traceback.format_exception(error)))
    notify(f"internal error: {subject}this is a fault in auditor, and says nothing of the table.")
    return Exit.INTERNAL_ERROR


class Progress:
    """Shows the running stage: on one changing line in a terminal, and sparingly in a log."""

    def __init__(self, subject: str) -> None:
        self._subject = subject
        self._animated = is_terminal(sys.stderr)
        self.restart()

    def restart(self) -> None:
        self._last_line = time.monotonic()

    def __call__(self, stage: str) -> None:
        line = printable(f"{self._subject}: {stage}...")
        if self._animated:
            sys.stderr.write(ERASE_LINE + line[-width(sys.stderr) + 1 :])
            sys.stderr.flush()
        elif time.monotonic() - self._last_line >= LOG_SILENCE:
            notify(line)
            self.restart()

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *error: object) -> None:
        if self._animated:
            sys.stderr.write(ERASE_LINE)
            sys.stderr.flush()


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Imports leave no garbage, yet searching for it takes a fifth of their time."""
    usual = gc.get_threshold()
    gc.set_threshold(OBJECTS_A_COLLECTION)
    # Nor is there any point in a last search at exit.
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """Makes Ctrl-C, a cancelled job or a closed terminal end the process and leave no file.

    A KeyboardInterrupt would not do: imports swallow it, DuckDB turns it into another error, and
    thread pools finish their work first. So all temporary files go in one folder, and the handler
    removes that and exits.
    """

    def stop(number: int, frame: object) -> None:
        try:
            discard_unfinished()
            shutil.rmtree(scratch, ignore_errors=True)
            os.write(sys.stderr.fileno(), b"\nInterrupted.\n")
        finally:
            os._exit(128 + number)

    with tempfile.TemporaryDirectory(prefix="auditor-", ignore_cleanup_errors=True) as scratch:
        usual_folder, tempfile.tempdir = tempfile.tempdir, scratch
        # One that is ignored, as SIGHUP is under nohup, stays so.
        heeded = (each for each in STOPPING if signal.getsignal(each) is not signal.SIG_IGN)
        handlers = {each: signal.signal(each, stop) for each in heeded}
        try:
            yield
        finally:
            tempfile.tempdir = usual_folder
            for number, handler in handlers.items():
                signal.signal(number, handler)
