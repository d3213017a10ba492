//! Checks answers against the key, and reports each answer that can't be used as it is.

use std::collections::BTreeMap;

use raisweep_common::Rating;
use raisweep_formats::Answer;
use serde::Serialize;

use super::lookup::Lookup;
use super::{Key, SurveyId, TOP_SCORE, some_of};
use crate::number::grouped;
use crate::text::{printable, shortened};

/// The most characters of an id or cell in a message. A longer one is shortened in the middle.
const LONGEST_NAME: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    UnknownParticipant,
    UnknownItem,
    OutOfRange,
    Conflicting,
    Repeated,
    Missing,
}

impl Fault {
    fn heading(self) -> &'static str {
        match self {
            Self::UnknownParticipant => "Answers from somebody who isn't in the survey, ignored",
            Self::UnknownItem => "Answers on an item that isn't in the participant's list, ignored",
            Self::OutOfRange => "Answers out of the range 0 to 10, or not numbers, ignored",
            Self::Conflicting => "Answers repeated with different scores, ignored",
            Self::Repeated => "Answers repeated with the same score, counted once",
            Self::Missing => "Missing answers",
        }
    }
}

/// An answer that is at fault.
#[derive(Debug, Clone, Serialize)]
pub struct Problem {
    problem: Fault,
    participant: String,
    item: String,
    /// The cells, each with its file's name.
    answers: Vec<Cell>,
}

#[derive(Debug, Clone, Serialize)]
struct Cell {
    file: String,
    score: String,
    #[serde(skip)]
    valid: Option<Rating>,
}

impl Cell {
    /// The score cell of `answer`, or `None` if that is empty.
    fn of(file: &str, answer: &Answer) -> Option<Self> {
        let (score, valid) = match &answer.score {
            Err(text) if text.trim_ascii().is_empty() => return None,
            Err(text) => (String::from_utf8_lossy(text).into(), None),
            Ok(score) => {
                let is_in_range = (0.0..=TOP_SCORE.into()).contains(&score.value());
                (score.value().to_string(), is_in_range.then_some(*score))
            }
        };
        Some(Self { file: file.into(), score, valid })
    }
}

impl Problem {
    fn in_words(&self) -> String {
        let name = |text: &str| shortened(&printable(text), LONGEST_NAME);
        let cell = |cell: &Cell| format!("{} in {}", name(&cell.score), name(&cell.file));
        let cells = match Vec::from_iter(self.answers.iter().map(cell)) {
            cells if cells.is_empty() => String::new(),
            cells => format!(" ({})", some_of(&cells)),
        };
        format!("{} on {}{cells}", name(&self.participant), name(&self.item))
    }
}

/// A paragraph for each kind of fault.
pub fn in_words(problems: &[Problem]) -> impl Iterator<Item = String> {
    problems.chunk_by(|a, b| a.problem == b.problem).map(|same| {
        let (fault, count) = (same[0].problem, grouped(same.len() as u64));
        let cause = match fault {
            Fault::UnknownParticipant | Fault::UnknownItem => {
                " They may belong to another survey, or a spreadsheet may have turned an id into a \
                 date or a rounded number; if so, import the id columns as text."
            }
            _ => "",
        };
        let cases = some_of(&Vec::from_iter(same.iter().map(Problem::in_words)));
        format!("{} ({count}): {cases}.{cause}", fault.heading())
    })
}

/// Refuses the files in which an answer names another survey than the key's. Two surveys of the
/// same people share many items, so such answers would otherwise count.
pub fn check_survey(key: &Key, files: &[(String, Vec<Answer>)]) -> Result<(), String> {
    let foreign = Vec::from_iter(files.iter().filter_map(|(file, answers)| {
        let mut ids = answers.iter().filter_map(|answer| SurveyId::parse(&answer.survey));
        let other = ids.find(|&id| Some(id) != key.id)?;
        Some(format!("{} ({other})", printable(file)))
    }));
    if foreign.is_empty() {
        return Ok(());
    }
    let own = key.id.map_or("has no id".into(), |id| format!("is {id}"));
    Err(format!(
        "this survey {own}, but there are answers to another in {}. Leave those out, or analyse \
         them with their own key",
        some_of(&foreign)
    ))
}

