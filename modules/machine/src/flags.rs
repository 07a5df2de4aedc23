//! The inode flags that `lsattr` shows and `chattr` sets.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

use rustix::fs::{IFlags, OFlags, ioctl_getflags, ioctl_setflags};

/// Letter, bit and Ansible's name, in the order of `lsattr`.
const FLAGS: [(char, u32, Option<&str>); 22] = [
    ('s', 0x1, Some("zero")),
    ('u', 0x2, Some("undelete")),
    ('S', 0x8, Some("synchronous")),
    ('D', 0x1_0000, Some("dirsync")),
    ('i', 0x10, Some("immutable")),
    ('a', 0x20, Some("append")),
    ('d', 0x40, Some("nodump")),
    ('A', 0x80, Some("noatime")),
    ('c', 0x4, Some("compressed")),
    ('E', 0x800, Some("encrypted")),
    ('j', 0x4000, Some("journaled")),
    ('I', 0x1000, Some("indexed")),
    ('t', 0x8000, Some("notail")),
    ('T', 0x2_0000, Some("blockroot")),
    ('e', 0x8_0000, Some("extents")),
    ('C', 0x80_0000, Some("nocow")),
    ('x', 0x200_0000, None),
    ('F', 0x4000_0000, None),
    ('N', 0x1000_0000, Some("inline")),
    ('P', 0x2000_0000, None),
    ('V', 0x10_0000, None),
    ('m', 0x400, None),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(u32);

impl Flags {
    /// Fails for what cannot have flags: a symlink, a device, or a file on some file systems.
    pub fn of(path: &Path) -> io::Result<Self> {
        Ok(Self(ioctl_getflags(open(path)?)?.bits()))
    }

    pub fn set_on(self, path: &Path) -> io::Result<()> {
        Ok(ioctl_setflags(open(path)?, IFlags::from_bits_retain(self.0))?)
    }

    /// The flags after `chattr` has been given `+ab`, `-ab`, `=ab` or `ab`.
    pub fn after(self, request: &str) -> Option<Self> {
        let bit = |letter| FLAGS.iter().find(|flag| flag.0 == letter).map(|flag| flag.1);
        let bits = |letters: &str| letters.chars().try_fold(0, |all, it| Some(all | bit(it)?));
        Some(Self(match request.split_at_checked(1) {
            Some(("+", letters)) => self.0 | bits(letters)?,
            Some(("-", letters)) => self.0 & !bits(letters)?,
            // The flags that say how the file is stored are not the user's to clear.
            _ => self.0 & bits("EIeNV")? | bits(request.trim_start_matches('='))?,
        }))
    }

    pub fn letters(self) -> String {
        FLAGS.iter().filter(|flag| self.0 & flag.1 != 0).map(|flag| flag.0).collect()
    }

    pub fn names(self) -> Vec<&'static str> {
        FLAGS.iter().filter(|flag| self.0 & flag.1 != 0).filter_map(|flag| flag.2).collect()
    }
}

/// The inode's generation, as `lsattr -v` shows it.
pub fn version(path: &Path) -> Option<u32> {
    let (file, mut version) = (open(path).ok()?, [0u32; 2]);
    // SAFETY: the descriptor is open, and the request writes at most one `long`.
    let status =
        unsafe { libc::ioctl(file.as_raw_fd(), libc::FS_IOC_GETVERSION, version.as_mut_ptr()) };
    (status == 0).then_some(version[0])
}

fn open(path: &Path) -> io::Result<OwnedFd> {
    // Merely opening a device can have an effect.
    let metadata = path.symlink_metadata()?;
    if !metadata.is_file() && !metadata.is_dir() {
        return Err(io::ErrorKind::Unsupported.into());
    }
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, rustix::fs::Mode::empty())?)
}
