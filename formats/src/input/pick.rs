//! Which of the files in a folder or archive hold the ratings.

use std::path::Path;

use raisweep_common::listed;

use super::Partition;
use crate::extension;

/// The files that published datasets have beside their ratings, by the start or end of their names.
const COMPANIONS: &str = "movie links tags users genome- trust probe. qualifying. \
                          u. u1. u2. u3. u4. u5. ua. ub. .item .user .kg .link";
/// How the names of published logs start.
const LOGS: [&str; 5] = ["events", "transactions", "interactions", "clicks", "checkins"];
const DATA_EXTENSIONS: [&str; 11] =
    ["csv", "tsv", "txt", "dat", "data", "inter", "json", "jsonl", "ndjson", "parquet", "zip"];

/// Whether tools hide the file, as they do `.git/config`, Spark's `_SUCCESS` and `__MACOSX/`. A
/// partition's key may start with `_`.
pub fn is_hidden(path: &str) -> bool {
    let is_marked =
        |part: &str| part.starts_with('.') || (part.starts_with('_') && !part.contains('='));
    path.split('/').any(|part| is_marked(part) && part != ".")
}

/// A file's name in lower case. An archive's entry for a folder has an empty name.
fn name_of(path: &str) -> String {
    path.rsplit('/').next().unwrap_or_default().to_lowercase()
}

/// Whether a file is the dataset's own, and no README, licence or tool's note.
fn counts(path: &str) -> bool {
    let name = name_of(path);
    let is_prose = ["readme", "license", "licence"].iter().any(|start| name.starts_with(start));
    !is_hidden(path) && !name.is_empty() && !is_prose
}

/// Refuses the table formats whose folders keep the files of rows that were deleted or replaced.
pub fn check_not_table(paths: &[String]) -> Result<(), String> {
    let has = |name| paths.iter().any(|path| path.split('/').any(|part| part == name));
    let is_iceberg = |path: &String| path.contains("metadata/") && path.contains(".metadata.json");
    let (format, export) = if has("_delta_log") {
        ("a Delta Lake", "DuckDB's COPY (FROM delta_scan('FOLDER')) TO 'ratings.parquet'")
    } else if has(".hoodie") {
        ("a Hudi", "Spark's spark.read.format('hudi').load('FOLDER').write.parquet('ratings')")
    } else if paths.iter().any(is_iceberg) {
        ("an Iceberg", "DuckDB's COPY (FROM iceberg_scan('FOLDER')) TO 'ratings.parquet'")
    } else {
        return Ok(());
    };
    Err(format!(
        "it holds {format} table, whose files include rows that were deleted or replaced; export \
         the table to plain Parquet first, as with {export}"
    ))
}

/// The files that may hold data, but are not among the `picked` places.
pub fn unread(paths: &[String], picked: &[usize]) -> Vec<String> {
    let is_hidden_data = |path: &String| {
        is_hidden(path)
            && !name_of(path).starts_with("._")
            && DATA_EXTENSIONS.contains(&&*extension(path.as_ref()))
    };
    let others = (0..).zip(paths).filter(|(at, _)| picked.binary_search(at).is_err());
    others
        .map(|(_, path)| path)
        .filter(|path| counts(path) || is_hidden_data(path))
        .cloned()
        .collect()
}

/// Whether a file's name says that it holds something other than ratings.
pub fn is_companion(path: &str) -> bool {
    let name = name_of(path);
    let fits = |mark: &str| {
        if mark.starts_with('.') { name.ends_with(mark) } else { name.starts_with(mark) }
    };
    let is_code_or_prose =
        ["md", "html", "pdf", "py", "ipynb", "sh", "pl"].contains(&&*extension(path.as_ref()));
    is_code_or_prose || (COMPANIONS.split(' ').any(fits) && !name.contains("rating"))
}

