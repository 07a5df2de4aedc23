//! Feeds a child and reads both of its streams on one thread, so that no pipe can fill and block.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{self, Child, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use machine::processes;
use rustix::event::{PollFd, PollFlags};
use rustix::process::Pid;
use wire::output::{LINGER, OUTPUT_LIMIT, QUIET, Stream};

use super::command::Output;
use super::exit::{ExitNotice, wait_for_any};
use super::halt::{self, Halt};
use crate::context::Context;

/// How much of a stream that went past the limit is kept, to show what it was.
const SAMPLE: usize = 64 << 10;

/// How often a quiet program's task looks whether it was cancelled. Output and the program's exit
/// end the wait at once.
const CANCEL_CHECK: Duration = Duration::from_millis(100);

pub(super) enum Ending {
    Exited(ExitStatus),
    Cancelled,
}

pub(super) struct Pump<'a> {
    context: &'a Context<'a>,
    child: Child,
    stdin: Option<File>,
    unsent: &'a [u8],
    captures: [Capture; 2],
    streamed: bool,
    last_output: Instant,
    cut_off: bool,
}

struct Capture {
    stream: Stream,
    pipe: Option<File>,
    kept: Vec<u8>,
    truncated: bool,
}

impl<'a> Pump<'a> {
    pub fn new(context: &'a Context, mut child: Child, input: &'a [u8], streamed: bool) -> Self {
        let stdin = child.stdin.take().map(|pipe| OwnedFd::from(pipe).into());
        let captures = [
            Capture::new(Stream::Stdout, child.stdout.take()),
            Capture::new(Stream::Stderr, child.stderr.take()),
        ];
        let (last_output, cut_off) = (Instant::now(), false);
        Self { context, child, stdin, unsent: input, captures, streamed, last_output, cut_off }
    }

    /// Returns once the child has ended: by itself, or stopped with all that it started.
    pub fn run(&mut self) -> io::Result<Ending> {
        let ending = self.follow();
        if !matches!(ending, Ok(Ending::Exited(_))) {
            self.stop();
        }
        ending
    }

    pub fn into_output(self, rc: i32) -> Output {
        let truncated = self.captures.iter().any(|capture| capture.truncated);
        let [stdout, stderr] = self.captures.map(Capture::finish);
        Output { rc, stdout, stderr, truncated, cut_off: self.cut_off }
    }

    fn follow(&mut self) -> io::Result<Ending> {
        let exit = ExitNotice::of_child(Pid::from_child(&self.child))?;
        if let Some(stdin) = &self.stdin {
            rustix::io::ioctl_fionbio(stdin, true)?;
        }
        while !self.step(Some(&exit), CANCEL_CHECK)? {
            if self.context.is_cancelled() {
                return Ok(Ending::Cancelled);
            }
        }
        let exited = Instant::now();
        while self.is_open() && exited.elapsed() < LINGER {
            // The look comes first, so that time which this process spent stopped is no silence.
            let is_quiet = self.last_output.max(exited).elapsed() >= QUIET;
            self.step(None, if is_quiet { Duration::ZERO } else { CANCEL_CHECK })?;
            if self.context.is_cancelled() {
                return Ok(Ending::Cancelled);
            } else if is_quiet && self.last_output.max(exited).elapsed() >= QUIET {
                return self.child.wait().map(Ending::Exited);
            }
        }
        // A writer that has gone leaves at most a pipe's content, and its end.
        (0..2).try_for_each(|_| self.step(None, Duration::ZERO).map(drop))?;
        self.cut_off = self.is_open();
        self.child.wait().map(Ending::Exited)
    }

    fn is_open(&self) -> bool {
        self.captures.iter().any(|capture| capture.pipe.is_some())
    }

