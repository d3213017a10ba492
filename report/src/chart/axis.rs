//! Where values go along an axis, and which of them get a tick.

use raisweep_common::{GAP_BINS, HalfLife, Interval, Kind, Setting, Treatment};

use crate::number::nine_digits;

/// Ticks for lengths of time. Where there is no room for all, those listed first are preferred.
const TIMES: &str = "1d 1y 1h 1min 1s 30d 7d 10y 100y 90d 3d 6h 10min 10s 3y 180d 14d 60d 2y 2d \
                     12h 3h 30min 3min 5d 10d 20d 45d 5y";
/// The least distance between ticks, as a share of the axis.
const TICK_ROOM: f64 = 0.125;
/// The empty share of the axis beyond the outermost settings.
const MARGIN: f64 = 0.04;
/// The place of half-lives on the axis of the data kept, and the width that they may fill.
const FADED: (f64, f64) = (1.2, 0.16);

/// How an axis's numbers are written.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Plain,
    Signed,
    /// A share, on an axis from 0% to 100%.
    Whole,
    /// A share, on an axis that includes zero.
    Percent,
    /// As `Percent`, with a sign.
    SignedPercent,
}

#[derive(Clone)]
pub struct Axis {
    pub(super) label: &'static str,
    pub(super) ticks: Vec<(f64, String)>,
    low: f64,
    high: f64,
    /// On a log axis: the value that stands in for zero.
    floor: Option<f64>,
}

/// The lowest and the highest of `values`, or two zeros if there are none.
pub(super) fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let both = values.filter(|value| value.is_finite()).map(|value| (value, value));
    both.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
}

impl Axis {
    /// A linear axis that covers `low..=high`, and starts and ends at round numbers.
    pub(super) fn linear(low: f64, high: f64, unit: Unit) -> Self {
        Self::in_steps(low, high, unit, 5.0)
    }

    /// A linear axis on which `low..=high` takes at most `most_steps` round steps.
    fn in_steps(low: f64, high: f64, unit: Unit, most_steps: f64) -> Self {
        let (low, high) = match unit {
            Unit::Whole => (0.0, 1.0),
            Unit::Percent | Unit::SignedPercent if low == 0.0 && high == 0.0 => (0.0, 0.01),
            Unit::Percent | Unit::SignedPercent => (low.min(0.0), high.max(0.0)),
            _ if high - low < 1e-9 => (low - 0.01, high + 0.01),
            _ => (low, high),
        };
        let least = (high - low) / most_steps;
        let power = 10f64.powf(least.log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|digit| digit * power);
        let step = steps.into_iter().find(|&step| step >= 0.999 * least).unwrap_or(10.0 * power);
        let (first, last) = ((low / step + 1e-9).floor(), (high / step - 1e-9).ceil());
        let places = ((-step.log10() - 0.01).ceil() as usize).min(12);
        let percent_places = places.saturating_sub(2);
        let tick = |count: u8| {
            let value = (first + f64::from(count)) * step + 0.0;
            let label = match unit {
                Unit::Whole | Unit::Percent => format!("{:.percent_places$}%", 100.0 * value),
                Unit::Signed | Unit::SignedPercent if value == 0.0 => "0".into(),
                Unit::SignedPercent => format!("{:+.percent_places$}%", 100.0 * value),
                Unit::Signed => format!("{value:+.places$}"),
                Unit::Plain => format!("{value:.places$}"),
            };
            (value, label)
        };
        let ticks = (0..=(last - first) as u8).map(tick).collect();
        Self { label: "", ticks, low: first * step, high: last * step, floor: None }
    }

    /// A linear axis that covers little more than `low..=high`. An axis of shares stays as it is.
    pub(super) fn tight(low: f64, high: f64, unit: Unit) -> Self {
        let margin = 0.06 * (high - low);
        if margin < 1e-9 || matches!(unit, Unit::Whole | Unit::Percent) {
            return Self::linear(low, high, unit);
        }
        let (low, high) = (low - margin, high + margin);
        let mut axis = Self::in_steps(low, high, unit, 8.5);
        axis.ticks.retain(|(tick, _)| (low..=high).contains(tick));
        Self { low, high, ..axis }
    }

