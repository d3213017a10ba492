//! The same ratings give the same store, whoever published them and however they are packed.

use std::fs::File;
use std::io::Write;

use arrow_schema::{DataType, TimeUnit};

use crate::generators::formats::{PLAIN_TYPES, filled, gzipped, netflix, parquet, rows, zipped};
use crate::generators::ratings::{self, DAY, Row};
use crate::sandbox::Sandbox;

/// A sandbox that has the store of [`rows`].
pub struct Clean(pub Sandbox);

impl Clean {
    pub fn new() -> Self {
        let sandbox = Sandbox::with_data(ratings::csv(&rows()));
        sandbox.run("import data.csv --out clean.store");
        Self(sandbox)
    }

    #[track_caller]
    pub fn assert_imports(&self, arguments: &str) {
        let said = self.0.run(&format!("import {arguments} --out other.store")).stderr;
        assert!(self.0.read("other.store") == self.0.read("clean.store"), "{said}");
    }

    /// The name says nothing of the format. A pipe is tried too.
    #[track_caller]
    pub fn assert_reads(&self, bytes: impl AsRef<[u8]>, flags: &str) {
        self.0.write("other", bytes);
        self.assert_imports(&format!("other {flags}"));
        self.0.remove("other.store");
        let mut command = self.0.command(&format!("import - --quiet --out other.store {flags}"));
        assert!(
            command.stdin(File::open(self.0.path("other")).unwrap()).status().unwrap().success()
        );
        assert!(self.0.read("other.store") == self.0.read("clean.store"));
    }
}

#[test]
fn published_layouts_need_no_flags() {
    let clean = Clean::new();
    for (header, line) in [
        ("\"userId\",\"movieId\",\"rating\",\"timestamp\"\n", "<user>,<item>,<rating>,%F %T\n"),
        (
            "user_id,parent_asin,rating,timestamp,history\n",
            "<user>,<item>,<rating>,<seconds>000,B1 B2\n",
        ),
        (
            "My export\nMade on Monday, at noon\n\nUser;Item;Rating;Date\n",
            "<user>;<item>;<rating>;%d.%m.%Y\n",
        ),
        ("user,item,rating,date\n", "<user>,<item>,<rating>,%Y%m%d\n"),
        ("user,item,rating,date\n", "<user>,<item>,<rating>,%d/%m/%Y\n"),
        ("user,item,rating,date\n", "<user>,<item>,<rating>,%-m/%-d/%Y\n"),
        ("user,item,rating,date\n", "<user>,<item>,<rating>,%FT05:30:00+05:30\n"),
        (",0,1,2,3\n", "7,<user>,<item>,<rating>,<seconds>000000000\r"),
        (
            "",
            r#"{"reviewerID": "<user>", "asin": "<item>", "reviewText": "\"}\n", "style": {"a": [1]}, "overall": <rating>, "unixReviewTime": <seconds>, "reviewTime": "01 1, 2000"}%n"#,
        ),
        (
            "",
            r#"{"rating": <rating>, "asin": "B0", "parent_asin": "<item>", "user_id": "<user>", "timestamp": <seconds>000}%n"#,
        ),
        (
            "",
            r#"{"review_id":"-x","user_id":"<user>","business_id":<item>,"stars":<rating>,"date":"%F %T"}%n"#,
        ),
    ] {
        clean.assert_reads(filled(header, line, &rows()), "");
    }
    clean.assert_reads(netflix(&rows()), "");
    let utf16 =
        filled("\u{feff}user\titem\trating\ttime\r\n", "<user>\t<item>\t<rating>\t%F\r\n", &rows());
    clean.assert_reads(Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)), "");
}

#[test]
fn flags_cover_other_layouts() {
    let clean = Clean::new();
    for (header, line, flags) in [
        ("", "<user>,<item>,1,2,<rating>,%F\n", "--columns user=1,item=2,rating=5,time=6"),
        (
            "Who,what,rating,when\n",
            "<user>,<item>,<rating>,%F\n",
            "--columns user=who,item=what,time=4",
        ),
        ("", "<user>,<item>,<rating>,%d/%m/%y\n", "--time-format %d/%m/%y"),
    ] {
        clean.assert_reads(filled(header, line, &rows()), flags);
    }
    let in_days: Vec<_> =
        rows().into_iter().map(|row| Row { time: row.time / DAY, ..row }).collect();
    clean.assert_reads(ratings::csv(&in_days), "--time-unit d");
}

