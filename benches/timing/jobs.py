"""The rows of the matrix: what raisweep is asked to do, and who else could do it."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from benches.harness.inputs import Input
from benches.harness.measure import Command, Cost, best_seconds, python_module, run
from benches.harness.versions import rating_test_flags
from benches.timing.cluster import run_cluster
from benches.timing.paper_grid import time_peer
from benches.timing.ranking import LARGE_GRID, RankingJob

LISTS = 2_000  # the users in a job that recommends
SWEEP_SAMPLE = 300  # the users that a peer serves, before it extrapolates
LIST_SAMPLE = 40


@dataclass(frozen=True)
class Setup:
    """What one run of a job is given. The files that it leaves in `folder` are its result too."""

    binary: Path
    data: Input
    folder: Path


# Measures the CPU seconds that another library takes for the same job on an input.
Peer = Callable[[Input], float]


@dataclass(frozen=True)
class Job:
    run: Callable[[Setup], tuple[Cost, str]]  # returns the cost, and what was printed
    peer: Peer | None


@cache
def polars(job: str, form: str, data: Input) -> float:
    peer: Command = [*python_module("peers.polars_tables"), job, data.file(form)]
    return best_seconds(lambda: run(peer)[0].cpu_seconds)


@cache
def sparse_dot_topn(data: Input) -> float:
    return time_peer("sparse_dot_topn", data.file(), SWEEP_SAMPLE).cost.cpu_seconds


@cache
def ranking_peer(job: RankingJob, data: Input) -> float:
    return job.time_peer(data.file(), SWEEP_SAMPLE).cost.cpu_seconds


@cache
def lenskit(users: int, data: Input) -> float:
    flags = [f"--users={min(users, data.users)}", f"--sample={LIST_SAMPLE}", "--k=20"]
    cost, output = run([*python_module("peers.lenskit_lists"), data.file(), *flags])
    return cost.cpu_seconds + float(json.loads(output)["skipped_cpu_seconds"])


def words(template: str, setup: Setup) -> list[str | Path]:
    """A template's arguments. `@FORM` becomes a file of the input, and `@N` the ids of N users.

    `@pearson` becomes the flags that select the rating test.
    """

    def expand(word: str) -> list[str] | list[Path]:
        match word.partition("@"):
            case ("", "@", count) if count.isdigit():
                return setup.data.some_users(int(count))
            case ("", "@", "pearson"):
                return rating_test_flags(setup.binary)
            case ("", "@", form):
                return [setup.data.file(form)]
        return [word]

    return [each for word in template.split() for each in expand(word)]


def command(template: str, peer: Peer | None) -> Job:
    return Job(lambda setup: run([setup.binary, *words(template, setup)], setup.folder), peer)


def on_two_workers(template: str, peer: Peer) -> Job:
    def together(setup: Setup) -> tuple[Cost, str]:
        ours, theirs, output = run_cluster(setup.binary, words(template, setup), 2, setup.folder)
        seconds = sum(each.cpu_seconds for each in [ours, *theirs])
        peak_bytes = sum(each.peak_bytes for each in [ours, *theirs])
        return Cost(seconds, ours.wall_seconds, peak_bytes), output

    return Job(together, peer)


def on_frame(arguments: Command, folder: Path | None = None) -> Cost:
    """The cost of one call in `frames.py`, whose CPU time leaves out reading the table."""
    cost, seconds = run([*python_module("timing.frames"), *arguments], folder)
    return replace(cost, cpu_seconds=float(seconds))


def in_python(template: str, peer: Peer) -> Job:
    """A job that calls the installed Python package, and not the binary."""
    return Job(lambda setup: (on_frame(words(template, setup), setup.folder), ""), peer)


def polars_in_memory(data: Input) -> float:
    return best_seconds(lambda: on_frame(["polars-prune", data.file()]).cpu_seconds)


def importing(form: str) -> Job:
    return command(f"import @{form} --out out.store -q", partial(polars, "import", form))


def pruning(form: str) -> Job:
    return command(f"prune @{form} --rai 60d --out out.csv -q", partial(polars, "prune", form))


def inspecting(form: str) -> Job:
    return command(f"inspect @{form} --json", partial(polars, "inspect", form))


def sweep(flags: str) -> Job:
    return command(f"sweep @csv --json @pearson {flags}", sparse_dot_topn)


def ranking(flags: str) -> Job:
    return command(f"sweep @csv --json {flags}", None)


def beside_ranking_peer(job: RankingJob, runner: Callable[[str, Peer], Job], flags: str) -> Job:
    template = f"sweep @csv --json --rai paper {job.flags} {flags}"
    return runner(template, partial(ranking_peer, job))


def recommend(users: int, flags: str) -> Job:
    template = f"recommend @csv --out out.csv -q {flags} --user @{users}"
    return command(template, partial(lenskit, users))


def ranked_lists(flags: str) -> Job:
    return command(f"recommend @csv --out out.csv -q {flags}", None)


def report(setup: Setup) -> tuple[Cost, str]:
    """Times `report` on a sweep's folder. The sweep itself is not timed."""
    template = "sweep @csv @pearson --rai 1d..1000d:1d --out out"
    run([setup.binary, *words(template, setup)], setup.folder)
    # The record of the run and the checkpoint are not results, so they are not compared.
    (setup.folder / "out" / "run.json").unlink()
    shutil.rmtree(setup.folder / "out" / "checkpoint")
    return run([setup.binary, "report", "out", "-q"], setup.folder)


