//! A side file's rows, and its ids among those of the ratings.

use std::path::Path;

use foldhash::HashSet;
use raisweep_common::decimal::grouped;
use raisweep_common::store::{ItemId, Store, UserId};
use raisweep_common::{Error, Monitor, Progress, Result, Stage, listed, quoted};
use xxhash_rust::xxh3::xxh3_64;

use super::id_index::IdIndex;
use crate::decode::Decoder;
use crate::read::with_remedy;
use crate::roles::ColumnChoice;
use crate::schema::{Role, SLOTS, Schema};
use crate::{Input, Options};

/// Reads a side file, on one thread and in order.
pub struct SideReader<'a> {
    pub path: &'a Path,
    options: Options,
    monitor: &'a Monitor,
    /// The file's layout, in words, once it is read.
    layout: String,
    /// The file's columns that have no role, if one of them could be a missing time or count.
    others: Vec<String>,
}

impl<'a> SideReader<'a> {
    /// Of the `ratings`' options, a side file takes `--skip-bad-rows`, and at need the times'
    /// format and `--quote double`.
    pub fn new(
        path: &'a Path,
        columns: ColumnChoice,
        ratings: &Options,
        monitor: &'a Monitor,
    ) -> Self {
        let mut options = ratings.clone();
        options.columns = columns;
        options.conditions.clear();
        Self { path, options, monitor, layout: String::new(), others: Vec::new() }
    }

    /// Hands each row's cells to `take`, which gives `None` for a bad one.
    pub fn each(
        &mut self,
        mut take: impl FnMut(&Decoder, [&[u8]; SLOTS]) -> Option<()>,
    ) -> Result<()> {
        let Self { path, options, monitor, layout, others } = self;
        let input = Input::open(&[*path], false)?;
        if input.store()?.is_some() {
            return Err(
                self.fault("this is a store of ratings; give a text or Parquet file".into())
            );
        }
        let is_picked = |name: &Path| {
            name != *path
                && ["ratings", "u"].iter().any(|stem| name.file_stem() == Some(stem.as_ref()))
        };
        if !options.columns.is_for_pairs
            && input.members.iter().any(|member| is_picked(&member.name))
        {
            return Err(self.fault(
                "it holds ratings; name the file in it that you mean, such as movies.csv".into(),
            ));
        }
        input.tell_of_unread_files(monitor);
        let (mut rows, mut skipped, mut first_skipped) = (0u64, 0u64, None);
        monitor.tell(Progress::Begin(Stage::Reading(path), input.bytes()));
        for member in &input.members {
            Decoder::open(member, options, false, monitor, |table, decoder| {
                layout.clone_from(&decoder.layout.description);
                let lacks = |role| {
                    options.columns.schema.slot(role).is_some()
                        && decoder.layout.column_of(role).is_none()
                };
                if options.columns.is_empty() && (lacks(Role::Time) || lacks(Role::Count)) {
                    *others = decoder.layout.other_names();
                }
                table.each_chunk(monitor, |chunk| {
                    chunk.records(&decoder.layout, |record| {
                        match record.cells.as_ref().ok().and_then(|&cells| take(decoder, cells)) {
                            Some(()) => rows += 1,
                            None if record.is_fatal() => return Err(decoder.fault(chunk, &record)),
                            None if options.skip_bad_rows => {
                                skipped += record.lines();
                                first_skipped.get_or_insert_with(|| decoder.fault(chunk, &record));
                            }
                            // `--skip-bad-rows` is not offered for a survey, where every answer
                            // counts.
                            None if options.columns.schema == Schema::Answers => {
                                return Err(decoder.fault(chunk, &record));
                            }
                            None => return Err(with_remedy(decoder.fault(chunk, &record))),
                        }
                        Ok(())
                    })
                })
            })?;
        }
        monitor.tell(Progress::End);
        if let Some(first) = first_skipped {
            monitor.warn(format!("Skipped {skipped} of the lines as bad, starting with {first}"));
        }
        // A prune may drop nothing, so a file of pairs may be empty.
        if rows == 0 && !options.columns.is_for_pairs {
            Err(self.fault("the file has no rows".into()))
        } else {
            Ok(())
        }
    }

