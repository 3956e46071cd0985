"""How the PDF and HTML reports look."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from auditor._utils.files import StrPath
from auditor.errors import InputError


@dataclass(frozen=True)
class Style:
    title: str | None = None
    #: An image file for the first page.
    logo: Path | None = None
    #: A folder whose templates take the place of the shipped ones of the same name.
    templates: Path | None = None

    def __post_init__(self) -> None:
        if self.logo is not None and not self.logo.is_file():
            raise InputError(f"Cannot read the logo: there is no file {self.logo}.")
        if self.templates is not None and not self.templates.is_dir():
            raise InputError(f"Cannot read the templates: there is no folder {self.templates}.")

    @classmethod
    def of(
        cls, title: str | None = None, logo: StrPath | None = None, templates: StrPath | None = None
    ) -> Self:
        return cls(title, Path(logo) if logo else None, Path(templates) if templates else None)
