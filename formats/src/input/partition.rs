//! Folders named `key=value`, in which Hive, Spark, DuckDB and others keep a column's value.

use percent_encoding::percent_decode_str;

/// A column that has one value for a whole file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Partition {
    pub key: String,
    /// `None` where the value is missing.
    pub value: Option<Vec<u8>>,
}

impl Partition {
    /// The partitions of a file, from its `path` relative to the dataset's folder.
    pub fn all_of(path: &str) -> Vec<Self> {
        let mut folders = path.split('/');
        folders.next_back();
        folders.filter_map(Self::of_folder).collect()
    }

    pub fn of_folder(name: &str) -> Option<Self> {
        let (key, value) = name.split_once('=').filter(|(key, _)| !key.is_empty())?;
        let is_missing = matches!(value, "__HIVE_DEFAULT_PARTITION__" | "NULL");
        Some(Self {
            key: percent_decode_str(key).decode_utf8_lossy().into(),
            value: (!is_missing).then(|| percent_decode_str(value).collect()),
        })
    }

    /// The value as text, which is empty if the value is missing.
    pub fn text(&self) -> &[u8] {
        self.value.as_deref().unwrap_or_default()
    }

    /// Whether a file with columns of these `names` stores the partition's column too, as Polars
    /// writes it.
    pub fn is_among(&self, names: &[impl AsRef<str>]) -> bool {
        names.iter().any(|name| name.as_ref().eq_ignore_ascii_case(&self.key))
    }
}
