"""Times the stages of an audit as they announce themselves."""

import time
from collections.abc import Callable
from itertools import pairwise


class Stopwatch:
    def __init__(self, progress: Callable[[str], None] | None) -> None:
        self._progress = progress
        self._starts: list[tuple[str, float]] = []

    def start(self, stage: str) -> None:
        """Ends the running stage and begins the next."""
        self._starts.append((stage, time.perf_counter()))
        if self._progress:
            self._progress(stage)

    def timings(self) -> dict[str, float]:
        seconds: dict[str, float] = {}
        for (stage, start), (_, end) in pairwise([*self._starts, ("", time.perf_counter())]):
            seconds[stage] = round(seconds.get(stage, 0) + end - start, 3)
        return seconds
