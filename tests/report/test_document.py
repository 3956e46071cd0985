"""The PDF and the HTML file, read back as their reader gets them."""

import html
import io
import json
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from pypdf import PdfReader

import auditor
from auditor.cli import main
from auditor.config.packs import load_pack
from auditor.errors import InputError
from auditor.gate import Gate
from auditor.report.as_json import render_json
from auditor.report.document import render_html, render_pdf, require_style
from auditor.report.document.fonts import font_notice
from auditor.report.style import Style
from auditor.report.wording import ON_NOISE
from auditor.table.records import Violation
from tests.pango import skip_without_pango

EXAMPLES = Path(__file__).parents[2] / "examples"
RELEASED = Path(__file__).parent / "released_templates"
NUMBER = r"-?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?"
MARKUP = ["<script>alert(1)</script>", "{{ 7*7 }}", "$x^2$", '<img src="file:///none.png">']


class Pdf:
    def __init__(self, record, **style):
        skip_without_pango()
        self.content = render_pdf(record, Style(**style))
        self.reader = PdfReader(io.BytesIO(self.content))
        self.pages = [" ".join(page.extract_text().split()) for page in self.reader.pages]
        self.text = " ".join(self.pages)

    def numbers_after(self, *landmarks, count):
        rest = self.text
        for landmark in landmarks:
            assert squeezed(landmark) in squeezed(rest)
            rest = re.split(r"\s*".join(map(re.escape, squeezed(landmark))), rest, maxsplit=1)[1]
        return [float(found.replace(",", "")) for found in re.findall(NUMBER, rest)[:count]]


def squeezed(text):
    """Lines break anywhere, and kerning reads as a space now and then."""
    return "".join(text.split())


def says(text, *phrases):
    return [phrase for phrase in phrases if squeezed(phrase) not in squeezed(text)] == []


def rounded(values):
    return pytest.approx(values, rel=0.006, abs=0)


@pytest.fixture(scope="module")
def passed():
    table = pd.read_csv(EXAMPLES / "customers.csv")
    table["churn"] = np.where(table.age < 32, "left", "stayed")
    table["tier"] = np.where(table.basket_value > 60, "gold", "plain")
    return auditor.audit(table, profile=["churn"], labels="tier").record()


@pytest.fixture(scope="module")
def pdf(passed):
    return Pdf(passed)


@pytest.fixture(scope="module")
def sliced():
    return auditor.audit(EXAMPLES / "noise.csv").record()


@pytest.fixture(scope="module")
def failed(sliced):
    return Pdf(sliced)


@pytest.fixture(scope="module")
def stored(passed):
    return json.loads(render_json(passed))


def test_page_one_stands_alone(pdf, stored):
    rules = [rule["description"] for rule in stored["rules"]]
    assert says(pdf.pages[0], "PASS", stored["summary"], *rules, "the gap", "Look into churn")
    assert says(pdf.pages[0], "classes of tier")
    for segment in stored["segments"]:
        shares = [segment["share"], segment["profile"]["churn"]["shares"]["left"]]
        assert pdf.numbers_after(segment["name"], count=2) == pytest.approx(
            [100 * share for share in shares], abs=1
        )
    assert pdf.pages[1].startswith("The 3 segments")


def test_page_one_has_no_metric_key_flag_or_p_value(pdf, failed):
    for report in (pdf, failed):
        assert not re.search(r"--\w|p.value|\b(separation|graph|agreement)\.\w", report.pages[0])
        assert says(report.text, "--segments FILE", "separation.p_value")


def test_the_advice_names_the_columns_that_the_chart_ranks_first(pdf, stored):
    first, second, third, *_ = stored["drivers"]["strengths"]
    assert says(pdf.pages[0], f"tell them apart first by {first}, {second} and {third}.")


def test_the_tree_is_that_of_the_json(pdf, stored):
    coarse = stored["tree"][0]
    shown = pdf.numbers_after("The segments in each", count=5)
    assert shown[:4] == [2, *coarse["branches"][0], *coarse["branches"][1]]
    assert shown[4] == pytest.approx(coarse["stability"], abs=0.005)


