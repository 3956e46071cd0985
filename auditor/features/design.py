"""What each column of an encoded matrix stands for, and the jitter that its steps call for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import covariance
from auditor.features.steps import step_of

#: Jitter of half a step leaves no valley at all. This share of it leaves a ripple that the
#: separation test allows for.
ONE = 0.85
#: Two categories that agree cannot be told from a noisy copy of one, so they are jittered as if
#: they were: they end 2.5 standard deviations apart, which leaves no real valley.
PAIR = 0.8
#: The squared correlation from which one number shows the steps of another.
FOLLOWS = 0.8


@dataclass(frozen=True)
class Design:
    """The columns of a matrix: scaled numbers first, then a block of indicators a category."""

    #: The variable behind each column. The first `numbers` variables are one column wide.
    variable: Ints
    numbers: int
    #: For a number the step in which it was recorded; for an indicator its height.
    steps: Floats
    #: The share of rows at each indicator; 0 for numbers.
    shares: Floats

    @cached_property
    def starts(self) -> Ints:
        """The first column of each variable."""
        return np.flatnonzero(np.diff(self.variable, prepend=-1))

    @cached_property
    def ends(self) -> Ints:
        return np.append(self.starts[1:], len(self.variable))

    def within(self, rows: Floats) -> "Design":
        """The design for part of the rows. There a spike may stand further from the rest, and an
        amount may be a multiple of a count, whose steps it then has."""
        steps = self.steps.copy()
        for at in np.flatnonzero(steps[: self.numbers]):
            values = rows[:, at]
            steps[at] = max(steps[at], step_of(values[~np.isnan(values)], coded=False))
        numbers = rows[:, : self.numbers]
        if len(whole := numbers[~np.isnan(numbers).any(axis=1)]) > len(rows) / 2:
            spread = covariance(whole)
            variances = spread.diagonal() + 1e-9
            follows = spread**2 > FOLLOWS * variances * variances[:, None]
            inherited = follows * np.abs(spread) / variances * steps[: self.numbers]
            steps[: self.numbers] = np.maximum(
                steps[: self.numbers], inherited.max(axis=1, initial=0)
            )
        return replace(self, steps=steps)

    def keeping(self, columns: Mask) -> "Design":
        variable = np.unique(self.variable[columns], return_inverse=True)[1]
        numbers = int(columns[: self.numbers].sum())
        return Design(variable, numbers, self.steps[columns], self.shares[columns])

    def jitter(self, directions: Floats, spread: float | Floats = 0) -> Floats:
        """For each row of `directions`, the standard deviation of noise that closes the gaps of
        any one or two discrete columns. Three that agree can still make a valley.

        `spread` is that of the rows on one side. Given it, a lone category is also kept from adding
        its step to a number that goes with it, such as sex beside height.
        """
        moves = directions * self.steps
        needs = np.zeros((len(moves), len(self.starts) + 2), moves.dtype)
        needs[:, : self.numbers] = np.abs(moves[:, : self.numbers]) / 2
        lone = np.zeros(len(moves))
        if self.numbers < len(self.variable):
            needs[:, self.numbers : -2] = self._category_needs(moves[:, self.numbers :])
            strongest = np.sort(needs[:, self.numbers :], axis=1)[:, -3:]
            lone = (strongest[:, 2] - strongest[:, 1] - strongest[:, 0]).clip(min=0)
        third, second, first = np.sort(needs, axis=1)[:, -3:].T
        # A third as strong as the other two takes the jitter back down to what one needs.
        jitter = np.maximum(ONE * first, PAIR * (first + second) - (2 * PAIR - ONE) * third)
        return np.asarray(np.sqrt(jitter**2 + 2 * ONE * lone * spread), moves.dtype)

    def _category_needs(self, moves: Floats) -> Floats:
        """The fourth root of each category's fourth moment along the direction.

        For two levels with 10% to 90% of the rows that is half their distance, as for a number. It
        stays high for a rare level far out, yet unlike a range it does not grow with the levels.
        """
        starts, shares = self.starts[self.numbers :] - self.numbers, self.shares[self.numbers :]
        mean = np.add.reduceat(moves * shares, starts, axis=1)
        centred = moves - mean[:, self.variable[self.numbers :] - self.numbers]
        # Rows at a level without an indicator stay at 0.
        unmarked = (1 - np.add.reduceat(shares, starts)).clip(min=0)
        moment = np.add.reduceat(np.square(centred * centred) * shares, starts, axis=1)
        needs: Floats = np.sqrt(np.sqrt(moment + np.square(mean * mean) * unmarked))
        return needs
