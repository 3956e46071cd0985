"""SPSS, Stata and SAS files, with their value labels. Declared missing codes are blanks."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from auditor._utils.imports import extra
from auditor._utils.names import first_line, unique_names
from auditor.config import ReadOptions
from auditor.errors import InputError
from auditor.io.frames import sliced, to_arrow
from auditor.io.limits import check_width
from auditor.io.records import Source

#: pyreadstat's function for each suffix.
SUFFIXES = {
    **dict.fromkeys((".sav", ".zsav"), "read_sav"),
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
#: A file is loaded whole, at about 40 bytes a cell.
MAX_CELLS = 30_000_000


def open_statistical(path: Path, name: str, options: ReadOptions) -> Source:
    pyreadstat = extra("pyreadstat", "surveys", f"{name} is an SPSS, Stata or SAS file, which")
    with path.open("rb") as file:
        by_signature = "read_dta" if file.read(1) == b"<" else "read_sav"
    read = getattr(pyreadstat, SUFFIXES.get(path.suffix.lower(), by_signature))
    encoding = {"encoding": options.encoding} if options.encoding else {}
    try:
        about = read(str(path), metadataonly=True, **encoding)[1]
        check_width(name, about.number_columns)
        if (cells := about.number_columns * (about.number_rows or 0)) > MAX_CELLS:
            raise InputError(
                f"{name} has {cells:,} cells, and the limit is {MAX_CELLS:,}. Save it as Parquet."
            )
        frame, about = read(str(path), **encoding)
        labels = about.variable_value_labels
        if catalogue := _sas_catalogue(path):
            formats = pyreadstat.read_sas7bcat(str(catalogue), **encoding)[1].value_labels
            labels = {c: formats[f] for c, f in about.variable_to_label.items() if f in formats}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(
            f"{name} cannot be read as an SPSS, Stata or SAS file: {first_line(error)}."
        ) from None
    columns, orders = unique_names(frame.columns), {}
    for column, stored in zip(columns, frame.columns, strict=True):
        if levels := _levels(frame[stored], labels.get(stored, {})):
            frame[stored] = frame[stored].map(levels)
            if about.variable_measure.get(stored) == "ordinal" and _can_be_listed(levels):
                orders[column] = list(levels.values())
    arrays = [to_arrow(values) for _, values in frame.items()]
    return Source(name, columns, lambda: sliced(arrays), typed=False, kinds=orders)


def _sas_catalogue(path: Path) -> Path | None:
    """SAS keeps its labels in a file beside the data."""
    beside = path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")
    return next(filter(Path.is_file, beside), None) if path.suffix.lower() == ".sas7bdat" else None


def _levels(values: "pd.Series[Any]", labels: Mapping[Any, str]) -> dict[Any, str]:
    """The label of each code in use, in the order of the codes.

    Nothing unless every code has one: a scale with labels at its ends only is still a number.
    """
    codes = sorted(set(values.dropna().unique()) - {""}) if labels else []
    if not all(str(labels.get(code, "")).strip() for code in codes):
        return {}
    return {code: labels[code].strip() for code in codes}


def _can_be_listed(levels: Mapping[Any, str]) -> bool:
    """Whether there are several levels, all different."""
    return len({level.lower() for level in levels.values()}) == len(levels) > 1