def test_rules_and_metrics_are_those_of_the_json(pdf, stored):
    metrics = stored["metrics"]
    for rule in stored["rules"]:
        noise = [metrics[name] for of, name in ON_NOISE.items() if of == rule["metric"]]
        least = 0.001 if rule["metric"].endswith("p_value") else 0  # shown as <0.001
        expected = [max(rule["value"], least), *noise, rule["threshold"]]
        shown = pdf.numbers_after("For the analyst", rule["description"], count=len(expected))
        assert shown == rounded(expected)
    for name, value in metrics.items():
        if value is not None:
            expected = max(value, 0.001) if name.endswith("p_value") else value
            assert pdf.numbers_after("Every metric", name, count=1) == rounded([expected]), name
    counts = ["table.rows", "table.rows_sampled", "table.entities", "graph.rows"]
    assert pdf.numbers_after("The data", count=4) == [metrics[name] for name in counts]


def test_segments_are_those_of_the_json(pdf, stored):
    segments = stored["segments"]
    sizes = re.findall(rf"(\d+)% (\d+) rows ({NUMBER}) (?:stable|fragile)", pdf.text)
    for shown, segment in zip(sizes, segments, strict=True):
        expected = [round(100 * segment["share"]), segment["rows"], segment["stability"]]
        assert list(map(float, shown)) == rounded(expected)
    profiles = [*(segment["profile"] for segment in segments), stored["table"]["profile"]]
    for column in ("age", "income", "visits_per_month", "basket_value"):
        means = [profile[column]["mean"] for profile in profiles]
        assert pdf.numbers_after("How the segments differ", "All rows", column, count=4) == rounded(
            means
        )
    shares = [round(100 * profile["churn"]["shares"]["left"]) for profile in profiles]
    assert pdf.numbers_after("profiled columns differ", "churn: left", count=4) == shares
    for column, strength in stored["drivers"]["strengths"].items():
        shown = pdf.numbers_after("carry the structure", "nothing.", column, count=1)
        assert shown == pytest.approx([100 * strength], abs=1)


def test_the_analysts_numbers_are_those_of_the_json(pdf, stored):
    kmeans = stored["clusterers"][0]
    indices = ["silhouette", "calinski_harabasz", "davies_bouldin", "dunn", "modularity"]
    expected = [len(kmeans["sizes"]), *kmeans["sizes"], *map(kmeans["indices"].get, indices)]
    assert pdf.numbers_after("Every clusterer", "k-means", count=len(expected)) == rounded(expected)
    for index, matrix in stored["agreement"].items():
        shown = pdf.numbers_after(f"Agreement by {index.upper()}", "Label prop.", count=8)
        assert shown == pytest.approx(matrix[8][:8], abs=0.00501)
    for place, level in enumerate(stored["labels"]["levels"]):
        counts = [row[place] for row in stored["labels"]["counts"]]
        assert pdf.numbers_after("known labels", level, count=3) == counts


def test_the_record_is_that_of_the_json(pdf, stored):
    provenance = stored["provenance"]
    versions = [f"{name} {version}" for name, version in provenance["versions"].items()]
    assert says(pdf.text, provenance["command"], stored["table"]["fingerprint"], *versions)


def test_pages_are_numbered_and_bookmarked(pdf):
    for number, page in enumerate(pdf.pages, 1):
        assert f"Page {number} of {len(pdf.pages)}" in page
    chapters = [entry.title for entry in pdf.reader.outline if not isinstance(entry, list)]
    expected = "Distinct groups found|The 3 segments|Are the known classes real?|The data"
    assert chapters == [*expected.split("|"), "For the analyst", "The record"]


def test_every_figure_has_a_caption(passed):
    figures = re.findall(r'<figure id="(.*?)"(.*?)</figure>', render_html(passed, Style()), re.S)
    expected = """valley profiles ignored tree map drivers segment-rules rules similarities
        modularity elbow silhouette k-distance clusterers nmi fmi labels metrics"""
    assert [name for name, body in figures if "<figcaption>" in body] == expected.split()


def test_the_same_record_gives_the_same_file(passed, pdf):
    assert render_pdf(passed, Style()) == pdf.content


