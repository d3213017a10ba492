"""Does pruning help Surprise's SVD?

Run it with `python surprise_svd.py ratings.csv`, after `pip install pandas scikit-surprise`.
"""

import sys

import pandas as pd
from surprise import SVD, Dataset, Reader

import raisweep


def svd(train: pd.DataFrame, test: pd.DataFrame) -> list[float]:
    """Surprise's default SVD. For a user or an item that it hasn't seen, it uses the biases."""
    reader = Reader(rating_scale=(train.rating.min(), train.rating.max()))
    ratings = Dataset.load_from_df(train[["user", "item", "rating"]], reader)
    model = SVD(random_state=1).fit(ratings.build_full_trainset())
    return [model.predict(user, item, clip=False).est for user, item in test.to_numpy()]


if __name__ == "__main__":
    print(raisweep.compare(sys.argv[1], svd, rai=[365, 60, 7]))
