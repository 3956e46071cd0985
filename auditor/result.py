"""What `auditor.audit` returns."""

import html
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import cast

import pandas as pd

from auditor._utils.files import StrPath, replacing, require_writable
from auditor.config import AUTO
from auditor.io import is_text_file, write_rows
from auditor.keeping import Assigner, Labeller, Model
from auditor.report import FORMATS, AuditRecord, Style, explain, format_for, render_text


@dataclass(frozen=True, eq=False, repr=False)
class Audit(AuditRecord, Assigner):
    """The verdict on one table, with its evidence. `print` gives the terminal summary."""

    sets: Mapping[str, "Audit"]
    labeller: Labeller
    #: The paths that the audit read, which no output may replace.
    inputs: tuple[StrPath, ...]

    @property
    def segments(self) -> pd.Series:
        """Every row's segment, on the frame's index. All are 0 where no groups were found."""
        return self.labeller.series()

    def slices(self, k: int | None = None) -> pd.Series:
        """Every row's slice: the best division into `k`, whether or not the table has groups.

        Without `k` they are those that `slicing` describes: unless the audit was given a number,
        as many as come back best on other samples.
        """
        return self.labeller.slices(self._slice_count(k))

    def _slice_count(self, asked: int | str | None) -> int | None:
        if asked not in (None, AUTO):
            return cast(int, asked)
        count = (
            len(self.slicing.profiles.segments)
            if self.slicing
            else self.labeller.slicer(None).count
        )
        return count if count > 1 else None

    def model_of(self, slices: int | str | None = None) -> Model:
        return self.segmenter if slices is None else self.labeller.slicer(self._slice_count(slices))

    @property
    def reasons(self) -> tuple[str, ...]:
        """Why the verdict is what it is, in sentences, the main one first."""
        explanation = explain(self)
        return (explanation.summary, *explanation.reasons, *explanation.notices)

    def record(self) -> AuditRecord:
        """The result without its hold on the table: small, and fit to be pickled."""
        values = {each.name: getattr(self, each.name) for each in fields(AuditRecord)}
        values["sets"] = {name: each.record() for name, each in self.sets.items()}
        return AuditRecord(**values)

    def write(
        self,
        path: StrPath,
        *,
        title: str | None = None,
        logo: StrPath | None = None,
        templates: StrPath | None = None,
    ) -> None:
        """Writes the output that the suffix names: .pdf, .html, .json, .xml (JUnit) or .md."""
        output, style = format_for(path), Style.of(title, logo, templates)
        require_writable(path, self.inputs)
        output.require()
        content = output.render(self, style)
        with replacing(path) as draft:
            draft.write_bytes(content)

    def write_segments(self, path: StrPath, *, slices: int | str | None = None) -> None:
        """Writes every row's key and segment, and its slice if `slices` is a number or `auto`."""
        require_writable(path, self.inputs)
        suffix, count = Path(path).suffix, None if slices is None else self._slice_count(slices)
        with replacing(path) as draft:
            write_rows(self.labeller.batches(count, as_text=is_text_file(suffix)), draft, suffix)

    def __str__(self) -> str:
        return render_text(self)

    def __repr__(self) -> str:
        return f"<Audit of {self.name!r}: {self.verdict}, {explain(self).headline.lower()}>"

    def _repr_html_(self) -> str:
        # In a frame of its own, the report's styles cannot reach the rest of the notebook.
        page = html.escape(FORMATS["html"].render(self, Style()).decode())
        size = "width: 100%; height: 48rem; border: 0"
        return f'<iframe title="Audit report" sandbox style="{size}" srcdoc="{page}"></iframe>'
