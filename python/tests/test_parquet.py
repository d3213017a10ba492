"""Pruned Parquet, as pandas, PyArrow and DuckDB read it. Each also writes the inputs."""

import datetime
import decimal
import json
import uuid

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import raisweep

ROWS = 30_000


@pytest.fixture
def rows():
    """A user's first half of rows come before a pause, and `is_kept` says which don't."""
    number = np.arange(ROWS)
    is_kept = number % 100 >= 50
    return pd.DataFrame(
        {
            "user": number // 100,
            "item": number % 37,
            "rating": 1 + number % 5,
            "timestamp": 1_500_000_000 + number % 100 + is_kept * 10**7,
            "is_kept": is_kept,
        }
    )


def pruned(source, out, **options):
    report = raisweep.prune(source, 60, out=out, quiet=True, **options)
    assert report["rows_after"] == ROWS // 2
    return out


def assert_duckdb_reads_the_kept_rows(source, out):
    pattern = f"{source}/**/*.parquet" if source.is_dir() else source
    kept = f"FROM read_parquet('{pattern}', union_by_name = true) WHERE is_kept"
    ours = f"FROM '{out}'"
    assert duckdb.sql(ours).description == duckdb.sql(kept).description
    for one, other in [(ours, kept), (kept, ours)]:
        assert duckdb.sql(f"({one}) EXCEPT ALL ({other})").fetchall() == []


def assert_same_footer(source, out):
    before, after = pq.ParquetFile(source), pq.ParquetFile(out)
    assert after.schema.equals(before.schema)
    assert after.metadata.metadata == before.metadata.metadata


def test_pandas_types_and_index_stay(rows, tmp_path):
    number = rows.index.to_series()
    frame = rows.assign(
        order=pd.array([None if n % 7 == 0 else 2**60 + n for n in number], "Int64"),
        kind=pd.Categorical(number % 3).rename_categories(["b", "c", "a"]),
        grade=pd.Categorical.from_codes(
            2 - number % 4, ["low", "mid", "high", "top"], ordered=True
        ),
        code=pd.Categorical((ROWS - number).astype(str)),
        seen=pd.to_datetime(rows.timestamp * 10**9 + 1, utc=True).dt.tz_convert("Asia/Tokyo"),
        waited=pd.to_timedelta(number, unit="ms"),
        tags=[None if n % 5 == 0 else [[n, None], []][: n % 3] for n in number],
        record=[{"a": n, "b": [str(n)]} if n % 4 else None for n in number],
        price=[decimal.Decimal(n) / 100 for n in number],
        raw=[bytes([n % 256]) for n in number],
    ).set_index(pd.Index(number**2, name="square"))
    source = tmp_path / "all.parquet"
    frame.to_parquet(source, row_group_size=11_000, compression="zstd")
    out = pruned(source, tmp_path / "kept.parquet", dropped=tmp_path / "old.parquet")

    whole = pd.read_parquet(source)
    for file, expected in [(out, whole[whole.is_kept]), ("old.parquet", whole[~whole.is_kept])]:
        pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / file), expected)
    assert_same_footer(source, out)
    assert_duckdb_reads_the_kept_rows(source, out)
    assert pq.read_metadata(out).row_group(0).column(0).compression == "ZSTD"


def test_a_named_range_index_stays(rows, tmp_path):
    frame = rows.set_index(pd.RangeIndex(10, 10 + 2 * ROWS, 2, name="row"))
    frame.to_parquet(tmp_path / "all.parquet", row_group_size=7_000)
    kept = pd.read_parquet(pruned(tmp_path / "all.parquet", tmp_path / "kept.parquet"))
    pd.testing.assert_frame_equal(kept, frame[frame.is_kept], check_index_type=False)


def test_duckdbs_types_stay(rows, tmp_path):
    source = tmp_path / "all.parquet"
    duckdb.register("given", rows)
    columns = """md5("user"::text)::uuid AS "user", item, rating::decimal(2, 1) AS rating,
        to_timestamp("timestamp") AS "timestamp", is_kept, json_object('a', item) AS extra,
        to_days(item::int) AS span, map([item], ['x']) AS pairs, item::utinyint AS small"""
    duckdb.sql(f"COPY (SELECT {columns} FROM given) TO '{source}'")
    out = pruned(source, tmp_path / "kept.parquet")
    assert_same_footer(source, out)
    assert_duckdb_reads_the_kept_rows(source, out)
    assert isinstance(duckdb.sql(f"FROM '{out}'").fetchall()[0][0], uuid.UUID)


