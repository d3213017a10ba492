"""Test whether dropping what came before a long pause improves predictions and ranked lists.

Data is a path, or a pandas, Polars or Arrow table of users, items, times and perhaps ratings.
Options are the command line's flags as keywords: `--min-ratings 5` is `min_ratings=5`.
`raisweep help sweep` lists them.
"""

from raisweep._commands import inspect, prune, recommend
from raisweep._compare import compare
from raisweep._errors import ClusterError, DataError, Error, RequestError
from raisweep._native import VERSION
from raisweep._result import Advice, RankingVerdict, RankingWindow, Remark, Result, Verdict, Window
from raisweep._sweep import sweep

__version__ = VERSION
__all__ = [
    "Advice",
    "ClusterError",
    "DataError",
    "Error",
    "RankingVerdict",
    "RankingWindow",
    "Remark",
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
