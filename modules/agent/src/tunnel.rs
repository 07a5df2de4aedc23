//! Runs a become command and relays its bytes. The controller does all the talking.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process_group};
use rustix::pty::{self, OpenptFlags};
use serde_bytes::ByteBuf;
use wire::protocol::{CHUNK, Event, MARKER, Port, VERSION};

use super::line::Line;
use super::{door, install, lock};

const GLANCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 200_000_000 };
/// For how long the command may run on after its input has ended.
const GRACE: Duration = Duration::from_secs(2);

pub type Input = (Port, ByteBuf);

/// Relays until the command ends, or soon after `input` does. Gives the exit status.
pub fn run(words: &[String], input: Receiver<Input>, line: &Line, id: u64) -> io::Result<i32> {
    let (program, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut command = Command::new(program);
    command.args(arguments);
    let start = |mut command: Command| {
        command.spawn().map_err(|error| io::Error::other(format!("cannot run {program}: {error}")))
    };
    run_with(&start, command, input, line, id)
}

/// As [`run`], for a command that has to be started in a way of its own.
pub fn run_with(
    start: &dyn Fn(Command) -> io::Result<Child>,
    command: Command,
    input: Receiver<Input>,
    line: &Line,
    id: u64,
) -> io::Result<i32> {
    // Without a terminal all still works, except doas with a password and sudo's `requiretty`.
    let terminal = Terminal::open().ok();
    let mut child = start(wired(command, terminal.as_ref())?)?;
    let stdin = child.stdin.take().map(|pipe| File::from(OwnedFd::from(pipe)));
    let keyboard = terminal.as_ref().map(|terminal| terminal.master.try_clone()).transpose()?;
    let (input_ended, input_open) = io::pipe()?;
    let (declined, decline) = io::pipe()?;
    let way = stdin.as_ref().map(File::try_clone).transpose()?;
    let frames = Arc::new(Mutex::new(Frames { way, waiting: Some(Vec::new()) }));
    let fed = frames.clone();
    std::thread::Builder::new().spawn(move || {
        feed(input, stdin, keyboard, &fed, decline);
        drop(input_open);
    })?;

    let screen = terminal.as_ref().map(|terminal| terminal.master.try_clone()).transpose()?;
    let sources = [
        (Port::Standard, child.stdout.take().map(OwnedFd::from)),
        (Port::Error, child.stderr.take().map(OwnedFd::from)),
        (Port::Terminal, screen.map(OwnedFd::from)),
        (Port::Agent, Some(declined.into())),
    ];
    let sources = sources.into_iter().filter_map(|(port, fd)| Some((port, File::from(fd?))));
    let mut before_greeting = Some(Vec::new());
    relay(sources.collect(), input_ended, &mut child, |port, bytes| {
        let _ = line.event(id, Event::Output(port, ByteBuf::from(bytes)));
        let printed = before_greeting.as_mut().filter(|_| port == Port::Standard)?;
        printed.extend_from_slice(bytes);
        let invitation = invitation_in(printed)?;
        before_greeting = None;
        lock(&frames).release(&invitation)
    })?;
    Ok(reap(child))
}

/// What follows the version in an agent's greeting, once that line is whole.
fn invitation_in(printed: &[u8]) -> Option<String> {
    let printed = String::from_utf8_lossy(printed);
    let (_, rest) = printed.split_once(&format!("{MARKER}agent {VERSION}"))?;
    Some(rest.split_once('\n')?.0.trim().into())
}

/// The controller's frames on their way to the become user's agent.
struct Frames {
    /// The command's standard input, unless the agent has offered a [door].
    way: Option<File>,
    /// Those that came before the greeting. A password prompt would have taken them for an answer.
    waiting: Option<Vec<u8>>,
}

impl Frames {
    fn pass(&mut self, bytes: &[u8]) {
        if let Some(waiting) = &mut self.waiting {
            waiting.extend_from_slice(bytes);
        } else {
            write_or_close(&mut self.way, bytes);
        }
    }

    /// Gives the socket on which the agent will answer, if there is one.
    fn release(&mut self, invitation: &str) -> Option<File> {
        let socket = self.way.as_ref().and_then(|_| door::enter(invitation).ok()).map(File::from);
        if let Some(socket) = &socket {
            self.way = socket.try_clone().ok();
        }
        let waiting = self.waiting.take().unwrap_or_default();
        self.pass(&waiting);
        socket
    }

    fn end(&mut self) {
        // The relay still reads the socket, so to close this copy would not be enough.
        let _ = self.way.take().map(|way| rustix::net::shutdown(way, rustix::net::Shutdown::Write));
    }
}

struct Terminal {
    master: File,
    /// Held open, or reading the master would fail whenever the command is not using it.
    slave: OwnedFd,
}

impl Terminal {
    fn open() -> io::Result<Self> {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC)?;
        pty::unlockpt(&master)?;
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = rustix::fs::open(pty::ptsname(&master, Vec::new())?, flags, Mode::empty())?;
        Ok(Self { master: master.into(), slave })
    }
}

