//! What a request for lists may ask for, whatever the data.

use std::num::NonZeroU32;

use raisweep_common::{Error, Listing, NamedModel, Plan, Ranker, Result, Scope, Timestamp};

use crate::Data;

const MOST_TOP: u32 = 10_000;

/// The model of `recommend` and `explain`, unless a request names or implies another.
pub(crate) const USUAL_MODEL: NamedModel = NamedModel::Ranker(Ranker::TREND_KNN);

/// What goes into each user's list.
#[derive(Debug, Clone, Copy)]
pub struct ListOptions {
    /// The most items in a list.
    pub top: NonZeroU32,
    /// Whether there is a list for each of the user's interests.
    pub per_category: bool,
    /// The fewest neighbours that a predicted rating in a list may rest on. `None` chooses a default
    /// that suits the plan.
    pub min_neighbours: Option<NonZeroU32>,
    /// With `--max-age`, the time from which ages count, in place of the newest row's.
    pub as_of: Option<Timestamp>,
}

impl Default for ListOptions {
    fn default() -> Self {
        Self {
            top: const { NonZeroU32::new(10).unwrap() },
            per_category: false,
            min_neighbours: None,
            as_of: None,
        }
    }
}

impl ListOptions {
    /// The default for `--min-neighbours`, unless `--k` is small. `docs/recommend.md` says why.
    pub const MIN_NEIGHBOURS: u32 = 10;

    /// Refuses a request that is wrong for any data. Returns the plan with its model settled, and
    /// the listing for one user. The model is `usual` unless the request names or implies another.
    pub(crate) fn settle(
        self,
        data: &Data,
        plan: &Plan,
        usual: NamedModel,
    ) -> Result<(Plan, Listing)> {
        let Self { top, per_category, min_neighbours, as_of } = self;
        let (is_social, has_categories) =
            (data.side.social.is_some(), data.side.categories.is_some());
        let pearsons_flag =
            [("--social", is_social), ("--min-neighbours", min_neighbours.is_some())]
                .into_iter()
                .find_map(|(flag, is_given)| is_given.then_some(flag));
        plan.check()?;
        let plan = plan.for_lists(pearsons_flag.map_or(usual, |_| NamedModel::Pearson))?;
        data.side.check()?;
        plan.check_model(plan.model_for_lists(data.side.model()))?;
        let k = plan.ranking_length().unwrap_or(u32::MAX);
        let usual = NonZeroU32::new(Self::MIN_NEIGHBOURS.min(match plan.scope {
            _ if is_social || plan.ranker().is_some() => 1,
            Scope::Raters => k,
            Scope::Global => (f64::from(k) / 2.0).sqrt().round() as u32,
        }));
        let min_neighbours = min_neighbours.or(usual).unwrap_or(NonZeroU32::MIN);
        let problem = if let Some((flag, ranker)) = pearsons_flag.zip(plan.ranker()) {
            format!("{flag} doesn't apply to {ranker}; it goes with --model pearson")
        } else if as_of.is_some() && !plan.cuts_by_age() {
            "--as-of needs --max-age".into()
        } else if plan.ks.len() > 1 {
            "give --k one value".into()
        } else if top.get() > MOST_TOP {
            format!("--top may be at most {MOST_TOP}")
        } else if per_category && !has_categories {
            "--per-category needs --categories".into()
        } else if min_neighbours.get() > k {
            format!("with --k {k}, no item can have --min-neighbours {min_neighbours}")
        } else {
            let (is_for_many, unknown_users) = (false, 0);
            return Ok((
                plan,
                Listing { top, per_category, min_neighbours, is_for_many, unknown_users, as_of },
            ));
        };
        Err(Error::Request(problem))
    }
}
