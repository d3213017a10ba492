//! A table as a LaTeX float.

use super::DisplayTable;

impl DisplayTable {
    pub fn to_latex(&self) -> String {
        let (headings, lines) = self.marked_up(escape, |text| format!("\\textbf{{{text}}}"));
        let line = |cells: &Vec<String>| format!("    {} \\\\\n", cells.join(" & "));
        let alignment = self.columns.iter().map(|column| if column.is_number { 'r' } else { 'l' });
        let (caption, alignment) = (escape(&self.caption()), String::from_iter(alignment));
        let (head, body) = (line(&headings), String::from_iter(lines.iter().map(line)));
        format!(
            r"% It needs \usepackage{{booktabs}}.
\begin{{table}}
  \centering\footnotesize\setlength{{\tabcolsep}}{{3pt}}
  \caption{{{caption}}}
  \begin{{tabular}}{{@{{}}{alignment}@{{}}}}
    \toprule
{head}    \midrule
{body}    \bottomrule
  \end{{tabular}}
\end{{table}}
"
        )
    }
}

/// Escapes `text` so that LaTeX prints it literally, in any font encoding.
fn escape(text: &str) -> String {
    let character = |c| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        // At the start of a line, LaTeX would read these as an option of the preceding `\\`.
        '[' | ']' | '*' => format!("{{{c}}}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '`' => "\\textasciigrave{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        '"' => "\\texttt{\\char34}".into(),
        '−' => "$-$".into(),
        _ => c.into(),
    };
    // The first pass leaves a ligature in an odd run of hyphens.
    String::from_iter(text.chars().map(character)).replace("--", "-{}-").replace("--", "-{}-")
}
