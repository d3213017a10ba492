"""Does pruning help LensKit's biased matrix factorisation?

Run it with `python lenskit_mf.py ratings.csv`, after `pip install lenskit`.
"""

import sys

import pandas as pd
from lenskit.als import BiasedMFScorer
from lenskit.data import ItemList, from_interactions_df
from lenskit.training import TrainingOptions

import raisweep


def biased_mf(train: pd.DataFrame, test: pd.DataFrame) -> pd.Series:
    """LensKit's default ALS. It gives NaN for a user or an item that it hasn't seen."""
    model = BiasedMFScorer()
    ratings = from_interactions_df(train, user_col="user", item_col="item", rating_col="rating")
    model.train(ratings, TrainingOptions(rng=1))
    return test.groupby("user").item.transform(
        lambda items: model(items.name, ItemList(items.to_numpy())).scores()
    )


if __name__ == "__main__":
    print(raisweep.compare(sys.argv[1], biased_mf, rai=[365, 60, 7]))
