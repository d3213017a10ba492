//! What a cut's effect leaves open: how the users who lose rows fare, and whether more cases could
//! clear the cut.

use raisweep_common::Tolerance;

use crate::results::ResultTable;
use crate::row::{Effect, Row, allowed_loss};

impl ResultTable {
    /// A cut's effect on the users who lose rows, whom the others can dilute. The 95% interval
    /// decides, without Holm's correction, which would only hide harm.
    pub fn effect_on_cut_users(&self, row: &Row, tolerance: Tolerance) -> Effect {
        let judge = || {
            let change = row.comparison?.on_cut_users;
            let (least, most) = change.test?.gains(self.metric);
            let allowed =
                allowed_loss(self.metric, tolerance, change.baseline.or(self.baseline())?);
            Some(match allowed {
                _ if least > 0.0 => Effect::Better,
                Some(allowed) if -least <= allowed => Effect::Harmless,
                _ if most < 0.0 => Effect::Harmful,
                _ => Effect::Undecided,
            })
        };
        judge().unwrap_or(Effect::Undecided)
    }

    /// How many times as many cases would show a cut to be harmless or better, if its estimate held.
    /// An interval narrows with the square root of the cases. `None` if no number would do, or the
    /// cut has no interval.
    pub fn growth_to_clear(&self, row: &Row, tolerance: Tolerance) -> Option<f64> {
        let (change, full) = (row.change()?, self.full());
        let (gain, (least, _)) = (self.metric.gain(change.delta?), change.test?.gains(self.metric));
        // A cut that predicts too few cases to be harmless can still be better.
        let allowed = match row.predicts_nearly_as_many(full) {
            true => allowed_loss(self.metric, tolerance, self.baseline()?)?,
            false => 0.0,
        };
        let room = gain + allowed;
        (room > 0.0 && row.keeps_coverage(full)).then(|| ((gain - least) / room).powi(2))
    }
}
