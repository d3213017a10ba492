//! The commands that a sweep advises: they run as printed, and apply the rule that was tested.

mod as_printed;
mod shell;
mod tested_rule;
