//! The figures of a dataset's pauses, which are the same for every setting.

use raisweep_analysis::PauseScore;

use super::view::{View, share};
use crate::DatasetReport;
use crate::chart::{Axis, COLOURS, Figure, Panel, Point, Series, Shape, Unit};
use crate::number::counted;
use crate::windows::separate;

impl View<'_> {
    /// The full history's score against the pause before the test rating.
    pub fn drift(self) -> Figure {
        let axis = Axis::of_gaps("pause before the test rating, up to");
        let point = |(bin, after): (u8, &PauseScore)| {
            Some(Point::at(bin.into(), after.score?).within(after.interval).resting_on(after.users))
        };
        let points = (0..u8::MAX).zip(&self.table.by_pause).filter_map(point);
        let (metric, overall) = (self.table.metric, Series::baseline(self.table.baseline()));
        let series = vec![
            Series::new("", COLOURS[0], Shape::Dots, points),
            Series { name: "all cases".into(), ..overall },
        ];
        let panels = vec![
            Panel::new(
                &format!("{} of the full history", metric.label),
                &axis,
                Unit::Plain,
                series,
            )
            .of_quality(metric.better)
            .measuring("less error"),
            histogram("Share of the test cases", &axis, &self.dataset.census.pauses),
        ];
        let note = "If tastes drift during pauses, the error grows to the right, so the points sink. \
                    It may also grow because other people, or other items, come after long pauses. \
                    Whiskers are 95% intervals.";
        self.figure("pauses", "error after a pause", note, panels)
    }
}

impl DatasetReport {
    /// The histogram of the gaps that an interval can cut at.
    pub(crate) fn gaps(&self) -> Figure {
        let gaps = &self.census.gaps;
        Figure {
            name: format!("{}-gaps", self.slug()),
            subject: self.label(),
            title: "gaps between ratings".into(),
            note: format!(
                "The {} between a tested user's consecutive training rows{}.",
                counted(gaps.iter().sum(), "gap"),
                if separate(&self.windows).is_empty() { "" } else { ", counted in each window" }
            ),
            panels: vec![histogram("Share of the gaps", &Axis::of_gaps("gap, up to"), gaps)],
        }
    }
}

fn histogram(title: &str, axis: &Axis, counts: &[u64]) -> Panel {
    let bar =
        |(bin, &count): (u8, _)| Some(Point::at(bin.into(), share(count, counts.iter().sum())?));
    let bars = Series::new("", COLOURS[0], Shape::Bars, (0..).zip(counts).filter_map(bar));
    Panel::new(title, axis, Unit::Percent, vec![bars])
}
