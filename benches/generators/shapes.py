"""The size and skew of the public datasets that the twins imitate.

This module avoids numpy, so that the process that measures memory can import it and stay small.
"""

import hashlib
from dataclasses import dataclass

DAY = 86_400

# The size of the plain log that `clicks.py` writes.
CLICK_ROWS, CLICK_USERS, CLICK_ITEMS = 6_000_000, 300_000, 200_000


def long_id(number: int) -> str:
    """An id of 28 bytes, which is the length of Amazon's user ids."""
    return hashlib.blake2b(str(number).encode(), digest_size=14).hexdigest().upper()


@dataclass(frozen=True)
class Histories:
    """A history's length is `shortest` plus a log-normal number of ratings."""

    shortest: int
    median_excess: float
    sigma: float
    longest: int  # as drawn; repeated items can leave the history shorter


@dataclass(frozen=True)
class Popularity:
    """An item's weight is (rank + offset)^-power * exp(-rank / (tail * items))."""

    offset: float
    power: float
    tail: float


@dataclass(frozen=True)
class Shape:
    users: int
    items: int
    catalogue_scales: bool  # whether fewer users also means fewer items
    histories: Histories
    popularity: Popularity
    shares: dict[float, float]  # rating value -> percentage of all ratings
    returning: float  # share of median-length users who rate on more than one day
    pauses_per_rating: float
    tick: int  # timestamp resolution in seconds


SHAPES = {
    "ml-20m": Shape(
        users=138_493,
        items=26_744,
        catalogue_scales=False,
        histories=Histories(shortest=20, median_excess=52.0, sigma=1.32, longest=8_914),
        popularity=Popularity(offset=40.0, power=0.92, tail=0.125),
        shares={
            0.5: 1.2,
            1: 3.4,
            1.5: 1.4,
            2: 7.2,
            2.5: 4.4,
            3: 21.5,
            3.5: 11.0,
            4: 27.8,
            4.5: 7.7,
            5: 14.4,
        },
        returning=0.40,
        pauses_per_rating=0.06,
        tick=1,
    ),
    "books": Shape(
        users=295_000,
        items=2_330_000,
        catalogue_scales=True,
        histories=Histories(shortest=10, median_excess=7.0, sigma=1.47, longest=40_000),
        popularity=Popularity(offset=30.0, power=0.76, tail=0.6),
        shares={1: 3.5, 2: 4.5, 3: 11.0, 4: 25.0, 5: 56.0},
        returning=0.98,
        pauses_per_rating=0.6,
        tick=DAY,
    ),
    "netflix": Shape(
        users=480_000,
        items=18_000,
        catalogue_scales=False,
        histories=Histories(shortest=1, median_excess=96.0, sigma=1.26, longest=17_000),
        popularity=Popularity(offset=120.0, power=0.85, tail=0.25),
        shares={1: 4.6, 2: 10.1, 3: 28.7, 4: 33.6, 5: 23.0},
        returning=0.9,
        pauses_per_rating=0.1,
        tick=DAY,
    ),
    "ml-1m": Shape(
        users=6_040,
        items=3_706,
        catalogue_scales=False,
        histories=Histories(shortest=20, median_excess=77.0, sigma=1.17, longest=2_600),
        popularity=Popularity(offset=20.0, power=0.45, tail=0.3),
        shares={1: 5.6, 2: 10.8, 3: 26.1, 4: 34.9, 5: 22.6},
        returning=0.40,
        pauses_per_rating=0.06,
        tick=1,
    ),
}