def test_a_fail_presents_slices_and_no_segments(failed, sliced):
    names = [each.name for each in sliced.slicing.profiles.segments]
    assert says(failed.pages[0], "FAIL", "no gap divides the rows", "not mean that the data is")
    assert says(failed.pages[0], "whose borders are a choice", *names)
    assert says(failed.pages[1], "slices, not groups", "Where the rows differ most", *names)
    assert not says(failed.text, "A map of the rows")
    assert not re.search(r"segment \d", failed.text, re.IGNORECASE)


@pytest.mark.parametrize("name", [None, *sorted(path.name for path in RELEASED.iterdir())])
def test_templates_written_for_the_first_release_still_render(passed, sliced, tmp_path, name):
    """All of them, and each one alone among today's."""
    if name:
        shutil.copy(RELEASED / name, tmp_path)
    style = Style(templates=tmp_path if name else RELEASED)
    require_style(style)
    names = [each.name for each in passed.profiles.segments]
    assert says(render_html(passed, style), "Distinct groups found", "churn: left", *names)
    assert says(render_html(sliced, style), "No distinct groups found", "For the analyst")


def test_a_character_that_no_font_has_is_spelt_out_and_a_font_is_named(sliced, caplog):
    report = Pdf(replace(sliced, name="sales \U0003fffd"))  # unassigned, so no font has it
    assert says(report.pages[0], "sales [U+3FFFD]", "No installed font has 1 character")
    assert "fonts-noto" in caplog.text


@pytest.mark.parametrize(
    ("character", "advice"),
    [("年", r"Noto Sans CJK .*fonts-noto-cjk"), ("आ", r"Noto Sans Devanagari .*fonts-noto-core")],
)
def test_the_font_goes_with_the_script(character, advice):
    assert re.search(advice, font_notice({character}))


@pytest.mark.parametrize("rows", [10, 20])
def test_too_few_rows(rows):
    page = render_html(auditor.audit(pd.read_csv(EXAMPLES / "noise.csv")[:rows]), Style())
    assert says(page, "INCONCLUSIVE", "Too few rows to tell", "Collect at least", 'id="valley"')
    assert 'id="segments"' not in page


def test_a_violated_contract_leads_and_makes_the_segments_provisional(passed):
    violations = tuple(Violation("age", f"less_than({n})", 9, (3, 8)) for n in range(60, 90))
    measures = {**passed.measures, "contract.violations": len(violations)}
    decision = Gate(passed.provenance.pack.rules).given(measures).decision
    report = Pdf(replace(passed, violations=violations, measures=measures, decision=decision))
    assert says(report.pages[0], "FAIL", "violates its contract", "less_than(60)", "27 more")
    assert says(report.pages[0], decision.outcomes[-1].rule.description, "Mend age")
    assert not says(report.pages[0], "Plan for")
    assert says(report.pages[1], "provisional")


def test_the_longest_shipped_pack_fits_on_page_one(passed):
    rules = load_pack("strict").rules
    report = Pdf(replace(passed, decision=Gate(tuple(rules)).given(passed.measures).decision))
    tested = [rule.description for rule in rules if not rule.only_with_baseline]
    assert says(report.pages[0], *tested, f"{len(rules) - len(tested)} more checks would need")
    assert report.pages[1].startswith("The 3 segments")


def test_changes_since_a_baseline(passed, tmp_path):
    (baseline := tmp_path / "then.json").write_text(render_json(passed))
    result = auditor.audit(EXAMPLES / "customers.csv", baseline=baseline)
    assert says(render_html(result, Style(templates=RELEASED)), "Share then", "then.json")
    page = render_html(result, Style())
    assert says(page, "Since the baseline", "then.json", "Every segment is still there")


def test_a_single_column_has_a_map():
    values = np.random.default_rng(0).normal(np.repeat([0, 12], 100))
    page = render_html(auditor.audit(pd.DataFrame({"height": values})), Style())
    assert says(page, "high height", "low height", "only left and right matter")


