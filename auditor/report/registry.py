"""Every output format. A renderer is imported on first use, so this loads at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from auditor._utils.files import StrPath
from auditor.errors import InputError
from auditor.report.style import Style

if TYPE_CHECKING:
    from auditor.report.record import AuditRecord


class Unaudited(NamedTuple):
    """A table among several that got no verdict, and why."""

    name: str
    message: str


@dataclass(frozen=True)
class Format:
    suffix: str
    #: `module:function` under `auditor.report`, from a record to text or bytes.
    renderer: str
    #: Whether the renderer also takes a `Style`.
    styled: bool = False
    #: Renders several tables as one file, where the format can hold them.
    combiner: str | None = None
    #: Raises `InputError` if something that the renderer needs is not installed.
    requirement: str | None = None

    def require(self, *styles: Style) -> None:
        """Raises `InputError` for whatever is known to go wrong before there is a result."""
        if self.requirement:
            _load(self.requirement)()
        for style in styles if self.styled else ():
            _load("document:require_style")(style)

    def render(self, record: "AuditRecord", style: Style) -> bytes:
        renderer = _load(self.renderer)
        return _encoded(renderer(record, style) if self.styled else renderer(record))

    def combine(self, entries: Sequence["AuditRecord | Unaudited"]) -> bytes:
        assert self.combiner
        return _encoded(_load(self.combiner)(entries))


FORMATS = {
    "json": Format(".json", "as_json:render_json"),
    "junit": Format(".xml", "junit:render_junit", combiner="junit:combine_junit"),
    "markdown": Format(".md", "markdown:render_markdown", combiner="markdown:combine_markdown"),
    "html": Format(".html", "document:render_html", styled=True),
    "pdf": Format(".pdf", "document:render_pdf", styled=True, requirement="document:require_pdf"),
}


def format_for(path: StrPath) -> Format:
    by_suffix = {output.suffix: output for output in FORMATS.values()}
    suffix = Path(path).suffix.lower()
    if suffix not in by_suffix:
        raise InputError(f"Cannot write {path}: its name must end in {', '.join(by_suffix)}.")
    return by_suffix[suffix]


def _load(name: str) -> Callable[..., Any]:
    function: Callable[..., Any] = resolve_name(f"auditor.report.{name}")
    return function


def _encoded(content: str | bytes) -> bytes:
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content
