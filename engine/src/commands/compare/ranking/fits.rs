//! The distinct fits that a trial needs of a caller's model.

use foldhash::HashMap;
use raisweep_common::{Error, Grid, Interval, Result, Series, Span, Timestamp, Treatment, Trial};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

/// One call of a model, which serves all treatments that give it the same rows and weights.
pub(super) struct Fit {
    /// The first treatment that the fit serves.
    pub treatment: Treatment,
    /// Each treatment that the fit serves: its series' place, and its number in the series.
    pub serves: Vec<(usize, u16)>,
    /// The time from which ages count, and the half-life, if the fit fades old rows.
    pub fading: Option<(Timestamp, Interval)>,
    /// A hash of the rows and weights, which tells the trial's fits apart.
    pub fingerprint: u128,
}

impl Fit {
    /// The trial's fits, of which the first has the full history.
    pub fn all(trial: &Trial) -> Result<Vec<Self>> {
        let (mut fits, mut places) = (Vec::<Self>::new(), HashMap::default());
        for (place, series) in trial.series.iter().enumerate() {
            let cuts = fingerprints(trial, series.grid())?;
            let mut inputs = Vec::from_iter(cuts.iter().map(|&fingerprint| (fingerprint, None)));
            if let Series::Fades(_) = series
                && let Some((now, half_lives)) = trial.half_lives()?
            {
                let faded = |length: Interval| (hash(u64::MAX, length.0), Some((now, length)));
                inputs.extend(half_lives.into_iter().map(faded));
            }
            for ((number, treatment), (fingerprint, fading)) in
                (0..).zip(series.treatments()).zip(inputs)
            {
                let fit = *places.entry(fingerprint).or_insert_with(|| {
                    fits.push(Self { treatment, serves: Vec::new(), fading, fingerprint });
                    fits.len() - 1
                });
                fits[fit].serves.push((place, number));
            }
        }
        Ok(fits)
    }
}

/// For each setting of a grid, the sum of a hash of each user and their number of rows. A cut keeps a
/// user's newest rows, so the numbers say which rows are kept.
fn fingerprints(trial: &Trial, grid: &Grid) -> Result<Vec<u128>> {
    let zeros = || vec![0u128; grid.size().into()];
    let add_user = |mut sums: Vec<u128>, user| {
        if let Some(split) = trial.split(user)? {
            trial.rows_kept(user, split, grid, |span: Span, rows| {
                let term = hash(user.0.into(), rows as u64);
                sums[span.range()].iter_mut().for_each(|sum| *sum = sum.wrapping_add(term));
            })?;
        }
        Ok::<_, Error>(sums)
    };
    let add = |a: Vec<u128>, b| Ok(a.into_iter().zip(b).map(|(a, b)| a.wrapping_add(b)).collect());
    trial.store.par_users().try_fold(zeros, add_user).try_reduce(zeros, add)
}

fn hash(a: u64, b: u64) -> u128 {
    xxh3_128([a, b].map(u64::to_le_bytes).as_flattened())
}