/// The scores that can be used, and the problems of the other answers.
pub struct CheckedAnswers {
    /// For each of the key's participants who answered at all, the score of each of their items.
    pub scores: Vec<Option<Vec<Option<Rating>>>>,
    /// The faulty answers, ordered by kind of fault.
    pub problems: Vec<Problem>,
}

impl CheckedAnswers {
    /// Checks the answers in `files`, which holds each file's name and answers.
    pub fn new(key: &Key, files: &[(String, Vec<Answer>)]) -> Self {
        let mut checked = Self { scores: Vec::new(), problems: Vec::new() };
        let mut cells = checked.group_cells(key, files);
        for (place, participant) in key.participants.iter().enumerate() {
            let scores = cells.remove(&place).map(|cells| {
                let items = participant.items.iter().zip(cells);
                items
                    .map(|(item, cells)| checked.resolve_score(&participant.id, &item.id, cells))
                    .collect()
            });
            checked.scores.push(scores);
        }
        checked.problems.sort_by_key(|problem| problem.problem);
        checked
    }

    /// Groups the cells that aren't empty by the indices of their participant and their item.
    fn group_cells(
        &mut self,
        key: &Key,
        files: &[(String, Vec<Answer>)],
    ) -> BTreeMap<usize, Vec<Vec<Cell>>> {
        let participants = Lookup::new(key.participants.iter().map(|one| &*one.id));
        let lists = key.participants.iter().map(|one| one.items.iter().map(|item| &*item.id));
        let lists = Vec::from_iter(lists.map(Lookup::new));
        let mut cells = BTreeMap::new();
        for (file, answers) in files {
            for answer in answers {
                let Some(cell) = Cell::of(file, answer) else { continue };
                let [who, what] =
                    [&answer.participant, &answer.item].map(|id| String::from_utf8_lossy(id));
                match participants.find(&who).map(|place| (place, lists[place].find(&what))) {
                    None => self.add_problem(Fault::UnknownParticipant, &who, &what, vec![cell]),
                    Some((_, None)) => {
                        self.add_problem(Fault::UnknownItem, &who, &what, vec![cell])
                    }
                    Some((place, Some(item))) => {
                        let empty = || vec![Vec::new(); key.participants[place].items.len()];
                        cells.entry(place).or_insert_with(empty)[item].push(cell);
                    }
                }
            }
        }
        cells
    }

    /// Resolves one participant's cells for one item to a score. Scores that differ give none,
    /// since nothing says which was meant.
    fn resolve_score(&mut self, participant: &str, item: &str, cells: Vec<Cell>) -> Option<Rating> {
        let (valid, invalid): (Vec<_>, Vec<_>) =
            cells.into_iter().partition(|cell| cell.valid.is_some());
        let first = valid.first().and_then(|cell| cell.valid);
        let score = first.filter(|_| valid.iter().all(|cell| cell.valid == first));
        match valid.len() {
            0 if invalid.is_empty() => self.add_problem(Fault::Missing, participant, item, valid),
            0 | 1 => {}
            _ if score.is_some() => self.add_problem(Fault::Repeated, participant, item, valid),
            _ => self.add_problem(Fault::Conflicting, participant, item, valid),
        }
        if !invalid.is_empty() {
            self.add_problem(Fault::OutOfRange, participant, item, invalid);
        }
        score
    }

    fn add_problem(&mut self, problem: Fault, participant: &str, item: &str, answers: Vec<Cell>) {
        let (participant, item) = (participant.into(), item.into());
        self.problems.push(Problem { problem, participant, item, answers });
    }
}
