"""The flags that several benchmarks take."""

import argparse
import math
from pathlib import Path

from benches.harness.inputs import TARGET

TWINS = ["ml-20m", "books", "ml-1m"]


def absolute_path(text: str) -> Path:
    return Path(text).absolute()


def add_binary_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--binary",
        type=absolute_path,
        default=TARGET / "release" / "raisweep",
        help="default: target/release/raisweep",
    )


def add_twin_flags(parser: argparse.ArgumentParser) -> None:
    """Adds the flags that say which twins are swept, and how often."""
    add = parser.add_argument
    add("--twins", nargs="+", choices=TWINS, default=TWINS, help="default: all")
    add("--scale", type=float, default=1.0, help="multiplies the twins' users (default: 1)")
    add("--seed", type=int, default=1, help="of the twins (default: 1)")
    add("--repeats", type=int, default=3, help="raisweep's runs, for a median (default: 3)")


def require_positive(
    parser: argparse.ArgumentParser, args: argparse.Namespace, *flags: str
) -> None:
    """Exits with a usage error if one of these flags is given, but is not a positive number."""
    for flag in flags:
        value = getattr(args, flag)
        if value is not None and not 0 < value < math.inf:
            parser.error(f"--{flag} must be a positive number")
