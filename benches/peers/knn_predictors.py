"""User-kNN predictors built on sparse_dot_topn and on SciPy. "Eq. 3" is the paper's similarity.

A predictor does all the work that is independent of the test users when it is built. What
`predict` costs is then close to a sum over those users, which lets a sample be extrapolated.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sparse_dot_topn import sp_matmul_topn

Ids = NDArray[np.int32]
Floats = NDArray[np.float64]
# For each test in turn: some other users, and their similarities to the test's user.
Similarities = Iterator[tuple[Ids, Floats]]

# Keeps denominators off zero, and both factors of a denominator on one sparsity pattern.
TINY = 1e-100
# A similarity no larger than this is the rounding error of a zero.
NOISE = 5e-13
BATCH = 512


@dataclass(frozen=True)
class Ratings:
    """Parallel columns, grouped by ascending user. Every user has a row."""

    user: Ids
    item: Ids
    value: Floats

    def select(self, rows: NDArray[Any]) -> "Ratings":
        return Ratings(self.user[rows], self.item[rows], self.value[rows])


def centre(train: Ratings, items: int, dtype: type[np.floating]) -> tuple[csr_matrix, Floats]:
    """The users x items matrix of deviations from each user's mean, and those means."""
    length = np.bincount(train.user)
    mean = np.bincount(train.user, train.value) / length
    deviation = (train.value - mean[train.user]).astype(dtype)
    parts = (deviation, train.item, np.r_[0, np.cumsum(length)])
    return csr_matrix(parts, (len(length), items), copy=True), mean


def with_values(pattern: csr_matrix, values: NDArray[Any]) -> csr_matrix:
    return csr_matrix((values, pattern.indices, pattern.indptr), pattern.shape)


def row_of(matrix: csr_matrix, row: int) -> tuple[Ids, Floats]:
    span = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return matrix.indices[span], matrix.data[span]


class TopCosine:
    """sparse_dot_topn: f32 cosine of whole centred histories, the top k among all users."""

    def __init__(self, train: Ratings, items: int, k: int) -> None:
        self.k = k
        by_user, self.mean = centre(train, items, np.float32)
        by_item = by_user.T.tocsr()
        norm = np.sqrt(np.bincount(train.user, by_user.data.astype(np.float64) ** 2))
        norm[norm == 0] = 1
        self.unit_by_user = with_values(by_user, (by_user.data / norm[train.user]).astype("f4"))
        self.unit_by_item = with_values(
            by_item, (by_item.data / norm[by_item.indices]).astype("f4")
        )
        self.deviation = by_item.data
        # Counted from 1, since a deviation of 0 would look like an absent rating.
        self.position = with_values(by_item, np.arange(1, by_item.nnz + 1))

    def predict(self, users: Ids, items: Ids) -> Floats:
        """A rating for each (user, item), or NaN where no neighbour rated the item."""
        test, neighbour, similarity = self._neighbours(users)
        if not len(test):
            return np.full(len(users), np.nan)
        position = np.asarray(self.position[items[test], neighbour]).ravel()
        weight = similarity * (position > 0)
        total = np.bincount(test, weight * self.deviation[position - 1], len(users))
        with np.errstate(invalid="ignore"):
            return self.mean[users] + total / np.bincount(test, weight, len(users))

    def _neighbours(self, users: Ids) -> tuple[NDArray[np.intp], Ids, Floats]:
        # One more than k, because a user is among their own best matches.
        top = sp_matmul_topn(
            self.unit_by_user[users], self.unit_by_item, self.k + 1, threshold=1e-6, n_threads=1
        )
        test = np.repeat(np.arange(len(users)), np.diff(top.indptr))
        other = (top.indices != users[test]) & (top.data > 0)
        test, neighbour, similarity = test[other], top.indices[other], top.data[other]
        best_first = np.lexsort((neighbour, -similarity, test))
        kept = best_first[np.arange(len(test)) - np.searchsorted(test, test) < self.k]
        return test[kept], neighbour[kept], similarity[kept].astype(np.float64)


