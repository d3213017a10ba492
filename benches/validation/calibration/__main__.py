"""Count how often raisweep's tests and verdicts are right on generated data; print Markdown.

For the rating test, `controls` counts the seeds in which an interval differs from its control, and
`power` those in which the verdict recommends a setting. For the ranking test, `ranking-null` counts
the seeds with a finding where no setting can matter, and `ranking-power` those in which a planted
change is found. docs/calibration.md has the method and a summary of the results.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benches.harness.flags import add_binary_flag
from benches.harness.measure import CommandError
from benches.validation.calibration import ranking_test, rating_test
from benches.validation.calibration.rating_test import GRIDS
from benches.validation.calibration.sweeper import Sweeper

PARTS = {
    "controls": rating_test.controls,
    "power": rating_test.power,
    "ranking-null": ranking_test.null,
    "ranking-power": ranking_test.power,
}


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/run calibration", description=__doc__)
    add = parser.add_argument
    add_binary_flag(parser)
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="default: all")
    add("--check", action="store_true", help="fail on too many false findings, or too few true")
    add = parser.add_argument_group("controls and ranking-null").add_argument
    add("--control-seeds", type=int, default=200, metavar="N", help="default: %(default)s")
    add("--control-users", type=int, default=1000, metavar="N", help="default: %(default)s")
    add = parser.add_argument_group("power and ranking-power").add_argument
    add("--seeds", type=int, default=40, metavar="N", help="default: %(default)s")
    add = parser.add_argument_group("power").add_argument
    add("--users", type=int, nargs="+", default=[300, 1000, 3000], help="default: %(default)s")
    add(
        "--sizes",
        type=float,
        nargs="+",
        default=[0, 0.25, 0.5, 0.75, 1],
        help="of the drift, from 0 (none) to 1 (an unrelated taste); default: %(default)s",
    )
    add("--grids", nargs="+", choices=GRIDS, default=list(GRIDS), help="default: both")
    add = parser.add_argument_group("ranking-power").add_argument
    add("--ranking-users", type=int, nargs="+", default=[300, 1000], help="default: %(default)s")
    add("--ranking-sizes", type=float, nargs="+", default=[0, 0.5, 1], help="default: %(default)s")
    args = parser.parse_args()
    if min(args.seeds, args.control_seeds) < 1:
        parser.error("there must be at least one seed")
    if min(args.control_users, *args.users, *args.ranking_users) < 2:
        parser.error("there must be at least two users")
    if not all(0 <= size <= 1 for size in [*args.sizes, *args.ranking_sizes]):
        parser.error("--sizes and --ranking-sizes must be from 0 to 1")
    args.grids = list(dict.fromkeys(args.grids))
    return args


def main() -> None:
    args = parse_args()
    try:
        with tempfile.TemporaryDirectory() as folder:
            sweeper = Sweeper(args.binary, Path(folder, "generated.csv"))
            faults = [fault for part in args.parts for fault in PARTS[part](sweeper, args)]
    except CommandError as error:
        sys.exit(f"error: {error}")
    if args.check and faults:
        sys.exit("\n".join(f"error: {fault}" for fault in faults))


if __name__ == "__main__":
    main()
