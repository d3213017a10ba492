"""Sweep the paper's grid on one thread, with another library as the user-kNN engine.

Keeps the newest rating of each (user, item), drops users with fewer than 10, and hides each user's
last. For each interval it cuts the rest at the newest longer abstention (the paper's Listing 1),
fits, and predicts the hidden ratings. Prints JSON.
"""

import os

# BLAS reads these variables as it loads. Its idle threads spin, adding to the peer's CPU time.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import json
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benches.generators.shapes import DAY
from benches.peers.knn_predictors import ExactPearson, Floats, Ratings, TopCosine
from benches.peers.sampling import evenly_spaced

Predictor = TopCosine | ExactPearson
Fit = Callable[[Ratings, int], Predictor]

GRID_DAYS = (None, 365, 182.5, 90, 60, 30, 15, 10, 7, 5, 3)  # None keeps the full history
MIN_RATINGS = 10


@dataclass(frozen=True)
class Split:
    train: Ratings  # each history in order of time
    hidden: Ratings  # row u belongs to user u
    abstention: NDArray[np.int64]  # seconds from training row j to j + 1; 0 between users
    items: int


@dataclass(frozen=True)
class Score:
    rai_days: float | None
    ratings: int
    tested: int
    mae: float | None
    coverage: float
    skipped_cpu_seconds: float  # the estimated cost of the users outside the sample


def read_split(path: Path) -> Split:
    table = pd.read_csv(path, engine="pyarrow", usecols=["user", "item", "rating", "timestamp"])
    user, _ = pd.factorize(table.user, sort=True)
    item, catalogue = pd.factorize(table.item, sort=True)
    value, timestamp = table.rating.to_numpy(np.float64), table.timestamp.to_numpy()
    del table
    rows = np.lexsort((timestamp, user))
    superseded = pd.Series(user[rows] * len(catalogue) + item[rows]).duplicated(keep="last")
    rows = rows[~superseded.to_numpy()]
    rows = rows[np.bincount(user[rows])[user[rows]] >= MIN_RATINGS]
    user = pd.factorize(user[rows])[0].astype(np.int32)
    item, value, timestamp = item[rows].astype(np.int32), value[rows], timestamp[rows]
    ratings = Ratings(user, item, value)
    is_last = np.r_[user[1:] != user[:-1], True]
    train = ratings.select(~is_last)
    abstention = np.where(train.user[1:] == train.user[:-1], np.diff(timestamp[~is_last]), 0)
    return Split(train, ratings.select(is_last), abstention, len(catalogue))


def cut(split: Split, rai_days: float | None) -> Ratings:
    """Each user's ratings since their newest abstention longer than the interval."""
    if rai_days is None:
        return split.train
    user = split.train.user
    resumptions = np.flatnonzero(split.abstention > rai_days * DAY) + 1
    first_kept = np.zeros(len(split.hidden.user), np.int64)
    np.maximum.at(first_kept, user[resumptions], resumptions)
    return split.train.select(np.arange(len(user)) >= first_kept[user])


def history_lengths(train: Ratings) -> NDArray[np.intp]:
    return np.diff(np.searchsorted(train.user, np.arange(train.user[-1] + 2, dtype=np.int32)))


def cheapest_test(hidden: Ratings, train: Ratings) -> Ratings:
    return hidden.select(history_lengths(train).argmin(axis=0, keepdims=True))


def timed_predict(predictor: Predictor, tests: Ratings) -> tuple[Floats, float]:
    started = time.process_time()
    predicted = predictor.predict(tests.user, tests.item)
    return predicted, time.process_time() - started


def score(split: Split, rai_days: float | None, fit: Fit, sample: int | None) -> Score:
    train = cut(split, rai_days)
    tests = split.hidden.select(evenly_spaced(history_lengths(train), sample))
    predictor = fit(train, split.items)
    predicted, seconds = timed_predict(predictor, tests)
    skipped_seconds = 0.0
    if skipped_users := len(split.hidden.user) - len(tests.user):
        # A whole run pays a call's fixed cost only once, so that cost is not extrapolated.
        _, fixed_seconds = timed_predict(predictor, cheapest_test(split.hidden, train))
        skipped_seconds = max(seconds - fixed_seconds, 0) * skipped_users / len(tests.user)
    errors = np.abs(predicted - tests.value)[~np.isnan(predicted)]
    return Score(
        rai_days=rai_days,
        ratings=len(train.user),
        tested=len(predicted),
        mae=float(errors.mean()) if len(errors) else None,
        coverage=len(errors) / len(predicted),
        skipped_cpu_seconds=skipped_seconds,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["sparse_dot_topn", "scipy"])
    parser.add_argument("ratings", type=Path, help="a CSV file of user, item, rating, timestamp")
    parser.add_argument(
        "--k", type=int, help="neighbours; sparse_dot_topn needs it, scipy uses all"
    )
    parser.add_argument("--sample", type=int, metavar="N", help="test N users and extrapolate")
    args = parser.parse_args()
    if (args.k is None) != (args.peer == "scipy"):
        parser.error("sparse_dot_topn needs --k, and scipy takes none")
    if any(count is not None and count < 1 for count in (args.k, args.sample)):
        parser.error("--k and --sample must be at least 1")
    fit: Fit = ExactPearson if args.peer == "scipy" else partial(TopCosine, k=args.k)

    split = read_split(args.ratings)
    scores = [score(split, rai_days, fit, args.sample) for rai_days in GRID_DAYS]
    report = {
        "users": len(split.hidden.user),
        "tested": scores[0].tested,
        "cpu_seconds": time.process_time(),
        "skipped_cpu_seconds": sum(each.skipped_cpu_seconds for each in scores),
        "scores": [asdict(each) for each in scores],
    }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
