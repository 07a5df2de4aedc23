//! The process that keeps a job's deadline and records its end.
//!
//! It runs no module itself. That is left to its child, the [worker](super::worker), so each of
//! the two can stop the job if the other is killed.

use std::fs::File;
use std::io::{self, Read, Write};
use std::time::{Duration, Instant};

use rustix::process::{self, Signal};

use super::launch::{Order, Receipt};
use super::record::{Record, State, Status, Supervisor};
use super::request::Launch;
use super::roster::Roster;
use super::signals::{self, Signals, Wakeup};
use super::store::{Files, Folder};
use super::worker::Worker;
use crate::machine;
use crate::native::Reply;
use crate::process::tree::{self, GRACE, Process, ProcessId};
use crate::protocol::encoding::{decode, encode};
use crate::support::paths;

/// The roster is written at first often, and then at this interval.
const ROSTER_INTERVAL: Duration = Duration::from_secs(30);
/// For how long a result waits for room on the disk.
const ROOM_PATIENCE: Duration = Duration::from_secs(5);

/// Makes this process the supervisor of the job that its standard input describes.
///
/// It forks, so the process must still have only one thread.
pub fn supervise() {
    let signals = Signals::block();
    let mut bytes = Vec::new();
    let order = io::stdin().read_to_end(&mut bytes).ok().and_then(|_| decode(&bytes).ok());
    let Some(Order { folder, launch }) = order else { return };
    drop(bytes);
    let files = Folder(folder.into()).files(launch.id.clone());
    match detach().and_then(|own| Job::record(files, &launch, own)) {
        Ok(job) => {
            send_receipt(&Ok(job.status.clone()));
            job.run(launch, &signals);
        }
        Err(error) => send_receipt(&Err(error.to_string())),
    }
}

/// Carries on in a child that is nobody's to wait for, and that adopts the job's orphans.
fn detach() -> io::Result<ProcessId> {
    if signals::fork()?.is_some() {
        std::process::exit(0);
    }
    process::setsid()?;
    process::set_child_subreaper(Some(process::getpid()))?;
    let _ = rustix::thread::set_name(c"understudy-job");
    let own = Process::read(tree::own_pid()).map(|process| process.id);
    own.ok_or_else(|| io::Error::other("/proc does not list the supervisor"))
}

/// The job starts even if the agent is no longer there to hear of it: the record is the truth.
fn send_receipt(receipt: &Receipt) {
    let mut output = io::stdout();
    let _ = output.write_all(&encode(receipt).unwrap_or_default()).and_then(|()| output.flush());
    // Standard error is /dev/null.
    let _ = rustix::stdio::dup2_stdin(io::stderr());
    let _ = rustix::stdio::dup2_stdout(io::stderr());
}

struct Job {
    files: Files,
    lock: File,
    status: Status,
    own: ProcessId,
}

impl Job {
    fn record(files: Files, launch: &Launch, own: ProcessId) -> io::Result<Self> {
        let deadline = launch.limit.map(|limit| machine::uptime().saturating_add(limit).as_secs());
        let boot_id = machine::boot_id().into();
        let status = Status {
            name: launch.name.clone(),
            task: launch.task.clone(),
            no_log: launch.invocation.no_log,
            started: Some(machine::now()),
            limit: launch.limit.map(|limit| limit.as_secs()),
            supervisor: Some(Supervisor { process: own, boot_id, deadline }),
            ..Status::default()
        };
        let record = Record::running(status, &files.id);
        let lock = files.take_lock()?;
        Roster::write(&lock, own);
        files.write(&record).inspect_err(|_| files.remove_lock())?;
        Ok(Self { files, lock, status: record.status, own })
    }

    fn run(self, launch: Launch, signals: &Signals) {
        let record = match Worker::start(&self.files, launch.invocation, signals) {
            Ok(worker) => self.watch(worker, launch.limit, signals),
            Err(error) => self.lost(format!("its worker could not be started: {error}")),
        };
        if self.store(&record).is_ok() {
            self.files.remove_lock();
        }
    }

    fn watch(&self, mut worker: Worker, limit: Option<Duration>, signals: &Signals) -> Record {
        let started = Instant::now();
        let mut roster_due = Duration::from_millis(50);
        let cut_short: fn(Status) -> Record = loop {
            if let Some(reply) = worker.reply() {
                return self.conclude(reply);
            }
            let elapsed = started.elapsed();
            let Some(left) = limit.unwrap_or(Duration::MAX).checked_sub(elapsed) else {
                break Record::timed_out;
            };
            if elapsed >= roster_due {
                Roster::write(&self.lock, self.own);
                roster_due = elapsed + elapsed.min(ROSTER_INTERVAL);
            }
            if signals.wait(left.min(roster_due - elapsed)) == Wakeup::Terminate {
                break Record::killed;
            }
        };
        stop(worker, signals);
        cut_short(self.status.clone())
    }

    fn conclude(&self, reply: Result<Reply, String>) -> Record {
        let status = self.status.clone();
        match reply {
            Ok(Reply::Result(result)) => Record::finished(status, result),
            Ok(Reply::Declined(reason)) => {
                Record::cut_short(Status { declined: true, ..status }, State::Finished, reason)
            }
            Err(why) => {
                tree::stop(tree::own_descendants);
                self.lost(why)
            }
        }
    }

    fn lost(&self, why: String) -> Record {
        Record::lost(self.status.clone(), why)
    }

    fn store(&self, record: &Record) -> io::Result<()> {
        let started = Instant::now();
        let error = loop {
            match self.files.write(record) {
                Ok(()) => return Ok(()),
                Err(error) if paths::is_missing(&error) => return Err(error),
                Err(error) if started.elapsed() > ROOM_PATIENCE => break error,
                // A result holds the output as well.
                Err(_) if record.status.state == State::Finished => self.files.remove_logs(),
                Err(_) => return self.files.overwrite(record),
            }
            std::thread::sleep(Duration::from_millis(100));
        };
        let how = if record.status.failed { "failed" } else { "succeeded" };
        self.files
            .overwrite(&self.lost(format!("it {how}, but its result was not stored: {error}")))
    }
}

/// The worker goes last, so that it can log what the others print as they end.
fn stop(mut worker: Worker, signals: &Signals) {
    let own = worker.pid().as_raw_pid();
    tree::stop(|| tree::own_descendants().into_iter().filter(|it| it.pid != own).collect());
    worker.cancel();
    let started = Instant::now();
    while worker.reply().is_none() {
        let Some(left) = GRACE.checked_sub(started.elapsed()) else {
            let _ = process::kill_process(worker.pid(), Signal::KILL);
            break;
        };
        signals.wait(left);
    }
    tree::stop(tree::own_descendants);
}
