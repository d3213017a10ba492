"""Arrow's view types, which Polars and DuckDB hand out, and which PyArrow can't filter."""

import pandas as pd
import pyarrow as pa
import pytest

import raisweep

TEXT = pa.string_view()
# Each type, and a value of it that holds some text.
OTHER_COLUMNS = {
    "text": (TEXT, lambda text: text),
    "bytes": (pa.binary_view(), str.encode),
    "list": (pa.list_(TEXT), lambda text: [text, None]),
    "pair": (pa.list_(TEXT, 2), lambda text: [text, ""]),
    "record": (pa.struct({"texts": pa.large_list(TEXT)}), lambda text: {"texts": [text]}),
    "map": (pa.map_(TEXT, TEXT), lambda text: [("key", text)]),
    "list view": (pa.list_view(pa.int64()), lambda text: [len(text)]),
    "runs": (pa.run_end_encoded(pa.int32(), pa.int64()), len),
}
CONTAINERS = {
    "batch": lambda batch: batch,
    "table": lambda batch: pa.Table.from_batches([batch[:0], batch[:77], batch[77:]]),
    "stream": lambda batch: pa.RecordBatchReader.from_batches(batch.schema, [batch]),
}


def note(row):
    """Longer than the 12 bytes that a view holds in itself."""
    return f"the note on row {row}."


@pytest.fixture
def frame(frame):
    return frame[frame.user < 100].astype({"user": str, "item": str}).reset_index(drop=True)


def with_views(frame, ids=TEXT):
    columns = {key: pa.array(frame[key].tolist(), ids) for key in ["user", "item"]}
    columns |= {key: pa.array(frame[key]) for key in ["rating", "timestamp"]}
    for name, (arrow_type, value) in OTHER_COLUMNS.items():
        values = [value(note(row)) if row % 7 else None for row in frame.index]
        columns[name] = pa.array(values, arrow_type)
    return pa.record_batch(columns).replace_schema_metadata({"origin": "shop"})


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("ids", [TEXT, pa.binary_view()], ids=str)
def test_prune_keeps_every_value_and_type(frame, container, ids):
    batch = with_views(frame, ids)[3:]
    expected = with_views(raisweep.prune(frame[3:], 60), ids)
    kept = raisweep.prune(CONTAINERS[container](batch), 60)
    kept.validate(full=True)
    assert isinstance(kept, pa.RecordBatch if container == "batch" else pa.Table)
    assert kept.schema.equals(batch.schema, check_metadata=True)
    assert 0 < len(kept) < len(batch)
    assert kept.to_pylist() == expected.to_pylist()


def test_an_arrow_file_of_the_kept_rows_has_no_text_of_the_others(frame, tmp_path):
    kept = raisweep.prune(with_views(frame), 60)
    with pa.ipc.new_file(tmp_path / "kept.arrow", kept.schema) as file:
        file.write(kept)
    written = (tmp_path / "kept.arrow").read_bytes()
    found = {row for row in frame.index[1::7] if note(row).encode() in written}
    assert found == set(frame.index[1::7]) & set(raisweep.prune(frame, 60).index)


def test_prune_takes_views_inside_pandas(frame):
    def notes(rows):
        return pd.arrays.ArrowExtensionArray(pa.array(map(note, rows), TEXT))

    given = frame.assign(note=notes(frame.index))
    kept, expected = raisweep.prune(given, 60), raisweep.prune(frame, 60)
    pd.testing.assert_frame_equal(kept[list(frame)], expected)
    assert pa.array(kept.note).to_pylist() == list(map(note, expected.index))
    assert kept.note.dtype == given.note.dtype == pd.ArrowDtype(TEXT)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("ids", [TEXT, pa.binary_view()], ids=str)
def test_the_other_functions_read_views(frame, container, ids):
    def by_length(train, test):
        return [1 + len(train) % 4] * len(test)

    batch = with_views(frame, ids)
    for function in [
        lambda data: raisweep.sweep(data, 60).results,
        lambda data: raisweep.compare(data, by_length, 60).results,
        lambda data: raisweep.inspect(data, 60),
        lambda data: raisweep.recommend(data, "7"),
    ]:
        assert function(CONTAINERS[container](batch)) == function(frame)
