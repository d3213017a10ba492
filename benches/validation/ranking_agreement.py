"""Check `item-knn` and NDCG against the real `implicit`; print Markdown tables.

raisweep's sweep prints no scores, so the order that they give is compared. Each user gets one test
item as a probe, and a list of 1,000 items. Their NDCG, 1 / log2(1 + rank), then reveals the
probe's rank. A second check compares NDCG at 10 on the users' real test items.
The exit status is 1 if a difference is unexplained.
"""

import argparse
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from enum import Enum
from pathlib import Path

import numpy as np
import polars as pl
from implicit.evaluation import ndcg_at_k
from implicit.nearest_neighbours import CosineRecommender, NearestNeighboursScorer
from implicit.utils import ParameterWarning
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from benches.generators.shapes import DAY
from benches.harness.flags import absolute_path, add_binary_flag, require_positive
from benches.harness.inputs import ClickLog
from benches.harness.measure import CommandError, run
from benches.harness.tables import print_table
from benches.peers.polars_tables import prune

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

TOP = 10
LONGEST_LIST = 1_000  # the most that --top allows
TRAINING_SHARE = 0.8
WEIGHT_UNIT = 2**30
# Two scores are tied if they differ by less than this share, which covers rounding to 32 bits.
SCORE_TOLERANCE = 1e-6
NDCG_TOLERANCE = 1e-9  # raisweep rounds to nine places
GENERATED = ClickLog("clicks", 0.01, seed=3)


class Outcome(Enum):
    EQUAL = "equal"
    NEIGHBOUR_TIE = "tie at the K-th neighbour"
    SCORE_TIE = "tied scores"
    UNEXPLAINED = "unexplained"


def matrix(rows: pl.DataFrame, shape: tuple[int, int]) -> csr_matrix:
    """Has a 1 for each user and item in the rows."""
    pairs = rows.select("user", "item").unique()
    return csr_matrix((np.ones(len(pairs)), (pairs["user"], pairs["item"])), shape)


def fit(has: csr_matrix, k: int) -> CosineRecommender:
    # implicit counts each item among its own K neighbours.
    model = CosineRecommender(K=k + 1)
    with warnings.catch_warnings():
        # `fit` warns of the format of a matrix that it made itself.
        warnings.simplefilter("ignore", ParameterWarning)
        model.fit(has, show_progress=False)
    return model


def with_our_ties(model: CosineRecommender, has: csr_matrix) -> CosineRecommender:
    """The model with ties for an item's last neighbour broken as in raisweep: by overlap, then id.

    The similarities are implicit's own, from a model that keeps all neighbours.
    """
    rebuilt, by_item = fit(has, has.shape[1] - 1), has.T.tocsr()
    similarity = rebuilt.similarity
    similarity.eliminate_zeros()
    for item in range(has.shape[1]):
        row = slice(*similarity.indptr[item : item + 2])
        others, values = similarity.indices[row], similarity.data[row]
        overlaps = (by_item[item] @ has).toarray()[0, others]
        order = np.lexsort((others, -overlaps, -np.rint(values * WEIGHT_UNIT), others != item))
        values[order[model.K :]] = 0
        theirs = model.similarity[item].data
        if not np.allclose(np.sort(values[values > 0]), np.sort(theirs[theirs > 0]), rtol=1e-6):
            raise CommandError(f"the neighbours of item {item} differ by more than ties")
    similarity.eliminate_zeros()
    rebuilt.scorer = NearestNeighboursScorer(similarity)
    return rebuilt


class PeerList:
    """implicit's list for one user, of every new item that has a score."""

    def __init__(self, model: CosineRecommender, query: csr_matrix, seen: csr_matrix) -> None:
        items, scores = model.recommend(0, query, N=query.shape[1])
        # implicit lists the query's items with a score of 0, and knows nothing of pruned ones.
        is_new = (scores > 0) & ~np.isin(items, seen.indices)
        self.items: Ints = items[is_new]
        self.scores: Floats = scores[is_new]

    def ranks(self, item: int) -> range:
        """The ranks that an item may have in any order of ties. Unscored items tie for the last."""
        found = self.scores[self.items == item]
        if not len(found):
            return range(len(self.items) + 1, sys.maxsize)
        above = np.sum(self.scores > found[0] * (1 + SCORE_TOLERANCE))
        return range(above + 1, np.sum(self.scores >= found[0] * (1 - SCORE_TOLERANCE)) + 1)

    def recommend(self, *_: object, **__: object) -> tuple[NDArray[np.int32], None]:
        """Gives the first items to implicit's evaluation, as a model would."""
        top = np.r_[self.items, np.full(TOP, -1)][None, :TOP]
        return top.astype(np.int32), None


