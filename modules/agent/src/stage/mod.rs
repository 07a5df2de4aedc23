//! The stage: a throwaway view of this host, on which a rehearsal plays.
//!
//! Root's agent holds it from outside. [`scenery`] is its first process, which makes its mounts and
//! then only waits for the agent to let go. Every other process comes in through [`entrance`], and
//! may ask about the real host at the [`window`]. In the end a [`survey`] finds what has changed.

mod cap;
mod entrance;
mod mounts;
mod props;
mod scenery;
mod survey;
pub mod task;
mod window;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use native::stage::window::{Answer, receive};
use native::stage::{DOWNLOAD, WINGS, record};
use rustix::thread::{UnshareFlags, unshare_unsafe};
use serde::Serialize;
use serde_bytes::ByteBuf;
use wire::protocol::encoding::encode;
use wire::stage::{Login, Note, Request};

use crate::lock;
use entrance::{Entrance, Network, Spaces, Who};
use survey::Secrets;

const SET: &str = "set-stage";
const ENTER: &str = "enter-stage";

/// An agent holds at most one, and never a second in its place.
static HELD: OnceLock<Held> = OnceLock::new();

struct Held {
    stage: Stage,
    login: Login,
    secrets: Mutex<Secrets>,
    was_let_go: AtomicBool,
}

struct Stage {
    first_process: Mutex<Child>,
    /// The first process ends when this closes, and the kernel then kills all the others.
    lifeline: UnixStream,
    spaces: Spaces,
    root: OwnedFd,
    /// The file system in memory that takes all writes.
    scratch: OwnedFd,
    /// The mount points that have an overlay. Each one's upper folder goes by its index.
    layers: Vec<PathBuf>,
    window: OwnedFd,
}

/// Runs one of the small programs that a stage needs, if that is what this process was started as.
pub fn play_part(arguments: &[OsString]) -> Option<io::Result<i32>> {
    if std::env::current_exe().is_ok_and(|program| program.starts_with(WINGS)) {
        return Some(props::stand_in(arguments));
    }
    match arguments {
        [mode, bytes] if mode == SET => Some(scenery::run(bytes.to_str()?.parse().ok()?)),
        [mode, entrance] if mode == ENTER => Some(entrance::enter(entrance.to_str()?)),
        [mode, words @ ..] if mode == DOWNLOAD => Some(window::download(words)),
        _ => None,
    }
}

/// `relay` runs a tunnel, whose process it starts with the function that it is given.
pub fn handle(
    request: Request,
    relay: impl FnOnce(&dyn Fn(Command) -> io::Result<Child>, Command) -> io::Result<i32>,
) -> Result<ByteBuf, String> {
    fn answer(answer: io::Result<impl Serialize>) -> Result<ByteBuf, String> {
        encode(&answer.map_err(|error| error.to_string())?)
    }
    let held = || HELD.get().ok_or_else(|| io::Error::other("this agent holds no stage"));
    match request {
        Request::DescribeLogin => answer(entrance::describe()),
        Request::Set { cap_mb, login } => answer(hold(cap_mb, login)),
        Request::Enter { user, words } => {
            answer(held().and_then(|Held { stage, login, .. }| {
                let who = user.map_or(Who::Id(login.uid), Who::Name);
                let command = Entrance::command(who, login, words)?;
                relay(&|command| stage.spaces.spawn(command, Network::None), command)
            }))
        }
        Request::Conceal => answer(held().map(|held| lock(&held.secrets).begin(&held.stage))),
        Request::Reveal => answer(held().map(|held| lock(&held.secrets).end(&held.stage))),
        Request::Survey(sight) => answer(held().and_then(|held| {
            let mut secrets = lock(&held.secrets);
            secrets.take_stock(&held.stage);
            survey::changes(&held.stage, &secrets, sight)
        })),
    }
}

/// Ends the stage, if there is one, and returns once all of its processes are gone.
pub fn let_go() {
    if let Some(held) = HELD.get() {
        held.was_let_go.store(true, Ordering::Relaxed);
        held.stage.strike();
    }
}

