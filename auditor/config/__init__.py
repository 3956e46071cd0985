"""What a user asks for: options, the config file and rule packs. Nothing heavy is imported."""

from auditor.config.checking import require_known
from auditor.config.file import CONFIG, PYPROJECT, Config, find_configs, load_config
from auditor.config.options import (
    AUDIT,
    OPTIONS,
    OUTPUTS,
    READING,
    ROLES,
    STYLE,
    Option,
    chosen,
    flag,
)
from auditor.config.packs import Pack, shipped_packs
from auditor.config.reading import FOOT_ROWS, ReadOptions
from auditor.config.request import Request, Roles, is_path, prepare
from auditor.config.rules import Rule, Severity
from auditor.config.settings import AUTO, MOST_SLICES, Settings

__all__ = [
    "AUDIT",
    "AUTO",
    "CONFIG",
    "FOOT_ROWS",
    "MOST_SLICES",
    "OPTIONS",
    "OUTPUTS",
    "PYPROJECT",
    "READING",
    "ROLES",
    "STYLE",
    "Config",
    "Option",
    "Pack",
    "ReadOptions",
    "Request",
    "Roles",
    "Rule",
    "Settings",
    "Severity",
    "chosen",
    "find_configs",
    "flag",
    "is_path",
    "load_config",
    "prepare",
    "require_known",
    "shipped_packs",
]
