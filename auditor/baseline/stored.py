"""Reads from a stored result what a comparison needs."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from auditor._utils.files import StrPath
from auditor.errors import InputError
from auditor.gate import Verdict
from auditor.segments import Description, Levels, Numbers, Profiles, Segment

#: Raised only when a key changes its meaning or goes. Every earlier version must stay readable.
FORMAT_VERSION = 2


@dataclass(frozen=True)
class Baseline:
    name: str
    fingerprint: str
    #: Its verdict without the rules on its own baseline, so that an accepted change stays so.
    verdict: Verdict
    depth: float | None
    used: tuple[str, ...]
    profiles: Profiles


def read_baseline(path: StrPath) -> Baseline:
    try:
        result = json.loads(Path(path).read_bytes())
        if result["format_version"] > FORMAT_VERSION:
            raise InputError(f"The baseline {path} comes from a newer release. Upgrade auditor.")
        return _baseline(Path(path).name, result)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read the baseline {path}: {error.strerror}.") from error
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        message = f"The baseline {path} is not a whole result of `auditor check --json`."
        raise InputError(message) from error


def _baseline(name: str, result: Mapping[str, Any]) -> Baseline:
    segments = tuple(
        Segment(
            number=int(segment["number"]),
            rows=int(segment["rows"]),
            share=float(segment["share"]),
            stability=segment["stability"],
            columns=_description(segment["profile"]),
        )
        for segment in result["segments"]
    )
    if min(segment.rows for segment in segments) < 0:
        raise ValueError("a negative number of rows")
    depth = result["metrics"]["separation.depth"]
    earlier = result["baseline"]
    return Baseline(
        name=name,
        fingerprint=str(result["table"]["fingerprint"]),
        verdict=Verdict(earlier["verdict_now"] if earlier else result["verdict"]),
        depth=None if depth is None else float(depth),
        used=tuple(str(column["name"]) for column in result["columns"] if column["used"]),
        profiles=Profiles(_description(result["table"]["profile"]), segments),
    )


def _description(profile: Mapping[str, Any]) -> Description:
    return {name: _summary(summary) for name, summary in profile.items()}


def _summary(summary: Mapping[str, Any]) -> Numbers | Levels:
    if "shares" in summary:
        return Levels({level: float(share) for level, share in summary["shares"].items()})
    low, middle, high = map(float, summary["quartiles"])
    return Numbers(float(summary["mean"]), float(summary["spread"]), (low, middle, high))
