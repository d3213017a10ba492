"""`prune`, `inspect`, `recommend`, and the command itself."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import raisweep
from conftest import command, printed


@pytest.mark.parametrize(
    "options",
    [
        {"rai": 60},
        {"rai": 3, "keep_at_least": 4, "min_ratings": 25},
        {"keep_last": 3},
        {"keep_share": 0.5},
        {"window": 30},
        {"max_age": 400},
        {"rai_factor": 5},
    ],
)
def test_prune_keeps_the_rows_that_its_file_keeps(frame, kind, tmp_path, options):
    repeats = frame[:9000:9].assign(timestamp=frame.timestamp[:9000:9] - 86400)
    frame = pd.concat([frame, repeats, frame[::500]]).sample(frac=1, random_state=1)
    # Whole days make ties at the cut.
    frame = frame.assign(timestamp=frame.timestamp // 86400 * 86400, place=range(len(frame)))
    frame = frame.assign(user=(frame.user - 10) * 50)  # Some ids are negative, and some large.
    source, out = tmp_path / "in.csv", tmp_path / "out.csv"
    frame.to_csv(source, index=False)
    raisweep.prune(source, out=out, **options)
    expected = pd.read_csv(out).place.tolist()
    assert 0 < len(expected) < len(frame)

    for types in [{}, {"user": str, "item": "category"}, {"timestamp": float}]:
        table = kind(frame.astype(types))
        kept = raisweep.prune(table, **options)
        assert type(kept) is type(table)
        assert pa.table(kept)["place"].to_pylist() == expected


def test_prune_leaves_the_index_and_other_columns():
    frame = pd.DataFrame(
        {
            "user": pd.Categorical(["a", "a", "a", "b"]),
            "item": [1, 2, 3, 1],
            "rating": [5, 4, 3, None],
            "date": pd.to_datetime(["2020-06-02", "2020-01-01", "2020-06-01", "2020-01-01"]),
            "notes": [{1}, "old", print, None],
        },
        index=pd.Index(["x", "y", "x", "z"], name="key"),
    )
    kept = raisweep.prune(frame, 60, skip_bad_rows=True)
    pd.testing.assert_frame_equal(kept, frame.iloc[[0, 2, 3]])


@pytest.mark.parametrize("column", ["user", "item", "rating", "timestamp"])
def test_prune_names_a_missing_value(frame, column):
    frame = frame.convert_dtypes()
    frame.loc[40_000, column] = None
    with pytest.raises(raisweep.DataError, match=f'row 40001, column "{column}"'):
        raisweep.prune(frame, 60)


def test_prune_of_a_path_writes_a_file(path, frame, tmp_path):
    counts = raisweep.prune(path, 60, out=tmp_path / "ours.csv")
    assert counts == printed("prune", path, "--rai", 60, "--out", tmp_path / "theirs.csv")
    assert (tmp_path / "ours.csv").read_text() == (tmp_path / "theirs.csv").read_text()
    with pytest.raises(raisweep.RequestError, match="out= doesn't apply to a table"):
        raisweep.prune(frame, 60, out=tmp_path / "ours.csv")


def test_inspect_gives_the_commands_figures(frame, file, kind):
    expected = printed("inspect", file, "--rai", "90,7")
    assert raisweep.inspect(file, [90, 7]) == expected
    assert raisweep.inspect(kind(frame), [90, 7]) | {"read": expected["read"]} == expected


@pytest.mark.parametrize(
    ("user", "flags"), [(None, "--all"), (7, "--user 7"), ([7, 3], "--user 7 3")]
)
def test_recommend_gives_the_commands_lists(frame, file, tmp_path, user, flags):
    out = tmp_path / "lists.parquet"
    printed("recommend", file, "--rai", 60, "--top", 3, "--out", out, *flags.split())
    lists = raisweep.recommend(frame, user, rai=60, top=3)
    assert lists == pq.read_table(out)
    assert len(lists) >= 3


def test_the_command_has_its_exit_codes_and_version():
    assert command("--version").stdout == f"raisweep {raisweep.__version__}\n"
    assert [command(*words).returncode for words in (["sweep", "absent.csv"], ["swep"])] == [1, 2]
