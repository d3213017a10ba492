"""Works out a survey's analysis.json again, from the key and the answers in the current folder."""

import json
from math import comb
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from scipy import stats

key = json.loads(Path("key.json").read_bytes())["survey"]
ours = json.loads(Path("analysis.json").read_bytes())
answers = pd.concat(pd.read_csv(file, dtype={"item": str}) for file in Path("answers").iterdir())
proposals = pd.DataFrame(
    {"participant": participant["id"], "item": item["id"], "variant": key["variants"][variant]}
    for participant in key["participants"]
    for item in participant["items"]
    for variant in item["variants"]
)
means = proposals.merge(answers).pivot_table("score", "participant", "variant").dropna()
means = means[key["variants"]].T.drop_duplicates().T
n, k = means.shape
assert list(means) == [variant["variant"] for variant in ours["variants"]]
assert (n, comb(k, 2)) == (len(ours["participants"]), len(ours["pairs"]))

ranks = means.rank(axis=1, method="min", ascending=False)
for variant in ours["variants"]:
    name = variant["variant"]
    shares = [(ranks[name] == rank).mean() for rank in range(1, k + 1)]
    theirs = [means[name].mean(), means[name].std(), *shares]
    assert_allclose([variant["mean"], variant["sd"], *variant["rank_shares"]], theirs)

# Successive differences, where raisweep takes those from the first variant.
steps = np.diff(means.to_numpy())
t_squared = n * steps.mean(0) @ np.linalg.solve(np.atleast_2d(np.cov(steps.T)), steps.mean(0))
f = t_squared * (n - k + 1) / ((k - 1) * (n - 1))
theirs = [t_squared, f, k - 1, n - k + 1, stats.f.sf(f, k - 1, n - k + 1)]
assert_allclose([ours["manova"][name] for name in ["t_squared", "f", "df1", "df2", "p"]], theirs)

for pair in ours["pairs"]:
    test = stats.ttest_rel(means[pair["first"]], means[pair["second"]])
    interval = test.confidence_interval(1 - 0.05 / comb(k, 2))
    theirs = [test.statistic, test.pvalue, min(1, test.pvalue * comb(k, 2)), *interval]
    names = ["t", "p", "p_bonferroni", "ci_low", "ci_high"]
    assert_allclose([pair[name] for name in names], theirs, atol=1e-9)
