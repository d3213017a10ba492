//! A few made-up ratings, in every format.

use std::io::{Cursor, Write};
use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::{ArrayRef, Int64Array, ListArray, RecordBatch};
use arrow_schema::{DataType, TimeUnit};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::Compression as Codec;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterVersion};
use raisweep_formats::{Compression, Input, Options, read};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::{file_of, silent_monitor};

const CSV: &str = "user,item,rating,timestamp,note\n\
    ann,1,4.5,1600000000,\"a, \"\"b\"\"\nc\"\nann,2,1,1600000100,=1\n\
    bob,1,3,1500000000,\nbob,1,2,1500000001,é\n";

const TEXTS: [&str; 14] = [
    CSV,
    "user,item,timestamp\na,x,1600000000\na,x,1600000001\nb,y,1600000002\n",
    "1\t10\t5\t881250949\n2\t10\t3\t891717742\n",
    "1::10::5::978300760000\r\n2::11::3::978302109000\r\n",
    "1,10,5,20200102\r2,11,3,20200103\r3,11,1,20200104\r",
    "\u{feff}userId;movieId;stars;date\na;x;4,5;01/02/2020 10:30\nb;x;3;13/02/2020 1:05 PM\n",
    "user_id:token|item_id:token|rating:float|time\na|x|1e0|2020-01-02T03:04:05.678+01:00\n",
    "{\"reviewerID\":\"a\\u00e9\",\"asin\":\"x\",\"overall\":5.0,\"unixReviewTime\":1400000000}\n\
     {\"asin\":\"y\",\"reviewerID\":\"b\",\"overall\":1,\"unixReviewTime\":1400000001,\"o\":[{}]}\n",
    "{\"user\":1,\"item\":2,\"rating\":\"3\",\"date\":\"Jan 2, 2020\",\"text\":null}\n",
    "user,item,rating,timestamp,note\na,x,1,1600000000,\"b \\\"c\\\", d\"\nb,x,2,1600000001,\\N\n",
    "user\titem\trating\tnote\ttime\na\tx\t1\t\"b\t1600000000\nb\tx\t2\tc\"\t1600000001\n",
    "\"user\" \"item\" \"rating\" \"time\"\n\"1\" a  x 1 1600000000\n\"2\" b  x 2 1600000001\n",
    "{\"user\":47.0,\"item\":2,\"rating\":3,\"time\":1600000000,\"note\":NaN}\n",
    "1:\n7,3,2005-09-06\n8,5,2005-05-13\n2:\n7,4,2004-01-01\n",
];

/// Each is two bytes of options, then a file.
pub fn ratings_files() -> Vec<Vec<u8>> {
    let (csv, parquets) = (CSV.as_bytes(), parquets());
    let mut files = Vec::from(TEXTS.map(Vec::from));
    files.push(
        "\u{feff}".encode_utf16().chain(CSV.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
    );
    for way in [Compression::Gzip, Compression::Zstd, Compression::Bzip2, Compression::Xz] {
        files.push([way.pack(&csv[..40]), way.pack(&csv[40..])].concat());
    }
    files.push(Compression::Gzip.pack(&parquets[0]));
    for method in [CompressionMethod::Stored, CompressionMethod::Deflated] {
        files.push(zip(method, &[("README", b"x"), ("a/ratings.csv", csv)]));
        files
            .push(zip(method, &[("part-0.csv", csv), ("part-1.gz", &Compression::Gzip.pack(csv))]));
    }
    files.push(zip(CompressionMethod::Stored, &[("ratings.parquet", &parquets[0])]));
    let partitions = [("a=1/part-0", &parquets[0][..]), ("a=x/part-1", &parquets[1])];
    files.push(zip(CompressionMethod::Stored, &partitions));
    files.push(zip(CompressionMethod::Stored, &[("a=1/part-0", csv), ("a=x/part-1", csv)]));
    files.extend(parquets);
    for file in &files {
        store_of(file);
    }
    let with_options =
        |file: &Vec<u8>| [[0, 0], [1, 0], [1, 1]].map(|two| [&two, &file[..]].concat());
    files.iter().flat_map(with_options).collect()
}

/// Stores of every format version, with and without ratings and repeated pairs.
pub fn stores() -> Vec<Vec<u8>> {
    let samples = [
        &include_bytes!("../../common/src/data/store/version-1.store")[..],
        include_bytes!("../../common/src/data/store/version-2.store"),
    ];
    TEXTS.iter().map(|text| store_of(text.as_bytes())).chain(samples.map(Vec::from)).collect()
}

/// Panics on a file that can't be read, for that would be a poor seed.
fn store_of(ratings: &[u8]) -> Vec<u8> {
    let (file, mut bytes) = (file_of(ratings), Vec::new());
    let input = Input::open(&[file.path()], false).unwrap();
    let (store, _) = read(&input, &Options::default(), &silent_monitor()).unwrap();
    let append = |piece: &[u8]| {
        bytes.extend(piece);
        Ok(())
    };
    store.serialise(append).unwrap();
    bytes
}

fn zip(method: CompressionMethod, members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(name, SimpleFileOptions::default().compression_method(method)).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn parquets() -> Vec<Vec<u8>> {
    use DataType::*;
    let zoned = Timestamp(TimeUnit::Millisecond, Some("Europe/Paris".into()));
    let (plain, coded) = ([Int64, Utf8, Float64, Int64], Dictionary(Int32.into(), Utf8.into()));
    let mut files = vec![
        parquet(&plain, Codec::UNCOMPRESSED),
        parquet(&[coded, Utf8View, Decimal128(20, 1), zoned], Codec::UNCOMPRESSED),
        parquet(&[UInt8, Binary, Float32, Date64], Codec::UNCOMPRESSED),
    ]
    .concat();
    let codecs = [
        Codec::SNAPPY,
        Codec::LZ4_RAW,
        Codec::GZIP(Default::default()),
        Codec::ZSTD(Default::default()),
        Codec::BROTLI(Default::default()),
    ];
    files.extend(codecs.into_iter().flat_map(|codec| parquet(&plain, codec)));
    files
}

/// Two files: one with dictionaries and Arrow's schema, and one with deltas and version 2 pages.
fn parquet(types: &[DataType; 4], codec: Codec) -> Vec<Vec<u8>> {
    let times = [1_600_000_000_000, 1_600_000_001_000, 1_500_000_000_000];
    let values = [[1, 1, 2], [7, 8, 7], [5, 1, 3], times];
    let typed = values
        .iter()
        .zip(types)
        .map(|(values, of)| arrow_cast::cast(&Int64Array::from(values.to_vec()), of).unwrap());
    let lists = [Some(vec![Some(1), None]), None, Some(vec![])];
    let tags: ArrayRef = Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists));
    let names = ["user", "item", "rating", "timestamp", "tags"];
    let batch = RecordBatch::try_from_iter(names.into_iter().zip(typed.chain([tags]))).unwrap();

    let write = |version| {
        let is_first = version == WriterVersion::PARQUET_1_0;
        let properties = WriterProperties::builder()
            .set_writer_version(version)
            .set_compression(codec)
            .set_dictionary_enabled(is_first)
            .set_statistics_enabled(EnabledStatistics::None);
        let options = ArrowWriterOptions::new()
            .with_properties(properties.build())
            .with_skip_arrow_metadata(!is_first);
        let mut writer =
            ArrowWriter::try_new_with_options(Vec::new(), batch.schema(), options).unwrap();
        writer.write(&batch).unwrap();
        writer.into_inner().unwrap()
    };
    [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0].map(write).into()
}
