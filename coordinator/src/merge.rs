//! Collects task results, in any order and from any thread, into the scores of the whole sweep.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Mutex;

use raisweep_common::{Band, Error, FinishedBlock, RankedCase, Result, Scores, Task, TaskResult};
use raisweep_proto::Expected;

use crate::checkpoint::{BlockKey, Unusable};
use crate::drift_fit::DriftFit;
use crate::{Checkpoint, Scheduled, Work};

/// Identifies a block by its trial's place and its number within the trial.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct BlockId {
    pub trial: usize,
    pub number: usize,
}

/// What one result covers: some consecutive targets of a trial, in one band.
#[derive(Debug, Clone)]
pub(crate) struct Portion {
    pub trial: usize,
    /// The number of the targets' block. `None` if they are from the drift predictor's sample.
    pub block: Option<usize>,
    /// The targets' places in the trial's schedule, or in that sample.
    pub places: Range<usize>,
    pub band: Option<Band>,
}

/// The results for a block's targets at some places.
type FinishedPortion = (Range<usize>, FinishedBlock);

/// Each trial's scores so far, and the blocks that still lack some portions.
pub(crate) struct Merge {
    pub work: Work,
    /// The checkpoint's keys, by trial and block. Empty without a checkpoint, which spares hashing
    /// the data.
    keys: Vec<Vec<BlockKey>>,
    /// The key of each trial's drift coefficients.
    fit_keys: Vec<BlockKey>,
    /// The fit of each trial that has blocks left to do with the drift predictor.
    pub fits: BTreeMap<usize, DriftFit>,
    /// The finished portions of blocks that wait to go into the checkpoint.
    portions: Mutex<HashMap<BlockId, Vec<FinishedPortion>>>,
    /// The number of each open block's bands so far, and its cases' runs in them.
    bands: Mutex<HashMap<BlockId, (usize, Vec<RankedCase>)>>,
    scores: Vec<Mutex<Scores>>,
}

impl Merge {
    pub fn new(work: Work) -> Result<Self> {
        let keys = |Scheduled { trial, schedule, .. }: &Scheduled| {
            let key = BlockKey::maker(trial)?;
            let of_block = |block| key(&schedule.targets(schedule.places(block)));
            Ok(((0..schedule.blocks()).map(of_block).collect(), key(&[]).with(0)))
        };
        let (keys, fit_keys) = match work.checkpoint {
            Some(_) => work.trials.iter().map(keys).collect::<Result<_>>()?,
            None => Default::default(),
        };
        let scores = work.trials.iter().map(|of| Scores::before_blocks(&of.trial).map(Mutex::new));
        let scores = scores.collect::<Result<_>>()?;
        let (fits, portions, bands) = Default::default();
        Ok(Self { work, keys, fit_keys, fits, portions, bands, scores })
    }

    /// Starts the fit of a trial's drift predictor, if it has one.
    pub fn start_fit(&mut self, place: usize) -> Result<()> {
        let trial = &self.work.trials[place].trial;
        if trial.drift_series().is_some() {
            self.fits.insert(place, DriftFit::new(trial, self.place_of_fit(place))?);
        }
        Ok(())
    }

    fn place_of_fit(&self, trial: usize) -> Option<(&Checkpoint, BlockKey)> {
        self.work.checkpoint.as_ref().map(|checkpoint| (checkpoint, self.fit_keys[trial]))
    }

    pub fn blocks(&self) -> impl Iterator<Item = BlockId> {
        let of_one = |(trial, of): (usize, &Scheduled)| {
            (0..of.schedule.blocks()).map(move |number| BlockId { trial, number })
        };
        self.work.trials.iter().enumerate().flat_map(of_one)
    }

    /// All targets of a block.
    pub fn whole(&self, block: BlockId) -> Portion {
        let places = self.work.trials[block.trial].schedule.places(block.number);
        Portion { trial: block.trial, block: Some(block.number), places, band: None }
    }

    pub fn task(&self, &Portion { trial, block, ref places, band }: &Portion) -> Task {
        let (Scheduled { schedule, keep_outcomes, .. }, fit) =
            (&self.work.trials[trial], self.fits.get(&trial));
        let targets = match block {
            Some(_) => schedule.targets(places.clone()),
            None => self.fits[&trial].sample[places.clone()].into(),
        };
        let (is_for_fit, coefficients) = (block.is_none(), fit.and_then(DriftFit::coefficients));
        Task { trial, targets, band, keep_outcomes: *keep_outcomes, is_for_fit, coefficients }
    }