FILES = {
    "`import` CSV": importing("csv"),
    "a log": importing("log.csv"),
    "with dates": importing("dates.csv"),
    "gzip": importing("csv.gz"),
    "`::`": importing("dat"),
    "Netflix": importing("netflix.txt"),
    "JSON Lines": importing("jsonl"),
    "Parquet": importing("parquet"),
    "`prune`": pruning("csv"),
    "`prune` a log": pruning("log.csv"),
    "`inspect`": inspecting("csv"),
    "`inspect` a log": inspecting("log.csv"),
}

SWEEP_FLAGS = [
    "--k 20",
    "--k 10,20,50,100",
    "--k 20 --neighbours global",
    "--rai 1d..1000d:1d",
    "--keep-last 10..100:10",
    "--keep-share 0.1..1:0.1",
    "--window paper",
    "--max-age 1y..10y:1y --holdout last",
    "--rai-factor 2..20:2",
    "--holdout last:5",
    "--holdout last:5 --k 20",
    "--holdout after:2014-01-01",
    "--holdout rolling",
    "--validate",
    "--controls",
    "--similarity corated",
    "--similarity centred-cosine",
    "--shrink 50",
    "--drift",
    "--shards 16",
    "--predictions out.csv",
    "--predictions out.parquet",
]
SWEEPS = {
    "`sweep`": sweep(""),
    **{f"`{flags}`": sweep(flags) for flags in SWEEP_FLAGS},
    "`--social`": command("sweep @csv --json --social @messages.csv", None),
    "`report`": Job(report, None),
}

USER_KNN, ITEM_KNN = RankingJob("user-knn", 200, "rolling"), RankingJob("item-knn", 100, "rolling")
PEER_JOBS = [
    USER_KNN,
    replace(USER_KNN, holdout="last"),
    ITEM_KNN,
    replace(ITEM_KNN, holdout="last"),
]
KNN_MODELS = ("user-knn", "item-knn")
# Each kNN model is timed with each of these.
RANKING_FLAGS = [
    "--keep-last 10..100:10",
    "--max-age 1y..10y:1y",
    "--half-life 2%,5%,10%,20%",
    "--applies-to training",
    "--applies-to query",
    "--repeats",
    "--top 100",
    "--validate",
    "--controls",
]
RANKING = {
    "`sweep`, both tests": ranking(""),
    **{f"`{job.flags}`": beside_ranking_peer(job, command, "") for job in PEER_JOBS},
    "`--model popular`": ranking("--model popular"),
    **{
        f"`--model {model} {flags}`": ranking(f"--model {model} {flags}")
        for model in KNN_MODELS
        for flags in RANKING_FLAGS
    },
    # A large grid's JSON would swell this process, and with it the later jobs' peak memory.
    **{
        f"`--model {model} --rai {LARGE_GRID}`": command(
            f"sweep @csv --model {model} --rai {LARGE_GRID}", None
        )
        for model in KNN_MODELS
    },
    "`--ranking-cases out.csv`": ranking("--model user-knn --ranking-cases out.csv"),
    **{
        f"`{job.model}` {layout}": beside_ranking_peer(job, on_two_workers, flags)
        for job in (USER_KNN, ITEM_KNN)
        for layout, flags in [("on 2 workers", ""), ("in 4 shards", "--shards 4")]
    },
}

RANKED_MODELS = {f"`{model}`": ranking(f"--model {model}") for model in (*KNN_MODELS, "popular")}

RECOMMENDING = {
    "`pearson`, one user": recommend(1, "--k all"),
    f"{LISTS:,} users": recommend(LISTS, "--k all"),
    f"{LISTS:,} users, `--k 20`": recommend(LISTS, "--k 20"),
    f"{LISTS:,} users, `--social`": replace(recommend(LISTS, "--social @messages.csv"), peer=None),
    "`user-knn`, one user": ranked_lists("--user @1"),
    **{f"`{model} --all`": ranked_lists(f"--all --model {model}") for model in KNN_MODELS},
    "`--all`": ranked_lists("--all"),
    "`--all --shards 4`": ranked_lists("--all --shards 4"),
    f"{LISTS:,} users, `--shards 4`": recommend(LISTS, "--k all --shards 4"),
    **{
        f"`explain --model {model}`": command(
            f"explain @csv --json --model {model} --user @1", None
        )
        for model in ("trend-knn", "item-knn", "pearson")
    },
    "`survey create`, 100 users": command(
        "survey create @csv --out out -q --seed 1 --rai 60d --user @100", None
    ),
}

CLUSTER = {
    "`sweep` on 2 workers": on_two_workers("sweep @csv --json @pearson", sparse_dot_topn),
    "in 4 shards": on_two_workers("sweep @csv --json @pearson --shards 4", sparse_dot_topn),
    "`recommend --k 20` on 2 workers": on_two_workers(
        f"recommend @csv --out out.csv -q --k 20 --user @{LISTS}", partial(lenskit, LISTS)
    ),
}

PYTHON = {
    "Python `sweep`": in_python("sweep @csv", sparse_dot_topn),
    "Python `user-knn`": in_python("user-knn @csv", partial(ranking_peer, USER_KNN)),
    "Python `item-knn`": in_python("item-knn @csv", partial(ranking_peer, ITEM_KNN)),
    "Python `prune`": in_python("prune @csv", polars_in_memory),
    "Python `recommend`": in_python(f"recommend @csv @{LISTS}", partial(lenskit, LISTS)),
}

# The few jobs that also run on the awkward and the large inputs.
CORE = {
    "`import`": importing("csv"),
    "`sweep`": sweep(""),
    "`--k 20`": sweep("--k 20"),
    "`global`": sweep("--k 20 --neighbours global"),
}
