"""The predictor of docs/drift.md, on dense matrices. Prints CSV predictions for data.csv."""

import sys

import numpy as np
import pandas as pd
from reference import hide_last, load

table = load("data.csv")
low, high = table.rating.min(), table.rating.max()
shape = table.u.max() + 1, table.i.max() + 1


def features(train, cases):
    """The training mean, the residuals' spread, and a row of features for each case."""
    rated, ratings, age = np.zeros(shape), np.zeros(shape), np.zeros(shape)
    rated[train.u, train.i], ratings[train.u, train.i] = 1, train.rating
    age[train.u, train.i] = train.groupby("u").cumcount(ascending=False)
    mean, counts, user = train.rating.mean(), rated.sum(1), np.zeros(shape[0])
    for _ in range(10):
        item = (rated * (ratings - mean - user[:, None])).sum(0) / (rated.sum(0) + 2)
        user = (rated * (ratings - mean - item)).sum(1) / (counts + 3)
    residuals = rated * (ratings - mean - user[:, None] - item)
    spread = np.sqrt((residuals**2).sum() / len(train))
    recent = (0.8**age * residuals).sum(1) / (10 + (0.8**age * rated).sum(1))
    own_spread = np.sqrt(((residuals**2).sum(1) + 5 * spread**2) / (counts + 5))

    centred = rated * (ratings * counts[:, None] - ratings.sum(1)[:, None])
    squares, overlap = centred**2 @ rated.T, rated @ rated.T
    with np.errstate(invalid="ignore"):
        similarity = np.nan_to_num(centred @ centred.T / np.sqrt(squares * squares.T))
    weights = similarity.clip(0) * overlap / (overlap + 50)
    neighbours = weights @ residuals / (3 + weights @ rated)

    u, i = cases.u.to_numpy(), cases.i.to_numpy()
    columns = spread + 0 * u, user[u], item[i], recent[u], neighbours[u, i], own_spread[u] - spread
    return mean, spread, np.column_stack(columns)


def fit(examples, ratings, mean, spread, prior):
    coefficients = prior
    for _ in range(40):
        errors = (mean + examples @ coefficients - ratings) / spread
        is_clipped = (ratings == low) & (errors < 0) | (ratings == high) & (errors > 0)
        weighted = examples.T * ~is_clipped / spread**2 / np.hypot(errors, 0.25)
        step = np.linalg.solve(weighted @ examples + np.eye(6), weighted @ (ratings - mean) + prior)
        coefficients = (coefficients + step) / 2
    return coefficients


train, test = hide_last(table, 3)
inner_train, inner_test = hide_last(train, 1)
inner_mean, _, examples = features(inner_train, inner_test)
mean, spread, cases = features(train, test)
parts = []
for setting, used in {"drift": 1, "drift-untimed": np.array([1, 1, 1, 0, 1, 1])}.items():
    prior = np.array([0.0, 1, 1, 1, 1, 0]) * used
    coefficients = fit(examples * used, inner_test.rating.to_numpy(), inner_mean, spread, prior)
    values = (mean + cases @ coefficients).clip(low, high)
    parts.append(test[["user", "item"]].assign(setting=setting, prediction=values))
pd.concat(parts).to_csv(sys.stdout, index=False)