fn hold(cap_mb: Option<u64>, login: Login) -> io::Result<u64> {
    let is_own = |line: &str| line.split(':').nth(2) == Some(&login.uid.to_string());
    if !String::from_utf8_lossy(&fs::read("/etc/passwd")?).lines().any(is_own) {
        let why = "the login's account is in a directory service, which a stage cannot reach";
        return Err(io::Error::other(why));
    }
    let cap_mb = cap_mb.map_or_else(cap::usual_mb, Ok)?;
    let (secrets, was_let_go) = (Secrets::of_real_host().into(), false.into());
    let held = Held { stage: Stage::set(cap_mb)?, login, secrets, was_let_go };
    HELD.set(held).map_err(|_| io::Error::other("this agent has had its stage"))?;
    let held = HELD.get().ok_or(io::ErrorKind::NotFound)?;
    std::thread::Builder::new().spawn(|| window::serve(&held.stage))?;
    std::thread::Builder::new().spawn(|| {
        let _ = (&held.stage.lifeline).read_to_end(&mut Vec::new());
        // The end of the link tells the controller that the stage is lost.
        if !held.was_let_go.load(Ordering::Relaxed) {
            eprintln!("its first process was killed");
            std::process::exit(1);
        }
    })?;
    Ok(cap_mb)
}

impl Stage {
    fn set(cap_mb: u64) -> io::Result<Self> {
        let (lifeline, theirs) = UnixStream::pair()?;
        let mut command = Command::new(native::own_program::path());
        command.arg0("understudy-stage").args([SET, &cap_mb.saturating_mul(1 << 20).to_string()]);
        command.env_clear().current_dir("/").process_group(0);
        command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null());
        let first_process = entrance::on_spare_thread(move || {
            let spaces = UnshareFlags::NEWPID | UnshareFlags::NEWNS | UnshareFlags::NEWNET;
            // SAFETY: the thread keeps the process's table of open files.
            unsafe { unshare_unsafe(spaces | UnshareFlags::NEWIPC | UnshareFlags::NEWUTS) }
                .map_err(|error| io::Error::other(format!("it allows no namespaces: {error}")))?;
            command.spawn()
        })?;
        let (layers, files) = receive::<Answer<Vec<ByteBuf>>>(&lifeline)?;
        let layers = layers.map_err(|(_, why)| io::Error::other(why))?;
        let layers =
            layers.iter().map(|it| pycompat::codec::to_path(&pycompat::codec::from_bytes(it)));
        let [root, scratch, window] = files.try_into().map_err(|_| io::ErrorKind::InvalidData)?;
        // It is a child that has not been waited for, so its pid is no other process's.
        let space = |name: &str| File::open(format!("/proc/{}/ns/{name}", first_process.id()));
        let (spaces, layers) = (Spaces::open(space)?, layers.collect());
        let first_process = first_process.into();
        Ok(Self { first_process, lifeline, spaces, root, scratch, layers, window })
    }

    fn strike(&self) {
        let _ = self.lifeline.shutdown(Shutdown::Both);
        let mut first_process = lock(&self.first_process);
        let _ = first_process.kill().and_then(|()| first_process.wait());
    }

    /// Where the holder sees a path of the stage. An absolute symlink on the way leads off it.
    fn view(&self, path: &Path) -> PathBuf {
        below(&by_descriptor(&self.root), path)
    }

    fn notes(&self) -> Vec<Note> {
        record::read(&self.view(&record::path()), 0)
    }

    /// What a program prints on the stage, as root.
    fn output(&self, words: &[&str]) -> io::Result<Vec<u8>> {
        let words = words.iter().copied().map(String::from).collect();
        let mut command = Entrance::command(Who::Id(0), &entrance::describe()?, words)?;
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        Ok(self.spaces.spawn(command, Network::None)?.wait_with_output()?.stdout)
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        self.strike();
    }
}

fn by_descriptor(file: &impl AsRawFd) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

/// An absolute path, as it is seen below another root.
fn below(root: &Path, path: &Path) -> PathBuf {
    root.join(path.strip_prefix("/").unwrap_or(path))
}
