"""Test whether dropping ratings from before a long pause improves predictions.

Data is a path, or a pandas, Polars or Arrow table of users, items, ratings and times. Options are
the command line's flags as keywords: `--min-ratings 5` is `min_ratings=5`. `raisweep help sweep`
lists them.
"""

from raisweep._commands import inspect, prune, recommend
from raisweep._errors import ClusterError, DataError, Error, RequestError
from raisweep._native import VERSION
from raisweep._result import Result, Verdict, Window
from raisweep._sweep import compare, sweep

__version__ = VERSION
__all__ = [
    "ClusterError",
    "DataError",
    "Error",
    "RequestError",
    "Result",
    "Verdict",
    "Window",
    "compare",
    "inspect",
    "prune",
    "recommend",
    "sweep",
]
