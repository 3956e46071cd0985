"""Everything that touches the terminal or the process: streams, progress, errors and signals."""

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
from typing import TextIO

from auditor._utils.files import discard_unfinished
from auditor._utils.text import printable
from auditor.errors import InputError
from auditor.report import WIDTH

#: A log gets a line of progress only after this many seconds without one.
LOG_SILENCE = 3
NARROWEST = 40
ERASE_LINE = "\r\x1b[K"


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
    try:
        if isinstance(content, str):
            encoding = stream.encoding or "utf-8"
            print(content.encode(encoding, "backslashreplace").decode(encoding), file=stream)
        else:
            stream.buffer.write(content)
        stream.flush()
    except BrokenPipeError:
        # The reader has gone, as `head` does. The files and the exit status still matter.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def notify(message: str) -> None:
    emit("\n".join(map(printable, message.split("\n"))), sys.stderr)


def report_error(error: Exception, table: str | None = None) -> Exit:
    subject = f"{table}: " if table else ""
    if isinstance(error, InputError):
        notify(f"error: {subject}{error}")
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
def stopping_cleanly() -> Iterator[None]:
    """Makes Ctrl-C, or a cancelled job, end the process at once and leave no file behind.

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
        handlers = {each: signal.signal(each, stop) for each in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            tempfile.tempdir = usual_folder
            for number, handler in handlers.items():
                signal.signal(number, handler)