class ExactPearson:
    """scipy: Eq. 3 in f64, over every rater of the item whose similarity is positive.

    sim(u, v) = sum(cu * cv) / sqrt(sum(cu^2) * sum(cv^2)), each sum over the co-rated items.
    """

    def __init__(self, train: Ratings, items: int) -> None:
        by_user, self.mean = centre(train, items, np.float64)
        self.by_item = by_user.T.tocsr()
        self.kernel = fastest_kernel(by_user, self.by_item)

    def predict(self, users: Ids, items: Ids) -> Floats:
        """A rating for each (user, item), or NaN where no neighbour rated the item."""
        predicted = np.full(len(users), np.nan)
        for test, (raters, similarity) in enumerate(self.kernel.of_raters(users, items)):
            user = users[test]
            is_neighbour = (similarity > NOISE) & (raters != user)
            weight = similarity[is_neighbour]
            if len(weight):
                all_raters, deviation = row_of(self.by_item, items[test])
                deviation = deviation[np.searchsorted(all_raters, raters[is_neighbour])]
                predicted[test] = self.mean[user] + weight @ deviation / weight.sum()
        return predicted


class DenseProducts:
    """Eq. 3 for all pairs at once through BLAS, for few users."""

    def __init__(self, by_user: csr_matrix, by_item: csr_matrix) -> None:
        self.by_item = by_item
        deviation = by_user.toarray()
        rated = with_values(by_user, np.ones(by_user.nnz)).toarray()
        squares = (deviation * deviation) @ rated.T
        self.similarity = deviation @ deviation.T / np.sqrt(squares * squares.T + TINY)

    def of_raters(self, users: Ids, items: Ids) -> Similarities:
        for user, item in zip(users, items, strict=True):
            raters, _ = row_of(self.by_item, item)
            yield raters, self.similarity[user][raters]


class VectorProducts:
    """Eq. 3 as three matrix-vector products a user, for data in which most users overlap."""

    def __init__(self, by_user: csr_matrix, by_item: csr_matrix) -> None:
        self.by_user, self.by_item = by_user, by_item
        self.ones = np.ones(by_item.nnz)

    def of_raters(self, users: Ids, items: Ids) -> Similarities:
        for user, item in zip(users, items, strict=True):
            history, own = row_of(self.by_user, user)
            others = self.by_item[history].T
            products = others @ own
            others.data *= others.data
            their_squares = others @ np.ones(len(own))
            others.data = self.ones[: others.nnz]
            own_squares = others @ (own * own)
            raters, _ = row_of(self.by_item, item)
            yield (
                raters,
                products[raters] / np.sqrt(own_squares[raters] * their_squares[raters] + TINY),
            )


class SparseProducts:
    """Eq. 3 as three sparse products a batch of users, for data in which few users overlap."""

    def __init__(self, by_user: csr_matrix, by_item: csr_matrix) -> None:
        self.by_user, self.by_item = by_user, by_item
        self.rated = with_values(by_item, np.ones(by_item.nnz))
        self.squares = with_values(by_item, by_item.data**2 + TINY)

    def of_raters(self, users: Ids, items: Ids) -> Similarities:
        is_rater = np.zeros(self.by_user.shape[0], np.bool_)
        for item, (others, similarity) in zip(items, self._of_everyone(users), strict=True):
            raters, _ = row_of(self.by_item, item)
            is_rater[raters] = True
            kept = is_rater[others]
            is_rater[raters] = False
            yield others[kept], similarity[kept]

    def _of_everyone(self, users: Ids) -> Similarities:
        for start in range(0, len(users), BATCH):
            own = self.by_user[users[start : start + BATCH]]
            own_squares = with_values(own, own.data**2 + TINY) @ self.rated
            their_squares = with_values(own, np.ones(own.nnz)) @ self.squares
            scale = with_values(own_squares, 1 / np.sqrt(own_squares.data * their_squares.data))
            similarity = (own @ self.by_item).multiply(scale).tocsr()
            yield from (row_of(similarity, row) for row in range(own.shape[0]))


def fastest_kernel(
    by_user: csr_matrix, by_item: csr_matrix
) -> DenseProducts | VectorProducts | SparseProducts:
    users, items = by_user.shape
    if users < 2500 and users * items < 3e7 and by_user.nnz > 0.02 * users * items:
        return DenseProducts(by_user, by_item)
    popularity = np.diff(by_item.indptr).astype(np.float64)
    co_ratings_per_user = popularity @ popularity / users
    if co_ratings_per_user > max(users / 2, 2e4):
        return VectorProducts(by_user, by_item)
    return SparseProducts(by_user, by_item)
