//! What a new file takes over from another: its owner, ACL, label, capabilities and times.
//!
//! The new file is known only by its descriptor, since whoever owns the folder could put a symlink
//! in place of its name.

use std::fs::{File, FileTimes, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use crate::{PERMISSIONS, paths};
use rustix::fs::{XattrFlags, fgetxattr, fremovexattr, fsetxattr, getxattr, listxattr};
use rustix::io::Errno;

pub const LABEL: &str = "security.selinux";
const ACL: &str = "system.posix_acl_access";
const CAPABILITIES: &str = "security.capability";
/// These vouch for one inode and its content.
const SIGNATURES: [&str; 2] = ["security.ima", "security.evm"];
/// The kernel's limit on a list of extended attributes, and on each value.
const LARGEST: usize = 65536;

/// Whether the path leads to a file that some users may not read.
pub fn is_private(path: &Path) -> bool {
    const ALL_READ: u32 = 0o044;
    let mut acl = vec![0; LARGEST];
    let length = getxattr(path, ACL, &mut acl[..]).unwrap_or(0);
    // After a header of 4 bytes, each entry has a tag, its permissions and an id.
    let mut entries = acl[..length].get(4..).unwrap_or_default().chunks_exact(8);
    path.metadata().is_ok_and(|file| file.is_file() && file.mode() & ALL_READ != ALL_READ)
        || entries.any(|entry| entry[2] & 0o4 == 0)
        || is_sheltered(path)
}

/// Whether a symlink leads into a folder that some users may not enter.
fn is_sheltered(link: &Path) -> bool {
    let (target, around_link) = (paths::real(link), paths::real(paths::parent(link)));
    let is_closed = |folder: &Path| folder.metadata().is_ok_and(|it| it.mode() & 0o011 != 0o011);
    let mut folders = target.ancestors().skip(1).take_while(|it| !around_link.starts_with(it));
    target.is_file() && folders.any(is_closed)
}

/// Makes `new` the successor of `old`, as far as this user may. Returns the mode that it should get.
pub fn succeed(old: &Path, metadata: &Metadata, new: &File) -> io::Result<u32> {
    // The owner goes first, because changing it clears the capabilities.
    let _ = fchown(new, Some(metadata.uid()), Some(metadata.gid()))
        .or_else(|_| fchown(new, None, Some(metadata.gid())));
    drop_acl(new)?;
    copy_extended_attributes(old, new, &SIGNATURES)?;
    // What the old group alone could do must not pass to another.
    let is_same_group = new.metadata()?.gid() == metadata.gid();
    let reserved = if is_same_group { 0 } else { 0o070 & !(metadata.mode() << 3) };
    Ok(metadata.mode() & !if is_sheltered(old) { 0o077 } else { reserved })
}

/// Gives a copy the extended attributes and times of its source. Its label goes by its own path.
pub fn resemble(source: &Path, metadata: &Metadata, copy: &File) -> io::Result<()> {
    copy_extended_attributes(source, copy, &[SIGNATURES[0], SIGNATURES[1], LABEL])?;
    copy_times(metadata, copy)
}

pub fn copy_times(metadata: &Metadata, copy: &File) -> io::Result<()> {
    let times = FileTimes::new().set_accessed(metadata.accessed()?);
    copy.set_times(times.set_modified(metadata.modified()?))
}

/// The mode of a plain new file in a folder: by the umask, or by the folder's default ACL.
pub fn mode_in(folder: &Path) -> io::Result<u32> {
    Ok(paths::draft()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)?
        .as_file()
        .metadata()?
        .mode())
}

pub fn set_mode(file: &File, bits: u32) -> io::Result<()> {
    match file.set_permissions(Permissions::from_mode(bits & PERMISSIONS)) {
        Err(error) if is_unsupported(&error) => Ok(()),
        set => set,
    }
}

/// Takes away what a new file got from its folder's default ACL.
pub fn drop_acl(file: &File) -> io::Result<()> {
    remove(file, ACL)
}

pub fn drop_capabilities(file: &File) -> io::Result<()> {
    remove(file, CAPABILITIES)
}

fn remove(file: &File, name: &str) -> io::Result<()> {
    // Without the privilege, even removing a capability that is not there is refused.
    if fgetxattr(file, name, &mut [0u8; 0][..]).is_ok() {
        fremovexattr(file, name)?;
    }
    Ok(())
}

/// As in Ansible, one that this user or this file system may not set is passed over.
fn copy_extended_attributes(from: &Path, to: &File, except: &[&str]) -> io::Result<()> {
    let mut names = vec![0; LARGEST];
    let length = listxattr(from, &mut names[..]).unwrap_or(0);
    let names = names[..length].split(|&byte| byte == 0).filter(|name| !name.is_empty());
    for name in names.filter(|name| !except.iter().any(|it| it.as_bytes() == *name)) {
        let mut value = vec![0; LARGEST];
        let Ok(length) = getxattr(from, name, &mut value[..]) else { continue };
        match fsetxattr(to, name, &value[..length], XattrFlags::empty()) {
            Err(Errno::PERM | Errno::ACCESS | Errno::NOTSUP | Errno::INVAL) => {}
            set => set?,
        }
    }
    Ok(())
}

/// A file system without modes, such as FAT, refuses them even to the owner.
pub fn is_unsupported(refusal: &std::io::Error) -> bool {
    matches!(refusal.raw_os_error(), Some(libc::EPERM | libc::ENOTSUP))
}
