"""The result as JSON, in the format that result.schema.json publishes.

Stored results must open in every later release, so each key is spelt out here: renaming a field
of a record cannot change the format.
"""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from auditor.baseline import Changes, reference_document
from auditor.gate import Outcome
from auditor.indices import External
from auditor.keeping import model_document
from auditor.metrics import Measure, Undefined
from auditor.report.record import AuditRecord, Provenance
from auditor.report.wording import explain, rule_wording
from auditor.segments import Description, Levels, Profiles, Slicing
from auditor.separation import Separation
from auditor.stored import FORMAT_VERSION
from auditor.structure import GraphSummary, ScoredPartition
from auditor.table import IGNORED, Column

Document = dict[str, Any]


def render_json(record: AuditRecord) -> str:
    return json.dumps(_plain(_document(record)), indent=2, allow_nan=False) + "\n"


def _document(record: AuditRecord) -> Document:
    explanation = explain(record)
    return {
        "format_version": FORMAT_VERSION,
        "verdict": record.verdict,
        "cause": record.decision.cause,
        "borderline": record.decision.borderline,
        **_fields(explanation, "headline summary reasons advice notices"),
        "rules": [_rule(outcome) for outcome in record.decision.outcomes],
        "metrics": record.measures,
        "undefined": _reasons(record.measures),
        "table": {
            "name": record.name,
            "fingerprint": record.provenance.fingerprint,
            "entity": record.entity,
            "profile": _profile(record.profiles.overall),
        },
        "columns": [_column(column) for column in record.columns],
        "violations": [_fields(found, "column check count rows") for found in record.violations],
        "findings": [_fields(found, "code column count message") for found in record.findings],
        "segments": _parts(record.profiles),
        "slices": record.slicing and _slices(record.slicing),
        "sets": [_set(name, audited) for name, audited in record.sets.items()],
        "tree": [
            {"branches": record.numbered(level.branches), "stability": level.stability}
            for level in record.tree
        ],
        "drivers": _fields(record.drivers, "strengths hangs_on restates"),
        "separation": _separation(record.separation),
        "graph": _graph(record.graph),
        "clusterers": [_clusterer(scored) for scored in record.comparison.clusterers],
        "agreement": _fields(record.comparison, "nmi fmi"),
        "labels": record.external and _labels(record.external),
        "baseline": record.baseline and _baseline(record.baseline),
        "segmenter": model_document(record.segmenter),
        "slicer": record.slicer and model_document(record.slicer),
        "reference": reference_document(record.reference),
        "provenance": _provenance(record.provenance),
        "timings": record.provenance.timings,
    }


def _fields(record: object, names: str) -> Document:
    return {name: getattr(record, name) for name in names.split()}


def _column(column: Column) -> Document:
    withheld = {"kind": None, "blanks": None} if column.reason == IGNORED else {}
    return _fields(column, "name kind used reason blanks") | withheld


def _reasons(measures: Mapping[str, Measure]) -> Document:
    return {name: value.reason for name, value in measures.items() if isinstance(value, Undefined)}


def _rule(outcome: Outcome) -> Document:
    return {
        **_fields(outcome.rule, "name metric operator threshold severity"),
        "description": rule_wording(outcome.rule),
        "band": outcome.rule.borderline,
        **_fields(outcome, "status value reason binding borderline"),
    }


def _profile(description: Description) -> Document:
    return {
        name: _fields(summary, "shares" if isinstance(summary, Levels) else "mean spread quartiles")
        for name, summary in description.items()
    }


def _parts(profiles: Profiles) -> list[Document]:
    return [
        _fields(part, "number name rows share stability") | {"profile": _profile(part.columns)}
        for part in profiles.segments
    ]


def _slices(slicing: Slicing) -> Document:
    return {
        **_fields(slicing, "method strengths"),
        "parts": _parts(slicing.profiles),
        "directions": [
            {
                "share": direction.share,
                "loadings": [
                    _fields(each, "column level correlation") for each in direction.loadings
                ],
            }
            for direction in slicing.directions
        ],
    }


def _set(name: str, record: AuditRecord) -> Document:
    return {
        "name": name,
        "columns": [column.name for column in record.columns if column.used],
        **_fields(record.decision, "verdict cause borderline"),
        "summary": explain(record).summary,
        "metrics": record.measures,
        "segments": _parts(record.profiles),
        "slices": record.slicing and _slices(record.slicing),
    }


def _separation(separation: Separation) -> Document:
    profile = separation.profile and _fields(separation.profile, "edges counts windows")
    return _fields(separation, "rows rows_needed scores") | {"profile": profile}


def _graph(graph: GraphSummary) -> Document:
    return {
        **_fields(graph, "connected highest_connected_cutoff skipped_cutoffs"),
        "similarities": {
            "rows": graph.histogram_rows,
            "edges": graph.similarity_bins,
            "counts": graph.similarity_counts,
        },
        "curve_rows": graph.curve_rows,
        "curve": [_fields(point, "cutoff edges connected modularity") for point in graph.curve],
    }


def _clusterer(scored: ScoredPartition) -> Document:
    return {
        **_fields(scored.partition, "name family parameters"),
        **_fields(scored, "sizes noise indices"),
        "undefined": _reasons(scored.indices),
        "curves": scored.partition.curves,
    }


def _labels(validation: External) -> Document:
    classes = [_fields(c, "name rows standing nearest p_value depth") for c in validation.classes]
    return _fields(validation, "column segments levels counts unlabelled") | {"classes": classes}


def _baseline(changes: Changes) -> Document:
    return {
        **_fields(changes, "name fingerprint verdict_then verdict_now"),
        **_fields(changes, "columns_added columns_removed segmenter_kept broken_links"),
        "moves": [_fields(m, "column of then now probability level factor") for m in changes.moves],
        "segments": [
            _fields(each, "number fate share_then share_now lost") for each in changes.segments
        ],
    }


def _provenance(provenance: Provenance) -> Document:
    return {
        **_fields(provenance, "command seed fail_on"),
        "pack": provenance.pack.name,
        "settings": _fields(provenance.settings, "recipe cutoffs smallest_segment max_segments"),
        "versions": provenance.versions,
    }


def _plain(value: Any) -> Any:
    """The value in JSON's own types, with null for whatever is undefined or not finite."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    if isinstance(value, Undefined) or (isinstance(value, float) and not math.isfinite(value)):
        return None
    return value
