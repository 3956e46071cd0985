import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import auditor

SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.master.rest.enabled": "false",
    "spark.log.level": "OFF",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.task.maxFailures": "1",
    "spark.executor.memory": "512m",
}

#: Each can go when its library stops giving the warning.
LIBRARY_WARNINGS = (
    "ignore::DeprecationWarning:ibis",  # calls that DuckDB 2 and pandas 3.1 have deprecated
    "ignore:PySpark does not yet fully support pandas:FutureWarning",
    "ignore:unclosed <socket:ResourceWarning",  # pyspark leaves them to the garbage collector
)


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.filterwarnings(*LIBRARY_WARNINGS))


@pytest.fixture(scope="package")
def spark(tmp_path_factory):
    """A real cluster on the loopback address: a master, two workers and their executors."""
    sql = pytest.importorskip("pyspark.sql", reason="pyspark is not installed")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Java is not installed")
    folder = tmp_path_factory.mktemp("spark")
    # The workers of a local cluster write under Spark's home, so they get a home of their own.
    for part in "bin", "jars", "python":
        (folder / part).symlink_to(Path(sql.__file__).parents[1] / part)
    (folder / "RELEASE").touch()
    (folder / "torch.py").write_text("raise ImportError('the executors have no torch')")
    paths = (folder, Path(sql.__file__).parents[2], Path(auditor.__file__).parents[1])
    environment = {
        "SPARK_HOME": str(folder),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.13",
        "PYSPARK_PYTHON": sys.executable,
        "PYTHONPATH": os.pathsep.join(map(str, paths)),
        # Short-lived processes lose more to the optimising compiler than they gain.
        "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }
    builder = sql.SparkSession.builder.master("local-cluster[2,1,1024]")
    settings = {**SETTINGS, "spark.sql.warehouse.dir": str(folder / "warehouse")}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        session = builder.config(map=settings).getOrCreate()
    gateway = session.sparkContext._gateway
    yield session
    session.stop()
    gateway.shutdown()
    gateway.proc.communicate(timeout=60)  # the JVM ends when its standard input closes


@pytest.fixture(scope="package")
def customers():
    """Three groups, sorted, with blanks, placeholder codes, repeated rows and two repeated keys."""
    rng, rows = np.random.default_rng(0), 12_000
    group = np.sort(rng.choice(3, rows, p=[0.5, 0.35, 0.15]))
    centres = np.array([[20, 20, 20], [27, 20, 27], [20, 28, 28]])
    frame = pd.DataFrame((centres[group] + rng.normal(size=(rows, 3))).round(3))
    frame.columns = ["visits", "a.b `c`", 'x"; DROP TABLE t; --']
    frame["region"] = rng.choice(["north", "south", "east", None], rows)
    frame["joined"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(
        rng.integers(900, size=rows), "D"
    )
    frame.loc[::97, "visits"] = np.nan
    frame.loc[5::301, "a.b `c`"] = -999
    frame.iloc[9000:9010] = frame.iloc[100:110]
    frame.insert(0, "customer_id", [f"C{number:05}" for number in range(rows)])
    frame.loc[[7000, 11_999], "customer_id"] = ["C00003", "C00004"]
    return frame


@pytest.fixture(scope="package")
def contract():
    import pandera.pandas as pandera

    columns = {
        "customer_id": pandera.Column(str, unique=True),
        "visits": pandera.Column(float, pandera.Check.le(29)),
        "region": pandera.Column(str, pandera.Check.isin(["north", "south"]), nullable=True),
        "a.b `c`": pandera.Column(float, pandera.Check(lambda x: x > 0, element_wise=True)),
        "absent": pandera.Column(int),
    }
    return pandera.DataFrameSchema(columns, unique=["visits", "a.b `c`", "joined"])


@pytest.fixture(scope="package")
def on_pandas(customers, contract):
    return auditor.audit(customers, schema=contract)


@pytest.fixture(scope="package")
def evidence():
    """All of a result that must not depend on the engine."""
    return lambda result: (
        result.verdict,
        result.metrics,
        set(result.violations),
        result.findings,
        result.columns,
        result.provenance.fingerprint,
    )
