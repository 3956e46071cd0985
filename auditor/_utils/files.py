"""Writes files so that each is complete or absent, and none replaces an input."""

import glob
import os
import secrets
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from auditor.errors import InputError

#: Stands for standard input as a table, and for standard output as a target.
STREAM = "-"

StrPath = str | os.PathLike[str]

_unfinished: set[Path] = set()


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yields a temporary path with the same suffix, and renames it to `path` on success."""
    require_writable(path)
    # Resolved, so that a symbolic link is written through and the rename stays on one device.
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(4)}.{Path(path).name}")
    _unfinished.add(draft)
    try:
        draft.touch()
        mode = (target if target.exists() else draft).stat().st_mode
        # Private until it is whole, since a process that is killed leaves it behind.
        _set_mode(draft, 0o600)
        yield draft
        _set_mode(draft, stat.S_IMODE(mode))
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)
        _unfinished.discard(draft)


def _set_mode(path: Path, mode: int) -> None:
    with suppress(PermissionError, NotImplementedError):  # some shared drives have no modes
        path.chmod(mode)


def discard_unfinished() -> None:
    """Removes every temporary file of `replacing`, for a process that is about to be ended."""
    for draft in tuple(_unfinished):
        draft.unlink(missing_ok=True)


def require_writable(path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    """Refuses a target that cannot be written, or that is one of the inputs."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"Cannot write {path}: it is a folder or a device, not a file.")
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {target.parent}.")
        if not os.access(target.resolve().parent, os.W_OK):
            raise InputError(f"Cannot write {path}: its folder is read-only.")
        if target.exists() and any(_holds(source, target) for source in inputs):
            raise InputError(f"Will not write {path}: the audit reads it. Choose another name.")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _holds(source: StrPath, target: Path) -> bool:
    """Whether a file, a folder of Parquet, a glob or standard input includes the target."""
    if source == STREAM:
        return os.path.samestat(os.fstat(0), target.stat())
    path = Path(source)
    if path.is_dir():
        return target.suffix == ".parquet" and target.resolve().is_relative_to(path.resolve())
    # Path.glob takes no absolute patterns.
    matches = [path] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
    return any(target.samefile(match) for match in matches)
