//! Words for a POSIX shell.

/// Quotes `word`, if needed, so that a POSIX shell reads it as one word. The result is printable:
/// `printf` spells out a word that has control characters or isn't UTF-8.
pub fn quoted(word: impl AsRef<[u8]>) -> String {
    let word = word.as_ref();
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"%+,-./:=_".contains(byte);
    match str::from_utf8(word).ok().filter(|text| !text.contains(char::is_control)) {
        // shlex would quote `5%` and `a=b,c` too.
        Some(text) if !word.is_empty() && word.iter().all(is_plain) => text.into(),
        Some(text) => shlex::try_quote(text).expect("NUL is a control character").into(),
        None => {
            let spelled = |&byte: &u8| match byte.is_ascii_alphanumeric() || b"./".contains(&byte) {
                true => char::from(byte).to_string(),
                false => format!("\\{byte:03o}"),
            };
            format!("\"$(printf '{}')\"", String::from_iter(word.iter().map(spelled)))
        }
    }
}
