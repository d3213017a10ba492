"""`where=`, and the guards of `prune`, on tables."""

import datetime
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import raisweep

WHERE = ["event=buy,cart", "rating>1"]


@pytest.fixture
def events(frame):
    return frame.assign(event=[["buy", "cart", "view", None][row % 4] for row in frame.index])


def matching(events):
    return events.event.isin(["buy", "cart"]) & (events.rating > 1)


def test_every_call_reads_only_the_matching_rows(events, kind):
    table, few = kind(events), events[matching(events)]
    assert raisweep.sweep(table, where=WHERE).results.equals(raisweep.sweep(few).results)
    assert raisweep.inspect(table, where=iter(WHERE))["ratings"] == len(few)
    assert raisweep.recommend(table, 3, where=WHERE).equals(raisweep.recommend(few, 3))


def test_a_model_gets_only_the_matching_rows(events):
    def lowest(train, test):
        assert train.rating.min() > 1
        return [3] * len(test)

    result = raisweep.compare(events, lowest, rai=60, where="rating>1")
    assert len(result.results) == 2


def test_parts_and_plans_read_the_matching_rows(events, tmp_path):
    (tmp_path / "plan.toml").write_text(f"where = {WHERE}\n")
    expected = raisweep.sweep(events[matching(events)]).results
    table = events.rename(columns={"user": "who"})
    for name, options in [("a", {"where": WHERE}), ("b", {"plan": tmp_path / "plan.toml"})]:
        with ThreadPoolExecutor(2) as executor:
            options = {**options, "columns": {"user": "who"}, "out": tmp_path / name}
            assert raisweep.sweep(table, executor=executor, **options).results.equals(expected)


def test_prune_keeps_the_other_rows(events):
    kept = raisweep.prune(events[matching(events)], 60).index
    expected = events[~matching(events) | events.index.isin(kept)]
    pd.testing.assert_frame_equal(raisweep.prune(events, 60, where=WHERE), expected)


def test_prune_guards_a_table_as_it_does_a_file(frame):
    frame.loc[7, "timestamp"] = 4_102_444_800
    with pytest.raises(raisweep.DataError, match=r"row 8.*in the future.*--as-of"):
        raisweep.prune(frame, max_age="1y")
    as_of = datetime.datetime.fromtimestamp(frame.timestamp.median(), datetime.timezone.utc)
    kept = raisweep.prune(frame, max_age="30d", as_of=as_of)
    assert kept.equals(frame[frame.timestamp >= as_of.timestamp() - 30 * 86_400])
    with pytest.raises(raisweep.DataError, match="more than --max-removed 1%"):
        raisweep.prune(frame, keep_last=1, max_removed="1%")
