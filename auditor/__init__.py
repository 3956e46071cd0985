"""Does this table really contain groups?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from auditor.errors import InputError

if TYPE_CHECKING:
    from auditor.gate import Verdict
    from auditor.pipeline import audit
    from auditor.result import Audit
    from auditor.stored import StoredResult, load

__version__ = "0.1.0"
__all__ = ["Audit", "InputError", "StoredResult", "Verdict", "audit", "load"]

# Loaded on first use, so that `auditor --help` does not wait for pandas and torch.
_MODULES = {
    "Audit": "result",
    "Verdict": "gate.verdict",
    "audit": "pipeline",
    "StoredResult": "stored",
    "load": "stored",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'auditor' has no attribute {name!r}")
    return getattr(import_module(f"auditor.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
