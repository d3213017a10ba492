"""Does pruning or fading help EASE, the linear model of Steck (2019)?

Run it with `python ease.py events.csv`, after `pip install numpy pandas`.
"""

import sys

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Matrix = NDArray[np.float32]


def ease(
    train: pd.DataFrame,
    users: pd.Series,
    counts: pd.Series,
    *,
    penalty: float = 500,
    most_items: int = 4000,
) -> pd.DataFrame:
    """Each user's best items among the most popular, as many as `counts` says.

    With X for the users by the items, P is the inverse of XᵀX + penalty I, and the scores are
    X (I - P / diag P). X holds 1 for each pair, or with a half-life, the pair's weight.
    """
    pairs = train.assign(weight=train.get("weight", 1.0))
    pairs = pairs.drop_duplicates(["user", "item"], keep="last")
    popularity = pairs.groupby("item").weight.sum().nlargest(most_items)
    pairs = pairs[pairs.item.isin(popularity.index)]
    columns, values = popularity.index.get_indexer(pairs.item), pairs.weight.to_numpy(np.float32)
    rows = {user: (columns[at], values[at]) for user, at in pairs.groupby("user").indices.items()}

    gram = np.diag(np.full(len(popularity), penalty, np.float32))
    for items, weights in rows.values():
        gram[items[:, None], items] += weights[:, None] * weights
    similarity = inverse(gram)
    similarity /= -similarity.diagonal()
    np.fill_diagonal(similarity, 0)

    # A trace of popularity orders the items for a user who has no history.
    prior = (popularity / popularity.max()).to_numpy(np.float32) * 1e-9
    best, scores = [], []
    for user, count in zip(users, np.minimum(counts, len(prior)), strict=True):
        items, weights = rows.get(user, (columns[:0], values[:0]))
        score = weights @ similarity[items] + prior
        best.append(np.argpartition(score, -count)[-count:].copy())
        scores.append(score[best[-1]])
    return pd.DataFrame(
        {
            "user": pd.Index(users).repeat([len(items) for items in best]),
            "item": popularity.index[np.concatenate(best)],
            "score": np.concatenate(scores),
        }
    )


def inverse(matrix: Matrix) -> Matrix:
    """Invert a positive definite matrix by halves. NumPy's own routine works in 64 bits."""
    if len(matrix) <= 256:
        return np.linalg.inv(matrix).astype(np.float32)
    half = len(matrix) // 2
    first, across = inverse(matrix[:half, :half]), matrix[:half, half:]
    solved = first @ across
    second = inverse(matrix[half:, half:] - across.T @ solved)
    corner = -solved @ second
    return np.block([[first - corner @ solved.T, corner], [corner.T, second]])


if __name__ == "__main__":
    import raisweep

    print(raisweep.compare(sys.argv[1], rank=ease, rai=[365, 60], max_age=90, half_life="10%"))
