"""Time `recommend` beside LensKit, and one user's list and a network beside an import.

Run it with `benches/run lists --peer-python PYTHON`, where that has `requirements-peers.txt`.
"""

import argparse
import json
import random
import tempfile
from dataclasses import replace
from pathlib import Path

from compare import BENCHES, TARGET, cached_twin, figure, print_table
from measure import Command, CommandError, Cost, median_cost, run
from shapes import DAY, SHAPES

TWIN = "ml-20m"
COMMUNICATIONS_PER_USER = 72  # ten million in all
FRIENDS = 60


def write_communications(path: Path, users: int) -> None:
    """In order of time, each with a message id, and most to a few of the sender's friends."""
    rng = random.Random(1)
    rows = COMMUNICATIONS_PER_USER * users
    with path.open("w") as file:
        file.write("sender,receiver,timestamp,message\n")
        for row in range(rows):
            sender, friend = rng.randrange(users), 1 + int(FRIENDS * rng.random() ** 3)
            receiver = (sender + 7_919 * friend) % users
            file.write(f"{sender},{receiver},{1_500_000_000 + 90 * DAY * row // rows},m{row}\n")


def time_lenskit(python: Path, ratings: Path, sample: int) -> float:
    peer: Command = [python, BENCHES / "lenskit_peer.py", ratings]
    cost, output = run([*peer, "--k", "20", "--sample", str(sample)])
    return cost.cpu_seconds + float(json.loads(output)["skipped_cpu_seconds"])


def sample_cost(binary: Path, ratings: Path, users: int, size: int) -> Cost:
    ids = map(str, random.Random(1).sample(range(1, users + 1), size))
    return run([binary, "recommend", ratings, "--k", "20", "--out", "out.csv", "--user", *ids])[0]


def compare(args: argparse.Namespace, folder: Path) -> list[list[str]]:
    binary, ratings = args.binary.absolute(), cached_twin(TWIN, args.scale, seed=1)
    store, messages = folder / "store", folder / "messages.csv"
    users = round(SHAPES[TWIN].users * args.scale)
    write_communications(messages, users)

    def cost(*words: str | Path) -> Cost:
        return median_cost([binary, *words], repeats=3)

    def row(job: str, ours: Cost, other: str, seconds: float) -> list[str]:
        ratio = figure(seconds / ours.cpu_seconds)
        megabytes = f"{ours.peak_bytes / 1e6:,.0f}"
        return [job, figure(ours.cpu_seconds), megabytes, other, figure(seconds), ratio]

    half = cost("import", cached_twin(TWIN, args.scale / 2, seed=1), "--out", store).cpu_seconds
    whole = cost("import", ratings, "--out", store).cpu_seconds
    one: Command = ["recommend", store, "--user", "5", "--rai", "60d"]
    rows = [
        row("`--user ID --rai 60d`", cost(*one), "`import`", whole),
        row("with `--social`", cost(*one, "--social", messages), "`import` of as many rows", half),
    ]
    if args.peer_python:
        # Users are independent, so both sides serve a sample, and scale what it adds.
        few, many = (
            sample_cost(binary, ratings, users, size) for size in (16, 16 + args.sample * 20)
        )
        seconds = few.cpu_seconds + (many.cpu_seconds - few.cpu_seconds) * users / (
            args.sample * 20
        )
        lenskit = time_lenskit(args.peer_python.absolute(), ratings, args.sample)
        everybody = replace(many, cpu_seconds=seconds)
        rows.append(row("`--k 20`, all users, extrapolated", everybody, "LensKit", lenskit))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run lists", description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the twin's users")
    parser.add_argument("--peer-python", type=Path, help="without it, all users are not timed")
    parser.add_argument(
        "--sample", type=int, default=200, help="LensKit's users; we serve 20 times as many"
    )
    parser.add_argument("--binary", type=Path, default=TARGET / "release" / "raisweep")
    args = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as folder:
            rows = compare(args, Path(folder))
    except CommandError as error:
        raise SystemExit(f"error: {error}") from error
    header = ["`recommend`", "CPU seconds", "peak MB", "compared with", "its CPU seconds"]
    print_table(TWIN, [*header, "its time over ours"], rows)


if __name__ == "__main__":
    main()
