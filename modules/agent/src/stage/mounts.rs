//! The host's mounts, and what becomes of each on a stage.

use std::fs;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::PathBuf;

use pycompat::codec;
use rustix::fs::{Mode, OFlags};
use rustix::mount::MountFlags;

/// Views of the kernel, where no file is kept.
const OF_THE_KERNEL: &str = "autofs binfmt_misc bpf cgroup cgroup2 configfs debugfs devpts devtmpfs \
    efivarfs fusectl hugetlbfs mqueue nfsd nsfs proc pstore rpc_pipefs securityfs selinuxfs sysfs tracefs";
/// No overlay can lie on these. They hold no socket or pipe, which would work although read-only.
const WITHOUT_OVERLAY: &str = "exfat msdos vfat";

pub struct Mount {
    id: String,
    pub point: PathBuf,
    kind: String,
    /// Those of `ro`, `nosuid` and `noexec` that it has.
    pub flags: MountFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    Overlay,
    /// An overlay if it allows one. Root may not even look into a user's FUSE mount.
    OverlayOrNothing,
    ReadOnly,
    LeftOut,
}

/// Each comes after those that it lies on.
pub fn all() -> io::Result<Vec<Mount>> {
    let table = codec::from_vec(fs::read("/proc/self/mountinfo")?);
    let mut mounts: Vec<_> = table.lines().filter_map(Mount::parse).collect();
    mounts.sort_by(|one, other| one.point.cmp(&other.point));
    Ok(mounts)
}

impl Mount {
    fn parse(line: &str) -> Option<Self> {
        let (own, of_file_system) = line.split_once(" - ")?;
        let [id, _, _, _, point, options, ..] = own.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let flag = |option| match option {
            "ro" => MountFlags::RDONLY,
            "nosuid" => MountFlags::NOSUID,
            "noexec" => MountFlags::NOEXEC,
            _ => MountFlags::empty(),
        };
        Some(Self {
            id: id.into(),
            point: codec::to_path(&native::unescape(point)),
            kind: of_file_system.split(' ').next()?.into(),
            flags: options.split(',').map(flag).collect(),
        })
    }

    pub fn treatment(&self) -> Treatment {
        let is_in = |folder| self.point.starts_with(folder);
        let is_among = |kinds: &str| kinds.split_whitespace().any(|kind| kind == self.kind);
        match () {
            () if self.kind == "autofs" => Treatment::LeftOut,
            () if is_in("/sys") => Treatment::ReadOnly,
            () if is_in("/proc") || is_in("/dev") && !is_in("/dev/shm") => Treatment::LeftOut,
            () if is_among(OF_THE_KERNEL) => Treatment::LeftOut,
            () if is_among(WITHOUT_OVERLAY) => Treatment::ReadOnly,
            () if self.kind.starts_with("fuse.") => Treatment::OverlayOrNothing,
            () => Treatment::Overlay,
        }
    }

    /// Its top, unless another mount hides it.
    pub fn open(&self) -> Option<OwnedFd> {
        let top =
            rustix::fs::open(&self.point, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).ok()?;
        let about = fs::read_to_string(format!("/proc/self/fdinfo/{}", top.as_raw_fd())).ok()?;
        let id = about.lines().find_map(|line| line.strip_prefix("mnt_id:"))?;
        (id.trim() == self.id).then_some(top)
    }
}

#[cfg(test)]
mod tests {
    use super::Treatment::{LeftOut, Overlay, OverlayOrNothing, ReadOnly};
    use super::{Mount, MountFlags};

    fn mount(point: &str, kind: &str) -> Mount {
        Mount::parse(&format!("7 1 8:1 / {point} ro,noexec shared:1 - {kind} source rw")).unwrap()
    }

    #[test]
    fn a_mount_is_never_passed_on_writable() {
        for (point, kind, treatment) in [
            ("/", "ext4", Overlay),
            ("/srv", "nfs4", Overlay),
            ("/dev/shm", "tmpfs", Overlay),
            ("/system", "xfs", Overlay),
            ("/home/a/remote", "fuse.sshfs", OverlayOrNothing),
            ("/boot/efi", "vfat", ReadOnly),
            ("/sys/fs/cgroup", "cgroup2", ReadOnly),
            ("/dev/mqueue", "mqueue", LeftOut),
            ("/proc/kcore", "tmpfs", LeftOut),
            ("/srv/chroot/dev", "devtmpfs", LeftOut),
            ("/run/netns/a", "nsfs", LeftOut),
        ] {
            assert_eq!(mount(point, kind).treatment(), treatment, "{point}");
        }
        let odd = mount(r"/my\040disk", "ext4");
        assert_eq!(
            (odd.point, odd.flags),
            ("/my disk".into(), MountFlags::RDONLY | MountFlags::NOEXEC)
        );
    }
}