    /// What the result of `task`, which is that of `portion`, must fit.
    pub fn expected<'a>(&'a self, portion: &Portion, task: &'a Task) -> Expected<'a> {
        let Scheduled { trial, schedule, .. } = &self.work.trials[portion.trial];
        let cases = portion.block.map_or(0, |_| schedule.cases(portion.places.clone()));
        Expected { trial, task, cases }
    }

    /// Adds a block's scores from the checkpoint, or says why the block must be computed.
    pub fn resume(&self, block: BlockId) -> Result<(), Unusable> {
        self.load(block).map(|finished| self.add_scores(block, &finished))
    }

    fn load(&self, block: BlockId) -> Result<FinishedBlock, Unusable> {
        let checkpoint = self.work.checkpoint.as_ref().ok_or(Unusable::Missing)?;
        let whole = self.whole(block);
        checkpoint.load(self.key(block), self.expected(&whole, &self.task(&whole)))
    }

    fn key(&self, block: BlockId) -> BlockKey {
        self.keys[block.trial][block.number]
    }

    /// Merges a result, and saves the block once it is finished. The caller must pass only one
    /// result for each task.
    pub fn accept(&self, portion: Portion, result: TaskResult) -> Result<()> {
        let Scheduled { trial, keep_outcomes, .. } = &self.work.trials[portion.trial];
        let block = BlockId { trial: portion.trial, number: portion.block.unwrap_or_default() };
        let finished = match result {
            TaskResult::Examples(examples) => {
                let saving = self.place_of_fit(portion.trial);
                return self.fits[&portion.trial].add(portion.places, examples, saving);
            }
            TaskResult::Finished(finished) => finished,
            TaskResult::Band(cases) => match self.add_band(block, cases) {
                Some(cases) => FinishedBlock::of_ranked(trial, cases, *keep_outcomes)?,
                None => return Ok(()),
            },
        };
        self.add_scores(block, &finished);
        if let Some(checkpoint) = &self.work.checkpoint
            && let Some(whole) = self.add_portion(block, portion.places, finished)
        {
            checkpoint.save(self.key(block), &whole)?;
        }
        Ok(())
    }

    fn add_scores(&self, block: BlockId, finished: &FinishedBlock) {
        self.scores[block.trial].lock().expect("no merge panics").merge(&finished.scores);
    }

    /// Adds one band of a block. Returns the cases with all their runs once every band has come.
    fn add_band(&self, block: BlockId, mut cases: Vec<RankedCase>) -> Option<Vec<RankedCase>> {
        let mut open = self.bands.lock().expect("no merge panics");
        let (count, earlier) = open.remove(&block).unwrap_or_default();
        for (case, earlier) in cases.iter_mut().zip(earlier) {
            case.runs.iter_mut().zip(earlier.runs).for_each(|(runs, more)| runs.extend(more));
        }
        if count + 1 == self.work.trials[block.trial].trial.bands().len() {
            return Some(cases);
        }
        open.insert(block, (count + 1, cases));
        None
    }

    /// Adds the results of some of a block's targets. Returns the block once all have come.
    fn add_portion(
        &self,
        block: BlockId,
        places: Range<usize>,
        finished: FinishedBlock,
    ) -> Option<FinishedBlock> {
        let mut open = self.portions.lock().expect("no merge panics");
        let portions = open.entry(block).or_default();
        portions.push((places, finished));
        if portions.iter().map(|portion| portion.0.len()).sum::<usize>()
            < self.whole(block).places.len()
        {
            return None;
        }
        let mut portions = open.remove(&block)?;
        drop(open);
        portions.sort_unstable_by_key(|portion| portion.0.start);
        portions.into_iter().map(|portion| portion.1).reduce(|mut whole, later| {
            whole.append(later);
            whole
        })
    }

    pub fn scores(&self) -> impl Iterator<Item = Scores> {
        self.scores.iter().map(|scores| scores.lock().expect("no merge panics").clone())
    }

    pub fn finished(&self, block: BlockId) -> Result<FinishedBlock> {
        self.load(block).map_err(|_| checkpoint_changed())
    }

    pub fn tidy(&self) {
        if let Some(checkpoint) = &self.work.checkpoint {
            checkpoint.keep_only(self.keys.iter().flatten().chain(&self.fit_keys).copied());
        }
    }
}

pub(crate) fn checkpoint_changed() -> Error {
    Error::Cluster("the checkpoint changed during the sweep; run the same command again".into())
}
