//! A table for a terminal.

use comfy_table::{CellAlignment, LineStyle, TableStyle};

use super::{Column, DisplayTable, Line, Shown};
use crate::text::{WIDTH, shortened};

/// The most characters in a label or heading. A longer one is shortened in the middle.
const LONGEST_CELL: usize = 24;

impl DisplayTable {
    /// The table as aligned text, without its title and notes.
    pub fn to_text(&self) -> String {
        fitted(&self.columns, &self.lines)
    }
}

/// Draws a table whose first column is a label. The next `numbers` columns are aligned as numbers,
/// and any others as text.
pub fn draw<const N: usize>(
    header: [&str; N],
    numbers: usize,
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let column = |(at, heading)| match (1..=numbers).contains(&at) {
        true => Column::number(heading),
        false => Column::text(heading),
    };
    let lines = rows.map(|cells| Line::new(cells.map(Some), false));
    fitted(&Vec::from_iter(header.into_iter().enumerate().map(column)), &Vec::from_iter(lines))
}

/// Draws a table with each row on one line, even if that is wider than the terminal.
pub fn unbroken(columns: &[Column], lines: &[Line]) -> String {
    spaced(block(columns, lines, &Vec::from_iter(0..columns.len())), usize::MAX)
}

/// Draws a table within the terminal's width. Columns that don't fit go into a further block, which
/// repeats the first column.
fn fitted(columns: &[Column], lines: &[Line]) -> String {
    let mut shown = Vec::from_iter(0..columns.len());
    shown.retain(|&at| columns[at].on_terminal != Shown::Never);
    if least_width(&block(columns, lines, &shown)) > WIDTH {
        shown.retain(|&at| columns[at].on_terminal == Shown::Always);
    }
    let mut blocks = vec![vec![0]];
    for &at in &shown[1..] {
        let last = blocks.len() - 1;
        let wider = [&blocks[last][..], &[at]].concat();
        match least_width(&block(columns, lines, &wider)) {
            ..=WIDTH => blocks[last] = wider,
            _ => blocks.push(vec![0, at]),
        }
    }
    let drawn = blocks.iter().map(|places| spaced(block(columns, lines, places), WIDTH));
    Vec::from_iter(drawn).join("\n\n")
}

fn block(columns: &[Column], lines: &[Line], places: &[usize]) -> comfy_table::Table {
    let cell = |at: usize, text: &str| match at {
        0 => shortened(text, LONGEST_CELL),
        _ => text.into(),
    };
    let mut table = comfy_table::Table::new();
    table.load_style(TableStyle::new().header_separator(LineStyle::none().fill('-')));
    table.set_header(places.iter().map(|&at| shortened(&columns[at].heading, LONGEST_CELL)));
    for line in lines {
        table.add_row(places.iter().map(|&at| cell(at, &line.cells[at])));
    }
    for (drawn, &at) in table.column_iter_mut().zip(places) {
        if columns[at].is_number {
            drawn.set_cell_alignment(CellAlignment::Right);
        }
    }
    table
}

/// The width of `table` with one space between columns.
fn least_width(table: &comfy_table::Table) -> usize {
    let widths = table.column_max_content_widths();
    widths.iter().map(|&width| usize::from(width) + 1).sum::<usize>() - 1
}

/// Puts two spaces between columns, from the right, for as long as there is room.
fn spaced(mut table: comfy_table::Table, width: usize) -> String {
    let (room, count) = (width.saturating_sub(least_width(&table)), table.column_count());
    for (at, column) in table.column_iter_mut().enumerate() {
        let gap = match count - 1 - at {
            0 => 0,
            from_right => 1 + u16::from(from_right <= room),
        };
        column.set_padding((0, gap));
    }
    table.trim_fmt()
}
