"""How often the rating test is right on generated ratings."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean

from benches.generators import drift
from benches.generators.drift import Change
from benches.harness.tables import print_table
from benches.validation.calibration.rate import SIGNIFICANCE, Rate
from benches.validation.calibration.sweeper import Record, Sweeper

PLANTED = "rai=60d"
NULLS = (Change.NOWHERE, Change.ELSEWHERE)
GRIDS = {"paper": "The paper's grid", "1d..1000d:1d": "A grid of 1,000"}


def differs(row: Record, column: str = "control_p") -> bool:
    return row[column] is not None and row[column] < SIGNIFICANCE


def against_controls(
    sweeper: Sweeper, seeds: int, users: int, change: Change
) -> list[list[Record]]:
    """For each seed, the rows of the paper's intervals."""
    documents = (
        sweeper.sweep("--model=pearson", "--controls", f"--seed={seed}")
        for seed in sweeper.each_seed(
            seeds, partial(drift.ratings, users=users, change=change, size=1)
        )
    )
    return [[row for row in each["results"] if row["kind"] == "rai"] for each in documents]


def controls(sweeper: Sweeper, args: argparse.Namespace) -> Iterator[str]:
    """Prints the tables of the controls, and yields a message for each implausible rate."""
    summary, by_interval, labels = [], [], []
    for change in Change:
        runs = against_controls(sweeper, args.control_seeds, args.control_users, change)
        intervals = {rows[0]["setting"]: rows for rows in zip(*runs, strict=True)}
        planted = intervals[PLANTED]
        different = Rate.of([differs(row) for row in planted])
        wins = Rate.of([differs(row) and row["control_delta_mae"] < 0 for row in planted])
        some = Rate.of([any(differs(row, "control_p_holm") for row in rows) for rows in runs])
        summary.append([change.value, different.with_interval(), str(wins), some.with_interval()])

        labels = [label.removeprefix("rai=") for label in intervals]
        by_interval.append([change.value, *map(tested_rate, intervals.values())])
        if change in NULLS and (different.exceeds_chance() or some.exceeds_chance()):
            yield f"{change.value}: intervals differ from their controls too often"
        if change is Change.AT_THE_PAUSE and not wins.exceeds_chance():
            yield f"{change.value}: {PLANTED} beats its control in only {wins} of the seeds"

    title = f"Controls: {args.control_users:,} users, {args.control_seeds} seeds"
    header = ["taste changes", f"`{PLANTED}` differs", "and is better", "any differs, after Holm"]
    print_table(title, header, summary)
    print_table("Each interval differs from its control", ["taste changes", *labels], by_interval)


def tested_rate(rows: Sequence[Record]) -> str:
    """How often an interval differs from its control, or "no test" if it never cuts anything."""
    has_test = any(row["control_p"] is not None for row in rows)
    return str(Rate.of([differs(row) for row in rows])) if has_test else "no test"


@dataclass(frozen=True)
class Answer:
    days: float | None  # the recommended interval
    planted_delta: float | None  # the change in MAE at the planted interval

    @classmethod
    def of(cls, document: Record) -> "Answer":
        rows = {row["setting"]: row for row in document["results"]}
        (verdict,) = document["verdicts"]
        days = rows[verdict["recommended"]]["value"] if verdict["recommended"] else None
        return cls(days, rows[PLANTED]["delta_mae"])

    def is_right(self) -> bool:
        """Whether the recommended interval cuts at every planted pause, and at no short break."""
        low, high = drift.LONGEST_BREAK_DAYS, drift.SHORTEST_PAUSE_DAYS
        return self.days is not None and low <= self.days <= high


def power(sweeper: Sweeper, args: argparse.Namespace) -> Iterator[str]:
    """Prints the tables of the verdicts, and yields a message for each implausible rate."""
    ways = [(grid, flags) for grid in args.grids for flags in ((), ("--validate",))]
    tables: dict[str, list[list[str]]] = {grid: [] for grid in args.grids}
    gains: list[list[str]] = []
    for size in args.sizes:
        for rows in (*tables.values(), gains):
            rows.append([f"{size:g}"])
        for users in args.users:
            ratings = partial(drift.ratings, users=users, change=Change.AT_THE_PAUSE, size=size)
            runs = [
                [
                    Answer.of(sweeper.sweep("--model=pearson", f"--rai={grid}", *flags))
                    for grid, flags in ways
                ]
                for _ in sweeper.each_seed(args.seeds, ratings)
            ]
            deltas = [first.planted_delta for first, *_ in runs if first.planted_delta is not None]
            gains[-1].append(f"{fmean(deltas):+.3f}" if deltas else "")
            for (grid, flags), answers in zip(ways, zip(*runs, strict=True), strict=True):
                found = Rate.of([answer.days is not None for answer in answers])
                right = Rate.of([answer.is_right() for answer in answers])
                tables[grid][-1].append(f"{found} ({right})" if size else str(found))
                case = " ".join([f"{users} users, size {size:g}, --rai {grid}", *flags])
                if size == 0 and found.exceeds_chance():
                    yield f"{case}: a setting is recommended in {found} of the seeds"
                if size == 1 and users == max(args.users) and not found.exceeds_chance():
                    yield f"{case}: the pause is found in only {found} of the seeds"

    header = [f"{users:,}{way}" for users in args.users for way in (" users", ", `--validate`")]
    for grid, rows in tables.items():
        title = f"{GRIDS[grid]}: a setting (the right one) is recommended, of {args.seeds} seeds"
        print_table(title, ["drift", *header], rows)
    print_table(f"The mean change in MAE at `{PLANTED}`", ["drift", *header[::2]], gains)
