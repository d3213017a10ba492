"""Time every command, mode and interface on inputs of many shapes, each beside its fastest peer.

Run it with `benches/run matrix`. A cell has our CPU seconds, and in brackets the peer's over ours.
"""

import argparse
import hashlib
import json
import tempfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import jobs
from inputs import Input, add_binary_flag
from jobs import Bench, Job
from measure import CommandError, best_of
from tables import figure, print_machine, print_table

FILMS, BOOKS = Input("ml-20m", 0.25, seed=2), Input("books", 0.5, seed=2)
USUAL = {"10,000 ratings": Input("ml-1m", 0.01, seed=2), "films": FILMS, "books": BOOKS}
AWKWARD = {
    "books, ids of 28 bytes": replace(BOOKS, twist="long-ids"),
    "books, rows by time": replace(BOOKS, twist="by-time"),
    "books, half hide one item": replace(BOOKS, twist="hit"),
    "films, half hide one item": replace(FILMS, twist="hit"),
    "books, 5 histories of 50,000": replace(BOOKS, twist="giants"),
    "films, 5 histories of 50,000": replace(FILMS, twist="giants"),
    "films, one 3.7": replace(FILMS, twist="stray"),
    "films, 100 steps": replace(FILMS, twist="100-steps"),
    "films, 2,000 steps": replace(FILMS, twist="2000-steps"),
}
TEN_MILLION = Input("ml-20m", 0.5, seed=2)
REPEATS = {"no repeats": TEN_MILLION, "95% repeats": replace(TEN_MILLION, twist="repeats")}
LARGE = {
    "Netflix, a tenth": Input("netflix", 0.1, seed=2),
    "Netflix": Input("netflix", 1.0, seed=2),
}


@dataclass(frozen=True)
class Part:
    jobs: dict[str, Job]
    inputs: dict[str, Input]
    shows_memory: bool = False


PARTS = {
    "files": Part(jobs.FILES, USUAL),
    "sweeps": Part(jobs.SWEEPS, USUAL),
    "lists": Part(jobs.RECOMMENDING, USUAL),
    "cluster": Part(jobs.CLUSTER, USUAL),
    "python": Part(jobs.PYTHON, USUAL),
    "awkward": Part(jobs.CORE, AWKWARD),
    "repeats": Part({name: jobs.FILES[name] for name in ["`prune`", "`inspect`"]}, REPEATS, True),
    "large": Part({name: jobs.CORE[name] for name in ["`import`", "`sweep`"]}, LARGE, True),
}


@dataclass(frozen=True)
class Cell:
    seconds: float
    megabytes: float
    digest: str  # of what the job printed and wrote


def digest(output: str, folder: Path) -> str:
    whole = hashlib.sha256(output.encode())
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()


def measure(job: Job, binary: Path, data: Input) -> Cell:
    def once() -> Cell:
        with tempfile.TemporaryDirectory() as folder:
            cost, output = job.run(Bench(binary, data, Path(folder)))
            return Cell(cost.cpu_seconds, cost.peak_bytes / 1e6, digest(output, Path(folder)))

    return best_of(once, seconds=lambda cell: cell.seconds)


class Matrix:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.cells: dict[str, Cell] = {}
        earlier = json.loads(args.since.read_text()) if args.since else {}
        self.earlier = {key: Cell(**cell) for key, cell in earlier.items()}

    def text(self, part: str, job_name: str, input_name: str) -> str:
        job, data = PARTS[part].jobs[job_name], PARTS[part].inputs[input_name]
        # Below 600 users, some jobs have nothing to do.
        data = replace(data, scale=data.scale * max(self.args.scale, min(1, 600 / data.users)))
        key = f"{job_name} on {data}"
        cell = self.cells[key] = measure(job, self.args.binary, data)
        if self.args.save:
            self.args.save.write_text(json.dumps({k: asdict(v) for k, v in self.cells.items()}))
        text = figure(cell.seconds)
        if earlier := self.earlier.get(key):
            if earlier.digest != cell.digest:
                raise CommandError(f"the result of {key} has changed")
            text = f"{figure(earlier.seconds)} → {text}"
        if job.peer and not self.args.no_peers:
            text += f" ({figure(job.peer(data) / cell.seconds)})"
        return f"{text}, {cell.megabytes:,.0f} MB" if PARTS[part].shows_memory else text

    def print(self, part: str) -> None:
        names, inputs = list(PARTS[part].jobs), list(PARTS[part].inputs)
        if len(inputs) > len(names):
            rows = ([data, *(self.text(part, job, data) for job in names)] for data in inputs)
            print_table(part, ["input", *names], rows)
        else:
            rows = ([job, *(self.text(part, job, data) for data in inputs)] for job in names)
            print_table(part, ["job", *inputs], rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run matrix", description=__doc__)
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="default: all")
    add("--scale", type=float, default=1.0, help="multiplies each input's users")
    add("--no-peers", action="store_true", help="time raisweep alone")
    add("--save", type=Path, metavar="FILE", help="keep the times, and a hash of each result")
    add("--since", type=Path, metavar="FILE", help="show those times, and stop at a changed result")
    add_binary_flag(parser)
    args = parser.parse_args()
    print_machine()
    try:
        matrix = Matrix(args)
        for part in args.parts:
            matrix.print(part)
        if args.since and not matrix.earlier.keys() & matrix.cells.keys():
            raise CommandError(f"{args.since} has none of these cells")
    except CommandError as error:
        raise SystemExit(f"error: {error}") from error


if __name__ == "__main__":
    main()
