//! The one schema that holds the rows of several Parquet files, and what their paths say of them.

use std::ops::Range;
use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Fields};
use jiff::civil::Date;
use parquet::arrow::{ArrowSchemaConverter, parquet_to_arrow_schema};
use parquet::basic::{Repetition, Type as PhysicalType};
use parquet::errors::ParquetError;
use parquet::file::metadata::{KeyValue, ParquetMetaData};
use parquet::schema::types::{Type, TypePtr};
use raisweep_common::{Result, quoted};

use super::column::{Generated, Values};
use super::pandas::RangeIndex;
use crate::input::{Member, Partition};

/// A column at the top of a file's schema.
#[derive(Clone)]
pub struct Column {
    pub stored: TypePtr,
    /// The column as the file's own Arrow schema describes it, if the file has one.
    pub described: FieldRef,
    /// The type of the column's values, in a form that is the same whoever wrote the file.
    kind: (DataType, Vec<PhysicalType>),
    /// The indexes of the column's leaves in the file.
    leaves: Range<usize>,
}

impl Column {
    /// Whether the column has a type. pandas writes none for a column without any value.
    fn is_typed(&self) -> bool {
        self.kind.0 != DataType::Null
    }

    /// Whether pandas reads the column as categories, which it does only for text and bytes.
    fn has_categories(&self) -> bool {
        matches!(self.described.data_type(), DataType::Dictionary(..))
            && self.kind.1 == [PhysicalType::BYTE_ARRAY]
    }

    /// A column that holds the values of both this column and its namesake in a `later` file, or
    /// else the reason why none can.
    fn joined_with(&self, later: &Self) -> Result<Self, String> {
        let [earlier_type, later_type] = [self, later].map(|column| column.described.data_type());
        if self.kind != later.kind {
            return Err(format!("is {}, but {} in an earlier file", later.kind.0, self.kind.0));
        }
        let [earlier_units, later_units] = [self, later].map(|column| units(&column.described));
        if earlier_units != later_units {
            let [earlier, later] =
                [(earlier_units, earlier_type), (later_units, later_type)].map(|(units, of)| {
                    if units.is_empty() { of.to_string() } else { units.join(", ") }
                });
            return Err(format!("is {later}, but {earlier} in an earlier file"));
        }
        let mut joined =
            if later.stored.is_optional() && !self.stored.is_optional() { later } else { self }
                .clone();
        // Narrow codes may not reach all the other file's values.
        if let DataType::Dictionary(_, values) = joined.described.data_type()
            && earlier_type != later_type
        {
            let wide = DataType::Dictionary(DataType::Int32.into(), values.clone());
            joined.described = Field::clone(&joined.described).with_data_type(wide).into();
        }
        Ok(joined)
    }

    /// The column made optional. `None` for a required list or record, which can't be.
    fn made_optional(&self) -> Option<Self> {
        let (info, stored) = (self.stored.get_basic_info(), &*self.stored);
        let stored = match (info.repetition(), stored) {
            (Repetition::OPTIONAL, _) => return Some(self.clone()),
            (
                Repetition::REQUIRED,
                &Type::PrimitiveType { physical_type, type_length, scale, precision, .. },
            ) => Type::primitive_type_builder(info.name(), physical_type)
                .with_repetition(Repetition::OPTIONAL)
                .with_converted_type(info.converted_type())
                .with_logical_type(info.logical_type_ref().cloned())
                .with_length(type_length)
                .with_precision(precision)
                .with_scale(scale)
                .with_id(info.has_id().then(|| info.id())),
            _ => return None,
        };
        let described = Field::clone(&self.described).with_nullable(true).into();
        Some(Self { stored: stored.build().ok()?.into(), described, ..self.clone() })
    }
}

/// What a column's stored values stand for, where Arrow's schema says more than Parquet's: a
/// duration, for one, is stored as a plain integer.
fn units(field: &Field) -> Vec<String> {
    use DataType::*;
    let mut of = field.data_type();
    while let Dictionary(_, values) = of {
        of = values;
    }
    let mut found = match of {
        Timestamp(unit, _) => vec![Timestamp(*unit, None).to_string()],
        _ if of.is_temporal() => vec![of.to_string()],
        List(item) | LargeList(item) | ListView(item) | LargeListView(item) | Map(item, _) => {
            units(item)
        }
        FixedSizeList(item, length) => [vec![format!("a list of {length}")], units(item)].concat(),
        Struct(fields) => fields.iter().flat_map(|field| units(field)).collect(),
        _ => Vec::new(),
    };
    found.extend(field.extension_type_metadata().filter(|text| !text.is_empty()).map(String::from));
    // Polars reads a value that its Enum doesn't list as null.
    let enums = field.metadata().iter().filter(|(key, _)| key.starts_with("_PL_ENUM_VALUES"));
    found.extend(enums.map(|(_, values)| format!("an Enum of {}", quoted(values.as_bytes()))));
    found
}

