import os
from pathlib import Path

import pytest

from auditor import InputError
from auditor._utils.files import replacing, require_writable

pytestmark = pytest.mark.usefixtures("workplace")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(write):
    write("out/result.json", "old")
    with pytest.raises(KeyboardInterrupt), replacing("out/result.json") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert {file.name: file.read_text() for file in Path("out").iterdir()} == {"result.json": "old"}


def test_a_replaced_file_keeps_its_permissions_and_its_links(write):
    Path(write("private.csv", "old")).chmod(0o640)
    Path("link.csv").symlink_to("private.csv")
    with replacing("link.csv") as draft:
        draft.write_text("new")
    assert Path("private.csv").read_text() == "new"
    assert Path("private.csv").stat().st_mode & 0o777 == 0o640


def test_only_files_in_existing_folders_are_written():
    os.mkfifo("pipe")
    for target, message in [("pipe", "not a file"), (".", "not a file"), ("no/x", "no folder no")]:
        with pytest.raises(InputError, match=message):
            require_writable(target)


def test_an_input_is_known_under_any_name(write):
    write("parts/0.parquet", "")
    Path("soft.csv").symlink_to("noise.csv")
    Path("hard.csv").hardlink_to("noise.csv")
    for target, source in [
        ("./noise.csv", "noise.csv"),
        ("soft.csv", "noise.csv"),
        ("hard.csv", "noise.csv"),
        ("noise.csv", "n*.csv"),
        ("parts/0.parquet", "parts"),
    ]:
        with pytest.raises(InputError, match="the audit reads it"):
            require_writable(target, [source])
    require_writable("customers.csv", ["noise.csv", "n*.csv", "parts"])
