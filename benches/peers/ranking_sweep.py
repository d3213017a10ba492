"""Run the ranking test on the paper's grid with sparse_dot_topn, on one thread. Prints JSON.

The peer is spared part of raisweep's work: its cosines have 32 bits, its ties fall anywhere, and it
fills no list with popular items. Its CPU seconds count only the fits, the lists and their NDCG, and
leave out reading, splitting and pruning.
"""

import os

# BLAS reads these variables as it loads. Its idle threads spin, adding to the peer's CPU time.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csr_matrix
from sparse_dot_topn import sp_matmul_topn

from benches.generators.shapes import DAY
from benches.peers.knn_sweep import GRID_DAYS
from benches.peers.sampling import evenly_spaced, extrapolated

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Users = NDArray[np.intp]

TOP = 10
DISCOUNTS = 1 / np.log2(np.arange(2, TOP + 2))
ROLLING = (0.8, 0.85, 0.9, 0.95, 1)
SEEN_PENALTY = -1e9  # added to the score of an item that the user has had


class Events:
    """Every row of a file, by user and then by time."""

    def __init__(self, path: Path) -> None:
        table = pd.read_csv(path, engine="pyarrow", usecols=["user", "item", "timestamp"])
        user, item = (pd.factorize(table[name])[0].astype(np.int32) for name in ("user", "item"))
        timestamp = table.timestamp.to_numpy()
        order = np.lexsort((timestamp, user))
        self.user, self.item, self.timestamp = user[order], item[order], timestamp[order]
        self.shape = (user.max() + 1, item.max() + 1)

    def matrix(self, rows: Flags) -> csr_matrix:
        """Has a 1 for each user and item in these rows."""
        ones = np.ones(rows.sum(), np.float32)
        has = csr_matrix((ones, (self.user[rows], self.item[rows])), self.shape)
        has.data[:] = 1
        return has

    def windows(self, holdout: str) -> Iterator[tuple[Flags, Flags]]:
        """The training rows and the test rows of each window."""
        if holdout == "last":
            is_last = np.r_[self.user[1:] != self.user[:-1], True]
            yield ~is_last, is_last
            return
        for start, end in pairwise(np.quantile(self.timestamp, ROLLING, method="inverted_cdf")):
            yield self.timestamp <= start, (self.timestamp > start) & (self.timestamp <= end)

    def cut(self, train: Flags, rai_days: float | None) -> Flags:
        """Each user's training rows since their newest pause longer than the interval."""
        if rai_days is None:
            return train
        is_pause = (self.user[1:] == self.user[:-1]) & (np.diff(self.timestamp) > rai_days * DAY)
        resumptions = np.flatnonzero(is_pause & train[1:]) + 1
        first_kept = np.zeros(self.shape[0], np.int64)
        np.maximum.at(first_kept, self.user[resumptions], resumptions)
        return np.asarray(train & (np.arange(len(train)) >= first_kept[self.user]))


def unit_rows(has: csr_matrix) -> csr_matrix:
    sizes = np.diff(has.indptr)
    values = np.repeat(1 / np.sqrt(np.maximum(sizes, 1)), sizes).astype(np.float32)
    return csr_matrix((values, has.indices, has.indptr), has.shape)


class Knn:
    """Either kNN model. A user's scores are their weights for the voters, times the votes."""

    def __init__(self, has: csr_matrix, by_user: bool, k: int) -> None:
        self.has, self.by_user = has, by_user
        self.top_n = k + 1  # each user or item is its own nearest neighbour
        self.rows = unit_rows(has if by_user else has.T.tocsr())
        self.columns = self.rows.T.tocsr()
        votes = has if by_user else sp_matmul_topn(self.rows, self.columns, top_n=self.top_n)
        # With the penalties below the votes, one product both scores and leaves out seen items.
        penalties = SEEN_PENALTY * sparse.identity(has.shape[1], np.float32, "csr")
        self.votes = sparse.vstack([votes, penalties], "csr")

    def lists(self, targets: Users, seen: csr_matrix) -> csr_matrix:
        if self.by_user:
            weights = sp_matmul_topn(self.rows[targets], self.columns, top_n=self.top_n)
        else:
            weights = self.has[targets]
        queries = sparse.hstack([weights, seen[targets]], "csr")
        return sp_matmul_topn(queries, self.votes, top_n=TOP, threshold=0, sort=True)


