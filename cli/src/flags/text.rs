//! Flags that stay text, since the engine reads its own options, here as in a plan file.

use raisweep_engine::{Error, Result};

/// Options by key. `None` is one that wasn't given.
pub type Given = Vec<(&'static str, Option<String>)>;

pub fn switch(is_on: bool) -> Option<String> {
    is_on.then(|| "true".into())
}

/// Hands each given option to `set`, and names the flag that it refuses.
pub fn apply(given: Given, mut set: impl FnMut(&str, &str) -> Result<(), String>) -> Result<()> {
    for (key, text) in given {
        let Some(text) = text else { continue };
        set(key, &text).map_err(|problem| Error::Request(format!("--{key}: {problem}")))?;
    }
    Ok(())
}
