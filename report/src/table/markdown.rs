//! A table as GitHub's Markdown.

use super::DisplayTable;

impl DisplayTable {
    pub fn to_markdown(&self) -> String {
        let (headings, lines) = self.marked_up(escape, |text| format!("**{text}**"));
        let rule = self.columns.iter().map(|column| if column.is_number { "---:" } else { "---" });
        let lines = [headings, rule.map(String::from).collect()].into_iter().chain(lines);
        let table: String = lines.map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
        // The label `Table:` keeps a dataset's name from starting a list or a heading.
        format!("\nTable: {}\n\n{table}", escape(&self.caption()))
    }
}

fn escape(text: &str) -> String {
    let character = |c| match c {
        '\\' | '`' | '*' | '_' | '{' | '}' | '[' | ']' | '|' | '~' | '$' => format!("\\{c}"),
        // Entities are used here, since not every dialect accepts a backslash.
        '&' => "&amp;".into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        _ => c.into(),
    };
    text.trim().chars().map(character).collect()
}
