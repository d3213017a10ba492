"""The share of the seeds in which something happens."""

from collections.abc import Sequence
from dataclasses import dataclass

from scipy.stats import binomtest

SIGNIFICANCE = 0.05
# `--check` fails on a count that would be this rare if the true rate were SIGNIFICANCE.
IMPLAUSIBLE = 0.001


@dataclass(frozen=True)
class Rate:
    hits: int
    seeds: int

    @classmethod
    def of(cls, outcomes: Sequence[bool]) -> "Rate":
        return cls(sum(outcomes), len(outcomes))

    def __str__(self) -> str:
        return f"{100 * self.hits / self.seeds:.3g}%"

    def with_interval(self) -> str:
        """The rate with its 95% Clopper-Pearson interval."""
        low, high = binomtest(self.hits, self.seeds).proportion_ci()
        return f"{self} ({100 * low:.1f} to {100 * high:.1f})"

    def exceeds_chance(self) -> bool:
        test = binomtest(self.hits, self.seeds, SIGNIFICANCE, alternative="greater")
        return bool(test.pvalue < IMPLAUSIBLE)
