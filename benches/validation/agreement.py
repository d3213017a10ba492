"""Check raisweep's predictions against the real Surprise and LensKit; print a Markdown table.

It needs requirements-peers.txt, and data small enough for Surprise's square matrix of users. Every
case that differs is worked out again from exact sums. The exit status is 1 if one is unexplained.
"""

import argparse
import itertools
import math
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Protocol

import pandas as pd
import surprise
from lenskit.data import ItemList, RecQuery, from_interactions_df
from lenskit.knn import UserKNNScorer

from benches.harness.flags import add_binary_flag
from benches.harness.measure import CommandError, run
from benches.harness.tables import print_table
from benches.validation.usefulness import hold_out, read

MIN_RATINGS = 10
RATING_UNIT = 10**6
WEIGHT_UNIT = 2**30
MOST_TIE_BREAKS = 100_000


class Outcome(Enum):
    EQUAL = "equal"
    UNPREDICTED = "neither predicts"
    TIE = "tie at the k-th place"
    NEAR_ZERO = "similarity near zero"
    ROUNDING = "rounding"
    UNEXPLAINED = "unexplained"


@dataclass(frozen=True)
class Case:
    user: str
    item: str
    k: int
    ours: float  # NaN if there is no prediction
    theirs: float


class Peer(Protocol):
    similarity: str  # the matching --similarity
    tolerance: float  # within which two predictions are equal
    precision: float  # of the peer's similarities
    least: float  # the lowest similarity that makes a neighbour

    def __init__(self, training: pd.DataFrame) -> None: ...

    def predict(self, user: str, items: Sequence[str], k: int) -> list[float]:
        """A prediction for each item: not clipped to the scale, and NaN without a neighbour."""

    def similarities(self, user: str, others: Sequence[str]) -> list[float]: ...


class Surprise:
    similarity = "corated"
    tolerance = 1e-7
    precision = 1 / WEIGHT_UNIT  # raisweep's weights are coarser than Surprise's
    least = sys.float_info.min

    def __init__(self, training: pd.DataFrame) -> None:
        data = surprise.Dataset.load_from_df(
            training[["user", "item", "rating"]], surprise.Reader()
        )
        options = {"name": "pearson", "user_based": True}
        self.model = surprise.KNNWithMeans(sim_options=options, verbose=False)
        self.model.fit(data.build_full_trainset())

    def predict(self, user: str, items: Sequence[str], k: int) -> list[float]:
        self.model.k = k
        predictions = (self.model.predict(user, item, clip=False) for item in items)
        # Without a neighbour Surprise falls back on a mean, which raisweep doesn't.
        return [each.est if each.details.get("actual_k") else math.nan for each in predictions]

    def similarities(self, user: str, others: Sequence[str]) -> list[float]:
        number = self.model.trainset.to_inner_uid
        return [float(self.model.sim[number(user), number(other)]) for other in others]


class LensKit:
    similarity = "centred-cosine"
    tolerance = 1e-5
    precision = 1e-6  # LensKit sums 32-bit floats
    least = 1e-6  # LensKit's default min_sim

    def __init__(self, training: pd.DataFrame) -> None:
        table = training[["user", "item", "rating"]].astype({"rating": float})
        self.model = UserKNNScorer()
        self.model.train(
            from_interactions_df(table.rename(columns={"user": "user_id", "item": "item_id"}))
        )

    def predict(self, user: str, items: Sequence[str], k: int) -> list[float]:
        self.model.config.max_nbrs = k
        scored = self.model(RecQuery(user_id=user), ItemList(item_ids=list(items)))
        return [float(score) for score in scored.scores()]

    def similarities(self, user: str, others: Sequence[str]) -> list[float]:
        vectors, number = self.model.user_vectors, self.model.users.number
        row = vectors @ vectors[[number(user)], :].toarray()[0]
        return [float(row[number(other)]) for other in others]


PEERS: tuple[type[Peer], ...] = (Surprise, LensKit)


def centred(ratings: Sequence[int], among: Sequence[int]) -> list[int]:
    """Deviations from the mean of `among`, multiplied by its length so that they are integers."""
    total = sum(among)
    return [rating * len(among) - total for rating in ratings]