    /// Waits for something to happen and deals with it. Returns whether the child has exited.
    fn step(&mut self, exit: Option<&ExitNotice>, timeout: Duration) -> io::Result<bool> {
        let interests = [
            (self.stdin.as_ref().map(File::as_fd), PollFlags::OUT),
            (self.captures[0].pipe.as_ref().map(File::as_fd), PollFlags::IN),
            (self.captures[1].pipe.as_ref().map(File::as_fd), PollFlags::IN),
            (exit.map(ExitNotice::as_fd), PollFlags::IN),
        ];
        let mut watched: Vec<_> = interests
            .iter()
            .filter_map(|&(descriptor, flags)| Some(PollFd::from_borrowed_fd(descriptor?, flags)))
            .collect();
        wait_for_any(&mut watched, timeout)?;
        let mut events = watched.iter().map(|entry| !entry.revents().is_empty());
        let [stdin, stdout, stderr, exited] =
            interests.map(|(descriptor, _)| descriptor.is_some() && events.next() == Some(true));

        if stdin {
            self.feed();
        }
        for (capture, ready) in self.captures.iter_mut().zip([stdout, stderr]) {
            if ready {
                capture.read(self.streamed.then_some(self.context))?;
                self.last_output = Instant::now();
            }
        }
        Ok(exited)
    }

    fn feed(&mut self) {
        let Some(stdin) = &mut self.stdin else { return };
        match stdin.write(self.unsent) {
            Ok(count) => self.unsent = &self.unsent[count..],
            Err(error) if is_transient(&error) => {}
            // The program is free not to read its input.
            Err(_) => self.unsent = &[],
        }
        if self.unsent.is_empty() {
            self.stdin = None;
        }
    }

    /// The child is not reaped until afterwards, so its number cannot name a stranger's group.
    fn stop(&mut self) {
        let leader = Pid::from_child(&self.child).as_raw_pid();
        let pipes: Vec<_> = self.captures.iter().filter_map(Capture::pipe_name).collect();
        let find = || {
            processes::with_descendants(|process| {
                process.id.pid == leader || process.group == leader || process.writes_to(&pipes)
            })
        };
        // What they print as they end must not fill a pipe.
        Halt { find: &find, is_package_manager: &|_| false, urgency: &halt::urgency }.run(
            |pause| {
                if self.step(None, pause).is_err() {
                    std::thread::sleep(pause);
                }
            },
        );
        // This does not wait: a process that we may not signal must not hang the task.
        let _ = self.child.try_wait();
    }
}

impl Capture {
    fn new(stream: Stream, pipe: Option<impl Into<OwnedFd>>) -> Self {
        let pipe = pipe.map(|pipe| File::from(pipe.into()));
        Self { stream, pipe, kept: Vec::new(), truncated: false }
    }

    fn read(&mut self, listener: Option<&Context>) -> io::Result<()> {
        let Some(pipe) = &mut self.pipe else { return Ok(()) };
        let mut buffer = [0; 64 << 10];
        match pipe.read(&mut buffer) {
            Ok(0) => self.pipe = None,
            Ok(count) => {
                self.keep(&buffer[..count]);
                if let Some(context) = listener {
                    context.caller.output(self.stream, &buffer[..count]);
                }
            }
            Err(error) if is_transient(&error) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Past the limit the program runs on, since to stop it halfway could do harm.
    fn keep(&mut self, bytes: &[u8]) {
        if self.kept.len() + bytes.len() > OUTPUT_LIMIT {
            (self.kept, self.truncated) = (self.kept[..SAMPLE].to_vec(), true);
        } else if !self.truncated {
            self.kept.extend_from_slice(bytes);
        }
    }

    fn pipe_name(&self) -> Option<PathBuf> {
        fs::read_link(format!("/proc/self/fd/{}", self.pipe.as_ref()?.as_raw_fd())).ok()
    }

    fn finish(self) -> String {
        if let Some(pipe) = self.pipe {
            discard_the_rest(pipe);
        }
        pycompat::codec::from_vec(self.kept)
    }
}

/// Closing a pipe that a daemon holds would kill the daemon at its next write. So the pipe goes to
/// a `cat`, which outlives this process and ends with the daemon.
fn discard_the_rest(pipe: File) {
    let mut cat = process::Command::new("cat");
    cat.stdin(pipe).stdout(Stdio::null()).stderr(Stdio::null()).current_dir("/").process_group(0);
    if let Ok(mut cat) = cat.spawn() {
        let _ = std::thread::Builder::new().spawn(move || cat.wait());
    }
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
