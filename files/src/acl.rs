//! POSIX access control lists, as `setfacl` writes them on Linux. Other kinds of list are ignored.
//!
//! On a file with a list, the mode's group bits are the most that any named user or group may do.
//! Copied to a file without the list, they would let the file's whole group in.

use std::fs::File;
use std::io;
use std::path::Path;

#[cfg(target_os = "linux")]
const ATTRIBUTE: &str = "system.posix_acl_access";

/// A list as the kernel gives it: a 4-byte version, then entries of a 2-byte tag, 2 bytes of
/// permissions and a 4-byte id, all little-endian.
#[derive(Debug, Clone)]
pub(crate) struct Acl(Vec<u8>);

impl Acl {
    /// Whether every entry has the permission `bit`, which is one of a mode's lowest three.
    pub fn grants_everybody(&self, bit: u32) -> bool {
        let (entries, _) = self.0.get(4..).unwrap_or_default().as_chunks::<8>();
        entries.iter().all(|entry| u32::from(entry[2]) & bit != 0)
    }
}

#[cfg(target_os = "linux")]
impl Acl {
    /// The list of the file or folder at `path`, if it has one.
    pub fn of(path: &Path) -> Option<Self> {
        let length = rustix::fs::getxattr_query(path, ATTRIBUTE).ok()?;
        let mut bytes = vec![0; length];
        let length = rustix::fs::getxattr(path, ATTRIBUTE, &mut bytes).ok()?;
        bytes.truncate(length);
        Some(Self(bytes))
    }

    /// Sets the list of `file`. With `None`, removes any list that the file inherited from its
    /// folder.
    pub fn set(file: &File, acl: Option<&Self>) -> io::Result<()> {
        use rustix::fs::{XattrFlags, fgetxattr_query, fremovexattr, fsetxattr};
        match acl {
            Some(Self(bytes)) => fsetxattr(file, ATTRIBUTE, bytes, XattrFlags::empty())?,
            None if fgetxattr_query(file, ATTRIBUTE).is_ok() => fremovexattr(file, ATTRIBUTE)?,
            None => {}
        }
        Ok(())
    }
}

#[cfg(not(target_os = "linux"))]
impl Acl {
    pub fn of(_: &Path) -> Option<Self> {
        None
    }

    pub fn set(_: &File, _: Option<&Self>) -> io::Result<()> {
        Ok(())
    }
}
