"""Time every command, mode and interface on inputs of many shapes, each beside its fastest peer.

Run it with `benches/run matrix`. A cell has our CPU seconds, and in brackets the peer's over ours.
The parts `cliffs` and `hub` have no peer, and give the time over that on plain data.

To check a change, give the old binary to --against, or run --save before the change and --since
after it, in the same checkout, since some results hold the input's path. A cell then has the other
build's best time and median peak memory before ours, and our ratio to them in square brackets. On a
noisy machine prefer --against, which takes the median ratio over pairs of adjacent runs, but leaves
out the Python jobs.

Results are compared by column for CSV and Parquet, by key for JSON and TOML, by row for stores, and
otherwise byte for byte. The new build may add columns, keys and files. A value that changes or goes
missing stops the run.
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

from benches.harness.flags import absolute_path, add_binary_flag, require_positive
from benches.harness.inputs import ClickLog, Input
from benches.harness.measure import CommandError
from benches.harness.tables import figure, print_machine, print_table
from benches.harness.versions import has_ranking_test
from benches.timing import jobs
from benches.timing.cells import Cell, Comparison, Repeats, load, measure, save
from benches.timing.jobs import Job

# A cell is listed as slower or larger if its time or its memory grows by more than this factor.
TOLERATED_RATIO = 1.05

FILMS, BOOKS = Input("ml-20m", 0.25, seed=2), Input("books", 0.5, seed=2)
USUAL = {"10,000 ratings": Input("ml-1m", 0.01, seed=2), "films": FILMS, "books": BOOKS}
AWKWARD = {
    "books, ids of 28 bytes": replace(BOOKS, twist="long-ids"),
    "books, rows by time": replace(BOOKS, twist="by-time"),
    "books, half hide one item": replace(BOOKS, twist="hit"),
    "films, half hide one item": replace(FILMS, twist="hit"),
    "books, 5 histories of 50,000": replace(BOOKS, twist="giants"),
    "films, 5 histories of 50,000": replace(FILMS, twist="giants"),
    "films, one 3.333333": replace(FILMS, twist="one-third"),
    "films, 100 steps": replace(FILMS, twist="100-steps"),
    "films, 2,000 steps": replace(FILMS, twist="2000-steps"),
}
TEN_MILLION = Input("ml-20m", 0.5, seed=2)
REPEATS = {"no repeats": TEN_MILLION, "95% repeats": replace(TEN_MILLION, twist="repeats")}
CLICKS = ClickLog("clicks", 1.0, seed=2)
CLIFFS: dict[str, Input] = {
    "a plain log": CLICKS,
    "an item that everybody has": replace(CLICKS, twist="hit"),
    "5 million one-event users": replace(CLICKS, twist="singles"),
    "95% repeats": replace(CLICKS, twist="repeats"),
    "a bot of a million events": replace(CLICKS, twist="bot"),
}
HUB = {"books": BOOKS, "an item that everybody rated": replace(BOOKS, twist="hub")}
LARGE = {
    "Netflix, a tenth": Input("netflix", 0.1, seed=2),
    "Netflix": Input("netflix", 1.0, seed=2),
}


@dataclass(frozen=True)
class Part:
    jobs: dict[str, Job]
    inputs: dict[str, Input]
    shows_memory: bool = False
    needs_ranking_test: bool = False
    is_relative: bool = False  # whether a cell also gives its time over that of the first input


PARTS = {
    "files": Part(jobs.FILES, USUAL),
    "sweeps": Part(jobs.SWEEPS, USUAL),
    "ranking": Part(jobs.RANKING, USUAL, shows_memory=True, needs_ranking_test=True),
    "cliffs": Part(
        jobs.RANKED_MODELS, CLIFFS, shows_memory=True, needs_ranking_test=True, is_relative=True
    ),
    "lists": Part(jobs.RECOMMENDING, USUAL),
    "hub": Part({"`pearson`": jobs.recommend(jobs.LISTS, "--k all")}, HUB, is_relative=True),
    "cluster": Part(jobs.CLUSTER, USUAL),
    "python": Part(jobs.PYTHON, USUAL),
    "awkward": Part(jobs.CORE, AWKWARD),
    "repeats": Part({name: jobs.FILES[name] for name in ["`prune`", "`inspect`"]}, REPEATS, True),
    "large": Part({name: jobs.CORE[name] for name in ["`import`", "`sweep`"]}, LARGE, True),
}


def time_change(comparison: Comparison) -> str:
    before, after = comparison.before.best_seconds, comparison.after.best_seconds
    return f"{figure(before)} → {figure(after)} [{comparison.time_ratio:.2f}]"


def memory_change(comparison: Comparison) -> str:
    before, after = comparison.before.peak_megabytes, comparison.after.peak_megabytes
    return f"{before:,.0f} → {after:,.0f} MB [{comparison.memory_ratio:.2f}]"


class Matrix:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.saved = load(args.since) if args.since else {}
        self.cells: dict[str, Cell] = {}
        self.first_cells: dict[tuple[str, str], Cell] = {}  # by part and job
        self.comparisons: dict[str, Comparison] = {}  # by the cell's name in the tables
        self.changes: list[str] = []

    def selected_jobs(self, part: str) -> list[str]:
        # The Python jobs call the installed package, so two binaries would make no difference.
        if part == "python" and self.args.against:
            return []
        return [
            name
            for name in PARTS[part].jobs
            if any(text in name for text in self.args.only)
            and not any(text in name for text in self.args.skip)
        ]

    def binaries(self, part: str) -> list[Path]:
        """Our binary, and then that of --against if it can run the part's jobs."""
        other = self.args.against
        can_run = other and (not PARTS[part].needs_ranking_test or has_ranking_test(other))
        return [self.args.binary, other] if can_run else [self.args.binary]

    def run_cell(self, part: str, job_name: str, input_name: str) -> str:
        """Measures one job on one input, and returns the text of its cell."""
        args, job, data = self.args, PARTS[part].jobs[job_name], PARTS[part].inputs[input_name]
        # Below 600 users, some jobs have nothing to do.
        scale = data.scale * max(args.scale, min(1, 600 / data.users))
        data = replace(data, scale=scale, seed=args.seed or data.seed)
        key = f"{job_name} on {data}"
        repeats = Repeats(args.repeats, args.budget)
        with_digests = bool(args.save or args.since or args.against)
        cell, *others = measure(job, data, self.binaries(part), repeats, with_digests=with_digests)
        self.cells[key] = cell
        if args.save:
            save(self.cells, args.save)

        ratio = ""
        if PARTS[part].is_relative:
            first = self.first_cells.setdefault((part, job_name), cell)
            ratio = f" ({cell.best_seconds / first.best_seconds:.2f} times the first)"
        elif job.peer and not args.no_peers:
            ratio = f" ({figure(job.peer(data) / cell.best_seconds)})"
        before = others[0] if others else self.saved.get(key)
        if before:
            comparison = Comparison(before, cell, is_interleaved=bool(others))
            self.check(f"{part}: {job_name} on {input_name}", comparison)
            return f"{time_change(comparison)}{ratio}, {memory_change(comparison)}"
        memory = f", {cell.peak_megabytes:,.0f} MB" if PARTS[part].shows_memory else ""
        return f"{figure(cell.best_seconds)}{ratio}{memory}"

    def check(self, name: str, comparison: Comparison) -> None:
        """Keeps a comparison for the summary, and stops if the two results differ."""
        self.comparisons[name] = comparison
        if differences := comparison.differences():
            self.changes.append(f"the result of {name} differs: {'; '.join(differences)}")
            if not self.args.keep_going:
                raise CommandError(self.changes[0])

    def print_part(self, part: str) -> None:
        names, inputs = self.selected_jobs(part), list(PARTS[part].inputs)
        if not names:
            return
        if len(inputs) > len(PARTS[part].jobs):
            rows = ([data, *(self.run_cell(part, job, data) for job in names)] for data in inputs)
            print_table(part, ["input", *names], rows)
        else:
            rows = ([job, *(self.run_cell(part, job, data) for data in inputs)] for job in names)
            print_table(part, ["job", *inputs], rows)

    def print_regressions(self) -> None:
        rows = [
            [name, time_change(each), memory_change(each), str(len(each.after.seconds))]
            for name, each in self.comparisons.items()
            if max(each.time_ratio, each.memory_ratio) > TOLERATED_RATIO
        ]
        count = f"{len(rows)} of {len(self.comparisons)} cells"
        title = f"Over {TOLERATED_RATIO - 1:.0%} slower or larger: {count}"
        print_table(title, ["cell", "CPU seconds", "peak memory", "runs"], rows)

    def run(self) -> None:
        for part in self.args.parts:
            self.print_part(part)
        if not self.cells:
            raise CommandError("no job is selected")
        if self.comparisons:
            self.print_regressions()
        elif self.args.since:
            raise CommandError(f"{self.args.since} has none of these cells")
        if self.changes:
            raise CommandError("\n".join(self.changes))


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/run matrix", description=__doc__)
    add_binary_flag(parser)
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="default: all")
    add("--only", nargs="+", default=[""], metavar="TEXT", help="run jobs whose names have a TEXT")
    add("--skip", nargs="+", default=[], metavar="TEXT", help="skip jobs whose names have a TEXT")
    add("--scale", type=float, default=1.0, help="multiplies each input's users")
    add("--seed", type=int, help="of every input, for data that nothing was tuned to (default: 2)")
    add("--no-peers", action="store_true", help="time raisweep alone")
    add("--repeats", type=int, default=3, metavar="N", help="the most runs of a cell (default: 3)")
    add(
        "--budget",
        type=float,
        default=3.0,
        metavar="SECONDS",
        help="repeat a cell no more once it has run for so long (default: 3)",
    )
    add("--save", type=Path, metavar="FILE", help="keep the costs, and digests of the results")
    add("--keep-going", action="store_true", help="report changed results at the end, and fail")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--since", type=Path, metavar="FILE", help="compare with what --save kept")
    add("--against", type=absolute_path, metavar="BINARY", help="compare, running the two in turns")
    args = parser.parse_args()
    require_positive(parser, args, "scale", "repeats", "budget")
    return args


def main() -> None:
    args = parse_args()
    print_machine()
    try:
        Matrix(args).run()
    except CommandError as error:
        raise SystemExit(f"error: {error}") from error


if __name__ == "__main__":
    main()
