//! A list on disk of the commands that are running, for when whoever started them has died.
//!
//! Each command is an empty file, `OWNER.BOOT.SESSION.PID`, so a full disk still has room for it.
//! Only the command's first process is listed. The daemons that it leaves do not count.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use machine::processes::Process;
use rustix::fs::{Mode, OFlags};

#[derive(Clone)]
pub struct Roll {
    folder: PathBuf,
    owner: String,
    /// The path of a command of this process's session, but for the pid.
    stem: Vec<u8>,
}

/// A listed command that has not ended.
pub struct Listed {
    pub pid: i32,
    /// Whether this user listed it.
    pub is_own: bool,
}

impl Roll {
    /// `owner` tells this list from the others in the folder.
    pub fn new(folder: impl Into<PathBuf>, owner: impl ToString) -> Self {
        let (folder, owner) = (folder.into(), format!("{}.", owner.to_string()));
        let stem = folder.join(format!("{owner}{}.{}.", machine::boot_id(), session_of(0)));
        Self { folder, owner, stem: stem.into_os_string().into_encoded_bytes() }
    }

    /// How the name of each of its files begins, up to the session.
    pub fn prefix(&self) -> String {
        format!("{}{}.", self.owner, machine::boot_id())
    }

    /// Lists a process of this session. It does not allocate, so a child can list itself before
    /// its exec.
    pub fn add(&self, pid: i32) -> io::Result<()> {
        let flags = OFlags::CREATE | OFlags::EXCL | OFlags::WRONLY | OFlags::CLOEXEC;
        match self.with_path(pid, |path| rustix::fs::open(path, flags, Mode::RUSR)) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
            _ => Ok(()),
        }
    }

    pub fn remove(&self, pid: i32) {
        let _ = self.with_path(pid, |path| rustix::fs::unlink(path));
    }

    /// Those that have ended are taken off the list, where this user may do that.
    pub fn running(&self) -> io::Result<Vec<Listed>> {
        let mut running = Vec::new();
        for file in fs::read_dir(&self.folder)? {
            let file = file?;
            let name = file.file_name();
            let listed = name.to_str().and_then(|name| parse(name.strip_prefix(&self.owner)?));
            let Some((boot, session, pid)) = listed else { continue };
            // A pid that has been used again is in another session. /proc may hide a process of
            // another user, and serves only to tell a zombie.
            if boot == machine::boot_id()
                && session_of(pid) == session
                && Process::read(pid).is_none_or(|process| process.id.is_alive())
            {
                let user = rustix::process::geteuid().as_raw();
                let is_own = file.metadata().is_ok_and(|file| file.uid() == user);
                running.push(Listed { pid, is_own });
            } else {
                let _ = fs::remove_file(file.path());
            }
        }
        Ok(running)
    }

    fn with_path<T>(
        &self,
        pid: i32,
        act: impl FnOnce(&[u8]) -> rustix::io::Result<T>,
    ) -> io::Result<T> {
        let mut path = io::Cursor::new([0; 255]);
        path.write_all(&self.stem)?;
        write!(path, "{pid}")?;
        Ok(act(&path.get_ref()[..path.position() as usize])?)
    }
}

fn parse(name: &str) -> Option<(&str, i32, i32)> {
    let (boot, numbers) = name.split_once('.')?;
    let (session, pid) = numbers.split_once('.')?;
    let number = |text: &str, least| text.parse().ok().filter(|number| *number >= least);
    Some((boot, number(session, 0)?, number(pid, 1)?))
}

/// -1 if there is no such process, and 0 if the session began outside this pid namespace.
fn session_of(pid: i32) -> i32 {
    // SAFETY: the call takes and gives plain numbers.
    unsafe { libc::getsid(pid) }
}

/// The lists on which a task's commands go.
#[derive(Clone, Default)]
pub struct Rolls {
    /// The agent's own, for its successor. A command runs even if it cannot be listed there.
    pub agent: Option<Roll>,
    /// That of the run's place in the host queue, where no command may be missing for a moment.
    pub queue: Option<Roll>,
}

impl Rolls {
    pub fn add(&self, pid: i32) -> io::Result<()> {
        let _ = self.agent.as_ref().map(|roll| roll.add(pid));
        self.queue.iter().try_for_each(|roll| roll.add(pid))
    }

    pub fn remove(&self, pid: i32) {
        self.agent.iter().chain(&self.queue).for_each(|roll| roll.remove(pid));
    }
}
