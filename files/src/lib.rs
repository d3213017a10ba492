//! Writes files whole or not at all, and no more readable than the inputs that they come from.

mod acl;
mod permissions;
mod privacy;
mod scratch;
mod temporary;
mod whole_file;

pub use privacy::Privacy;
pub use scratch::Scratch;
pub use whole_file::{WholeFile, folder_of};
