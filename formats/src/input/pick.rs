//! Which of the files in a folder or archive hold the ratings.

use std::io;
use std::path::Path;

use crate::listed;

const DEEPEST: usize = 6;
const MOST_FILES: usize = 200_000;

/// The files under a folder, by their paths from it, sorted.
pub fn files_under(root: &Path) -> io::Result<Vec<String>> {
    let (mut files, mut folders) = (Vec::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        for entry in root.join(&folder).read_dir()? {
            let entry = entry?;
            let name = format!("{folder}{}", entry.file_name().display());
            if is_hidden(&name) {
                continue;
            } else if !entry.file_type()?.is_dir() {
                files.push(name);
            } else if folder.matches('/').count() < DEEPEST {
                folders.push(name + "/");
            }
            if files.len() + folders.len() > MOST_FILES {
                return Err(io::Error::other(format!("it holds over {MOST_FILES} files")));
            }
        }
    }
    files.sort();
    Ok(files)
}

/// Such as `.git/config`, Spark's `_SUCCESS`, and `__MACOSX/`.
fn is_hidden(path: &str) -> bool {
    path.split('/').any(|part| part.starts_with(['.', '_']) && part != ".")
}

/// The places of the ratings files. The first rule that any name fits decides.
pub fn ratings_among(paths: &[String]) -> Result<Vec<usize>, String> {
    if paths.iter().any(|path| path == "xl/workbook.xml" || path == "content.xml") {
        return Err("this is a spreadsheet; save it as CSV".into());
    }
    let name = |at: usize| paths[at].rsplit('/').next().unwrap_or_default().to_lowercase();
    let is_prose =
        |name: String| ["readme", "license", "licence"].iter().any(|start| name.starts_with(start));
    let files: Vec<_> = (0..paths.len())
        .filter(|&at| !is_hidden(&paths[at]) && !name(at).is_empty() && !is_prose(name(at)))
        .collect();

    let rules: [fn(&str) -> bool; 4] = [
        |name| {
            ["ratings.", "rating.", "u.data"].iter().any(|start| name.starts_with(start))
                || name.ends_with(".inter")
        },
        |name| is_part(name),
        |name| name.contains("rating") || name.contains("review"),
        |_| true,
    ];
    for fits in rules {
        let found: Vec<_> = files.iter().copied().filter(|&at| fits(&name(at))).collect();
        let Some(&first) = found.first() else { continue };
        // Such as `2023.csv` and `2024.csv`. Files named as parts may lie in any folder.
        let pattern = |at: usize| {
            (
                name(at).replace(|letter: char| letter.is_ascii_digit(), ""),
                Path::new(&paths[at]).parent(),
            )
        };
        if found.iter().all(|&at| is_part(&name(at)))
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

/// As Spark, Dask, Arrow, DuckDB and the Netflix Prize name them.
fn is_part(name: &str) -> bool {
    let number =
        |start| name.strip_prefix(start)?.strip_prefix(|letter: char| letter.is_ascii_digit());
    let is_numbered = ["part-", "part.", "part_", "data_", "mv_", "combined_data_"]
        .into_iter()
        .any(|start| number(start).is_some());
    // pyarrow names them by 32 random hexadecimal digits.
    is_numbered
        || name.split_once('-').is_some_and(|(id, _)| {
            id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit())
        })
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
