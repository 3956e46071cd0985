import socket
import traceback

import duckdb
import pytest

import auditor
from auditor._utils.addresses import complaint
from auditor.cli import main
from auditor.table import read_table

SECRET = "hunter2"
ADDRESSES = [
    "postgresql://ann:{secret}@{host}/shop",
    "postgresql+psycopg://ann:a b/@{secret}@{host}/shop",
    "http://{host}/t.parquet?X-Amz-Signature={secret}",
    "s3://key:{secret}@{host}/*.parquet",
    "jdbc:oracle:thin:ann/{secret}@{host}",
    "md:shop?motherduck_token={secret}",
    "host={host} user=ann password={secret}",
    "Server={host};Uid=ann;Pwd={secret}",
    "ann:{secret}@{host}/shop",
]


@pytest.fixture(params=ADDRESSES)
def address(request, tmp_path, monkeypatch):
    """An address of the test's own server, which nothing may call."""
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield request.param.format(secret=SECRET, host=f"127.0.0.1:{server.getsockname()[1]}")
        with pytest.raises(BlockingIOError):
            server.accept()


def refusal(source, **options):
    with pytest.raises(auditor.InputError) as caught:
        auditor.audit(source, **options)
    return "".join(traceback.format_exception(caught.value))


def test_python_refuses_an_address_without_repeating_it(address):
    options = ({option: address} for option in ("rules", "schema", "baseline"))
    for message in refusal(address), *(refusal("t.csv", **option) for option in options):
        assert "looks like a URL or a connection string" in message
        assert SECRET not in message


def test_no_command_repeats_an_address(address, capfd, tmp_path):
    (tmp_path / "listed.toml").write_text(f'tables = ["{address}"]')
    for words in (
        ["check", address, "other.csv", "--junit", "out.xml"],
        ["check", "--config", "listed.toml"],
        ["init", address],
        ["rfm", address, "--customer", "c", "--date", "d", "--amount", "a", "--out", "out.csv"],
    ):
        assert main(words) == 2
        printed = "".join(capfd.readouterr())
        assert "connection string" in printed
        assert SECRET not in printed
    assert [path.name for path in tmp_path.iterdir()] == ["listed.toml"]


def test_an_engines_message_ends_where_an_address_starts(address):
    message = complaint(OSError(f"IO Error: cannot reach '{address}' after 3 tries"))
    assert message.startswith("IO Error: cannot reach '")
    assert SECRET not in message


def test_a_failing_query_does_not_repeat_an_address(tmp_path):
    ibis, path = pytest.importorskip("ibis"), tmp_path / "shop.duckdb"
    with duckdb.connect(path) as connection:
        connection.execute(f"CREATE VIEW v AS SELECT error('lost password={SECRET}')::INT AS x")
    messages = [refusal(path)]
    backend = ibis.duckdb.connect(path)
    messages.append(refusal(backend.table("v")))
    backend.disconnect()
    for message in messages:
        assert "lost [address withheld]" in message
        assert SECRET not in message


def test_a_result_does_not_name_the_connection(tmp_path, customers):
    ibis = pytest.importorskip("ibis")
    backend = ibis.duckdb.connect(tmp_path / f"password={SECRET}.duckdb")
    backend.con.from_df(customers[::40]).create("customers")
    result = auditor.audit(backend.table("customers"))
    backend.disconnect()
    assert (result.name, result.provenance.command[:20]) == ("table", "auditor.audit(frame,")
    for suffix in "json", "html", "md", "xml":
        result.write(tmp_path / f"out.{suffix}")
        assert SECRET not in (tmp_path / f"out.{suffix}").read_text(encoding="utf-8")


def test_a_file_that_is_named_like_an_address_is_read(tmp_path):
    (tmp_path / "token=a").mkdir()
    (tmp_path / "token=a" / "t.csv").write_text("x,y\n1,5\n2,3\n2,5\n")
    assert read_table(tmp_path / "token=a" / "t.csv").rows == 3
    assert read_table(tmp_path / "**" / "token=a" / "*.csv").rows == 3
