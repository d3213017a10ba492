"""Ratings whose tastes change at known positions, as those of `raisweep demo` do.

Every user takes breaks of up to 50 days, and most take one pause of over 61 days. The times and the
ratings come from separate random streams, and are linked only where the scenario says so.
"""

from dataclasses import dataclass
from enum import Enum
from typing import Self

import numpy as np
import polars as pl
from numpy.random import Generator
from numpy.typing import NDArray

DAY = 86_400
ITEMS = 400
TRAITS = 3
FEWEST_RATINGS, MOST_RATINGS = 50, 90
LONGEST_BREAK_DAYS = 50
SHORTEST_PAUSE_DAYS, LONGEST_PAUSE_DAYS = 61, 120
NEVER = MOST_RATINGS  # a position that no history reaches

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


class Change(Enum):
    """Where a user's taste changes."""

    NOWHERE = "no drift"
    ELSEWHERE = "at a random rating"
    BY_THE_CLOCK = "at a random moment"
    AT_THE_PAUSE = "at the pause"


def positions(rng: Generator, counts: Integers) -> Integers:
    """A position in each history: 15 to 30 ratings from the end for 70% of users, else NEVER."""
    position = counts - rng.integers(15, 30, len(counts), endpoint=True)
    return np.where(rng.random(len(counts)) < 0.7, position, NEVER)


def timeline(rng: Generator, pauses: Integers) -> Integers:
    """The time of each rating in Unix seconds, by user and position in the history."""
    users = len(pauses)
    shape = (users, MOST_RATINGS)
    breaks = rng.integers(DAY, LONGEST_BREAK_DAYS * DAY, shape)
    gaps = np.where(rng.random(shape) < 0.25, breaks, rng.integers(60, DAY, shape))
    lengths = rng.integers(SHORTEST_PAUSE_DAYS * DAY + 1, LONGEST_PAUSE_DAYS * DAY, (users, 1))
    gaps = np.where(np.arange(MOST_RATINGS) == pauses[:, None], lengths, gaps)
    starts = 1_500_000_000 + rng.integers(0, 365 * DAY, (users, 1))
    return np.asarray(starts + gaps.cumsum(axis=1))


@dataclass(frozen=True)
class Histories:
    """Each user's number of rows, the position of their pause, and their times by position."""

    counts: Integers
    pauses: Integers
    times: Integers

    @classmethod
    def draw(cls, rng: Generator, users: int) -> Self:
        counts = rng.integers(FEWEST_RATINGS, MOST_RATINGS, users, endpoint=True)
        pauses = positions(rng, counts)
        return cls(counts, pauses, timeline(rng, pauses))

    @property
    def has_row(self) -> NDArray[np.bool_]:
        return np.arange(MOST_RATINGS) < self.counts[:, None]

    def table(self, **columns: Integers) -> pl.DataFrame:
        """The rows, with further columns that are given by user and position."""
        users = np.repeat(np.arange(len(self.counts)), self.counts)
        columns["timestamp"] = self.times
        rows = {name: values[self.has_row] for name, values in columns.items()}
        return pl.DataFrame({"user": users, **rows})


def changes(rng: Generator, change: Change, histories: Histories) -> Integers:
    """The position of each user's first rating with the new taste."""
    counts, times = histories.counts, histories.times
    match change:
        case Change.NOWHERE:
            return np.full_like(counts, NEVER)
        case Change.ELSEWHERE:
            return positions(rng, counts)
        case Change.BY_THE_CLOCK:
            last = times[np.arange(len(counts)), counts - 1]
            moments = rng.integers(times[:, 0], last)
            return np.asarray((times <= moments[:, None]).sum(axis=1))
        case Change.AT_THE_PAUSE:
            return histories.pauses


def drifted(rng: Generator, shape: tuple[int, ...], size: float) -> tuple[Floats, Floats]:
    """Old and new standard normal values, whose correlation is `1 - size`."""
    old, fresh = rng.standard_normal((2, *shape))
    return old, (1 - size) * old + np.sqrt(1 - (1 - size) ** 2) * fresh


def ratings(seed: int, users: int, change: Change, size: float) -> pl.DataFrame:
    """A user's old and new tastes have the correlation `1 - size`, and the same variance."""
    time_rng, taste_rng, change_rng = np.random.default_rng([seed, users]).spawn(3)
    histories = Histories.draw(time_rng, users)
    traits = taste_rng.standard_normal((TRAITS, ITEMS))
    items = taste_rng.permuted(np.tile(np.arange(ITEMS), (users, 1)), axis=1)[:, :MOST_RATINGS]
    tastes = drifted(taste_rng, (users, TRAITS), size)
    before, after = (np.einsum("ut,tup->up", taste, traits[:, items]) for taste in tastes)
    is_new = np.arange(MOST_RATINGS) >= changes(change_rng, change, histories)[:, None]
    noise = 0.5 * taste_rng.standard_normal(items.shape)
    values = 3 + 0.6 * np.where(is_new, after, before) + noise
    return histories.table(item=items, rating=values.round().clip(1, 5).astype(np.int64))
