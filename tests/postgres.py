"""A real PostgreSQL server for the tests and benchmarks, which listens on 127.0.0.1 only."""

import io
import os
import secrets
import select
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.csv
import pytest

#: Nothing here has to survive a crash, and two cores have none to spare for parallel workers.
SETTINGS = "-c fsync=off -c autovacuum=off -c max_parallel_workers_per_gather=0"


def programs():
    """The folder of the server's programs, which Debian keeps off the PATH; None without one."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(path).resolve().parent for path in found if path), None)


@contextmanager
def server():
    """Starts an empty server, and gives its connection string, which holds a password."""
    # PostgreSQL refuses to run as root.
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:

        def run(program, *words):
            command = [programs() / program, "-D", "data", *words]
            subprocess.run(command, cwd=folder, user=user, check=True, capture_output=True)

        password = secrets.token_hex(8)
        Path(folder, "password").write_text(password)
        for path in (folder, Path(folder, "password")) if user else ():
            shutil.chown(path, user)
        login = "--username=tester", "--pwfile=password", "--auth=scram-sha-256"
        run("initdb", *login, "--encoding=UTF8", "--locale=C", "--no-sync")
        options = f"-h 127.0.0.1 -p {port} -c unix_socket_directories= {SETTINGS}"
        run("pg_ctl", "start", "--wait", "--log=log", "-o", options)
        try:
            yield f"postgresql://tester:{password}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")


@pytest.fixture(scope="session")
def postgres():
    """The connection string of one server that all tests share, for psycopg or ibis."""
    pytest.importorskip("psycopg", reason="psycopg is not installed")
    if programs() is None:
        pytest.skip("the PostgreSQL server is not installed")
    with server() as url:
        yield url


def load(url, name, parts):
    """Creates a table from Arrow tables, in their order, and returns its size in bytes."""
    import ibis
    import psycopg
    from psycopg import sql

    table = sql.Identifier(name)
    # In one transaction, or later rows would fill the gaps in earlier pages.
    with psycopg.connect(url) as connection:
        for number, part in enumerate(parts):
            if not number:
                typed = ibis.Schema.from_pyarrow(part.schema).to_sqlglot_column_defs("postgres")
                columns = sql.SQL(", ".join(column.sql("postgres") for column in typed))
                connection.execute(sql.SQL("CREATE UNLOGGED TABLE {} ({})").format(table, columns))
            text = io.BytesIO()
            pyarrow.csv.write_csv(pa.table([*map(_spelled, part.columns)], part.schema.names), text)
            command = sql.SQL("COPY {} FROM STDIN (FORMAT csv, HEADER)").format(table)
            with connection.cursor().copy(command) as copy:
                copy.write(text.getvalue())
        connection.execute(sql.SQL("ANALYZE {}").format(table))
        size = connection.execute("SELECT pg_relation_size(%s)", [table.as_string(connection)])
        return size.fetchone()[0]


def _spelled(column):
    if not pa.types.is_list(column.type):
        return column
    return pa.array([cell and f"{{{str(cell)[1:-1]}}}" for cell in column.to_pylist()])


class Meter:
    """Relays one connection, made to its `url`, and counts the bytes in both directions."""

    def __init__(self, url):
        self._port, self.bytes = urlsplit(url).port, 0
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(f":{self._port}/", f":{self._listener.getsockname()[1]}/")
        self._thread = threading.Thread(target=self._relay, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._listener.close()

    def _relay(self):
        with (
            suppress(OSError),
            self._listener.accept()[0] as client,
            socket.create_connection(("127.0.0.1", self._port)) as database,
        ):
            other = {client: database, database: client}
            while data := (end := select.select(other, [], [])[0][0]).recv(1 << 16):
                self.bytes += len(data)
                other[end].sendall(data)
