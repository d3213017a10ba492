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
