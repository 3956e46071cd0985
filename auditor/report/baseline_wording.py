"""The sentences on what has changed since a baseline."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from auditor._utils.text import listing, number, percent
from auditor.gate import Status

if TYPE_CHECKING:
    from auditor.baseline import Changes, Move, SegmentChange
    from auditor.report.record import AuditRecord

#: Factors that have a word, which stands for anything within NEAR of them.
FACTORS = {
    1 / 1000: "a thousandth of",
    1 / 100: "a hundredth of",
    1 / 10: "a tenth of",
    1 / 4: "a quarter of",
    1 / 3: "a third of",
    1 / 2: "half of",
    2: "twice",
}
NEAR = 0.12
QUANTILES = {0.25: "lower quartile", 0.5: "median", 0.75: "upper quartile"}
#: A build log must stay readable.
MOST_MOVES, MOST_LINKS = 8, 3
#: Fewer rows than this share are unlike any segment in most fresh samples.
USUALLY_UNLIKE = 0.05


def baseline_sentences(record: "AuditRecord") -> list[str]:
    changes = record.baseline
    if changes is None:
        return []
    sentences = list(_causes(changes))
    if changes.verdict_then is not changes.verdict_now:
        sentences.append(f"The verdict was {changes.verdict_then} and is {changes.verdict_now}.")
    if _had_groups(changes) and not (changes.lost or changes.new or changes.share_shift):
        if changes.moves or changes.broken_links:
            sentences.append("Rows still fall in every segment, in much the same shares.")
        else:
            sentences.append(
                "Every segment is still there, in the same share but for chance, and no column "
                "has moved far."
            )
    elif not _had_groups(changes) and not record.has_groups:
        likeness = "but unlike" if changes.moves or changes.broken_links else "much like"
        sentences.append(f"It is still one population, {likeness} the old one.")
    if changes.unlike_share > USUALLY_UNLIKE and _had_groups(changes):
        sentences.append(f"{percent(changes.unlike_share)} of the rows are unlike any old segment.")
    if changes.columns_added:
        sentences.append(f"Newly used: {listing(changes.columns_added)}.")
    if changes.columns_removed:
        sentences.append(f"No longer used: {listing(changes.columns_removed)}.")
    if _had_groups(changes) and record.has_groups and not changes.segmenter_kept:
        sentences.append(
            "The segments were found afresh. Those that match the baseline's keep their numbers."
        )
    return sentences


def main_cause(record: "AuditRecord") -> str | None:
    """The change that most likely lies behind a failed rule on the baseline."""
    failed = (o for o in record.decision.outcomes if o.blocks and o.value is not None)
    if record.baseline and any(o.rule.metric.startswith("baseline.") for o in failed):
        return next(_causes(record.baseline), None)
    return None


def rests_on_baseline(record: "AuditRecord") -> bool:
    """Whether the baseline's segments are all the evidence for a gap that there is."""
    gap = (o for o in record.decision.outcomes if o.rule.metric.startswith("separation."))
    kept = record.baseline is not None and record.baseline.segmenter_kept
    return kept and any(outcome.status is not Status.PASSED for outcome in gap)


def _had_groups(changes: "Changes") -> bool:
    return sum(segment.share_then is not None for segment in changes.segments) > 1


def _causes(changes: "Changes") -> Iterator[str]:
    """Faults in columns come first, since they also empty segments and fill gaps."""
    yield from map(_move, changes.moves[:MOST_MOVES])
    if others := [move.column for move in changes.moves[MOST_MOVES:]]:
        yield f"Also moved: {listing(others)}."
    by_fate = {
        fate: [segment for segment in changes.segments if segment.fate == fate]
        for fate in ("vanished", "merged", "new")
    }
    # Columns that went together only because of a segment part when it goes.
    explained = by_fate["vanished"] and not by_fate["merged"]
    if explained:
        yield from (f"{_segment(s, s.share_then)} has vanished." for s in by_fate["vanished"])
    if links := [f"{first} with {second}" for first, second in changes.broken_links]:
        hint = "" if explained else ", as after a bad join"
        yield f"Columns that went together no longer do{hint}: {listing(links, MOST_LINKS + 1)}."
    if not explained:
        yield from (f"{_segment(s, s.share_then)} has vanished." for s in by_fate["vanished"])
    if merged := [segment.number for segment in by_fate["merged"]]:
        subject = f"Segments {listing(merged, 12)} are" if merged[1:] else f"Segment {merged[0]} is"
        yield f"{subject} no longer set apart: rows now fill the gaps."
    yield from (f"{_segment(s, s.share_now)} is new." for s in by_fate["new"])
    kept = [s for s in changes.segments if s.fate == "kept"]
    if changes.share_shift and _had_groups(changes) and not (changes.lost or changes.new):
        most = max(kept, key=lambda s: abs((s.share_now or 0) - (s.share_then or 0)))
        yield (
            f"Every segment is still there, but their sizes have changed: segment {most.number} "
            f"went from {percent(most.share_then or 0)} to {percent(most.share_now or 0)}."
        )


def _segment(segment: "SegmentChange", share: float | None) -> str:
    return f"Segment {segment.number} ({percent(share or 0)} of the rows)"


def _move(move: "Move") -> str:
    if move.of != "quantile":
        what = "blank" if move.of == "blanks" else f"“{move.level}”"
        then, now = percent(move.then), percent(move.now)
        return f"{move.column} is {what} in {now} of the rows, and was in {then}."
    probability = move.probability or 0.5
    quantile = QUANTILES.get(probability, f"{100 * probability:.0f}th percentile")
    digits = next((d for d in range(3, 9) if number(move.then, d) != number(move.now, d)), 3)
    figures = f"its {quantile} went from {number(move.then, digits)} to {number(move.now, digits)}"
    if move.factor is None:
        return f"{move.column} has moved: {figures}."
    factor = move.factor
    words = (word for size, word in FACTORS.items() if abs(factor / size - 1) <= NEAR)
    times = next(words, f"{number(float(f'{factor:.2g}'))} times")
    return f"{move.column} is about {times} what it was: {figures}."
