//! What a request for lists may ask for, whatever the data.

use std::num::NonZeroU32;

use raisweep_common::{Error, Listing, Plan, Result, Scope, Setting};

use crate::Data;

const MOST_TOP: u32 = 10_000;

/// What goes into each user's list.
#[derive(Debug, Clone, Copy)]
pub struct ListOptions {
    /// The most items in a list.
    pub top: NonZeroU32,
    /// Whether there is a list for each of the user's interests.
    pub per_category: bool,
    /// The fewest neighbours that a listed item's prediction may rest on. `None` chooses a default
    /// that suits the plan.
    pub min_neighbours: Option<NonZeroU32>,
}

impl Default for ListOptions {
    fn default() -> Self {
        Self {
            top: const { NonZeroU32::new(10).unwrap() },
            per_category: false,
            min_neighbours: None,
        }
    }
}

impl ListOptions {
    /// The default for `--min-neighbours`, unless `--k` is small. `docs/recommend.md` says why.
    pub const MIN_NEIGHBOURS: u32 = 10;

    /// Refuses a request that is wrong for any data, and returns the listing for one user.
    pub(crate) fn check(self, data: &Data, plan: &Plan) -> Result<Listing> {
        let Self { top, per_category, min_neighbours } = self;
        let (is_social, has_categories) =
            (data.side.social.is_some(), data.side.categories.is_some());
        plan.check()?;
        data.side.check()?;
        plan.check_model(plan.model_for_lists(data.side.model()))?;
        let k = plan.ranking_length().unwrap_or(u32::MAX);
        let usual = NonZeroU32::new(Self::MIN_NEIGHBOURS.min(match plan.scope {
            _ if is_social => 1,
            Scope::Raters => k,
            Scope::Global => (f64::from(k) / 2.0).sqrt().round() as u32,
        }));
        let min_neighbours = min_neighbours.or(usual).unwrap_or(NonZeroU32::MIN);
        let problem = if plan.ks.len() > 1 {
            "give --k one value".into()
        } else if top.get() > MOST_TOP {
            format!("--top may be at most {MOST_TOP}")
        } else if per_category && !has_categories {
            "--per-category needs --categories".into()
        } else if min_neighbours.get() > k {
            format!("with --k {k}, no item can have --min-neighbours {min_neighbours}")
        } else {
            return Ok(Listing { top, per_category, min_neighbours, is_for_many: false });
        };
        Err(Error::Request(problem))
    }
}

/// The one setting of a plan for lists. Without a cut, the setting is `full`.
pub(crate) fn setting(plan: &Plan) -> Result<Setting> {
    match &plan.cuts[..] {
        [] if plan.keep_at_least > 0 => Err(Error::Request("--keep-at-least needs a cut".into())),
        [] => Ok(Setting::Full),
        [grid] if grid.size() <= 2 => Ok(grid.settings().last().unwrap_or(Setting::Full)),
        _ => Err(Error::Request("give one cut with one value, as in --rai 60d, or none".into())),
    }
}
