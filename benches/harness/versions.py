"""What a binary can do, so that today's build can be timed against an earlier release."""

from functools import cache
from pathlib import Path

from benches.harness.measure import run


@cache
def has_ranking_test(binary: Path) -> bool:
    return "--model" in run([binary, "sweep", "--help"])[1]


def rating_test_flags(binary: Path) -> list[str]:
    """The flags with which a sweep runs only the rating test."""
    return ["--model=pearson"] if has_ranking_test(binary) else []
