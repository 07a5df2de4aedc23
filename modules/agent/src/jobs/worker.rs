//! The supervisor's child, which runs the module and logs its output.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Seek, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use machine::processes;
use native::context::{Caller, Context};
use native::roll::Rolls;
use rustix::fs::{MemfdFlags, Mode, memfd_create};
use rustix::process::{self, Pid, WaitOptions, WaitStatus};
use wire::invocation::Invocation;
use wire::module::Reply;
use wire::output::{OUTPUT_LIMIT, Stream};
use wire::protocol::encoding::{decode, encode};

use super::roster::stop_job;
use super::signals::{self, Signals};
use super::store::Files;
use crate::queue::Hold;
use crate::task;

/// The supervisor's hold on its worker.
pub(super) struct Worker {
    pid: Pid,
    /// A byte cancels the module. The end of the pipe tells the worker that it is an orphan.
    lifeline: PipeWriter,
    /// In memory, so that a full disk does not cost the result.
    reply: File,
}

impl Worker {
    /// Only the worker keeps `hold`, so a supervisor that freezes blocks no other run.
    pub fn start(
        files: &Files,
        invocation: Invocation,
        stand_in: Option<Invocation>,
        hold: Option<Hold>,
        signals: &Signals,
    ) -> io::Result<Self> {
        let in_memory = memfd_create("reply", MemfdFlags::CLOEXEC).map(File::from);
        let reply = in_memory.or_else(|_| tempfile::tempfile_in(&files.folder.0))?;
        let (far_end, lifeline) = io::pipe()?;
        match signals::fork()? {
            Some(pid) => Ok(Self { pid, lifeline, reply }),
            None => {
                drop(lifeline);
                signals.unblock();
                let rolls = Rolls { agent: None, queue: hold.as_ref().map(Hold::roll) };
                work(files, invocation, stand_in, rolls, far_end, reply)
            }
        }
    }

    pub fn pid(&self) -> Pid {
        self.pid
    }

    pub fn cancel(&mut self) {
        let _ = self.lifeline.write_all(b"!");
    }

    /// Reaps every child that has ended. If the worker is one, returns what it left.
    pub fn reply(&mut self) -> Option<Result<Reply, String>> {
        let ended = || process::wait(WaitOptions::NOHANG).ok().flatten();
        let (_, status) = std::iter::from_fn(ended).find(|(pid, _)| *pid == self.pid)?;
        Some(self.read_reply().ok_or_else(|| cause_of_death(status)).flatten())
    }

    fn read_reply(&mut self) -> Option<Result<Reply, String>> {
        let mut bytes = Vec::new();
        self.reply.rewind().and_then(|()| self.reply.read_to_end(&mut bytes)).ok()?;
        (!bytes.is_empty()).then(|| {
            decode(&bytes).unwrap_or_else(|why| Err(format!("its result cannot be decoded: {why}")))
        })
    }
}

fn cause_of_death(status: WaitStatus) -> String {
    match status.terminating_signal() {
        Some(signal) => format!("its module was killed by signal {signal}"),
        None => "its module ended with no result that could be stored".into(),
    }
}

fn work(
    files: &Files,
    invocation: Invocation,
    stand_in: Option<Invocation>,
    rolls: Rolls,
    mut lifeline: PipeReader,
    mut reply: File,
) -> ! {
    process::umask(Mode::from_raw_mode(0o022));
    let (cancelled, leaving) = (AtomicBool::new(false), Mutex::new(()));
    let watch_supervisor = || {
        while lifeline.read_exact(&mut [0]).is_ok() {
            cancelled.store(true, Ordering::Relaxed);
        }
        // Nobody keeps the deadline now, and nobody would record the result.
        let _first = leaving.lock();
        stop_job(files);
        processes::stop(processes::own_descendants);
        std::process::exit(1);
    };
    std::thread::scope(|scope| {
        if std::thread::Builder::new().spawn_scoped(scope, watch_supervisor).is_ok() {
            let logs = Logs { files, open: Mutex::default() };
            let run = |invocation| {
                let invocation = Invocation { in_job: true, ..invocation };
                task::run(&Context::new(&invocation, &logs, &cancelled).listing_on(rolls.clone()))
            };
            let answer = match (run(invocation), stand_in) {
                (Reply::Declined(_), Some(stand_in)) => run(stand_in),
                (answer, _) => answer,
            };
            let encoded = encode(&Ok::<_, String>(answer)).or_else(|why| {
                encode(&Err::<Reply, _>(format!("its result cannot be encoded: {why}")))
            });
            let _ = reply.write_all(&encoded.unwrap_or_default());
        }
        let _first = leaving.lock();
        std::process::exit(0)
    })
}

struct Logs<'a> {
    files: &'a Files,
    open: Mutex<[Log; 2]>,
}

#[derive(Default)]
struct Log {
    file: Option<File>,
    size: usize,
}

impl Caller for Logs<'_> {
    /// A log that cannot be written does not fail the job, whose result has the output too.
    fn output(&self, stream: Stream, chunk: &[u8]) {
        let log = &mut crate::lock(&self.open)[stream as usize];
        if log.file.is_none() {
            log.file = self.files.create_log(stream).ok();
        }
        let kept = &chunk[..chunk.len().min(OUTPUT_LIMIT - log.size)];
        log.size += kept.len();
        let _ = log.file.as_mut().map(|file| file.write_all(kept));
    }
}