def test_sparks_times_stay_int96_even_in_the_year_9999(rows, tmp_path):
    forever = datetime.datetime(9999, 12, 31)
    table = pa.Table.from_pandas(rows.assign(timestamp=pd.to_datetime(rows.timestamp, unit="s")))
    table = table.append_column("valid_to", pa.array([forever] * ROWS))
    fields = [{"name": name} for name in table.column_names]
    spark = {"org.apache.spark.sql.parquet.row.metadata": json.dumps({"fields": fields})}
    source = tmp_path / "table" / "country=de" / "part-00000.parquet"
    source.parent.mkdir(parents=True)
    with pq.ParquetWriter(
        source, table.schema, use_deprecated_int96_timestamps=True, store_schema=False
    ) as writer:
        writer.write(table)
        writer.add_key_value_metadata(spark)

    out = pruned(tmp_path / "table", tmp_path / "kept.parquet")
    assert_duckdb_reads_the_kept_rows(tmp_path / "table", out)
    footer = pq.read_metadata(out)
    assert [footer.schema.column(at).physical_type for at in (3, 5)] == ["INT96"] * 2
    [listed] = footer.metadata.values()
    assert json.loads(listed)["fields"][-1]["name"] == "country"
    text = pd.read_csv(pruned(source, tmp_path / "kept.csv"))
    assert set(text.valid_to) == {forever.isoformat()}


def test_partitions_become_columns(rows, tmp_path):
    day = pd.to_datetime(rows.timestamp, unit="s").dt.date
    frame = rows.assign(country=np.where(rows.user % 2, "de", "a/b"), day=day, n=rows.item % 2)
    frame.to_parquet(tmp_path / "all", partition_cols=["country", "day", "n"], index=False)
    out = pruned(tmp_path / "all", tmp_path / "kept.parquet")
    assert_duckdb_reads_the_kept_rows(tmp_path / "all", out)
    kept = pd.read_parquet(out).sort_values(["user", "timestamp"], ignore_index=True)
    pd.testing.assert_frame_equal(kept, frame[frame.is_kept].reset_index(drop=True))

    # The day is all the time that these files have.
    frame.drop(columns="timestamp").to_parquet(tmp_path / "days", partition_cols=["day"])
    pruned(tmp_path / "days", tmp_path / "days.parquet", columns={"time": "day"})


def test_parts_whose_columns_grew_are_joined(rows, tmp_path):
    (tmp_path / "all").mkdir()
    parts = [rows[:10_000].assign(note=None), rows[10_000:20_000].assign(note="text")]
    parts.append(rows[20_000:].assign(tags=[["a"]] * 10_000).iloc[:, ::-1])
    for at, part in enumerate(parts):
        table = pa.Table.from_pandas(part, preserve_index=False)
        if at == 0:
            required = table.schema.field("item").with_nullable(False)
            table = table.cast(table.schema.set(1, required))
        pq.write_table(table, tmp_path / "all" / f"part-{at}.parquet")
    kept = pd.read_parquet(pruned(tmp_path / "all", tmp_path / "kept.parquet"))
    pd.testing.assert_frame_equal(kept[rows.columns], rows[rows.is_kept].reset_index(drop=True))
    assert kept.note.notna().tolist() == [False] * 5_000 + [True] * 5_000 + [False] * 5_000
    assert kept.tags.notna().tolist() == [False] * 10_000 + [True] * 5_000


