//! What `/proc` tells of processes.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Process, ProcessId, descend, own_pid, with_descendants};

impl ProcessId {
    /// The start of its program's name, or nothing if it has gone.
    pub fn name(self) -> String {
        fs::read_to_string(format!("/proc/{}/comm", self.pid)).unwrap_or_default().trim().into()
    }
}

impl Process {
    pub fn read(pid: i32) -> Option<Self> {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        // The program's name comes first, in brackets, and may hold any byte.
        let after_name = stat.rsplit(|&byte| byte == b')').next()?;
        let fields: Vec<_> = str::from_utf8(after_name).ok()?.split_whitespace().collect();
        Some(Self {
            id: ProcessId { pid, start_tick: fields.get(19)?.parse().ok()? },
            parent: fields.get(1)?.parse().ok()?,
            group: fields.get(2)?.parse().ok()?,
            // A process whose first thread has left shows as a zombie while the others run.
            zombie: matches!(*fields.first()?, "Z" | "X") && matches!(*fields.get(17)?, "0" | "1"),
        })
    }

    /// Whether its stdout or stderr is one of these, as `/proc` names them.
    pub fn writes_to(&self, pipes: &[PathBuf]) -> bool {
        let target = |descriptor| fs::read_link(format!("/proc/{}/fd/{descriptor}", self.id.pid));
        !pipes.is_empty() && [1, 2].into_iter().flat_map(target).any(|name| pipes.contains(&name))
    }
}

/// All that lives below this process. Where the kernel lists children, the cost does not grow with
/// the rest of the machine, which matters when a thousand jobs reach their deadline together.
pub fn own_descendants() -> Vec<ProcessId> {
    let own = own_pid();
    if Path::new(&format!("/proc/{own}/task/{own}/children")).exists() {
        descend(listed_children(own), listed_children)
    } else {
        with_descendants(|process| process.parent == own)
    }
}

/// Differs between machines, and after each reboot.
pub fn read_boot_id() -> io::Result<String> {
    fs::read_to_string("/proc/sys/kernel/random/boot_id")
}

pub(super) fn pids() -> impl Iterator<Item = i32> {
    numbered_entries("/proc")
}

pub(super) fn environment(pid: i32) -> io::Result<Vec<u8>> {
    fs::read(format!("/proc/{pid}/environ"))
}

fn listed_children(pid: i32) -> Vec<Process> {
    let lists = numbered_entries(&format!("/proc/{pid}/task"))
        .flat_map(|thread| fs::read_to_string(format!("/proc/{pid}/task/{thread}/children")))
        .collect::<String>();
    lists.split_whitespace().flat_map(str::parse).filter_map(Process::read).collect()
}

fn numbered_entries(folder: &str) -> impl Iterator<Item = i32> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}
