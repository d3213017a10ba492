"""Time larger sweeps against the paper's grid, on the same twin.

Run it with `benches/run grids`.
"""

import argparse
from pathlib import Path

from compare import TARGET, cached_twin, figure, print_table
from measure import CommandError, median_cost
from shapes import SHAPES

THOUSAND = "--rai 1d..1000d:1d"
FOUR_KS = "--k 10,20,50,100"

# Each job's flags, and those of the job that it is compared with.
JOBS = {
    THOUSAND: "",
    FOUR_KS: "--k 100",
    f"{THOUSAND} {FOUR_KS}": FOUR_KS,
    "--controls": "",
    "--validate": "",
    "--drift": "",
    "--similarity corated": "",
    "--similarity centred-cosine": "",
    "--shrink 50": "",
}


def time_twin(binary: Path, ratings: Path, repeats: int) -> list[list[str]]:
    costs = {
        flags: median_cost([binary, "sweep", ratings, "--json", *flags.split()], repeats)
        for flags in dict.fromkeys([*JOBS.values(), *JOBS])
    }
    return [
        [
            f"`{flags}`",
            figure(costs[flags].cpu_seconds),
            f"{costs[flags].peak_bytes / 1e6:,.0f}",
            f"`{baseline}`" if baseline else "the default",
            figure(costs[flags].cpu_seconds / costs[baseline].cpu_seconds),
        ]
        for flags, baseline in JOBS.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run grids", description=__doc__)
    parser.add_argument("--twins", nargs="+", choices=SHAPES, default=["ml-20m", "books"])
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the twins' users")
    parser.add_argument("--repeats", type=int, default=1, help="runs of each job, for a median")
    parser.add_argument("--binary", type=Path, default=TARGET / "release" / "raisweep")
    args = parser.parse_args()
    header = ["job", "CPU seconds", "peak MB", "compared with", "CPU time over that"]
    try:
        for twin in args.twins:
            ratings = cached_twin(twin, args.scale, seed=1)
            print_table(twin, header, time_twin(args.binary.absolute(), ratings, args.repeats))
    except CommandError as error:
        raise SystemExit(f"error: {error}") from error


if __name__ == "__main__":
    main()