def dot(left: Sequence[int], right: Sequence[int]) -> int:
    return sum(a * b for a, b in zip(left, right, strict=True))


class Histories:
    """The training set in whole numbers, from which a differing case is worked out."""

    def __init__(self, training: pd.DataFrame, scale: tuple[float, float]) -> None:
        self.scale = scale
        self.ratings: dict[str, dict[str, int]] = {}
        self.raters: dict[str, list[str]] = {}
        for user, item, rating in zip(training.user, training.item, training.rating, strict=True):
            self.ratings.setdefault(user, {})[item] = round(rating * RATING_UNIT)
            self.raters.setdefault(item, []).append(user)
        self.means = {
            user: sum(rated.values()) / len(rated) for user, rated in self.ratings.items()
        }

    def corated(self, user: str, other: str) -> list[str]:
        return list(self.ratings[user].keys() & self.ratings[other].keys())

    def similarity(self, name: str, user: str, other: str) -> float:
        items = self.corated(user, other)
        vectors, squares = [], 1
        for rated in (self.ratings[user], self.ratings[other]):
            common = [rated[item] for item in items]
            basis = common if name == "corated" else list(rated.values())
            vectors.append(centred(common, basis))
            squares *= sum(deviation**2 for deviation in centred(basis, basis))
        return dot(*vectors) / math.sqrt(squares) if squares else 0.0

    def clip(self, prediction: float) -> float:
        low, high = self.scale
        return prediction if math.isnan(prediction) else min(max(prediction, low), high)

    def predict(self, case: Case, used: Sequence[str], weights: Mapping[str, float]) -> float:
        if not used:
            return math.nan
        shift = sum(weights[v] * (self.ratings[v][case.item] - self.means[v]) for v in used)
        total = sum(weights[v] for v in used)
        return self.clip((self.means[case.user] + shift / total) / RATING_UNIT)


def agree(left: float, right: float, tolerance: float) -> bool:
    return abs(left - right) <= tolerance or (math.isnan(left) and math.isnan(right))


def best_sets(similarities: Mapping[str, float], least: float, k: int) -> Iterator[list[str]]:
    """The ways to take the best k. The first breaks ties by row order, as Surprise does."""
    ranked = [v for v, similarity in similarities.items() if similarity >= least]
    ranked.sort(key=lambda v: -similarities[v])
    if len(ranked) <= k:
        yield ranked
        return
    last = similarities[ranked[k - 1]]
    sure = [v for v in ranked if similarities[v] > last]
    tied = [v for v in ranked if similarities[v] == last]
    for chosen in itertools.islice(itertools.combinations(tied, k - len(sure)), MOST_TIE_BREAKS):
        yield [*sure, *chosen]


def explain(case: Case, peer: Peer, histories: Histories) -> Outcome:
    """Reproduce both predictions from their neighbours, and name why the neighbours differ."""
    raters = histories.raters.get(case.item, [])
    exact = {v: histories.similarity(peer.similarity, case.user, v) for v in raters}
    peers = dict(zip(raters, peer.similarities(case.user, raters), strict=True))
    if not all(agree(exact[v], peers[v], peer.precision) for v in raters):
        return Outcome.UNEXPLAINED

    weights = {v: round(exact[v] * WEIGHT_UNIT) for v in raters}
    ours = sorted(
        (v for v in raters if weights[v] > 0),
        key=lambda v: (-weights[v], -len(histories.corated(case.user, v)), v.encode()),
    )[: case.k]
    if not agree(histories.predict(case, ours, weights), case.ours, Surprise.tolerance):
        return Outcome.UNEXPLAINED

    for theirs in best_sets(peers, peer.least, case.k):
        if not agree(histories.predict(case, theirs, peers), case.theirs, peer.tolerance):
            continue
        swapped = [exact[v] for v in set(ours) ^ set(theirs)]
        if not swapped:
            return Outcome.ROUNDING
        if max(map(abs, swapped)) <= peer.least + peer.precision:
            return Outcome.NEAR_ZERO
        if len(ours) == len(theirs) == case.k and max(swapped) - min(swapped) <= peer.precision:
            return Outcome.TIE
    return Outcome.UNEXPLAINED