def test_names_and_levels_appear_as_typed_and_rare_values_never():
    table = pd.read_csv(EXAMPLES / "customers.csv")
    table["kind"] = np.where(table.age < 32, "<b>young</b>", "{% old %}")
    table["label"] = np.where(table.income > 50_000, "<i>rich</i>", "&amp;")
    table.loc[:3, ["channel", "kind", "label"]] = "rarity"
    table.columns = [table.columns[0], *MARKUP, *table.columns[5:]]
    result = auditor.audit(table, profile=["kind"], labels="label")
    title = '</title><u>"T"</u>'
    page, report = render_html(result, Style(title)), Pdf(result, title=title)
    typed = [*MARKUP, "<b>young</b>", "<i>rich</i>", "&amp;", title]
    assert says(report.text, *typed)
    assert says(html.unescape(re.sub("<[^>]*>", "", page)), *typed)
    assert not re.search("<(script|img|i|u)[ >]", page)
    for text in (report.text, re.sub(r"base64,[\w+/=]+", "", page)):
        assert "rarity" not in text
        assert not re.search(r"C0\d{4}", text)


def test_the_html_refers_to_nothing_outside_itself(passed):
    targets = re.findall(r'(?:src=|href=|url\(|@import)"?(.{5})', render_html(passed, Style()))
    assert set(targets) == {"data:"}


def test_a_title_and_a_logo(passed, tmp_path):
    Image.new("RGB", (900, 200), "navy").save(logo := tmp_path / "logo.png")
    report = Pdf(passed, title="Customer review", logo=logo)
    assert report.pages[0].startswith("Customer review")
    assert report.reader.metadata.title.startswith("Customer review")
    assert [image.image.size for image in report.reader.pages[0].images] == [(900, 200)]


@pytest.mark.parametrize("name", ["logo.png", "logo.svg", "logo.txt"])
def test_a_logo_that_is_no_image(passed, tmp_path, name):
    (logo := tmp_path / name).write_text("words")
    with pytest.raises(InputError, match=r"Cannot use the logo .* PNG, JPEG, GIF, WEBP or SVG"):
        render_html(passed, Style(logo=logo))


def test_templates_of_ones_own(passed, tmp_path):
    (tmp_path / "data.html").write_text(
        '<p>Ours: {{ record.name }}{% include "shipped/data.html" %}'
    )
    (tmp_path / "theme.toml").write_text('brand = "#123456"')
    (tmp_path / "custom.css").write_text("h2 { font-style: italic }")
    page = render_html(passed, Style(templates=tmp_path))
    assert says(page, "Ours: table", "rows read and checked", "font-style: italic", "#123456")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("data.html", "\n{% if %}", r"Cannot use the templates in .*data\.html, line 2"),
        ("data.html", "{{ nothing }}", "Cannot use the templates in .*'nothing'"),
        ("theme.toml", "brand = red", "Cannot use the templates in .*TOML.*line 1"),
        ("theme.toml", "brnd = 'red'", "no key 'brnd'. Did you mean 'brand'"),
    ],
)
def test_a_broken_template(passed, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        render_html(passed, Style(templates=tmp_path))


def test_neither_a_template_nor_a_logo_can_pull_in_a_file(passed, tmp_path):
    skip_without_pango()
    Image.new("RGB", (4, 4)).save(picture := tmp_path / "picture.png")
    (tmp_path / "report.html").write_text(f'<img src="{picture.as_uri()}">')
    (logo := tmp_path / "logo.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">'
        f'<image href="{picture.as_uri()}" width="9" height="9"/></svg>'
    )
    with pytest.raises(InputError, match="fetches no file and no URL"):
        render_pdf(passed, Style(templates=tmp_path))
    (tmp_path / "report.html").write_text('<img src="{{ logo }}">')
    # WeasyPrint 71 refuses the logo, and earlier ones draw it without its picture.
    try:
        assert not Pdf(passed, logo=logo, templates=tmp_path).reader.pages[0].images
    except InputError as error:
        assert "a template or the logo refers to one" in str(error)


def test_without_pango_a_pdf_is_refused_at_once_and_html_works(tmp_path, monkeypatch, capsys):
    (tmp_path / "weasyprint.py").write_text('print("advice"); raise OSError("no libpango")')
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "weasyprint", raising=False)
    monkeypatch.chdir(tmp_path)
    command = ["check", str(EXAMPLES / "customers.csv"), "--html", "report.html"]

    assert main([*command, "--json", "-", "--pdf", "report.pdf"]) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "apt-get install libpango-1.0-0" in printed.err
    assert not list(tmp_path.glob("report.*"))

    assert main(command) == 0
    assert "Distinct groups found" in Path("report.html").read_text(encoding="utf-8")
