"""What the README, the docs and examples/ tell a user to run does run."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
import yaml

from auditor.cli import parse
from auditor.config.file import load_config
from auditor.config.options import OPTIONS, flag
from auditor.config.packs import load_pack
from examples import make_tables
from tests.pango import skip_without_pango

pytestmark = pytest.mark.usefixtures("workplace")

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```(?:{language})\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands(script):
    """The arguments of each `auditor` command, with the status that `# exits N` promises."""
    for line in script.replace("\\\n", " ").splitlines():
        if found := re.search(r"(?:^|&& |^\$ )(?:\S*/bin/)?auditor ([^|&>]+)", line):
            promised = re.search(r"# .*exits (\d)", line)
            yield shlex.split(found[1], comments=True), int(promised[1]) if promised else 0


def page_commands(page):
    return list(commands("".join(blocks(page, "sh|bash|console"))))


@pytest.fixture(autouse=True)
def examples(workplace):
    shutil.copytree(ROOT / "examples", "examples")


@pytest.mark.parametrize("page", list(filter(page_commands, PAGES)), ids=lambda page: page.name)
def test_commands_on_a_page(cli, page):
    for words, promised in page_commands(page):
        # A command on the reader's own table cannot be run, but it must be well formed.
        if words[0] == "rules" or words == ["check"] or Path(words[1]).exists():
            if "--pdf" in words:
                skip_without_pango()
            run = cli(*words)
            assert run.status == promised, (words, run)
        else:
            assert parse(words).command == words[0]


def test_the_python_page():
    names = {}
    exec("".join(blocks("docs/python.md", "python")), names)
    assert names["model"][0].result_.verdict == "pass"


def test_the_page_on_keeping_segments():
    names = {}
    exec("".join(blocks("docs/keeping.md", "python")), names)
    assert names["segments"].equals(names["result"].segments)
    assert blocks("docs/keeping.md", "sql") == [names["stored"].sql("postgres") + "\n"]


def test_the_toml_in_the_docs(write):
    for text in blocks("docs/configuration.md", "toml"):
        assert load_config(Path(write("auditor.toml", text))).tables
    [text] = blocks("docs/rules.md", "toml")
    assert load_pack(write("mine.toml", text)).rules[-1].name == "few_duplicates"


def test_every_flag_is_documented():
    page = (ROOT / "docs/cli.md").read_text(encoding="utf-8")
    assert [flag(key) for key in OPTIONS if f"`{flag(key)}" not in page] == []


@pytest.mark.parametrize(
    ("script", "printed"),
    [
        ("audit_frame.py", ["PASS", "basket_value"]),
        ("assert_in_tests.py", ["three groups"]),
        ("a_year.py", ["May: fail", "about 100 times", "Segment 3", "December: pass"]),
        ("pandera_check.py", ["customers.csv is valid", "noise.csv is not valid"]),
        ("sklearn_pipeline.py", ["Fitted to customers.csv", "Not fitted to noise.csv"]),
    ],
)
def test_example_scripts(capsys, script, printed):
    runpy.run_path(f"examples/{script}", run_name="__main__")
    out = capsys.readouterr().out
    assert all(words in out for words in printed)


def test_the_example_tables_come_from_their_script():
    for table in (make_tables.customers, make_tables.noise):
        written = table().to_csv(index=False, lineterminator="\n")
        assert written == Path(f"examples/{table.__name__}.csv").read_text()


def test_the_commands_in_the_ci_files_are_well_formed():
    github, gitlab = (
        yaml.safe_load(Path(f"examples/{name}.yml").read_text())
        for name in ("github-actions", "gitlab-ci")
    )
    steps = [step.get("run", "") for step in github["jobs"]["audit"]["steps"]]
    for script in (steps, gitlab["audit"]["script"]):
        [(words, _)] = commands("\n".join(script))
        assert parse(words).junit == "audit/junit.xml"
