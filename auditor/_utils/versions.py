"""The versions of what takes part in an audit."""

import platform
from functools import cache
from importlib.metadata import version

from auditor import __version__

LIBRARIES = (
    "duckdb",
    "igraph",
    "leidenalg",
    "numpy",
    "pandas",
    "pandera",
    "scikit-learn",
    "scipy",
    "torch",
)


@cache
def _installed() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


def versions() -> dict[str, str]:
    return {"auditor": __version__, "python": platform.python_version(), **_installed()}
