"""The command line and the config name a table in a database, and never show how to get in."""

import json
import socket
import traceback
from pathlib import Path
from urllib.parse import urlsplit

import pyarrow.csv
import pytest

import auditor
from tests.postgres import load

psycopg = pytest.importorskip("psycopg")
pytest.importorskip("ibis")

pytestmark = pytest.mark.usefixtures("workplace")

EXAMPLE = Path(__file__).parents[3] / "examples" / "customers.csv"


@pytest.fixture(scope="module")
def url(postgres):
    """For a user who may only read."""
    load(postgres, "customers", [pyarrow.csv.read_csv(EXAMPLE)])
    with psycopg.connect(postgres) as connection:
        connection.execute("CREATE SCHEMA shop; ALTER TABLE customers SET SCHEMA shop")
        url = postgres.replace("tester", "read_only_ann")
        connection.execute(
            f"""CREATE VIEW shop.broken AS SELECT concat('at {url}')::int AS x;
            CREATE USER read_only_ann PASSWORD '{urlsplit(url).password}';
            ALTER USER read_only_ann SET default_transaction_read_only = on;
            GRANT USAGE ON SCHEMA shop TO read_only_ann;
            GRANT SELECT ON ALL TABLES IN SCHEMA shop TO read_only_ann"""
        )
    return url


@pytest.fixture(autouse=True)
def variable(url, monkeypatch):
    monkeypatch.setenv("SHOP_URL", url)


def assert_private(text, url):
    parts = urlsplit(url)
    assert [part for part in (parts.password, parts.username, parts.hostname) if part in text] == []


def test_the_command_names_a_table_and_no_output_has_the_connection(cli, url):
    formats = {"json": "json", "html": "html", "junit": "xml", "markdown": "md", "segments": "csv"}
    outputs = [word for key, end in formats.items() for word in (f"--{key}", f"{{name}}.{end}")]
    run = cli("check", "shop.customers", "--connection-env", "SHOP_URL", *outputs)
    assert run.status == cli("check", "customers.csv", "--segments", "file.csv").status == 0
    assert Path("shop.customers.csv").read_text() == Path("file.csv").read_text()
    written = [Path(f"shop.customers.{end}").read_text("utf-8") for end in formats.values()]
    assert_private("".join([*run[1:], *written]), url)
    command = json.loads(written[0])["provenance"]["command"]
    assert command.startswith("auditor check shop.customers")
    assert command.endswith("--connection-env SHOP_URL")
    words = "shop.customers.json", "shop.customers", "--connection-env", "SHOP_URL"
    assert cli("assign", *words, "--out", "assigned.csv").status == 0
    assert Path("assigned.csv").read_text() == Path("file.csv").read_text()


def test_init_writes_a_config_that_names_the_table(cli, url):
    Path("gate").mkdir()
    config = "--config", "gate/auditor.toml"
    assert cli("init", "shop.customers", "--connection-env", "SHOP_URL", *config).status == 0
    text = Path("gate/auditor.toml").read_text()
    assert 'tables = ["shop.customers"]' in text
    assert_private(text, url)
    assert cli("check", *config).status == 0


def test_a_config_may_list_files_beside_tables_in_a_database(cli, write):
    entries = 'tables = ["../noise.csv", {path = "shop.customers", connection_env = "SHOP_URL"}]'
    run = cli("check", "--config", write("gate/auditor.toml", entries))
    assert (run.status, run.out.split()[-2:]) == (1, ["PASS", "shop.customers"])


@pytest.mark.parametrize(
    ("table", "changed", "said"),
    [
        ("shop.customer", "{url}", "no table 'customer' in 'shop'. Did you mean 'customers'?"),
        ("x'; DROP SCHEMA shop; --.y", "{url}", "has no table 'y'"),
        ("shop.broken", "{url}", "shop.broken cannot be read: invalid input syntax"),
        ("t", "", "SHOP_URL, which is not set"),
        ("t", "{url}_other", "the server has no such database"),
        (
            "t",
            "postgresql://read_only_ann:x{password}@127.0.0.1:{port}/postgres",
            "refused the user",
        ),
        (
            "t",
            "postgresql://read_only_ann:{password}@127.0.0.1:{closed}/postgres",
            "no server answers",
        ),
        ("t", "postgresql://127.0.0.1:{password}/postgres", "percent-encoded"),
        (
            "t",
            "host=127.0.0.1 port={port} user=read_only_ann password={password}",
            "must hold a URL",
        ),
    ],
)
def test_failures_give_the_cause_and_not_the_connection(
    cli, url, monkeypatch, table, changed, said
):
    parts = urlsplit(url)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        ports = {"port": parts.port, "closed": closed.getsockname()[1]}
        monkeypatch.setenv("SHOP_URL", changed.format(url=url, password=parts.password, **ports))
        run = cli("check", table, "--connection-env", "SHOP_URL")
        with pytest.raises(auditor.InputError) as caught:
            auditor.audit(table, connection_env="SHOP_URL")
    assert (run.status, said in run.err) == (2, True), run.err
    assert_private(run.out + run.err + "".join(traceback.format_exception(caught.value)), url)


def test_the_connection_string_in_place_of_its_variable_is_not_repeated(cli, url, write):
    config = write("auditor.toml", f'connection_env = "{url}"\ntables = ["t"]')
    for words in ["t", "--no-config", "--connection-env", url], ["--config", config]:
        run = cli("check", *words)
        assert (run.status, "takes the name of an environment variable" in run.err) == (2, True)
        assert_private(run.out + run.err, url)