/// What one file's footer says of its columns.
pub struct FileSchema<'a> {
    pub member: &'a Member,
    root_name: String,
    pub columns: Vec<Column>,
    pub metadata: Vec<KeyValue>,
    pub index: Option<RangeIndex>,
}

impl<'a> FileSchema<'a> {
    pub fn new(member: &'a Member, footer: &ParquetMetaData) -> Result<Self, ParquetError> {
        let (file, schema) = (footer.file_metadata(), footer.file_metadata().schema_descr());
        let plain = parquet_to_arrow_schema(schema, None)?;
        let described = parquet_to_arrow_schema(schema, file.key_value_metadata())?;
        let roots =
            Vec::from_iter((0..schema.num_columns()).map(|leaf| schema.get_column_root_idx(leaf)));
        let column = |(at, stored): (usize, &TypePtr)| {
            let leaves =
                roots.partition_point(|&root| root < at)..roots.partition_point(|&root| root <= at);
            let physical = schema.columns()[leaves.clone()].iter().map(|leaf| leaf.physical_type());
            Column {
                stored: Arc::clone(stored),
                described: Arc::clone(&described.fields()[at]),
                kind: (plain.field(at).data_type().clone(), physical.collect()),
                leaves,
            }
        };
        let metadata = file.key_value_metadata().cloned().unwrap_or_default();
        Ok(Self {
            member,
            root_name: schema.name().into(),
            columns: schema.root_schema().get_fields().iter().enumerate().map(column).collect(),
            index: RangeIndex::named_in(&metadata, file.num_rows()),
            metadata,
        })
    }

    fn partition(&self, key: &str) -> Option<&Partition> {
        self.member.partitions.iter().find(|partition| partition.key == key)
    }

    fn has(&self, partition: &Partition) -> bool {
        partition.is_among(&Vec::from_iter(self.columns.iter().map(|column| column.stored.name())))
    }
}

/// The place of the column with this name. Names may repeat, so the `usual` place comes first.
fn find(columns: &[Column], name: &str, usual: usize) -> Option<usize> {
    let is_it = |&at: &usize| columns.get(at).is_some_and(|column| column.stored.name() == name);
    [usual].into_iter().chain(0..columns.len()).find(is_it)
}

/// The output's columns: all that any file has, and then some that are added.
pub struct JoinedSchema {
    root_name: String,
    pub columns: Vec<Column>,
    /// A column for each partition's key.
    pub partitions: Vec<Field>,
    /// The name of pandas' index, if all files have it as a [range](RangeIndex).
    pub index: Option<String>,
}

impl JoinedSchema {
    pub fn of(files: &[FileSchema]) -> Result<Self> {
        let refuse = |file: &FileSchema, name: &str, problem: &str| {
            file.member.fault(format!(
                "the column {} {problem}, so one Parquet file can't hold the rows unchanged; write \
                 .csv, or give the files one schema",
                quoted(name.as_bytes())
            ))
        };
        let mut columns = files.first().map(|first| first.columns.clone()).unwrap_or_default();
        for file in files {
            for (at, own) in file.columns.iter().enumerate() {
                match find(&columns, own.stored.name(), at).map(|at| &mut columns[at]) {
                    None => columns.push(own.clone()),
                    Some(_) if !own.is_typed() => {}
                    Some(known) if !known.is_typed() => *known = own.clone(),
                    Some(known) => {
                        *known = known
                            .joined_with(own)
                            .map_err(|problem| refuse(file, own.stored.name(), &problem))?
                    }
                }
            }
        }
        let mut keys: Vec<&str> = Vec::new();
        for file in files {
            for (at, column) in columns.iter_mut().enumerate() {
                let name = column.stored.name().to_owned();
                match find(&file.columns, &name, at).map(|at| &file.columns[at]) {
                    Some(own) if own.kind == column.kind => {}
                    None if file.partition(&name).is_some() => {
                        return Err(refuse(
                            file,
                            &name,
                            "is only in its folder's name, but other files store it",
                        ));
                    }
                    _ => {
                        *column = column
                            .made_optional()
                            .ok_or_else(|| refuse(file, &name, "is missing"))?
                    }
                }
            }
            for partition in file.member.partitions.iter().filter(|partition| !file.has(partition))
            {
                keys.extend((!keys.contains(&&*partition.key)).then_some(&*partition.key));
            }
        }
        let index = files.first().and_then(|first| first.index.as_ref()).map(|index| &index.name);
        let is_everywhere = |name: &&String| {
            find(&columns, name, 0).is_none()
                && files
                    .iter()
                    .all(|file| file.index.as_ref().is_some_and(|own| own.name == **name))
        };
        Ok(Self {
            root_name: files.first().map(|first| first.root_name.clone()).unwrap_or_default(),
            partitions: keys.into_iter().map(|key| partition_field(key, files)).collect(),
            index: index.filter(is_everywhere).cloned(),
            columns,
        })
    }

