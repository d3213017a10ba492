"""Choose the users that a peer serves, when serving them all would take too long."""

import numpy as np
from numpy.typing import NDArray


def evenly_spaced(lengths: NDArray[np.integer], size: int | None) -> NDArray[np.intp]:
    """The ascending indices of at most `size` histories, evenly spaced in order of length.

    A user's cost grows with their history, and a small random sample would miss the few very long
    histories.
    """
    users = len(lengths)
    if size is None or size >= users:
        return np.arange(users)
    midpoints = (2 * np.arange(size) + 1) * users // (2 * size)
    return np.sort(np.argsort(lengths, kind="stable")[midpoints])


def extrapolated(seconds: float, fixed_seconds: float, served: int, users: int) -> float:
    """The seconds for all users, given those for a sample. A run pays its fixed cost only once."""
    return seconds + max(seconds - fixed_seconds, 0) * (users - served) / served