/// The indexes in `paths` of the dataset's files. The first rule that any name fits decides.
pub fn ratings_among(paths: &[String]) -> Result<Vec<usize>, String> {
    if paths.iter().any(|path| path == "xl/workbook.xml" || path == "content.xml") {
        return Err("this is a spreadsheet; save it as CSV".into());
    }
    check_not_table(paths)?;
    let name = |at: usize| name_of(&paths[at]);
    let files = Vec::from_iter((0..paths.len()).filter(|&at| counts(&paths[at])));
    let rules: [&dyn Fn(usize) -> bool; 5] = [
        &|at| {
            ["ratings.", "rating.", "u.data"].iter().any(|start| name(at).starts_with(start))
                || name(at).ends_with(".inter")
        },
        &|at| is_part(&paths[at]),
        &|at| name(at).contains("rating") || name(at).contains("review"),
        &|at| LOGS.iter().any(|start| name(at).starts_with(start)),
        &|_| true,
    ];
    for fits in rules {
        let found: Vec<_> = files.iter().copied().filter(|&at| fits(at)).collect();
        let Some(&first) = found.first() else { continue };
        // Names that differ only in digits, such as `2023.csv` and `2024.csv`, are one dataset if
        // they share a folder. Files named as parts may lie in any folder.
        let pattern = |at: usize| {
            (
                name(at).replace(|letter: char| letter.is_ascii_digit(), ""),
                Path::new(&paths[at]).parent(),
            )
        };
        if found.iter().all(|&at| is_part(&paths[at]))
            || found.iter().all(|&at| pattern(at) == pattern(first))
        {
            return Ok(found);
        }
        return Err(format!(
            "the ratings could be in any of {}; name one file",
            listed(found.iter().map(|&at| &paths[at]))
        ));
    }
    Err("there is no ratings file in it".into())
}

/// Whether a file lies in a partition, or is named as Spark, Dask, Arrow, DuckDB and the Netflix
/// Prize name their parts.
pub fn is_part(path: &str) -> bool {
    let name = name_of(path);
    let number =
        |start| name.strip_prefix(start)?.strip_prefix(|letter: char| letter.is_ascii_digit());
    let is_numbered = ["part-", "part.", "part_", "data_", "mv_", "combined_data_"]
        .into_iter()
        .any(|start| number(start).is_some());
    // pyarrow and DuckDB give new files a random UUID, with or without its hyphens.
    let is_random = |word: &str| {
        let digits = word.bytes().filter(|&byte| byte != b'-').take_while(u8::is_ascii_hexdigit);
        digits.count() >= 32
    };
    is_numbered || name.split('_').any(is_random) || !Partition::all_of(path).is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn published_folders_are_understood() {
        for (files, picked) in [
            (
                "ml/ ml/README.txt ml/links.csv ml/ratings.csv ml/tags.csv __MACOSX/ml/._ratings.csv",
                Some("ml/ratings.csv"),
            ),
            ("u.data u.item u1.base u2.base", Some("u.data")),
            ("ml.inter ml.item ml.user", Some("ml.inter")),
            (
                "_SUCCESS y=1/part-00000-a.parquet y=2/part-00001-b.parquet",
                Some("y=1/part-00000-a.parquet y=2/part-00001-b.parquet"),
            ),
            (
                "combined_data_1.txt combined_data_2.txt movie_titles.csv probe.txt",
                Some("combined_data_1.txt combined_data_2.txt"),
            ),
            ("movie-ratings.txt readme.txt trusts.txt", Some("movie-ratings.txt")),
            ("2023.csv 2024.csv", Some("2023.csv 2024.csv")),
            (
                "_y=1/data_0.parquet _y=1/any.parquet _y=2/00000000.parquet",
                Some("_y=1/data_0.parquet _y=1/any.parquet _y=2/00000000.parquet"),
            ),
            (
                "5c120768-a069-4fe7-8751-5c03d8cb11f8.parquet data_0.parquet",
                Some("5c120768-a069-4fe7-8751-5c03d8cb11f8.parquet data_0.parquet"),
            ),
            ("ml-1m/ratings.dat ml-10m/ratings.dat", None),
            ("train.csv test.csv", None),
            ("README", None),
        ] {
            let files: Vec<_> = files.split(' ').map(String::from).collect();
            let found = ratings_among(&files)
                .ok()
                .map(|found| found.iter().map(|&at| &*files[at]).collect::<Vec<_>>().join(" "));
            assert_eq!(found.as_deref(), picked);
        }
    }
}