    /// An axis for the [numbers](Setting::number) of some settings of one kind.
    pub fn of_settings(kind: Kind, settings: impl Iterator<Item = Setting>) -> Self {
        let label = match kind {
            Kind::Rai | Kind::Control => "rating abstention interval (log scale)",
            Kind::Last => "newest items kept (log scale)",
            Kind::Window => "window (log scale)",
            Kind::Age => "greatest age (log scale)",
            Kind::Factor => "multiple of the usual gap (log scale)",
            Kind::Share => {
                return Self { label: "newest share kept", ..Self::linear(0.0, 1.0, Unit::Whole) };
            }
        };
        let settings = Vec::from_iter(settings);
        let numbers = settings.iter().filter_map(|setting| setting.number());
        let smallest = range(numbers.clone().filter(|&number| number > 0.0)).0;
        let (low, high) = range(numbers);
        // Zero sits a little apart from the rest.
        let apart = (high / smallest).powf(0.2).max(2.0);
        let floor = if low > 0.0 { low } else { (smallest / apart).max(1e-9) };
        let (start, end) = (floor.ln(), high.max(floor).ln());
        let margin = if end > start { MARGIN * (end - start) } else { 1.0 };
        let mut axis = Self {
            label,
            ticks: Vec::new(),
            low: start - margin,
            high: end + margin,
            floor: Some(floor),
        };

        let own = |setting: &Setting| match *setting {
            Setting::Cut(kind, value) => Some((kind.number(value), kind.spell(value))),
            _ => None,
        };
        let ends = [settings.first(), settings.last()].into_iter().flatten().filter_map(own);
        axis.add_ticks(ends.clone().filter(|&(value, _)| value == 0.0));
        axis.add_ticks(
            round_values(kind).into_iter().filter(|&(value, _)| (smallest..=high).contains(&value)),
        );
        if axis.ticks.len() < 2 {
            axis.add_ticks(ends);
        }
        axis
    }

    /// An axis for some half-lives, which are all times or all percentages.
    pub fn of_half_lives(settings: impl Iterator<Item = Treatment>) -> Self {
        // Percentages are held as factors are, in millionths.
        let as_cut = |setting| match setting {
            Treatment::Fade(HalfLife::Time(length)) => Some(Setting::Cut(Kind::Window, length)),
            Treatment::Fade(HalfLife::Percent(share)) => Some(Setting::Cut(Kind::Factor, share)),
            _ => None,
        };
        let cuts = Vec::from_iter(settings.filter_map(as_cut));
        let kind = cuts.first().and_then(|cut| cut.kind()).unwrap_or(Kind::Window);
        let mut axis = Self::of_settings(kind, cuts.into_iter());
        if !kind.is_timed() {
            axis.ticks.iter_mut().for_each(|(_, label)| label.push('%'));
        }
        Self { label: "half-life (log scale)", ..axis }
    }

    /// An axis for the share of the training data that is kept, and after it, if it
    /// `has_half_lives`, their [places](Self::faded_place).
    pub fn of_data_kept(has_half_lives: bool) -> Self {
        let mut axis =
            Self { label: "share of the data kept", ..Self::linear(0.0, 1.0, Unit::Whole) };
        if has_half_lives {
            axis.ticks.push((FADED.0, "faded".into()));
            axis.high = FADED.0 + FADED.1 / 2.0;
        }
        axis
    }

    /// The place of the `at`th of `count` half-lives on the axis of the data kept.
    pub fn faded_place(at: usize, count: usize) -> f64 {
        FADED.0 + FADED.1 * ((at as f64 + 0.5) / count.max(1) as f64 - 0.5)
    }

    /// An axis with a place for each of the [`GAP_BINS`], at its index.
    pub fn of_gaps(label: &'static str) -> Self {
        let names: [_; GAP_BINS.len()] =
            ["0", "1min", "1h", "1d", "7d", "30d", "90d", "1y", "more"];
        Self::of_names(label, names.map(String::from))
    }

