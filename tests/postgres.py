"""A real PostgreSQL server for the tests and benchmarks, which listens on 127.0.0.1 only."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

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
