"""Fit a kNN model and list ten items for every user with sparse_dot_topn. Prints JSON.

The peer is spared what `ranking_sweep` says, and also fades nothing and writes no list. Its CPU
seconds count the fit and the lists, on one thread.
"""

import json
import time

import numpy as np
from scipy.sparse import csr_matrix

from benches.peers.ranking_sweep import Events, Knn, Users, knn_parser
from benches.peers.sampling import evenly_spaced, extrapolated

# Serving users in batches bounds the memory for their neighbours.
BATCH = 50_000


def seconds_for_lists(model: Knn, has: csr_matrix, users: Users) -> float:
    started = time.process_time()
    for start in range(0, len(users), BATCH):
        model.lists(users[start : start + BATCH], has)
    return time.process_time() - started


def main() -> None:
    parser = knn_parser(__doc__)
    parser.add_argument("--sample", type=int, metavar="N", help="serve N users, and extrapolate")
    args = parser.parse_args()

    events = Events(args.events)
    has = events.matrix(np.ones(len(events.user), np.bool_))
    lengths = np.diff(has.indptr)
    tested = evenly_spaced(lengths, args.sample)
    started = time.process_time()
    model = Knn(has, by_user=args.model == "user-knn", k=args.k)
    fit_seconds = time.process_time() - started
    seconds = extrapolated(
        seconds_for_lists(model, has, tested),
        seconds_for_lists(model, has, np.argsort(lengths)[:1]),
        len(tested),
        len(lengths),
    )
    report = {"cases": len(lengths), "tested": len(tested), "cpu_seconds": fit_seconds + seconds}
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
