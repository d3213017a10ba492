//! A sheet as GitHub's Markdown.

use super::Sheet;

impl Sheet {
    pub fn to_markdown(&self) -> String {
        let (headings, lines) = self.marked_up(escape, |text| format!("**{text}**"));
        let rule = self.columns.iter().map(|column| if column.is_number { "---:" } else { "---" });
        let lines = [headings, rule.map(String::from).collect()].into_iter().chain(lines);
        let table: String = lines.map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
        // After the label, no name can start a list or a heading.
        format!("\nTable: {}\n\n{table}", escape(&self.caption()))
    }
}

fn escape(text: &str) -> String {
    let character = |c| match c {
        '\\' | '`' | '*' | '_' | '{' | '}' | '[' | ']' | '|' | '~' | '$' => format!("\\{c}"),
        // Not every dialect lets a backslash escape these.
        '&' => "&amp;".into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        _ => c.into(),
    };
    text.trim().chars().map(character).collect()
}
