//! A failure to read, before the file's name is added.

use raisweep_common::Error;

use crate::input::Member;

/// A failure to read, before it is known of which file.
pub enum ReadFailure {
    Io(std::io::Error),
    Data(String),
}

impl ReadFailure {
    pub fn of(self, member: &Member) -> Error {
        match self {
            Self::Io(cause) => Error::io("read", &member.name)(cause),
            Self::Data(problem) => member.fault(problem),
        }
    }
}
