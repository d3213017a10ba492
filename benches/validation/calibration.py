"""Count how often raisweep's tests and verdicts are right on generated ratings; print Markdown.

`controls` counts the seeds in which an interval differs from its control. `power` counts those in
which the verdict recommends a setting. docs/calibration.md has the method and the results.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from scipy.stats import binomtest

from benches.generators import drift
from benches.generators.drift import Change
from benches.harness.flags import add_binary_flag
from benches.harness.measure import CommandError
from benches.harness.tables import print_table

SIGNIFICANCE = 0.05
PLANTED = "rai=60d"
NULLS = (Change.NOWHERE, Change.ELSEWHERE)
GRIDS = {"paper": "The paper's grid", "1d..1000d:1d": "A grid of 1,000"}
# `--check` fails on a count that would be this rare if the true rate were SIGNIFICANCE.
IMPLAUSIBLE = 0.001

Record = dict[str, Any]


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


@dataclass(frozen=True)
class Sweeper:
    binary: Path
    ratings: Path

    def each_seed(self, seeds: int, users: int, change: Change, size: float) -> Iterator[int]:
        """Yields each seed after writing its ratings to `self.ratings`."""
        print(f"{users} users, {change.value}, size {size:g}, {seeds} seeds", file=sys.stderr)
        for seed in range(1, seeds + 1):
            drift.ratings(seed, users, change, size).write_csv(self.ratings)
            yield seed

    def sweep(self, *flags: str) -> Record:
        command = [str(self.binary), "sweep", str(self.ratings), "--json", "--threads=1", *flags]
        try:
            done = subprocess.run(command, capture_output=True, text=True, check=False)
        except OSError as error:
            raise CommandError(f"cannot run {self.binary}: {error.strerror}") from error
        if done.returncode != 0:
            shown = shlex.join(command)
            raise CommandError(f"{shown} ended with status {done.returncode}\n{done.stderr}")
        document: Record = json.loads(done.stdout)
        return document


def differs(row: Record, column: str = "control_p") -> bool:
    return row[column] is not None and row[column] < SIGNIFICANCE


def against_controls(
    sweeper: Sweeper, seeds: int, users: int, change: Change
) -> list[list[Record]]:
    """For each seed, the rows of the paper's intervals."""
    documents = (
        sweeper.sweep("--model=pearson", "--controls", f"--seed={seed}")
        for seed in sweeper.each_seed(seeds, users, change, size=1)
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
            runs = [
                [
                    Answer.of(sweeper.sweep("--model=pearson", f"--rai={grid}", *flags))
                    for grid, flags in ways
                ]
                for _ in sweeper.each_seed(args.seeds, users, Change.AT_THE_PAUSE, size)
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


PARTS = {"controls": controls, "power": power}


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/run calibration", description=__doc__)
    add = parser.add_argument
    add_binary_flag(parser)
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="default: both")
    add("--check", action="store_true", help="fail on too many false findings, or too few true")
    add = parser.add_argument_group("controls").add_argument
    add("--control-seeds", type=int, default=200, metavar="N", help="default: %(default)s")
    add("--control-users", type=int, default=1000, metavar="N", help="default: %(default)s")
    add = parser.add_argument_group("power").add_argument
    add("--seeds", type=int, default=40, metavar="N", help="default: %(default)s")
    add("--users", type=int, nargs="+", default=[300, 1000, 3000], help="default: %(default)s")
    add(
        "--sizes",
        type=float,
        nargs="+",
        default=[0, 0.25, 0.5, 0.75, 1],
        help="of the drift, from 0 (none) to 1 (an unrelated taste); default: %(default)s",
    )
    add("--grids", nargs="+", choices=GRIDS, default=list(GRIDS), help="default: both")
    args = parser.parse_args()
    if min(args.seeds, args.control_seeds) < 1:
        parser.error("there must be at least one seed")
    if min(args.control_users, *args.users) < 2:
        parser.error("there must be at least two users")
    if not all(0 <= size <= 1 for size in args.sizes):
        parser.error("--sizes must be from 0 to 1")
    args.grids = list(dict.fromkeys(args.grids))
    return args


def main() -> None:
    args = parse_args()
    try:
        with tempfile.TemporaryDirectory() as folder:
            sweeper = Sweeper(args.binary, Path(folder, "ratings.csv"))
            faults = [fault for part in args.parts for fault in PARTS[part](sweeper, args)]
    except CommandError as error:
        sys.exit(f"error: {error}")
    if args.check and faults:
        sys.exit("\n".join(f"error: {fault}" for fault in faults))


if __name__ == "__main__":
    main()