def test_categories_may_differ_between_row_groups(rows, tmp_path):
    groups = [
        pa.Table.from_pandas(
            part.assign(item=(part.item + 100 * at).astype(str).astype("category"))
        )
        for at, part in rows.groupby(rows.index // 5_000)
    ]
    with pq.ParquetWriter(tmp_path / "all.parquet", groups[0].schema) as writer:
        for group in groups:
            writer.write(group)
    assert raisweep.inspect(tmp_path / "all.parquet")["items"] == 6 * 37
    out = pruned(tmp_path / "all.parquet", tmp_path / "kept.parquet")
    assert_duckdb_reads_the_kept_rows(tmp_path / "all.parquet", out)


def write_halves(folder, first, second):
    folder.mkdir()
    first[: ROWS // 2].to_parquet(folder / "part-0.parquet", index=False)
    second[ROWS // 2 :].to_parquet(folder / "part-1.parquet", index=False)
    return folder


def test_a_later_part_may_have_more_categories(rows, tmp_path):
    few, many = (rows.assign(shop=pd.Categorical((rows.index % n).astype(str))) for n in (7, 999))
    folder = write_halves(tmp_path / "all", few, many)
    out = pruned(folder, tmp_path / "kept.parquet")
    assert_duckdb_reads_the_kept_rows(folder, out)
    given = pd.concat([few[: ROWS // 2], many[ROWS // 2 :]])
    assert pd.read_parquet(out).shop.tolist() == given[given.is_kept].shop.tolist()


@pytest.mark.parametrize(
    "types", [("timedelta64[s]", "timedelta64[ms]"), ("period[D]", "period[M]")]
)
def test_parts_that_count_in_other_units_are_refused(rows, tmp_path, types):
    value = "1min" if "timedelta" in types[0] else "2020-01-01"
    parts = [rows.assign(span=pd.array([value] * ROWS, of)) for of in types]
    with pytest.raises(raisweep.DataError, match=r'"span" is .* in an earlier file'):
        pruned(write_halves(tmp_path / "all", *parts), tmp_path / "kept.parquet")


@pytest.mark.parametrize("kind", ["Enum", "list"])
def test_parts_whose_lists_differ_are_refused(rows, tmp_path, kind):
    (tmp_path / "all").mkdir()
    for at, values in enumerate([["a"], ["a", "b"]]):
        if kind == "Enum":
            extra = pl.Series("extra", [values[-1]] * ROWS, pl.Enum(values))
        else:
            extra = pl.Series("extra", [values] * ROWS, pl.Array(pl.String, len(values)))
        part = pl.from_pandas(rows).with_columns(extra)
        part.write_parquet(tmp_path / "all" / f"part-{at}.parquet")
    with pytest.raises(raisweep.DataError, match=f'"extra" is an? {kind} of'):
        pruned(tmp_path / "all", tmp_path / "kept.parquet")


def test_an_id_is_the_same_as_an_integer_and_as_a_float(rows, tmp_path):
    (tmp_path / "all").mkdir()
    rows[::2].to_parquet(tmp_path / "all" / "part-0.parquet", index=False)
    rows[1::2].astype({"user": float}).to_parquet(tmp_path / "all" / "part-1.parquet", index=False)
    assert raisweep.inspect(tmp_path / "all")["users"] == ROWS // 100
    with pytest.raises(raisweep.DataError, match=r'"user" is Float64.*write .csv'):
        pruned(tmp_path / "all", tmp_path / "kept.parquet")
    assert pd.read_csv(pruned(tmp_path / "all", tmp_path / "kept.csv")).user.dtype == int


@pytest.mark.parametrize(
    "value", [{"at": datetime.datetime(2020, 1, 1, tzinfo=datetime.timezone.utc)}, b"\xff"]
)
def test_what_text_cannot_hold_is_refused(rows, tmp_path, value):
    rows.assign(extra=[value] * ROWS).to_parquet(tmp_path / "all.parquet")
    with pytest.raises(raisweep.DataError, match=r'"extra".*write .parquet'):
        pruned(tmp_path / "all.parquet", tmp_path / "kept.csv")
    assert not (tmp_path / "kept.csv").exists()


def test_a_page_that_fails_its_checksum_is_refused(rows, tmp_path):
    source = tmp_path / "all.parquet"
    rows.to_parquet(source, write_page_checksum=True, compression=None, use_dictionary=False)
    damaged = bytearray(source.read_bytes())
    damaged[1_000] ^= 1
    source.write_bytes(damaged)
    with pytest.raises(raisweep.DataError, match="checksum"):
        raisweep.inspect(source)


def test_a_list_of_text_holds_categories(rows, tmp_path):
    users, items = rows.user.unique(), rows.item.unique()
    ties = pd.DataFrame({"sender": users.repeat(9), "receiver": np.arange(9 * len(users)) % 299})
    ties.to_csv(tmp_path / "ties.csv", index=False)
    kinds = pd.DataFrame({"item": items, "genres": [["a, b", "c"][: n % 3] for n in items]})
    kinds.to_parquet(tmp_path / "kinds.parquet")
    kinds.assign(genres=kinds.genres.str.join("|")).to_csv(tmp_path / "kinds.csv", index=False)
    listed, joined = (
        raisweep.sweep(rows, 60, social=tmp_path / "ties.csv", categories=tmp_path / name).results
        for name in ["kinds.parquet", "kinds.csv"]
    )
    assert listed == joined
    assert 0 < listed["coverage"][0].as_py() < 1