def ndcg(lists: csr_matrix, relevant: csr_matrix) -> Floats:
    users = lists.shape[0]
    if not lists.nnz:
        return np.zeros(users)
    rows = np.repeat(np.arange(users), np.diff(lists.indptr))
    hits = np.asarray(relevant[rows, lists.indices]).ravel()
    gains = np.bincount(rows, hits * DISCOUNTS[np.arange(lists.nnz) - lists.indptr[rows]], users)
    return np.asarray(gains / DISCOUNTS.cumsum()[np.minimum(np.diff(relevant.indptr), TOP) - 1])


class Cases:
    """A window's users who have both a training row and a relevant item."""

    def __init__(self, seen: csr_matrix, hidden: csr_matrix, sample: int | None) -> None:
        self.seen, self.relevant = seen, (hidden - hidden.multiply(seen)).tocsr()
        lengths = np.diff(seen.indptr)
        self.users = np.flatnonzero((np.diff(self.relevant.indptr) > 0) & (lengths > 0))
        self.tested = self.users[evenly_spaced(lengths[self.users], sample)]
        self.cheapest = self.users[np.argsort(lengths[self.users])[:1]]

    def timed_ndcg(self, model: Knn, targets: Users) -> tuple[Floats, float]:
        started = time.process_time()
        scores = ndcg(model.lists(targets, self.seen), self.relevant[targets])
        return scores, time.process_time() - started

    def serve(self, model: Knn) -> tuple[Floats, float]:
        """The tested users' NDCG, and the CPU seconds that serving all users would take."""
        scores, seconds = self.timed_ndcg(model, self.tested)
        if len(self.tested) < len(self.users):
            _, fixed_seconds = self.timed_ndcg(model, self.cheapest)
            seconds = extrapolated(seconds, fixed_seconds, len(self.tested), len(self.users))
        return scores, seconds


@dataclass
class Totals:
    cases: int = 0
    tested: int = 0
    cpu_seconds: float = 0
    ndcg_sums: list[float] = field(default_factory=lambda: [0] * len(GRID_DAYS))


def sweep(events: Events, args: argparse.Namespace) -> Totals:
    totals = Totals()
    for train, test in events.windows(args.holdout):
        cases = Cases(events.matrix(train), events.matrix(test), args.sample)
        if not len(cases.users):
            continue
        totals.cases += len(cases.users)
        totals.tested += len(cases.tested)
        for setting, rai_days in enumerate(GRID_DAYS):
            has = events.matrix(events.cut(train, rai_days))
            started = time.process_time()
            model = Knn(has, by_user=args.model == "user-knn", k=args.k)
            fit_seconds = time.process_time() - started
            scores, seconds = cases.serve(model)
            totals.cpu_seconds += fit_seconds + seconds
            totals.ndcg_sums[setting] += scores.sum()
    return totals


def knn_parser(description: str) -> argparse.ArgumentParser:
    """A parser for the model, its number of neighbours and the file of events."""
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("model", choices=["user-knn", "item-knn"])
    add("events", type=Path, help="a CSV file with the columns user, item and timestamp")
    add("--k", type=int, required=True, help="neighbours")
    return parser


def main() -> None:
    parser = knn_parser(__doc__)
    add = parser.add_argument
    add("--holdout", choices=["rolling", "last"], default="rolling")
    add("--sample", type=int, metavar="N", help="serve N users in each window, and extrapolate")
    args = parser.parse_args()
    if any(count is not None and count < 1 for count in (args.k, args.sample)):
        parser.error("--k and --sample must be at least 1")
    totals = sweep(Events(args.events), args)
    if not totals.cases:
        parser.error("no user has both a training row and a relevant item")
    report = {
        "cases": totals.cases,
        "tested": totals.tested,
        "cpu_seconds": totals.cpu_seconds,
        "scores": [
            {"rai_days": rai_days, "ndcg": ndcg_sum / totals.tested}
            for rai_days, ndcg_sum in zip(GRID_DAYS, totals.ndcg_sums, strict=True)
        ],
    }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
