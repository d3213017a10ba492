//! A panel for a terminal.

use super::axis::Axis;
use super::panel::Panel;
use super::series::{Point, Shape};

const COLUMNS: usize = 66;
/// The number of text lines from one tick to the next.
const LINES_PER_TICK: usize = 2;

impl Panel {
    /// Draws the panel's first series as `*`, that series' interval as `:`, and the reference level
    /// as `-`. A point beyond the axis is `^` or `v`.
    pub fn to_text(&self) -> String {
        // Ticks fall on lines of text only if the axis ends at ticks.
        let axis = Axis::linear(self.range.0, self.range.1, self.unit);
        let bottom = LINES_PER_TICK * axis.ticks.len().saturating_sub(1);
        let column = |x| (self.x.place(x) * (COLUMNS - 1) as f64).round() as usize;
        let line = |y| ((1.0 - axis.place(y)) * bottom as f64).round() as usize;
        let mut plot = vec![[' '; COLUMNS]; bottom + 1];
        let levels = self.series.iter().filter(|series| series.shape == Shape::Level);
        levels.flat_map(|level| &level.points).for_each(|point| plot[line(point.y)].fill('-'));
        let points = self.series.first().map_or(&[][..], |series| &series.points);
        for point @ Point { x, .. } in points {
            let (low, high) = point.extent();
            (line(high)..=line(low)).for_each(|line| plot[line][column(*x)] = ':');
        }
        for point in points {
            plot[line(point.y)][column(point.x)] = match point.y {
                y if axis.covers(y) => '*',
                y if line(y) == 0 => '^',
                _ => 'v',
            };
        }

        let mut lines = Vec::new();
        for (at, marks) in plot.into_iter().enumerate() {
            let tick = axis.ticks.iter().find(|(y, _)| line(*y) == at);
            let label = tick.map_or("", |(_, label)| label);
            lines.push(format!("{label:>9} |{}", String::from_iter(marks)));
        }
        let (mut rule, mut labels) = (['-'; COLUMNS], [' '; COLUMNS + 3]);
        for (x, label) in &self.x.ticks {
            rule[column(*x)] = '+';
            let start = column(*x).saturating_sub(label.len() / 2);
            let start = start.min(labels.len().saturating_sub(label.len()));
            labels[start..].iter_mut().zip(label.chars()).for_each(|(cell, c)| *cell = c);
        }
        lines.push(format!("{:9} +{}", "", String::from_iter(rule)));
        lines.push(format!("{:11}{}", "", String::from_iter(labels)));
        lines.push(format!("{:11}{:^COLUMNS$}", "", self.x.label));
        Vec::from_iter(lines.iter().map(|line| line.trim_end())).join("\n")
    }
}
