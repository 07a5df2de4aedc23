//! The processes of this machine, for tests that strike at one.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};

#[derive(Clone)]
pub struct Process {
    pub pid: i32,
    pub parent: i32,
    pub uid: u32,
    pub name: String,
}

impl Process {
    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(format!("/proc/{}/{file}", self.pid)).unwrap_or_default()
    }

    pub fn signal(&self, signal: Signal) -> Option<()> {
        kill_process(Pid::from_raw(self.pid)?, signal).ok()
    }
}

/// Those that are alive.
pub fn processes() -> impl Iterator<Item = Process> {
    fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let status = fs::read_to_string(entry.path().join("status")).ok()?;
        let field = |name| {
            status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next())
        };
        let (parent, uid) = (field("PPid:")?.parse().ok()?, field("Uid:")?.parse().ok()?);
        (field("State:")? != "Z").then_some(Process {
            pid,
            parent,
            uid,
            name: field("Name:")?.into(),
        })
    })
}
