//! The one way in which a process comes onto the stage: into its namespaces, and without the
//! capabilities that reach past them.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use machine::accounts;
use pycompat::codec;
use rustix::fs::{Gid, Mode, Uid};
use rustix::io::Errno;
use rustix::thread::{self, CapabilitySet, CapabilitySets, move_into_link_name_space};
use serde::{Deserialize, Serialize};
use wire::stage::Login;

/// What root keeps: power over the stage's own files, accounts and processes. No device node works
/// there, whoever makes it.
const KEPT: CapabilitySet = CapabilitySet::CHOWN
    .union(CapabilitySet::DAC_OVERRIDE)
    .union(CapabilitySet::FOWNER)
    .union(CapabilitySet::FSETID)
    .union(CapabilitySet::KILL)
    .union(CapabilitySet::LINUX_IMMUTABLE)
    .union(CapabilitySet::MKNOD)
    .union(CapabilitySet::SETFCAP)
    .union(CapabilitySet::SETGID)
    .union(CapabilitySet::SETPCAP)
    .union(CapabilitySet::SETUID)
    .union(CapabilitySet::SYS_CHROOT)
    .union(CapabilitySet::SYS_RESOURCE);
/// What it keeps as well, as long as the network is the stage's own.
const KEPT_OFFLINE: CapabilitySet = CapabilitySet::NET_BIND_SERVICE.union(CapabilitySet::NET_RAW);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Network {
    /// Only the stage's own loopback.
    None,
    Real,
}

/// The stage's namespaces. Once its first process has ended, no other can start in them.
pub struct Spaces {
    processes: File,
    mounts: File,
    network: File,
    messages: File,
    names: File,
}

impl Spaces {
    pub fn open(space: impl Fn(&str) -> io::Result<File>) -> io::Result<Self> {
        Ok(Self {
            processes: space("pid")?,
            mounts: space("mnt")?,
            network: space("net")?,
            messages: space("ipc")?,
            names: space("uts")?,
        })
    }

    pub fn spawn(&self, mut command: Command, network: Network) -> io::Result<Child> {
        let mut spaces = vec![&self.mounts, &self.messages, &self.names];
        let mut kept = KEPT;
        if network == Network::None {
            spaces.push(&self.network);
            kept |= KEPT_OFFLINE;
        }
        let spaces: Vec<_> = spaces.iter().map(|space| space.as_raw_fd()).collect();
        let confine = move || {
            for space in &spaces {
                // SAFETY: `self` holds these open until the command has started.
                move_into_link_name_space(unsafe { BorrowedFd::borrow_raw(*space) }, None)?;
            }
            keep_only(kept)
        };
        // SAFETY: the closure makes system calls, and neither allocates nor locks.
        unsafe { command.pre_exec(confine) };
        on_spare_thread(move || {
            move_into_link_name_space(self.processes.as_fd(), None)?;
            command.spawn()
        })
    }

    pub fn set_host_name(&self, name: &str) -> io::Result<()> {
        on_spare_thread(|| {
            move_into_link_name_space(self.names.as_fd(), None)?;
            Ok(rustix::system::sethostname(name.as_bytes())?)
        })
    }
}

/// For work that moves its thread into other namespaces.
pub fn on_spare_thread<T: Send>(work: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Gives all other capabilities up for good, so that no setuid program brings one back.
pub fn keep_only(kept: CapabilitySet) -> io::Result<()> {
    for capability in (0..u64::BITS).map(|bit| CapabilitySet::from_bits_retain(1 << bit)) {
        if kept.contains(capability) {
            continue;
        }
        match thread::remove_capability_from_bounding_set(capability) {
            // This kernel has no more.
            Err(Errno::INVAL) => break,
            removed => removed?,
        }
    }
    let permitted = thread::capabilities(None)?.permitted & kept;
    let inheritable = CapabilitySet::empty();
    Ok(thread::set_capabilities(
        None,
        CapabilitySets { effective: permitted, permitted, inheritable },
    )?)
}

/// What this process would pass on to a command.
pub fn describe() -> io::Result<Login> {
    let texts = |(name, value)| (codec::from_os(name), codec::from_os(value));
    Ok(Login {
        uid: rustix::process::geteuid().as_raw(),
        umask: native::umask(),
        folder: codec::from_os(std::env::current_dir()?),
        environment: std::env::vars_os().map(texts).collect(),
    })
}

#[derive(Serialize, Deserialize)]
pub enum Who {
    Id(u32),
    Name(String),
}

/// What is left to do once a process is on the stage, whose accounts are its own.
#[derive(Serialize, Deserialize)]
pub struct Entrance {
    who: Who,
    /// Without its environment, which the process has already.
    login: Login,
    words: Vec<String>,
}

impl Entrance {
    /// For [`Spaces::spawn`].
    pub fn command(who: Who, login: &Login, words: Vec<String>) -> io::Result<Command> {
        let mut login = login.clone();
        let environment = std::mem::take(&mut login.environment);
        let mut command = Command::new(native::own_program::path());
        command.arg(super::ENTER).arg(serde_json::to_string(&Self { who, login, words })?);
        let texts =
            environment.iter().map(|(name, value)| (codec::to_os(name), codec::to_os(value)));
        command.env_clear().envs(texts);
        Ok(command)
    }
}

/// Becomes the program of an [`Entrance`], as a login would.
pub fn enter(entrance: &str) -> io::Result<i32> {
    let Entrance { who, login, words } = serde_json::from_str(entrance)?;
    let (user, name) = match who {
        Who::Id(uid) => (accounts::user_by_id(uid), uid.to_string()),
        Who::Name(name) => (accounts::user_by_name(&name), name),
    };
    let user = user.ok_or_else(|| io::Error::other(format!("there is no user {name}")))?;
    let groups = accounts::all_groups().into_iter().filter(|it| it.members.contains(&user.name));
    let groups = groups.map(|group| group.gid).chain([user.gid]).map(Gid::from_raw);
    thread::set_thread_groups(&groups.collect::<Vec<_>>())?;
    thread::set_thread_gid(Gid::from_raw(user.gid))?;
    thread::set_thread_uid(Uid::from_raw(user.uid))?;
    rustix::process::umask(Mode::from_raw_mode(login.umask));

    let (program, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut command = Command::new(codec::to_os(program));
    command.args(arguments.iter().map(|word| codec::to_os(word)));
    let mut folder = &login.folder;
    if user.uid != login.uid {
        folder = &user.home;
        command.env("HOME", &user.home).env("PWD", &user.home);
        command.env("USER", &user.name).env("LOGNAME", &user.name);
    }
    if std::env::var_os("SHELL").is_some() {
        command.env("SHELL", &user.shell);
    }
    // As sshd does, it starts in the root if it cannot start there.
    let _ = std::env::set_current_dir(codec::to_path(folder));
    Err(command.exec())
}