class Comparison:
    """One setting of item-kNN, in both libraries."""

    def __init__(self, rows: pl.DataFrame, days: int | None, args: argparse.Namespace) -> None:
        self.args, self.days = args, days
        self.setting = "full" if days is None else f"rai={days}d"
        shape = (rows["user"].n_unique(), rows["item"].n_unique())
        point = int(np.quantile(rows["timestamp"], TRAINING_SHARE))
        self.training = rows.filter(pl.col("timestamp") <= point)
        self.midnight = (point // DAY + 1) * DAY
        self.seen = matrix(self.training, shape)
        self.later = matrix(rows.filter(pl.col("timestamp") > point), shape)
        self.has = self.seen if days is None else matrix(prune(self.training, days), shape)
        self.model = fit(self.has, args.k)
        self.model_with_our_ties = with_our_ties(self.model, self.has)

    def peer_list(self, model: CosineRecommender, user: int) -> PeerList:
        return PeerList(model, self.has[user], self.seen[user])

    def our_ndcg(self, tests: list[tuple[int, int]], top: int) -> dict[int, float]:
        """Each user's NDCG from a sweep whose test rows are these users and items."""
        hidden = pl.DataFrame(tests, ["user", "item"], orient="row")
        hidden = hidden.with_columns(timestamp=self.midnight + DAY)
        rows = pl.concat([self.training, hidden], how="vertical_relaxed")
        date = datetime.fromtimestamp(self.midnight, UTC).date()
        flags = [f"--model=item-knn:{self.args.k}", f"--rai={self.args.days}d", f"--top={top}"]
        flags += [f"--holdout=after:{date}", "--ranking-cases=cases.csv"]
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            # Ids of one length are in the same order as their numbers.
            ids = pl.col("user", "item").cast(pl.String).str.zfill(10)
            rows.with_columns(ids).write_csv(folder / "log.csv")
            run([self.args.binary, "sweep", "log.csv", *flags], folder)
            cases = pl.read_csv(folder / "cases.csv", infer_schema_length=None)
        cases = cases.filter(setting=self.setting)
        ndcg = dict(zip(cases["user"].cast(pl.Int64), cases["ndcg"], strict=True))
        if ndcg.keys() != set(hidden["user"]):
            raise CommandError(f"{self.setting} has other cases than the users with test items")
        return ndcg

    def ranks(self) -> Iterator[Outcome]:
        """Probes each user's list at random, as often near its top as far down."""
        rng = np.random.default_rng(1)
        probes: dict[int, Ints] = {}
        for user in range(self.has.shape[0]):
            if len(items := self.peer_list(self.model, user).items[:LONGEST_LIST]):
                ranks = (len(items) + 1) ** rng.random(self.args.probes)
                probes[user] = items[ranks.astype(np.int64) - 1]
        for probe in range(self.args.probes):
            tests = {user: int(items[probe]) for user, items in probes.items()}
            for user, ndcg in self.our_ndcg(list(tests.items()), LONGEST_LIST).items():
                rank = round(2 ** (1 / ndcg) - 1) if ndcg else LONGEST_LIST + 1
                yield self.judge_rank(user, tests[user], rank)

    def judge_rank(self, user: int, item: int, rank: int) -> Outcome:
        if self.peer_list(self.model, user).items[rank - 1 : rank].tolist() == [item]:
            return Outcome.EQUAL
        ranks = self.peer_list(self.model_with_our_ties, user).ranks(item)
        if min(ranks.start, LONGEST_LIST + 1) <= rank < ranks.stop:
            return Outcome.NEIGHBOUR_TIE if len(ranks) == 1 else Outcome.SCORE_TIE
        print(
            f"{self.setting}: user {user} has item {item} at {rank}, not {ranks}", file=sys.stderr
        )
        return Outcome.UNEXPLAINED

    def ndcgs(self) -> Iterator[tuple[Outcome, float]]:
        """Each case's outcome and our NDCG. Cases where a tie can move a hit are not compared."""
        is_known = np.diff(self.seen.indptr) > 0
        relevant = csr_matrix((self.later > self.seen).multiply(is_known[:, None]), dtype=float)
        relevant.eliminate_zeros()
        tests = np.transpose(relevant.nonzero()).tolist()
        for user, ours in self.our_ndcg(tests, TOP).items():
            listed = self.peer_list(self.model_with_our_ties, user)
            ranks = map(listed.ranks, relevant[user].indices)
            if any(len(each) > 1 and each.start <= TOP for each in ranks):
                yield Outcome.SCORE_TIE, ours
                continue
            theirs = ndcg_at_k(listed, self.has[user], relevant[user], TOP, show_progress=False)
            if abs(ours - theirs) <= NDCG_TOLERANCE:
                yield Outcome.EQUAL, ours
            else:
                print(f"{self.setting}: user {user} has NDCG {ours}, not {theirs}", file=sys.stderr)
                yield Outcome.UNEXPLAINED, ours


def read_rows(binary: Path, data: Path) -> pl.DataFrame:
    """The rows of anything that raisweep reads, with the ids numbered in id order."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run([binary, "import", data, "--out", "store"], folder)
        run([binary, "prune", "store", "--rai", "1000y", "--out", "rows.csv"], folder)
        rows = pl.read_csv(folder / "rows.csv", infer_schema=False)
    ids = pl.col("user", "item").rank("dense").cast(pl.Int64) - 1
    return rows.select(ids, pl.col("timestamp").cast(pl.Float64))


def compare(args: argparse.Namespace) -> None:
    rows = read_rows(args.binary, args.data or GENERATED.file())
    rank_rows, ndcg_rows, unexplained = [], [], 0
    for days in (None, args.days):
        comparison = Comparison(rows, days, args)
        ranks, cases = Counter(comparison.ranks()), list(comparison.ndcgs())
        ndcgs = Counter(outcome for outcome, _ in cases)
        hits = sum(outcome is Outcome.EQUAL and ndcg > 0 for outcome, ndcg in cases)
        if not ranks or not hits:
            raise CommandError(f"{comparison.setting} has too few cases to compare")
        counts = [ndcgs[Outcome.EQUAL], hits, ndcgs[Outcome.SCORE_TIE], ndcgs[Outcome.UNEXPLAINED]]
        rank_rows.append([f"`{comparison.setting}`", *(f"{ranks[each]:,}" for each in Outcome)])
        ndcg_rows.append([f"`{comparison.setting}`", *(f"{count:,}" for count in counts)])
        unexplained += ranks[Outcome.UNEXPLAINED] + ndcgs[Outcome.UNEXPLAINED]
    header = ["setting", *(outcome.value for outcome in Outcome)]
    print_table(f"The probes' ranks with `item-knn:{args.k}`", header, rank_rows)
    header = ["setting", "equal", "of them above 0", "not compared: tied scores", "unexplained"]
    print_table(f"The cases' NDCG at {TOP}", header, ndcg_rows)
    if unexplained:
        raise CommandError(f"{unexplained:,} differences are unexplained")


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run ranking-agreement", description=__doc__)
    add = parser.add_argument
    add("data", type=absolute_path, nargs="?", help="of up to about 10,000 items; else generated")
    add("--k", type=int, default=100, help="an item's neighbours (default: 100)")
    add("--days", type=int, default=60, help="the interval of the pruned setting (default: 60)")
    add("--probes", type=int, default=5, help="of each user's list (default: 5)")
    add_binary_flag(parser)
    args = parser.parse_args()
    require_positive(parser, args, "k", "days", "probes")
    try:
        compare(args)
    except CommandError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
