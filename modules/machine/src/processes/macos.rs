//! What libproc and sysctl tell of processes.

use std::io;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use super::{Process, ProcessId};

/// macOS numbers no process higher.
const MOST_PROCESSES: usize = 100_000;
/// The limit on a command's arguments and environment together.
const ARG_MAX: usize = 1 << 20;

impl Process {
    pub fn read(pid: i32) -> Option<Self> {
        const SIZE: i32 = size_of::<libc::proc_bsdinfo>() as i32;
        let mut info = MaybeUninit::<libc::proc_bsdinfo>::uninit();
        // SAFETY: the buffer has the size that is given, and is read only if the call has filled it.
        let info = unsafe {
            let buffer = info.as_mut_ptr().cast();
            let filled = libc::proc_pidinfo(pid, libc::PROC_PIDTBSDINFO, 0, buffer, SIZE);
            (filled == SIZE).then(|| info.assume_init())?
        };
        let start_tick = info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec;
        Some(Self {
            id: ProcessId { pid, start_tick },
            parent: info.pbi_ppid.cast_signed(),
            group: info.pbi_pgid.cast_signed(),
            zombie: info.pbi_status == libc::SZOMB,
        })
    }
}

/// Differs between machines, and after each reboot.
pub fn read_boot_id() -> io::Result<String> {
    let mut sysctl = std::process::Command::new("/usr/sbin/sysctl");
    let output = sysctl.args(["-n", "kern.bootsessionuuid"]).output()?;
    let id = output.status.success().then(|| pycompat::codec::from_vec(output.stdout));
    id.ok_or_else(|| io::Error::other("sysctl does not tell kern.bootsessionuuid"))
}

pub(super) fn pids() -> impl Iterator<Item = i32> {
    let mut pids = vec![0; MOST_PROCESSES];
    let size = size_of_val(&pids[..]) as i32;
    // SAFETY: the buffer has the size that is given.
    let count = unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), size) };
    pids.into_iter().take(count.try_into().unwrap_or(0))
}

/// Its arguments come first, and are parted by NUL bytes like the variables.
pub(super) fn environment(pid: i32) -> io::Result<Vec<u8>> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid];
    let (mut all, mut length) = (vec![0u8; ARG_MAX], ARG_MAX);
    // SAFETY: the name and the buffer have the lengths that are given, and nothing is set.
    let status = unsafe {
        libc::sysctl(name.as_mut_ptr(), 3, all.as_mut_ptr().cast(), &mut length, null_mut(), 0)
    };
    if status != 0 {
        return Err(io::Error::last_os_error());
    }
    all.truncate(length);
    Ok(all)
}
