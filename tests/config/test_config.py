import re
from pathlib import Path

import pytest

from auditor import InputError
from auditor.config.file import load_config

pytestmark = pytest.mark.usefixtures("workplace")


def test_flags_beat_a_tables_own_keys_which_beat_shared_ones(write):
    text = """
        seed = 1
        rules = "strict"
        ignore = ["a"]
        kinds = { zip = "category", size = ["S", "M"] }
        tables = ["one.csv", { path = "two.csv", seed = 2, ignore = ["b"] }]
    """
    write("auditor.toml", text)
    config = load_config()
    assert [(path, keys["seed"]) for path, keys in config.resolve([], {})] == [
        ("one.csv", 1),
        ("two.csv", 2),
    ]
    [(_, keys)] = config.resolve(["./two.csv"], {"seed": 0, "kinds": {"zip": "key"}})
    kinds = {"zip": "key", "size": ["S", "M"]}
    assert keys == {"seed": 0, "rules": "strict", "ignore": ["b"], "kinds": kinds}


def test_paths_are_relative_to_the_file(write):
    text = 'tables = ["t.csv"]\nschema = "s.yaml"\nrules = "r.toml"\njson = "-"\ntitle = "T"'
    [(path, keys)] = load_config(Path(write("ci/gate.toml", text))).resolve([], {})
    assert path == "ci/t.csv"
    assert keys == {"schema": "ci/s.yaml", "rules": "ci/r.toml", "json": "-", "title": "T"}
    assert load_config(Path(write("ci/gate.toml", 'rules = "strict"'))).shared["rules"] == "strict"


def test_pyproject_counts_only_with_a_section_and_never_beside_auditor_toml(write):
    write("pyproject.toml", "[tool.ruff]\nline-length = 100")
    assert load_config().path is None
    write("pyproject.toml", "[tool.auditor]\nseed = 7")
    assert load_config().shared == {"seed": 7}
    write("auditor.toml", "seed = 8")
    with pytest.raises(InputError, match="Keep one"):
        load_config()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sead = 1", "Did you mean 'seed'?"),
        ('fail-on = "warning"', "Did you mean 'fail_on'?"),
        ('seed = "1"', "seed must be a whole number"),
        ('ignore = "age"', "ignore must be a list"),
        ("[kinds]\nage = 3", "kinds must be a table"),
        ('[[tables]]\npath = "a.csv"\nignor = []', "Did you mean 'ignore'?"),
        ("[[tables]]\nseed = 1", "needs a path"),
        ("seed =", "not valid TOML"),
    ],
)
def test_nothing_is_ignored_silently(write, text, message):
    write("auditor.toml", text)
    with pytest.raises(InputError, match=re.escape(message)):
        load_config()