    pub fn fault(&self, problem: String) -> Error {
        Error::data(self.path)(problem)
    }

    pub fn warn_of_others(&self) {
        if !self.others.is_empty() {
            self.monitor.warn(format!(
                "{}: {} is not used. If it is a time or a count, name it with --social-columns time=NAME or count=NAME",
                self.path.display(),
                listed(&self.others)
            ));
        }
    }

    /// Tells the user how the file was read, and what was found in it.
    pub fn note(&self, found: &str) {
        self.monitor.note(format!("Read {}, {}: {found}", self.path.display(), self.layout));
    }
}

/// The users or items of the ratings, by their ids, and a count of the ids that were looked up.
pub struct KnownIds<'s> {
    noun: &'static str,
    places: IdIndex<'s>,
    /// For each id of the ratings, whether the side file has it.
    pub is_met: Vec<bool>,
    /// The hashes of the side file's ids that the ratings lack.
    unknown_ids: HashSet<u64>,
    /// An id of the ratings, and one that they lack, for a message.
    examples: (&'s [u8], Vec<u8>),
}

impl<'s> KnownIds<'s> {
    pub fn of_users(store: &'s Store) -> Result<Self> {
        Self::new("user", store.summary().users, |place| store.user_name(UserId(place)))
    }

    pub fn of_items(store: &'s Store) -> Result<Self> {
        Self::new("item", store.summary().items, |place| store.item_name(ItemId(place)))
    }

    fn new(noun: &'static str, count: u64, name: impl Fn(u32) -> Result<&'s [u8]>) -> Result<Self> {
        let mut places = IdIndex::default();
        for place in 0..count as u32 {
            places.insert(name(place)?, place);
        }
        Ok(Self {
            noun,
            places,
            is_met: vec![false; count as usize],
            unknown_ids: HashSet::default(),
            examples: (name(0)?, Vec::new()),
        })
    }

    #[inline]
    pub fn find(&mut self, id: &[u8]) -> Option<u32> {
        let place = self.places.get(id);
        match place {
            Some(place) => self.is_met[place as usize] = true,
            None if self.unknown_ids.insert(xxh3_64(id)) => id.clone_into(&mut self.examples.1),
            None => {}
        }
        place
    }

    /// Whether a cell lists several ids of the ratings.
    pub fn is_list(&self, cell: &[u8]) -> bool {
        cell.split(|byte| b",;| ".contains(byte))
            .filter(|&part| self.places.get(part).is_some())
            .count()
            > 1
    }

    /// Says in words how many of a file's ids are in the ratings. Fails if none is.
    pub fn matches(&self, rows: &SideReader) -> Result<String> {
        match self.is_met.iter().filter(|&&is_met| is_met).count() {
            0 => Err(self.mismatch(rows, self.noun)),
            met => {
                let counts = [met, met + self.unknown_ids.len(), self.is_met.len()];
                let [met, theirs, ours] = counts.map(|count| grouped(count as u64));
                Ok(format!(
                    "{met} of its {theirs} {}s are among the {ours} in the ratings",
                    self.noun
                ))
            }
        }
    }

    /// The error for a file none of whose ids in this `role` is in the ratings.
    pub fn mismatch(&self, rows: &SideReader, role: &str) -> Error {
        let examples = match &self.examples {
            (_, theirs) if theirs.is_empty() => String::new(),
            (ours, theirs) => format!(
                ". Ids are compared as text; it has such as {}, and the ratings such as {}",
                quoted(theirs),
                quoted(ours)
            ),
        };
        rows.fault(format!("none of its {role}s is in the ratings{examples}"))
    }
}
