//! A file's mode, group and access control list, and who they let in.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use crate::acl::Acl;

const READ: u32 = 0o4;
const ENTER: u32 = 0o1;
const GROUP_BITS: u32 = 0o070;
const OTHER_BITS: u32 = 0o007;

/// Who is sure to have read access, beside the user who runs the command.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Readers {
    #[default]
    Everybody,
    /// The members of the group with this id.
    Group(u32),
    Nobody,
}

impl Readers {
    /// Returns the readers common to both. Two different groups give `Nobody`, since they may have
    /// no member in common.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Everybody, readers) | (readers, Self::Everybody) => readers,
            _ if self == other => self,
            _ => Self::Nobody,
        }
    }
}

/// All that decides who else may use a file or a folder.
#[derive(Debug, Clone)]
pub(crate) struct Permissions {
    mode: u32,
    group: u32,
    acl: Option<Acl>,
    is_folder: bool,
}

impl Permissions {
    /// Reads the permissions of the file or folder at `path`, following links.
    pub fn of(path: &Path) -> io::Result<Self> {
        let about = path.metadata()?;
        let (mode, group) = (about.mode() & 0o7777, about.gid());
        Ok(Self { mode, group, acl: Acl::of(path), is_folder: about.is_dir() })
    }

    /// Who may read the file, or enter the folder.
    pub fn readers(&self) -> Readers {
        let bit = if self.is_folder { ENTER } else { READ };
        match (&self.acl, self.mode >> 3 & bit != 0, self.mode & bit != 0) {
            (Some(acl), ..) if acl.grants_everybody(bit) => Readers::Everybody,
            (None, true, true) => Readers::Everybody,
            (None, true, false) => Readers::Group(self.group),
            _ => Readers::Nobody,
        }
    }

    /// Takes away the permissions of all but the owner and `readers`.
    fn limited_to(self, readers: Readers) -> Self {
        let taken = match readers {
            Readers::Everybody => return self,
            // With a list, the group's bits stand for everybody whom the list names.
            Readers::Group(group) if group == self.group && self.acl.is_none() => OTHER_BITS,
            Readers::Group(_) | Readers::Nobody => GROUP_BITS | OTHER_BITS,
        };
        Self { mode: self.mode & !taken, acl: None, ..self }
    }

    /// Returns the permissions for a file that must belong to another group. The change moves
    /// people between "group" and "others", so both classes get only the bits that both had.
    fn in_group(self, group: u32) -> Self {
        let shared = if self.acl.is_some() { 0 } else { self.mode >> 3 & self.mode & OTHER_BITS };
        let mode = self.mode & !(GROUP_BITS | OTHER_BITS) | shared << 3 | shared;
        Self { mode, group, acl: None, ..self }
    }

    /// Gives a private `draft` these permissions, as far as they let in only `readers`. The draft
    /// stays private if this fails.
    pub fn give_to(self, draft: &File, readers: Readers) -> io::Result<()> {
        let own_group = draft.metadata()?.gid();
        let has_group = own_group == self.group || fchown(draft, None, Some(self.group)).is_ok();
        let Self { mode, acl, .. } =
            if has_group { self } else { self.in_group(own_group) }.limited_to(readers);
        Acl::set(draft, acl.as_ref())?;
        draft.set_permissions(fs::Permissions::from_mode(mode & 0o777))
    }

    /// Closes the file or folder at `path` to all but its owner and `readers`.
    pub fn restrict(path: &Path, readers: Readers) -> io::Result<()> {
        let present = Self::of(path)?;
        let (before, after) = (present.mode, present.limited_to(readers).mode);
        match before == after {
            true => Ok(()),
            false => fs::set_permissions(path, fs::Permissions::from_mode(after)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(mode: u32) -> Permissions {
        Permissions { mode, group: 7, acl: None, is_folder: false }
    }

    #[test]
    fn a_change_of_group_lets_nobody_new_in() {
        for (before, after) in [(0o640, 0o600), (0o664, 0o644), (0o604, 0o600), (0o444, 0o444)] {
            assert_eq!(file(before).in_group(8).mode, after);
        }
    }

    #[test]
    fn only_the_inputs_own_group_keeps_its_permissions() {
        let limited = |readers| file(0o664).limited_to(readers).mode;
        assert_eq!(limited(file(0o644).readers()), 0o664);
        assert_eq!(limited(file(0o640).readers()), 0o660);
        assert_eq!(limited(file(0o604).readers()), 0o600);
        assert_eq!(limited(Readers::Group(8)), 0o600);
        assert_eq!(limited(Readers::Group(7).and(Readers::Group(8))), 0o600);
    }
}
