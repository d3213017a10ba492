"""The advice names a file as it was given, and has Python calls for a table."""

import raisweep

OPTIONS = {"rai": 60, "model": "user-knn:20", "holdout": "after:90%", "tolerance": "100%"}


def test_a_path_is_kept_for_its_owner_but_not_saved(path, tmp_path):
    result = raisweep.sweep(path, **OPTIONS)
    [advice] = result.advice
    assert advice["commands"][0].startswith(f"raisweep prune {path} --rai 60d ")
    assert repr(result).endswith(advice["commands"][-1])
    result.save(tmp_path / "run")
    assert str(path.parent) not in (tmp_path / "run/report.json").read_text()


def test_a_table_gets_calls_that_run(frame):
    table = frame.rename(columns={"user": "who's"})
    reading = {"columns": {"user": "who's"}, "where": ["rating>1", "item!=3"]}
    [advice] = raisweep.sweep(table, **OPTIONS, **reading).advice
    kept, lists = (
        eval(call, {"raisweep": raisweep, "table": table}) for call in advice["commands"]
    )
    assert f"drops {len(table) - len(kept):,} of {len(table):,} rows" in advice["text"]
    assert lists.num_rows > 0