    /// The columns that no file stores.
    pub fn added(&self) -> impl Iterator<Item = Field> {
        let index = self.index.iter().map(|name| Field::new(name, DataType::Int64, true));
        self.partitions.iter().cloned().chain(index)
    }

    pub fn root(&self) -> Result<TypePtr, ParquetError> {
        let added = ArrowSchemaConverter::new()
            .convert(&arrow_schema::Schema::new(Fields::from_iter(self.added())))?;
        let stored = self.columns.iter().map(|column| &column.stored);
        let fields = stored.chain(added.root_schema().get_fields()).cloned().collect();
        Ok(Type::group_type_builder(&self.root_name).with_fields(fields).build()?.into())
    }

    /// For each leaf of the output, where a file's values come from.
    pub fn values_in(&self, file: &FileSchema) -> Vec<Values> {
        let mut values = Vec::new();
        for (at, column) in self.columns.iter().enumerate() {
            match find(&file.columns, column.stored.name(), at).map(|at| &file.columns[at]) {
                Some(own) if own.has_categories() => {
                    values.push(Values::Categories(own.leaves.start))
                }
                Some(own) if own.kind == column.kind => {
                    values.extend(own.leaves.clone().map(Values::Stored))
                }
                _ => {
                    values.extend(column.leaves.clone().map(|_| Values::Generated(Generated::Null)))
                }
            }
        }
        let partitions = self.partitions.iter().map(|field| {
            let text =
                file.partition(field.name()).and_then(|partition| partition.value.as_deref());
            text.and_then(|text| partition_value(text, field.data_type()))
                .unwrap_or(Generated::Null)
        });
        let index = self.index.as_ref().and(file.index.as_ref());
        let index =
            index.map(|&RangeIndex { start, step, .. }| Generated::Sequence { start, step });
        values.extend(partitions.chain(index).map(Values::Generated));
        values
    }
}

/// The first type that holds all values of a key as they are spelled, as DuckDB and Spark find it.
fn partition_field(key: &str, files: &[FileSchema]) -> Field {
    let texts = || files.iter().filter_map(|file| file.partition(key)?.value.as_deref());
    let holds_all = |of: &DataType| texts().all(|text| partition_value(text, of).is_some());
    let of = [DataType::Int64, DataType::Date32, DataType::Utf8].into_iter().find(holds_all);
    Field::new(key, of.unwrap_or(DataType::Binary), true)
}

/// A partition's value in the type `of`. `None` if the type would change how the value is spelled.
fn partition_value(bytes: &[u8], of: &DataType) -> Option<Generated> {
    let text = str::from_utf8(bytes).ok();
    match of {
        DataType::Int64 => {
            let start =
                text?.parse().ok().filter(|number: &i64| number.to_string().as_bytes() == bytes)?;
            Some(Generated::Sequence { start, step: 0 })
        }
        DataType::Date32 => {
            let date =
                text?.parse().ok().filter(|date: &Date| date.to_string().as_bytes() == bytes)?;
            Some(Generated::Days(
                (date.duration_since(Date::constant(1970, 1, 1)).as_hours() / 24) as i32,
            ))
        }
        DataType::Utf8 => text.map(|text| Generated::Text(text.into())),
        _ => Some(Generated::Text(bytes.into())),
    }
}
