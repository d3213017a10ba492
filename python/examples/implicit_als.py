"""Does pruning or fading help the alternating least squares of the library implicit?

Run it with `python implicit_als.py events.csv`, after `pip install implicit pandas`. implicit is
fastest with `OPENBLAS_NUM_THREADS=1`.
"""

import sys

import numpy as np
import pandas as pd
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix

# The confidence in a pair that a user has. Any other pair has 1.
CONFIDENCE = 10


def als(train: pd.DataFrame, users: pd.Series, counts: pd.Series) -> pd.DataFrame:
    """Each user's best items. A user whom the cut left no row gets the most popular ones."""
    pairs = train.assign(weight=train.get("weight", 1.0))
    pairs = pairs.drop_duplicates(["user", "item"], keep="last")
    (rows, known), (columns, items) = pairs.user.factorize(), pairs.item.factorize()
    confidence = 1 + (CONFIDENCE - 1) * pairs.weight.to_numpy(np.float32)
    model = AlternatingLeastSquares(factors=32, regularization=30, iterations=10, random_state=1)
    model.fit(csr_matrix((confidence, (rows, columns))), show_progress=False)

    popularity = np.bincount(columns, pairs.weight)
    best, scores = [], []
    for row, count in zip(known.get_indexer(users), counts, strict=True):
        score = model.item_factors @ model.user_factors[row] if row >= 0 else popularity
        best.append(np.argpartition(score, -count)[-count:].copy())
        scores.append(score[best[-1]])
    return pd.DataFrame(
        {
            "user": pd.Index(users).repeat(counts),
            "item": items[np.concatenate(best)],
            "score": np.concatenate(scores),
        }
    )


if __name__ == "__main__":
    import raisweep

    print(raisweep.compare(sys.argv[1], rank=als, rai=[365, 60], max_age=90, half_life="10%"))
