//! Plans, trials, tasks and results, to messages and back.

use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use raisweep_common::store::UserId;
use raisweep_common::{
    Assignment, Band, Goal, Listing, Plan, Result, SideData, Task, TaskResult, Timestamp, Trial,
    Window,
};

use crate::Invalid;
use crate::expected::ensure;
use crate::wire::{self, delivery};

impl From<&Plan> for wire::Plan {
    fn from(plan: &Plan) -> Self {
        Self { options: plan.clone().into() }
    }
}

impl wire::Plan {
    /// Decodes and checks the plan.
    pub fn checked(&self) -> Result<Plan, Invalid> {
        self.options.clone().try_into().map_err(|_| Invalid("plan"))
    }
}

impl From<Window> for wire::Window {
    fn from(window: Window) -> Self {
        match window {
            Window::Whole => Self::default(),
            Window::Last(count) => Self { last: Some(count.get()), ..Self::default() },
            Window::Between { start, end } => {
                Self { last: None, start: Some(start.0), end: end.map(|end| end.0) }
            }
        }
    }
}

impl wire::Window {
    /// Decodes and checks the window.
    pub fn checked(&self) -> Result<Window, Invalid> {
        Ok(match *self {
            Self { last: None, start: None, end: None } => Window::Whole,
            Self { last: Some(count), start: None, end: None } => {
                Window::Last(count.try_into().map_err(|_| Invalid("window"))?)
            }
            Self { last: None, start: Some(start), end } if end.is_none_or(|end| end > start) => {
                Window::Between { start: Timestamp(start), end: end.map(Timestamp) }
            }
            _ => return Err(Invalid("window")),
        })
    }
}

impl From<Goal> for wire::Goal {
    fn from(goal: Goal) -> Self {
        match goal {
            Goal::Test => Self::default(),
            Goal::Validate(inner) => Self { inner: Some(inner.into()), listing: None },
            Goal::Recommend(listing) => {
                let listing = wire::Listing {
                    top: listing.top.get(),
                    per_category: listing.per_category,
                    min_neighbours: listing.min_neighbours.get(),
                    is_for_many: listing.is_for_many,
                    unknown_users: listing.unknown_users,
                    as_of: listing.as_of.map(|time| time.0),
                };
                Self { inner: None, listing: Some(listing) }
            }
        }
    }
}

impl wire::Goal {
    /// Decodes and checks the goal.
    pub fn checked(&self) -> Result<Goal, Invalid> {
        let count = |count: u32| count.try_into().map_err(|_| Invalid("listing"));
        Ok(match (&self.inner, self.listing) {
            (Some(inner), _) => Goal::Validate(inner.checked()?),
            (_, Some(listing)) => Goal::Recommend(Listing {
                top: count(listing.top)?,
                per_category: listing.per_category,
                min_neighbours: count(listing.min_neighbours)?,
                is_for_many: listing.is_for_many,
                unknown_users: listing.unknown_users,
                as_of: listing.as_of.map(Timestamp),
            }),
            _ => Goal::Test,
        })
    }
}

impl wire::Trial {
    /// The message for a trial, with its shards and any file that holds its store.
    pub fn new(trial: &Trial, shards: &[Range<u32>], file: Option<&Path>) -> Result<Self> {
        let path = file.and_then(|file| file.canonicalize().ok());
        Ok(Self {
            hash: trial.store.content_hash()?.to_string(),
            path: path.map(|path| path.as_os_str().as_bytes().into()),
            goal: Some(trial.goal.into()),
            has_side_data: *trial.side_data != SideData::default(),
            window: Some(trial.window.into()),
            has_data_of_previous: false,
            plan: Some((&trial.plan).into()),
            shard_starts: shards.iter().map(|shard| shard.start).collect(),
        })
    }

    /// The trial's plan, window and goal, if they are valid.
    pub fn checked(&self) -> Result<(Plan, Window, Goal), Invalid> {
        let plan = self.plan.as_ref().ok_or(Invalid("plan"))?.checked()?;
        Ok((
            plan,
            self.window.unwrap_or_default().checked()?,
            self.goal.unwrap_or_default().checked()?,
        ))
    }

    /// The trial's shards, if each of so many `users` is in exactly one.
    pub fn shards(&self, users: u32) -> Result<Vec<Range<u32>>, Invalid> {
        let bounds = [&self.shard_starts[..], &[users]].concat();
        ensure(bounds[0] == 0 && bounds.is_sorted_by(|a, b| a < b), "shard")?;
        Ok(bounds.array_windows().map(|&[start, end]| start..end).collect())
    }
}

impl From<Band> for wire::Band {
    fn from(Band { series, span }: Band) -> Self {
        Self { series: series as u32, start: span.start.into(), end: span.end.into() }
    }
}

impl From<&Assignment> for wire::Offer {
    fn from(Assignment { tasks, is_round }: &Assignment) -> Self {
        let task = |(id, task): &(usize, Task)| wire::Task {
            id: *id as u64,
            trial: task.trial as u32,
            targets: task.targets.iter().map(|user| user.0).collect(),
            keep_outcomes: task.keep_outcomes,
            band: task.band.map(Into::into),
            is_for_fit: task.is_for_fit,
            coefficients: task.coefficients.map(Into::into),
        };
        Self { tasks: tasks.iter().map(task).collect(), is_round: *is_round }
    }
}

impl wire::Offer {
    /// The offered tasks, if there are any, and if their trial, band and users exist.
    pub fn checked(self, trials: &[Trial]) -> Result<Option<Assignment>, Invalid> {
        let is_alike = |[a, b]: &[wire::Task; 2]| {
            (a.trial, a.band, a.is_for_fit) == (b.trial, b.band, b.is_for_fit)
        };
        ensure(self.tasks.array_windows().all(is_alike), "round")?;
        let task = |task: wire::Task| Ok((task.id as usize, task.checked(trials)?));
        let tasks = self.tasks.into_iter().map(task).collect::<Result<Vec<_>, _>>()?;
        Ok((!tasks.is_empty()).then_some(Assignment { tasks, is_round: self.is_round }))
    }
}

impl wire::Task {
    fn checked(self, trials: &[Trial]) -> Result<Task, Invalid> {
        let trial = self.trial as usize;
        let possible = trials.get(trial).ok_or(Invalid("trial"))?.possible_targets();
        ensure(self.targets.iter().all(|&user| u64::from(user) < possible), "targets")?;
        let targets = self.targets.into_iter().map(UserId).collect();
        let bands = trials[trial].bands();
        let band = bands.iter().copied().find(|&band| Some(band.into()) == self.band);
        ensure(band.is_some() || bands.is_empty(), "band")?;
        let Self { keep_outcomes, is_for_fit, .. } = self;
        ensure(!is_for_fit || trials[trial].drift_series().is_some(), "fit")?;
        let coefficients =
            self.coefficients.as_ref().map(wire::Coefficients::checked).transpose()?;
        Ok(Task { trial, targets, band, keep_outcomes, is_for_fit, coefficients })
    }
}

impl From<&TaskResult> for delivery::Result {
    fn from(result: &TaskResult) -> Self {
        match result {
            TaskResult::Finished(block) => Self::Finished(block.into()),
            TaskResult::Examples(all) => {
                Self::Examples(wire::Examples { examples: all.iter().map(Into::into).collect() })
            }
            TaskResult::Band(cases) => {
                Self::Band(wire::BandCases { cases: cases.iter().map(Into::into).collect() })
            }
        }
    }
}
