"""Logs in which what users choose changes at known positions. Their times are those of `drift.py`.

A user chooses among the items that they don't have yet, with odds that grow exponentially with the
item's appeal to everybody plus its fit to their own taste.
"""

from enum import Enum

import numpy as np
import polars as pl
from numpy.random import Generator

from benches.generators.drift import (
    ITEMS,
    MOST_RATINGS,
    NEVER,
    TRAITS,
    Floats,
    Histories,
    Integers,
    drifted,
)

FIT_WEIGHT = 0.6
# The shares of all rows that come before a change of fashion, and before the first rolling window.
BEFORE_FASHION, BEFORE_WINDOWS = 0.6, 0.8


class Change(Enum):
    TASTE = "each user's taste, at their pause"
    FASHION = "each item's appeal, on one day"


def first_after(share: float, histories: Histories) -> Integers:
    """The position of each user's first row after this share of all rows."""
    point = np.quantile(histories.times[histories.has_row], share, method="inverted_cdf")
    return np.asarray((histories.times <= point).sum(axis=1))


def choose(rng: Generator, phases: list[tuple[Integers, Floats]]) -> Integers:
    """The items by user and position. A phase has each user's first position, and their log odds.

    Sorting by log odds plus Gumbel noise is the same as drawing without replacement.
    """
    users = len(phases[0][0])
    items = np.zeros((users, MOST_RATINGS), np.int64)
    for starts, log_odds in phases:
        offsets = np.arange(MOST_RATINGS) - starts[:, None]
        keys = log_odds + rng.gumbel(size=(users, ITEMS))
        keys[np.nonzero(offsets < 0)[0], items[offsets < 0]] = -np.inf
        drawn = np.take_along_axis(np.argsort(-keys), offsets.clip(0), axis=1)
        items = np.where(offsets < 0, items, drawn)
    return items


def log(
    seed: int, users: int, change: Change, size: float, uniform_tests: str | None = None
) -> pl.DataFrame:
    """The old and new tastes, or appeals, have the correlation `1 - size`.

    `uniform_tests` names a holdout, `rolling` or `last`, whose test rows are drawn uniformly.
    """
    time_rng, taste_rng, choice_rng = np.random.default_rng([seed, users]).spawn(3)
    histories = Histories.draw(time_rng, users)
    traits = FIT_WEIGHT * taste_rng.standard_normal((TRAITS, ITEMS))
    old_taste, new_taste = drifted(taste_rng, (users, TRAITS), size * (change is Change.TASTE))
    old_appeal, new_appeal = drifted(taste_rng, (ITEMS,), size * (change is Change.FASHION))
    changes = histories.pauses if change is Change.TASTE else first_after(BEFORE_FASHION, histories)
    tests = {
        None: np.full(users, NEVER),
        "rolling": first_after(BEFORE_WINDOWS, histories),
        "last": histories.counts - 1,
    }
    phases = [
        (np.zeros(users, np.int64), old_appeal + old_taste @ traits),
        (changes, new_appeal + new_taste @ traits),
        (tests[uniform_tests], np.zeros(ITEMS)),
    ]
    return histories.table(item=choose(choice_rng, phases))
