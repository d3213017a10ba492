"""Recommend for a sample of users with LensKit's user-kNN, and print what it cost as JSON."""

import os

# BLAS reads these variables as it loads. Its idle threads spin, adding to the peer's CPU time.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import json
import time
from pathlib import Path

import numpy as np
import pandas as pd
from lenskit import batch
from lenskit.data import from_interactions_df
from lenskit.knn import UserKNNScorer
from lenskit.pipeline import topn_pipeline


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ratings", type=Path)
    parser.add_argument("--k", type=int, required=True)
    parser.add_argument("--sample", type=int, required=True, help="users who get a list")
    parser.add_argument("--users", type=int, required=True, help="users to extrapolate to")
    args = parser.parse_args()

    table = pd.read_csv(args.ratings, engine="pyarrow", usecols=["user", "item", "rating"])
    table = table.rename(columns={"user": "user_id", "item": "item_id"})
    pipeline = topn_pipeline(UserKNNScorer(max_nbrs=args.k), n=10)
    pipeline.train(from_interactions_df(table))

    users = table.user_id.unique()
    sample = np.random.default_rng(1).choice(users, min(args.sample, args.users), replace=False)
    # The first call warms LensKit up. A whole run pays for that once, so it is not extrapolated.
    batch.recommend(pipeline, sample[:1].tolist(), n_jobs=1)
    started = time.process_time()
    batch.recommend(pipeline, sample.tolist(), n_jobs=1)
    per_user = (time.process_time() - started) / len(sample)
    print(json.dumps({"skipped_cpu_seconds": per_user * (args.users - len(sample) - 1)}))


if __name__ == "__main__":
    main()
