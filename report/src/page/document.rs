//! The HTML around a page's content.

use maud::{DOCTYPE, Html, html};

/// The page's content security policy. Even if some text were not escaped, the browser would run no
/// script and fetch nothing.
pub(crate) const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/// Wraps `content` in an HTML document with the content security policy `policy`.
pub(crate) fn document(title: &str, policy: &str, content: Html) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                title { (title) }
                // Without an icon here, a browser asks the server for one.
                link rel="icon" href="data:,";
                style { (Html::from_already_escaped_const(include_str!("style.css"))) }
            }
            body { main { (content) } }
        }
    };
    page.into_string() + "\n"
}
