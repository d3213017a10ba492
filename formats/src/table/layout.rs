//! What is known of a file from its start: its syntax, its columns, and which of them are read.

use raisweep_common::quoted;

use super::ReadRequest;
use super::delimited::Delimited;
use super::json::JsonLines;
use crate::input::Partition;
use crate::schema::{Role, RoleColumns, SLOTS, Schema};

/// How a file's records are written.
#[derive(Debug, Clone, PartialEq)]
pub enum Syntax {
    Delimited(Delimited),
    JsonLines(JsonLines),
    Netflix,
    /// Parquet, or a frame.
    Parquet,
}

/// A file's syntax and columns. Columns are numbered from 0: first the file's own, then its
/// partitions.
#[derive(Debug, Clone, PartialEq)]
pub struct Layout {
    pub schema: Schema,
    pub syntax: Syntax,
    /// Each column's name, which is empty if it has none. In JSON Lines, the first lines' keys.
    pub names: Vec<String>,
    /// The last columns, which have one value for the whole file.
    pub partitions: Vec<Partition>,
    /// Each role's column.
    pub columns: RoleColumns,
    /// The column of each of the user's conditions.
    pub tested: Vec<usize>,
    /// How messages point at each role's column, if the file has it.
    pub labels: [Option<String>; SLOTS],
    /// The format and the columns, in words.
    pub description: String,
    /// The text above the first record.
    pub header: Vec<u8>,
    /// Whether each row starts with a name of its own, as R writes it.
    pub has_row_names: bool,
    /// Whether the times have a type of their own, and so come in milliseconds.
    pub has_typed_times: bool,
}

impl Layout {
    /// `names` are those of the file's own columns, and `format` is for messages.
    pub fn new(
        request: ReadRequest,
        syntax: Syntax,
        format: &str,
        mut names: Vec<String>,
        columns: RoleColumns,
    ) -> Result<Self, String> {
        let schema = request.schema();
        names.extend(request.partitions.iter().map(|partition| partition.key.clone()));
        let conditions = request.options.conditions.iter();
        let tested = conditions.map(|condition| condition.column(&names, columns));
        let described = |(role, column): (_, Option<usize>)| match &names[column?][..] {
            "" => Some(format!("{role}={}", column? + 1)),
            name => Some(format!("{role}={}", name.escape_debug())),
        };
        let described = Vec::from_iter(schema.roles().iter().zip(columns).filter_map(described));
        let mut layout = Self {
            schema,
            syntax,
            partitions: request.partitions.into(),
            columns,
            tested: tested.collect::<Result<_, _>>()?,
            labels: Default::default(),
            description: format!("{format} ({})", described.join(", ")),
            header: Vec::new(),
            has_row_names: false,
            has_typed_times: false,
            names,
        };
        layout.labels = columns.map(|column| Some(layout.label(column?)));
        Ok(layout)
    }

    /// The role's column, if the file has one.
    #[inline]
    pub fn column_of(&self, role: Role) -> Option<usize> {
        self.columns[self.schema.slot(role)?]
    }

    /// Whether the file is a log: a dataset's file without ratings.
    pub fn is_log(&self) -> bool {
        self.schema == Schema::Ratings && self.column_of(Role::Rating).is_none()
    }

    /// How messages point at a column.
    pub fn label(&self, column: usize) -> String {
        let name = quoted(self.names[column].as_bytes());
        match self.syntax {
            _ if self.partition(column).is_some() => format!("the folder's key {name}"),
            Syntax::Delimited(_) => format!("column {}", column + 1),
            Syntax::JsonLines(_) => format!("key {name}"),
            Syntax::Netflix | Syntax::Parquet => format!("column {name}"),
        }
    }

    /// The number of the file's own columns.
    pub fn width(&self) -> usize {
        self.names.len() - self.partitions.len()
    }

    pub fn partition(&self, column: usize) -> Option<&Partition> {
        self.partitions.get(column.checked_sub(self.width())?)
    }

    /// The partitions that the file doesn't have as columns of its own, with their numbers.
    pub fn added_partitions(&self) -> impl Iterator<Item = (usize, &Partition)> {
        let own = &self.names[..self.width()];
        let is_added = |(_, partition): &(usize, &Partition)| !partition.is_among(own);
        (self.width()..).zip(&self.partitions).filter(is_added)
    }

    /// The columns that have no role.
    pub fn others(&self) -> impl Iterator<Item = usize> {
        let all = (0..self.width()).chain(self.added_partitions().map(|(column, _)| column));
        all.filter(|&column| !self.columns.contains(&Some(column)))
    }

    pub fn other_names(&self) -> Vec<String> {
        self.others().map(|column| self.name_of(column)).collect()
    }

    /// A column's name. One without a name is called after its position, as in `column5`.
    pub fn name_of(&self, column: usize) -> String {
        match &self.names[column][..] {
            "" => format!("column{}", column + 1),
            name => name.into(),
        }
    }
}
