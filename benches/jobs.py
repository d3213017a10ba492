"""The rows of the matrix: what raisweep is asked to do, and who else could do it."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from cluster import run_cluster
from compare import time_peer
from inputs import BENCHES, Input
from measure import Command, Cost, best_of, run

LISTS = 2_000  # the users in a job that recommends
SWEEP_SAMPLE = 300  # the users that a peer serves, before it extrapolates
LIST_SAMPLE = 40


@dataclass(frozen=True)
class Bench:
    """Where a job runs. The files that it leaves in the folder are part of its result."""

    binary: Path
    data: Input
    folder: Path


# The CPU seconds that it takes for an input.
Peer = Callable[[Input], float]


@dataclass(frozen=True)
class Job:
    run: Callable[[Bench], tuple[Cost, str]]
    peer: Peer | None


@cache
def polars(job: str, form: str, data: Input) -> float:
    peer: Command = [sys.executable, BENCHES / "table_peer.py", job, data.file(form)]
    return best_of(lambda: run(peer)[0].cpu_seconds, seconds=float)


@cache
def sparse_dot_topn(data: Input) -> float:
    return time_peer("sparse_dot_topn", data.file(), SWEEP_SAMPLE).cost.cpu_seconds


@cache
def lenskit(users: int, data: Input) -> float:
    flags = [f"--users={min(users, data.users)}", f"--sample={LIST_SAMPLE}", "--k=20"]
    cost, output = run([sys.executable, BENCHES / "lenskit_peer.py", data.file(), *flags])
    return cost.cpu_seconds + float(json.loads(output)["skipped_cpu_seconds"])


def words(template: str, bench: Bench) -> list[str | Path]:
    """`@FORM` is a file of the input, `@store` its store, and `@N` the ids of N users."""

    def expand(word: str) -> list[str] | list[Path]:
        match word.partition("@"):
            case ("", "@", "store"):
                return [bench.data.store(bench.binary)]
            case ("", "@", count) if count.isdigit():
                return bench.data.some_users(int(count))
            case ("", "@", form):
                return [bench.data.file(form)]
        return [word]

    return [each for word in template.split() for each in expand(word)]


def command(template: str, peer: Peer | None) -> Job:
    return Job(lambda bench: run([bench.binary, *words(template, bench)], bench.folder), peer)


def on_two_workers(template: str, peer: Peer) -> Job:
    def together(bench: Bench) -> tuple[Cost, str]:
        ours, theirs, output = run_cluster(bench.binary, words(template, bench), 2, bench.folder)
        return replace(ours, cpu_seconds=sum(each.cpu_seconds for each in [ours, *theirs])), output

    return Job(together, peer)


def on_frame(*arguments: str | Path) -> tuple[Cost, str]:
    cost, output = run([sys.executable, BENCHES / "frames.py", *arguments])
    seconds, result = output.split("\n", 1)
    return replace(cost, cpu_seconds=float(seconds)), result


def in_python(template: str, peer: Peer) -> Job:
    """It uses the installed package, and not the binary."""
    return Job(lambda bench: on_frame(*words(template, bench)), peer)


def polars_in_memory(data: Input) -> float:
    return best_of(lambda: on_frame("polars-prune", data.file())[0].cpu_seconds, seconds=float)


def importing(form: str) -> Job:
    return command(f"import @{form} --out out.store -q", partial(polars, "import", form))


def sweep(flags: str) -> Job:
    return command(f"sweep @csv --json {flags}", sparse_dot_topn)


def recommend(users: int, flags: str) -> Job:
    template = f"recommend @csv --out out.csv -q {flags} --user @{users}"
    return command(template, partial(lenskit, users))


def report(bench: Bench) -> tuple[Cost, str]:
    """The sweep is no part of the cost."""
    run([bench.binary, *words("sweep @store --rai 1d..1000d:1d --out out", bench)], bench.folder)
    (bench.folder / "out" / "run.json").unlink()
    return run([bench.binary, "report", "out", "-q"], bench.folder)


FILES = {
    "`import` CSV": importing("csv"),
    "with dates": importing("dates.csv"),
    "gzip": importing("csv.gz"),
    "`::`": importing("dat"),
    "Netflix": importing("netflix.txt"),
    "JSON Lines": importing("jsonl"),
    "Parquet": importing("parquet"),
    "`prune`": command("prune @csv --rai 60d --out out.csv -q", partial(polars, "prune", "csv")),
    "`inspect`": command("inspect @csv --json", partial(polars, "inspect", "csv")),
}

SWEEP_FLAGS = [
    "--k 20",
    "--k 10,20,50,100",
    "--k 20 --neighbours global",
    "--rai 1d..1000d:1d",
    "--keep-last 10..100:10",
    "--keep-share 0.1..1:0.1",
    "--window paper",
    "--max-age 1y..10y:1y",
    "--rai-factor 2..20:2",
    "--holdout last:5",
    "--holdout last:5 --k 20",
    "--holdout after:2014-01-01",
    "--validate",
    "--controls",
    "--similarity corated",
    "--similarity centred-cosine",
    "--shrink 50",
    "--drift",
    "--predictions out.csv",
    "--predictions out.parquet",
]
SWEEPS = {
    "`sweep`": sweep(""),
    **{f"`{flags}`": sweep(flags) for flags in SWEEP_FLAGS},
    "`--social`": command("sweep @csv --json --social @messages.csv", None),
    "`report`": Job(report, None),
}

RECOMMENDING = {
    "`recommend`, one user": recommend(1, ""),
    f"{LISTS:,} users": recommend(LISTS, ""),
    f"{LISTS:,} users, `--k 20`": recommend(LISTS, "--k 20"),
    f"{LISTS:,} users, `--social`": replace(recommend(LISTS, "--social @messages.csv"), peer=None),
}

CLUSTER = {
    "`sweep` on 2 workers": on_two_workers("sweep @csv --json", sparse_dot_topn),
    "in 4 shards": on_two_workers("sweep @csv --json --shards 4", sparse_dot_topn),
    "`recommend --k 20` on 2 workers": on_two_workers(
        f"recommend @csv --out out.csv -q --k 20 --user @{LISTS}", partial(lenskit, LISTS)
    ),
}

PYTHON = {
    "Python `sweep`": in_python("sweep @csv", sparse_dot_topn),
    "Python `prune`": in_python("prune @csv", polars_in_memory),
    "Python `recommend`": in_python(f"recommend @csv @{LISTS}", partial(lenskit, LISTS)),
}

# For inputs of every shape.
CORE = {
    "`import`": importing("csv"),
    "`sweep`": sweep(""),
    "`--k 20`": sweep("--k 20"),
    "`global`": sweep("--k 20 --neighbours global"),
}