    /// An axis for named things that stand side by side, at 0, 1, 2 and so on.
    pub fn of_names(label: &'static str, names: impl IntoIterator<Item = String>) -> Self {
        let ticks = Vec::from_iter((0..).map(f64::from).zip(names));
        Self { label, low: -0.5, high: ticks.len() as f64 - 0.5, ticks, floor: None }
    }

    /// Returns the axis with at most `most` of its ticks, evenly spaced.
    pub fn thinned_to(self, most: usize) -> Self {
        let step = self.ticks.len().div_ceil(most).max(1);
        Self { ticks: self.ticks.into_iter().step_by(step).collect(), ..self }
    }

    /// Whether `value` lies on a linear axis.
    pub(super) fn covers(&self, value: f64) -> bool {
        let rounding = 1e-6 * (self.high - self.low);
        (self.low - rounding..=self.high + rounding).contains(&value)
    }

    /// Adds each of the candidate ticks that is far enough from the ticks so far.
    fn add_ticks(&mut self, candidates: impl Iterator<Item = (f64, String)>) {
        for (value, label) in candidates {
            let place = self.place(value);
            let is_clear = |(other, _): &(f64, _)| (self.place(*other) - place).abs() >= TICK_ROOM;
            if self.ticks.iter().all(is_clear) {
                self.ticks.push((value, label));
            }
        }
    }

    /// The position of `value` on the axis, from 0 to 1. A value beyond an end is placed at that
    /// end.
    pub(super) fn place(&self, value: f64) -> f64 {
        let value = self.floor.map_or(value, |floor| value.max(floor).ln());
        let place = (value - self.low) / (self.high - self.low);
        if place.is_nan() { 0.0 } else { place.clamp(0.0, 1.0) }
    }
}

/// The values that make good ticks, the best first.
fn round_values(kind: Kind) -> Vec<(f64, String)> {
    let time = |text: &str| Some((text.parse::<Interval>().ok()?.days(), text.into()));
    let multiples =
        |digit: u32| (-6..=9).map(move |power| nine_digits(f64::from(digit) * 10f64.powi(power)));
    match kind.is_timed() {
        true => TIMES.split_whitespace().filter_map(time).collect(),
        false => [1, 5, 2].into_iter().flat_map(multiples).map(|n| (n, n.to_string())).collect(),
    }
}

#[cfg(test)]
mod tests {
    use raisweep_common::Grid;

    use super::*;

    fn labels(mut axis: Axis) -> String {
        axis.ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
        Vec::from_iter(axis.ticks.into_iter().map(|(_, label)| label)).join(" ")
    }

    #[test]
    fn a_linear_axis_ends_at_round_numbers() {
        for (low, high, unit, ticks) in [
            (-0.013, 0.16, Unit::Signed, "-0.05 0 +0.05 +0.10 +0.15 +0.20"),
            (0.71, 1.02, Unit::Plain, "0.7 0.8 0.9 1.0 1.1"),
            (12.0, 47.0, Unit::Plain, "10 20 30 40 50"),
            (0.004, 0.019, Unit::Percent, "0.0% 0.5% 1.0% 1.5% 2.0%"),
            (0.3, 0.4, Unit::Whole, "0% 20% 40% 60% 80% 100%"),
        ] {
            assert_eq!(labels(Axis::linear(low, high, unit)), ticks);
        }
    }

    #[test]
    fn a_log_axis_has_ticks_for_any_grid() {
        for (kind, grid, ticks) in [
            (Kind::Rai, "paper", "3d 7d 14d 30d 90d 180d 1y"),
            (Kind::Rai, "0,1h,1y", "0s 1h 1d 5d 30d 1y"),
            (Kind::Rai, "61..67:1", "61d 67d"),
            (Kind::Last, "5,100", "5 10 20 50 100"),
        ] {
            let grid = Grid::parse(kind, grid).unwrap();
            assert_eq!(labels(Axis::of_settings(kind, grid.settings().skip(1))), ticks);
        }
    }
}
