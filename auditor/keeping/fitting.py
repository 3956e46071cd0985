"""Turns a division of the audited rows into a model that can be stored."""

from dataclasses import replace

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor.features import Encoder, Features, Variable
from auditor.keeping.levels import concealed
from auditor.keeping.model import Model, Placed, distances
from auditor.keeping.splits import splittable
from auditor.keeping.tree import find_rules
from auditor.segments import Description, Levels, Prototypes, Segmentation, Segmenter, Slicer
from auditor.table import Kind, Plan, Table

#: The share of a segment's rows that its reach covers.
COVERED = 0.99
#: A small segment shows too little of its tail, so its reach covers this share of all rows too.
COVERED_OF_ALL = 0.9
#: In standard deviations of the whole column. A column that is all but constant within segments
#: would otherwise make any other value seem remote.
LEAST_SPREAD = 0.15


def keep(table: Table, features: Features, division: Segmentation, shown: Description) -> Placed:
    """The sample, placed by a new model. Only the levels in `shown` are stored in clear."""
    encoder, matrix = features.encoder, features.matrix
    prototypes = division.segmenter.prototypes if division.segmenter else _whole(matrix)
    # As they will be read back, so that the stored model labels every row as this one does.
    axes, centres = (
        np.ascontiguousarray(a, np.float32) for a in (prototypes.axes, prototypes.centres)
    )
    prototypes = Prototypes(axes, centres, division.published[prototypes.owners])
    nearest = prototypes.nearest(matrix)
    offsets = matrix - prototypes.centres[nearest]
    spreads = np.sqrt(np.mean(np.square(np.nan_to_num(offsets)), axis=0))
    weights = 1 / np.maximum(spreads, np.maximum(encoder.design.steps / 2, LEAST_SPREAD))
    # Later rows have later dates, which makes them no stranger.
    is_date = np.array([variable.kind is Kind.DATE for variable in encoder.variables])
    weights[is_date[encoder.design.variable]] = 0

    names = dict.fromkeys(name for variable in encoder.variables for name in variable.columns)
    plans = [table.origin.plans[name] for name in names]
    levels = {name: s.shares if isinstance(s := shown.get(name), Levels) else {} for name in names}
    stored = {p.name: concealed(p.levels, levels[p.name], table.fingerprint) for p in plans}
    labels = prototypes.owners[nearest]
    model = Model(
        plans=tuple(_stored_plan(plan, stored[plan.name]) for plan in plans),
        salt=table.fingerprint,
        keys=table.origin.keys,
        segmenter=Segmenter(_stored_encoder(encoder, stored), prototypes),
        weights=weights,
        reach=_reach(
            distances(matrix, prototypes.centres, nearest, weights), labels, prototypes.owners
        ),
        rules=find_rules(splittable(table, features, labels, levels), labels),
    )
    return Placed(model, table.sample, matrix, nearest, {})


def keep_slices(table: Table, slicer: Slicer, shown: Description, count: int | None) -> Model:
    return keep(table, slicer.shaping.features, slicer(count), shown).model


def _whole(matrix: Floats) -> Prototypes:
    """One segment for all rows, which still tells a row that is unlike them."""
    centre = np.nan_to_num(matrix).mean(axis=0, keepdims=True)
    return Prototypes(np.zeros((matrix.shape[1], 1), matrix.dtype), centre, np.zeros(1, int))


def _reach(distance: Floats, labels: Ints, owners: Ints) -> Floats:
    distance = np.where(np.isfinite(distance), distance, 0)
    least = max(float(np.quantile(distance, COVERED_OF_ALL)), LEAST_SPREAD)
    own = {n: float(np.quantile(distance[labels == n], COVERED)) for n in np.unique(labels)}
    return np.array([max(own.get(owner, 0), least) for owner in owners], np.float32)


def _stored_plan(plan: Plan, levels: dict[str, str]) -> Plan:
    return Plan(
        plan.name,
        plan.conversion,
        plan.kind,
        levels=tuple(levels.values()),
        placeholders=plan.placeholders,
        tick_box=plan.tick_box,
        answer=plan.answer,
    )


def _stored_encoder(encoder: Encoder, stored: dict[str, dict[str, str]]) -> Encoder:
    def levels(variable: Variable) -> tuple[str, ...]:
        # Dummies have one level from each of their columns.
        columns = variable.columns * len(variable.levels)
        return tuple(stored[c][level] for c, level in zip(columns, variable.levels, strict=False))

    variables = (replace(variable, levels=levels(variable)) for variable in encoder.variables)
    return replace(encoder, variables=tuple(variables))
