"""Fills the templates from a record."""

import base64
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any, TypedDict
from xml.etree import ElementTree

import jinja2
from markupsafe import Markup
from PIL import Image

from auditor._utils import text
from auditor._utils.names import find_name
from auditor.errors import InputError
from auditor.gate import REPRODUCIBLE_SLICES
from auditor.keeping import fidelity_sentence, rules_in_words
from auditor.metrics import Measure, Undefined
from auditor.report import wording
from auditor.report.advice import next_steps
from auditor.report.document import charts
from auditor.report.document.proofing import check_templates
from auditor.report.portraits import Division, Portrait, segments_of, slices_of
from auditor.report.record import AuditRecord
from auditor.report.style import Style
from auditor.segments import FEWEST_ROWS, Trait

ROOT = "report.html"
DEFAULT_TITLE = "Does this table contain groups?"
#: What browsers and WeasyPrint can both show.
LOGO_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")


class Context(TypedDict):
    """What every template sees."""

    record: AuditRecord
    metrics: dict[str, float | None]
    explanation: wording.Explanation
    title: str
    logo: str | None
    #: What to do, for a reader who will not run the tool.
    steps: list[str]
    #: The flags that go with those steps.
    how: list[str]
    segments: Division | None
    slices: Division | None
    #: These three are those of `segments`, and empty without groups.
    portraits: Sequence[Portrait]
    used_traits: Sequence[Trait]
    #: Of the columns that --profile names.
    ignored_traits: Sequence[Trait]


def render_html(record: AuditRecord, style: Style, notices: Sequence[str] = ()) -> str:
    """`notices` are shown after those of the result."""
    context = _context(record, style, notices)
    with _blaming(style.templates):
        return _environment(style.templates).get_template(ROOT).render(context)


def require_style(style: Style) -> None:
    """Refuses a logo or templates for every fault that shows without a result to fill them."""
    if style.logo:
        _logo(style.logo)
    if style.templates:
        with _blaming(style.templates):
            check_templates(_environment(style.templates), ROOT, Context.__annotations__)


@contextmanager
def _blaming(templates: Path | None) -> Iterator[None]:
    try:
        yield
    except (jinja2.TemplateError, tomllib.TOMLDecodeError, UnicodeDecodeError, OSError) as error:
        if templates is None:
            raise
        cause = f"{type(error).__name__}: {error}"
        if isinstance(error, jinja2.TemplateSyntaxError):
            cause = f"{error.name}, line {error.lineno}: {error.message}"
        raise InputError(f"Cannot use the templates in {templates}: {cause}") from error


def _context(record: AuditRecord, style: Style, notices: Sequence[str]) -> Context:
    segments, explanation, steps = segments_of(record), wording.explain(record), next_steps(record)
    return {
        "record": record,
        "metrics": record.metrics,
        "explanation": replace(explanation, notices=(*explanation.notices, *notices)),
        "title": style.title or DEFAULT_TITLE,
        "logo": _logo(style.logo) if style.logo else None,
        "steps": [step.what for step in steps if step.what],
        "how": [step.how for step in steps if step.how],
        "segments": segments,
        "slices": slices_of(record),
        "portraits": segments.portraits if segments else [],
        "used_traits": segments.used_traits if segments else [],
        "ignored_traits": segments.profiled_traits if segments else [],
    }


def _environment(own: Path | None) -> jinja2.Environment:
    shipped = jinja2.PackageLoader("auditor")
    loaders = [shipped, jinja2.PrefixLoader({"shipped": shipped})]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.FileSystemLoader(own), *loaders] if own else loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    formats = (text.number, text.percent, text.counted, text.listing, text.isolated)
    sentences = (wording.violation_sentence, wording.finding_sentence, _by_reason)
    environment.filters |= {each.__name__: each for each in (rules_in_words, fidelity_sentence)}
    environment.filters |= {each.__name__.lstrip("_"): each for each in (*formats, *sentences)}
    environment.tests["measured"] = lambda measure: not isinstance(measure, Undefined)
    environment.globals |= {
        "theme": _theme(environment),
        "wording": wording,
        "charts": charts,
        "font": _font,
        "fewest_rows": FEWEST_ROWS,
        "stable_from": REPRODUCIBLE_SLICES,
    }
    return environment


def _theme(environment: jinja2.Environment) -> dict[str, Any]:
    """The shipped theme, with whichever of its keys the user's own sets."""
    shipped, own = (
        tomllib.loads(environment.get_template(name).render())
        for name in ("shipped/theme.toml", "theme.toml")
    )
    return shipped | {find_name(key, list(shipped), "key", "The theme"): own[key] for key in own}


def _printable(value: object) -> object:
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return text.printable(str(value)) if is_text else value


def _by_reason(groups: Iterable[Mapping[str, Measure]]) -> dict[str, list[str]]:
    """The names of the undefined measures, gathered by their reason."""
    names = defaultdict[str, dict[str, None]](dict)
    for measures in groups:
        for name, measure in measures.items():
            if isinstance(measure, Undefined):
                names[measure.reason][name] = None
    return {reason: list(own) for reason, own in names.items()}


def _font(name: str) -> str:
    return _data_url("font/otf", (files("auditor") / "templates" / "fonts" / name).read_bytes())


def _logo(path: Path) -> str:
    """Read here first, since WeasyPrint leaves out a broken image without a word."""
    try:
        if path.suffix.lower() == ".svg":
            ElementTree.parse(path)
            return _data_url("image/svg+xml", path.read_bytes())
        with Image.open(path, formats=LOGO_FORMATS) as image:
            image.verify()
            return _data_url(str(image.get_format_mimetype()), path.read_bytes())
    except (OSError, SyntaxError) as error:
        kinds = f"{', '.join(LOGO_FORMATS)} or SVG"
        raise InputError(f"Cannot use the logo {path}: it is not a sound {kinds} image.") from error


def _data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
