"""One table in several files: a folder of Parquet, or whatever a pattern matches."""

import glob
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from auditor._utils.text import printable, quoted_listing
from auditor.errors import InputError
from auditor.io.lakes import refuse_lakes
from auditor.io.records import Cells, SetAside, Source

#: The columns that `name=value` folders give to the rows of a file.
Partition = Mapping[str, str | None]

#: What Spark, Hive and Dask leave beside their data.
_BOOKKEEPING = re.compile(
    r"_(SUCCESS|temporary|(common_|spark_)?metadata|(committed|started)_\w+)|.*\.crc|.*_\$folder\$"
)


def find_parts(given: str) -> list[tuple[Path, Partition]]:
    """The data files in a folder or under a pattern, in the order of their names."""
    path, shown = Path(given), printable(given)
    if path.is_dir():
        root, matches = path.absolute(), [path.absolute()]
    else:
        root = Path(*itertools.takewhile(lambda part: not glob.has_magic(part), path.parts))
        root = root.absolute()
        matches = [Path(match).absolute() for match in glob.glob(given, recursive=True)]  # noqa: PTH207
    files = {match for match in matches if match.is_file()}
    # A folder that a pattern matches beside other kinds of file is no part of their table.
    if all(map(_is_parquet, _data_files(files, root))):
        files |= {file for match in matches if match.is_dir() for file in _parquet_files(match)}
    parts = _data_files(files, root)
    refuse_lakes({root, *(folder for file in parts for folder in file.parents)})
    if not parts and path.is_dir():
        raise InputError(
            f"{shown} is a folder with no Parquet files. Name a file, or a pattern such as "
            f"'{shown.rstrip('/')}/*.csv'."
        )
    if not parts:
        raise InputError(
            f"No file matches {shown}." if "*" in given else f"{shown} does not exist."
        )
    return [(file, _partition(file.relative_to(root))) for file in parts]


def _data_files(files: set[Path], root: Path) -> list[Path]:
    """Without the markers, and the empty files that a task with no rows leaves."""
    return sorted(
        file
        for file in files
        if not any(map(_BOOKKEEPING.fullmatch, file.relative_to(root).parts))
        and (file.stat().st_size or _is_parquet(file))
    )


def _parquet_files(folder: Path) -> Iterator[Path]:
    for path in folder.rglob("*"):
        parts = path.relative_to(folder).parts
        is_hidden = any(part.startswith((".", "_")) and "=" not in part for part in parts)
        if not is_hidden and path.is_file() and _is_parquet(path):
            yield path


def _is_parquet(path: Path) -> bool:
    if path.suffix.lower() in (".parquet", ".pq"):
        return True
    with path.open("rb") as file:  # Hive and Athena give their files no suffix
        return file.read(4) == b"PAR1"


def _partition(relative: Path) -> Partition:
    pairs = (part.partition("=") for part in relative.parts[:-1])
    return {
        unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for key, equals, value in pairs
        if equals
    }


def joined(parts: Sequence[tuple[Source, Partition]], name: str) -> Source:
    """Several files as one table. Their columns are matched by name."""
    names = [list(dict.fromkeys([*part.columns, *fixed])) for part, fixed in parts]
    first, columns = parts[0][0], tuple(names[0])
    for (part, _), own in zip(parts, names, strict=True):
        if odd := sorted(set(own) ^ set(columns)):
            raise InputError(
                f"{first.name} and {part.name} are not parts of one table: "
                f"only one of them has {quoted_listing(odd)}."
            )
    set_aside = SetAside()
    # Folder names are text, but every reader of such folders takes whole numbers for integers.
    integers = {
        key
        for key in parts[0][1]
        if all(re.fullmatch(r"0|-?[1-9]\d{0,8}", fixed.get(key) or "0") for _, fixed in parts)
    }

    def read() -> Iterator[Cells]:
        counts, gaps, rows = Counter[str](), [], 0
        for part, fixed in parts:
            start = rows
            values = {key: pa.scalar(value, pa.string()) for key, value in fixed.items()}
            values |= {key: values[key].cast(pa.int64()) for key in integers & values.keys()}
            for cells in part.read():
                own, size = dict(zip(part.columns, cells, strict=True)), len(cells[0])
                yield [own[c] if c in own else pa.repeat(values[c], size) for c in columns]
                rows += size
            counts.update(part.set_aside.counts)
            gaps.append(start + part.set_aside.gaps)
        set_aside.counts, set_aside.gaps = counts, np.concatenate(gaps)

    def require_unchanged() -> None:
        for part, _ in parts:
            part.require_unchanged()

    return replace(
        first,
        name=name,
        names=[*first.names, *columns[len(first.names) :]],
        read=read,
        set_aside=set_aside,
        parsed=all(part.parsed for part, _ in parts),
        require_unchanged=require_unchanged,
    )