fn wired(mut command: Command, terminal: Option<&Terminal>) -> io::Result<Command> {
    let slave = terminal.map(|terminal| terminal.slave.try_clone()).transpose()?;
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // SAFETY: the closure makes two system calls, and neither allocates nor locks.
    unsafe {
        command.pre_exec(move || {
            rustix::process::setsid()?;
            let _ = slave.as_ref().map(rustix::process::ioctl_tiocsctty);
            Ok(())
        })
    };
    Ok(command)
}

fn feed(
    input: Receiver<Input>,
    mut stdin: Option<File>,
    mut keyboard: Option<File>,
    frames: &Mutex<Frames>,
    mut decline: PipeWriter,
) {
    for (port, bytes) in input {
        match port {
            Port::Standard if bytes.is_empty() => {
                stdin = None;
                lock(frames).end();
            }
            Port::Link => lock(frames).pass(&bytes),
            Port::Agent => match install::own_executable(&bytes) {
                Some(executable) => write_or_close(&mut stdin, &executable),
                None => drop(writeln!(decline)),
            },
            Port::Terminal => write_or_close(&mut keyboard, &bytes),
            Port::Standard | Port::Error => write_or_close(&mut stdin, &bytes),
        }
    }
    lock(frames).end();
}

fn write_or_close(sink: &mut Option<File>, bytes: &[u8]) {
    sink.take_if(|sink| sink.write_all(bytes).is_err());
}

/// `send` may answer with one more source of the command's output.
fn relay(
    mut sources: Vec<(Port, File)>,
    input_ended: PipeReader,
    child: &mut Child,
    mut send: impl FnMut(Port, &[u8]) -> Option<File>,
) -> io::Result<()> {
    let mut buffer = vec![0; CHUNK];
    let mut deadline: Option<Instant> = None;
    while deadline.is_none_or(|deadline| Instant::now() < deadline) {
        let talking = sources.iter().any(|(port, _)| *port == Port::Standard);
        let streams = sources.iter().map(|(_, file)| file.as_fd());
        let watched = streams.chain(deadline.is_none().then(|| input_ended.as_fd()));
        let mut polled: Vec<_> =
            watched.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        // Once the output has ended, only what has already been said is passed on.
        let patience = if talking { GLANCE } else { Timespec::default() };
        let count = rustix::io::retry_on_intr(|| poll(&mut polled, Some(&patience)))?;
        if count == 0 && (!talking || child.try_wait()?.is_some()) {
            break;
        }
        let ready: Vec<bool> = polled.iter().map(|fd| !fd.revents().is_empty()).collect();
        let (mut ready, mut added) = (ready.into_iter(), Vec::new());
        sources.retain_mut(|(port, file)| {
            if ready.next() != Some(true) {
                return true;
            }
            let count = file.read(&mut buffer).unwrap_or_default();
            added.extend(send(*port, &buffer[..count]).map(|file| (Port::Standard, file)));
            count > 0
        });
        sources.extend(added);
        if ready.next() == Some(true) {
            deadline = Some(Instant::now() + GRACE);
        }
    }
    Ok(())
}

/// The exit status as a shell gives it, or -1 for a command that will not end.
fn reap(mut child: Child) -> i32 {
    let began = Instant::now();
    while began.elapsed() < GRACE / 2 {
        if let Ok(Some(status)) = child.try_wait() {
            return status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(-1);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    // The group holds the become program. The agent that it started has left for its own session.
    let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    // It may belong to root by now, and then only the terminal's hang-up reaches it.
    if child.kill().is_ok() {
        let _ = child.wait();
    }
    -1
}