#[test]
fn parquet_may_have_any_usual_type() {
    let clean = Clean::new();
    let dictionary = DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into());
    let stamp = |unit, zone: Option<&str>| DataType::Timestamp(unit, zone.map(Into::into));
    for types in [
        PLAIN_TYPES,
        [
            dictionary.clone(),
            dictionary,
            DataType::Decimal128(3, 1),
            stamp(TimeUnit::Nanosecond, None),
        ],
        [
            DataType::LargeUtf8,
            DataType::UInt16,
            DataType::Float32,
            stamp(TimeUnit::Microsecond, Some("+00:00")),
        ],
        [DataType::Binary, DataType::Utf8View, DataType::Utf8, DataType::Date32],
        [DataType::Utf8, DataType::Int32, DataType::Float64, DataType::Utf8],
    ] {
        clean.assert_reads(parquet(&rows(), types), "");
    }
}

#[test]
fn compressed_files_and_archives_are_unpacked() {
    let clean = Clean::new();
    let text = clean.0.read("data.csv");
    let (head, tail) = text.split_at(1_001);
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
    bzip2.write_all(&text).unwrap();
    for packed in [
        [gzipped(head), gzipped(tail)].concat(),
        zstd::encode_all(&text[..], 1).unwrap(),
        bzip2.finish().unwrap(),
        liblzma::encode_all(&text[..], 1).unwrap(),
        zipped(&[("ml/README.txt", b"Hello"), ("ml/tags.csv", b"a,b"), ("ml/ratings.csv", &text)]),
        zipped(&[("ratings.parquet", &parquet(&rows(), PLAIN_TYPES))]),
    ] {
        clean.assert_reads(&packed, "");
        clean.0.write("cut", &packed[..packed.len() - 9]);
        clean.0.fails("import cut --out cut.store --skip-bad-rows", 1, &["cut"]);
    }
    clean.assert_reads(clean.0.read("clean.store"), "");
}

#[test]
fn a_folder_gives_its_ratings() {
    let (clean, rows) = (Clean::new(), rows());
    let (first, second) = rows.split_at(700);
    for (name, bytes) in [
        ("ml/movies.csv", "movieId,title\n1,One\n".into()),
        ("ml/ratings.csv.gz", gzipped(&clean.0.read("data.csv"))),
        ("spark/_SUCCESS", Vec::new()),
        ("spark/part-00000.parquet", parquet(first, PLAIN_TYPES)),
        ("spark/part-00001.parquet", parquet(second, PLAIN_TYPES)),
        ("spark/part-00002.parquet", parquet(&[], PLAIN_TYPES)),
        ("prize/training_set/mv_0000001.txt", netflix(first).into()),
        ("prize/training_set/mv_0000002.txt", netflix(second).into()),
        ("prize/movie_titles.txt", "1,2003,One\n".into()),
    ] {
        clean.0.write(name, bytes);
    }
    ["ml", "spark/", "prize"].into_iter().for_each(|folder| clean.assert_imports(folder));
    clean.0.write("unclear/train.csv", "");
    clean.0.write("unclear/test.csv", "");
    clean.0.fails("sweep unclear", 1, &["\"test.csv\", \"train.csv\"", "name one file"]);
}

#[test]
fn every_command_reads_every_format() {
    let sandbox = Sandbox::with_data(ratings::csv(&rows()));
    sandbox.write("data.txt.gz", gzipped(netflix(&rows()).as_bytes()));
    sandbox.write("data.parquet", parquet(&rows(), PLAIN_TYPES));
    let answers = |file: &str| {
        let inspection = sandbox.json(&format!("inspect {file}"));
        let pruning = sandbox.json(&format!("prune {file} --rai 9d --dry-run"));
        (
            sandbox.files(&format!("sweep {file}")),
            inspection["gaps"].clone(),
            pruning["ratings_after"].clone(),
        )
    };
    let expected = answers("data.csv");
    assert!(answers("data.txt.gz") == expected && answers("data.parquet") == expected);
}