def judge(case: Case, peer: Peer, histories: Histories) -> Outcome:
    if agree(case.ours, case.theirs, peer.tolerance):
        return Outcome.UNPREDICTED if math.isnan(case.ours) else Outcome.EQUAL
    outcome = explain(case, peer, histories)
    if outcome is Outcome.UNEXPLAINED:
        print(f"unexplained with {type(peer).__name__}: {case}", file=sys.stderr)
    return outcome


def cases(predictions: pd.DataFrame, k: int, peer: Peer, histories: Histories) -> Iterator[Case]:
    for user, rows in predictions.groupby("user"):
        items = rows.item.tolist()
        both = zip(items, rows.prediction, peer.predict(user, items, k), strict=True)
        for item, ours, theirs in both:
            yield Case(user, item, k, ours, histories.clip(theirs))


def prune(training: pd.DataFrame, days: int) -> pd.DataFrame:
    """Drops each user's ratings before their last long pause, independently of raisweep."""
    ordered = training.sort_values(["user", "timestamp"], kind="stable")
    pauses = (ordered.groupby("user").timestamp.diff() > days * 86_400).groupby(ordered.user)
    return ordered[pauses.cumsum() == pauses.transform("sum")]


def compare(args: argparse.Namespace, folder: Path) -> dict[tuple[str, ...], Counter[Outcome]]:
    """The outcomes for each peer, setting and k."""
    training, hidden = hold_out(args.binary, args.ratings, folder, args.last, MIN_RATINGS)
    ratings = pd.concat([training.rating, hidden.rating])
    scale = (ratings.min(), ratings.max())
    training = training[training.user.isin(hidden.user)]
    settings = {"full": training, f"rai={args.days}d": prune(training, args.days)}
    ks = {str(args.k): args.k, "all": training.user.nunique()}
    path = folder / "predictions.csv"
    flags = [
        "--model=pearson",
        f"--holdout=last:{args.last}",
        f"--min-ratings={MIN_RATINGS}",
        f"--rai={args.days}d",
        f"--k={','.join(ks)}",
        f"--scale={scale[0]}..{scale[1]}",
        f"--predictions={path}",
    ]
    outcomes: dict[tuple[str, ...], Counter[Outcome]] = {}
    for kind in PEERS:
        run([args.binary, "sweep", folder / "store", *flags, "--similarity", kind.similarity])
        predictions = read(path).astype({"k": str})
        for setting, kept in settings.items():
            peer, histories = kind(kept), Histories(kept, scale)
            for name, k in ks.items():
                rows = predictions[(predictions.setting == setting) & (predictions.k == name)]
                if len(rows) != len(hidden):
                    raise CommandError(f"{setting} has {len(rows)} of the {len(hidden)} cases")
                outcomes[kind.__name__, f"`{setting}`", name] = Counter(
                    judge(case, peer, histories) for case in cases(rows, k, peer, histories)
                )
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run agreement", description=__doc__)
    add = parser.add_argument
    add("ratings", type=Path, help="such as MovieLens latest-small's ratings.csv")
    add("--k", type=int, default=20, help="tried beside all neighbours (default: 20)")
    add("--days", type=int, default=60, help="the interval of the pruned setting (default: 60)")
    add("--last", type=int, default=5, help="ratings that each user hides (default: 5)")
    add_binary_flag(parser)
    args = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as folder:
            outcomes = compare(args, Path(folder))
    except CommandError as error:
        sys.exit(f"error: {error}")
    header = ["peer", "setting", "k", *(outcome.value for outcome in Outcome)]
    rows = [[*job, *(f"{counts[each]:,}" for each in Outcome)] for job, counts in outcomes.items()]
    print_table("Cases", header, rows)
    if unexplained := sum(counts[Outcome.UNEXPLAINED] for counts in outcomes.values()):
        sys.exit(f"error: {unexplained:,} differences are unexplained")


if __name__ == "__main__":
    main()
