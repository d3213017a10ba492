//! A shard's evidence, to messages and back.

use raisweep_common::store::UserId;
use raisweep_common::{Cut, Evidence, Grid, Neighbour, Rank, Series, Tally, Weight};

use crate::expected::{ensure, span};
use crate::wide::{narrow, wide};
use crate::{Expected, Invalid, wire};

impl From<&Evidence> for wire::Evidence {
    fn from(evidence: &Evidence) -> Self {
        let change = |&(setting, Tally { weighted, weight, neighbours }): &(u16, Tally)| {
            wire::Change { setting: setting.into(), weighted: wide(weighted), weight, neighbours }
        };
        let neighbour = |&Neighbour { rank, span, rated, deviation }: &Neighbour| wire::Neighbour {
            user: rank.user().0,
            weight: rank.weight().0,
            overlap: rank.overlap(),
            start: span.start.into(),
            end: span.end.into(),
            deviation: rated.then_some(deviation),
        };
        Self {
            item_depth: evidence.item_depth.into(),
            influencer_depth: evidence.influencer_depth.into(),
            changes: evidence.changes.iter().map(change).collect(),
            best: evidence.best.iter().map(neighbour).collect(),
        }
    }
}

impl Expected<'_> {
    /// Decodes and checks a shard's evidence, which is ordered by case and then by series.
    pub(crate) fn partial(&self, block: wire::PartialBlock) -> Result<Vec<Evidence>, Invalid> {
        let grids = &Vec::from_iter(self.trial.series.iter().map(Series::grid));
        ensure(block.evidence.len() == self.cases * grids.len(), "number of cases")?;
        let subjects = self.task.targets.iter().flat_map(|&user| {
            let cases = self.trial.split(user).ok().flatten().unwrap_or_default().hidden.items;
            cases.iter().flat_map(move |_| grids.iter().map(move |&grid| (user, grid)))
        });
        let all = block.evidence.into_iter().zip(subjects);
        all.map(|(evidence, (user, grid))| self.evidence(user, evidence, grid)).collect()
    }

    /// Checks the evidence on one case of a user.
    fn evidence(
        &self,
        user: UserId,
        evidence: wire::Evidence,
        grid: &Grid,
    ) -> Result<Evidence, Invalid> {
        let wire::Evidence { item_depth, influencer_depth, changes, best } = evidence;
        ensure(item_depth.max(influencer_depth) <= grid.size().into(), "settings")?;
        ensure(changes.is_sorted_by(|a, b| a.setting < b.setting), "settings")?;
        let (mut total, heaviest) = (Tally::default(), self.heaviest(user));
        let changes = changes.iter().map(|change| self.change(change, &mut total, heaviest, grid));
        let best = best.iter().map(|neighbour| self.neighbour(neighbour, grid));
        Ok(Evidence {
            item_depth: item_depth as u16,
            influencer_depth: influencer_depth as u16,
            changes: changes.collect::<Result<_, _>>()?,
            best: best.collect::<Result<_, _>>()?,
        })
    }

    /// The largest possible sum of the weights that the shard's candidates have for `user`.
    fn heaviest(&self, user: UserId) -> i64 {
        let candidates = &self.task.candidates;
        let units = match &self.trial.side_data.network {
            Some(network) => (network.ties.get(user.0).iter())
                .filter(|tie| candidates.contains(&tie.user.0))
                .map(|tie| i64::from(tie.count))
                .sum(),
            None => candidates.len() as i64,
        };
        units * i64::from(Weight::ONE.0)
    }

    fn largest_deviation(&self) -> u64 {
        // The drift predictor counts deviations from its biases, so they can exceed the scale's
        // width.
        (4 * self.trial.scale().levels) << Cut::DEVIATION_BITS
    }

    /// Adds `change` to `total`, and checks that some of the shard's candidates could have that
    /// total.
    fn change(
        &self,
        change: &wire::Change,
        total: &mut Tally,
        heaviest: i64,
        grid: &Grid,
    ) -> Result<(u16, Tally), Invalid> {
        let wire::Change { setting, weighted, weight, neighbours } = *change;
        let change = Tally { weighted: narrow(weighted), weight, neighbours };
        *total = Tally {
            weighted: total.weighted.saturating_add(change.weighted),
            weight: total.weight.saturating_add(weight),
            neighbours: total.neighbours.saturating_add(neighbours),
        };
        let Tally { weighted, weight, neighbours } = *total;
        ensure((0..=self.task.candidates.len() as i64).contains(&neighbours), "tally")?;
        ensure((neighbours..=heaviest).contains(&weight), "tally")?;
        let largest = weight as u128 * u128::from(self.largest_deviation());
        ensure(weighted.unsigned_abs() <= largest, "tally")?;
        Ok((span(setting, setting.saturating_add(1), grid.size())?.start, change))
    }

    fn neighbour(&self, neighbour: &wire::Neighbour, grid: &Grid) -> Result<Neighbour, Invalid> {
        let wire::Neighbour { user, weight, overlap, start, end, deviation } = *neighbour;
        let (rated, deviation) = (deviation.is_some(), deviation.unwrap_or(0));
        ensure(self.task.candidates.contains(&user), "neighbour")?;
        ensure((1..=Weight::ONE.0).contains(&weight), "weight")?;
        ensure(overlap >= self.trial.plan.min_overlap.get(), "weight")?;
        ensure(deviation.unsigned_abs() <= self.largest_deviation(), "deviation")?;
        let rank = Rank::new(Weight(weight), overlap, UserId(user));
        Ok(Neighbour { rank, span: span(start, end, grid.size())?, rated, deviation })
    }
}
