//! A page's figures and tables: their numbers, captions and files.

use maud::{Html, html};

use super::files::{FIGURES, Files, ReportFile, TABLES};
use crate::chart::Figure;
use crate::table::DisplayTable;

/// About how many links lead into a table of every setting.
const LINKS: usize = 20;
/// The most rows of panels of a figure that is printed on one sheet.
const MOST_ROWS_ON_SHEET: usize = 3;

/// Numbers the figures and tables as they are placed, and keeps a file of each.
#[derive(Default)]
pub(crate) struct Exhibits {
    files: Files,
    figures: u32,
    tables: u32,
}

impl Exhibits {
    /// Returns the files of the figures and tables, and last `report.html`, which holds `text`.
    pub fn into_files(mut self, text: &str) -> Vec<ReportFile> {
        self.files.all.push(ReportFile::new(ReportFile::PAGE.into(), text));
        self.files.all
    }

    /// Lays `figures` out in three columns, or in two wider ones where they would leave gaps.
    pub fn figures(&mut self, figures: impl IntoIterator<Item = Figure>) -> Html {
        let figures = Vec::from_iter(figures);
        let are_all = |columns| figures.iter().all(|figure| figure.columns() == columns);
        let is_in_halves = are_all(2) || (are_all(1) && figures.len() % 3 != 0);
        html! { .figures.halves[is_in_halves] { @for figure in figures { (self.figure(figure)) } } }
    }

    fn figure(&mut self, figure: Figure) -> Html {
        self.figures += 1;
        let stem = self.files.add(FIGURES, &figure.name, &[("svg", figure.to_svg())]);
        let (number, file) = (format!("Figure {}", self.figures), format!("{stem}.svg"));
        let is_tall = figure.panels.len().div_ceil(figure.columns()) > MOST_ROWS_ON_SHEET;
        html! {
            figure.{ "of-" (figure.columns()) }.crowded[figure.is_crowded()].tall[is_tall] {
                (caption(&number, &figure.heading(), &figure.note, &file))
                (figure.to_html())
            }
        }
    }

    pub fn table(&mut self, table: DisplayTable) -> Html {
        let formats = [("md", table.to_markdown()), ("tex", table.to_latex())];
        let stem = self.files.add(TABLES, &table.name, &formats);
        html! {
            figure.sheet.tall[table.is_long()] {
                @let number = self.next_table();
                (caption(&number, &table.title, &table.notes.join(" "), &format!("{stem}.md, .tex")))
                (table.to_html(&number, |_| None))
            }
        }
    }

    /// A table to look settings up in, with links to evenly spaced lines. It gets no file, since
    /// the CSV has its rows.
    pub fn look_up_table(&mut self, id: &str, table: DisplayTable) -> Html {
        let number = self.next_table();
        let step = (table.lines.len() / LINKS).max(1).next_multiple_of(10);
        // The first line may be the full history's, which needs no link.
        let first = usize::from(table.lines.first().is_some_and(|line| line.cells[0] == "full"));
        let anchor = |line: usize| (line % step == first).then(|| format!("{id}-{line}"));
        html! {
            figure.sheet.tall.look-up id=(id) {
                (caption(&number, &table.title, &table.notes.join(" "), ""))
                nav.links aria-label={ "Lines of " (number) } {
                    "Go to "
                    @for (at, line) in table.lines.iter().enumerate() {
                        @if let Some(id) = anchor(at) { a href={ "#" (id) } { (line.cells[0]) } " " }
                    }
                }
                (table.to_html(&number, anchor))
            }
        }
    }

    /// `Table 3`
    fn next_table(&mut self) -> String {
        self.tables += 1;
        format!("Table {}", self.tables)
    }
}

/// A caption that names the figure's or table's file. The name is not a link, since the page may be
/// sent on without its folders.
fn caption(number: &str, title: &str, note: &str, file: &str) -> Html {
    html! {
        figcaption {
            b { (number) ". " (title) @if !title.ends_with('?') { "." } } " " (note) " "
            span.file { (file) }
        }
    }
}
