//! The rows of a survey's answers, as they were typed.

use std::path::Path;

use raisweep_common::{Monitor, Rating, Result};

use super::rows::SideReader;
use crate::Options;
use crate::cells::{id, rating};
use crate::schema::Schema;

/// One row of a file of answers. Ids keep any apostrophe that marks them as text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Answer {
    /// The id of the participant who answered.
    pub participant: Vec<u8>,
    /// The id of the item that was scored.
    pub item: Vec<u8>,
    /// The score, or else the cell's text, which may be empty.
    pub score: Result<Rating, Vec<u8>>,
    /// The cell that names the answer's survey. It is empty if the file has no such column.
    pub survey: Vec<u8>,
}

/// Reads a file with the columns `participant`, `item` and `score`, and perhaps `survey`.
pub fn read_answers(path: &Path, monitor: &Monitor) -> Result<Vec<Answer>> {
    let mut answers = Vec::new();
    let mut rows = SideReader::new(path, Schema::Answers.into(), &Options::default(), monitor);
    rows.each(|_, [participant, item, score, survey, ..]| {
        let (participant, item) = (id(participant)?.into(), id(item)?.into());
        answers.push(Answer {
            participant,
            item,
            score: rating(score).ok_or_else(|| score.into()),
            survey: survey.into(),
        });
        Some(())
    })?;
    Ok(answers)
}
