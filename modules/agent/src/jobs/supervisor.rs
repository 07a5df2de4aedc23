//! The process that keeps a job's deadline and records its end.
//!
//! It runs no module itself. That is left to its child, the [worker](super::worker), so each of
//! the two can stop the job if the other is killed.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::time::{Duration, Instant};

use machine::paths;
use machine::processes::{self, GRACE, Process, ProcessId};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{self, Signal};
use wire::jobs::{KEPT_FOR, Launch, State, Status, Supervisor};
use wire::module::Reply;
use wire::protocol::encoding::{decode, encode};

use super::launch::{Order, Receipt};
use super::record::Record;
use super::roster::{Roster, members};
use super::signals::{self, Signals, Wakeup};
use super::store::{Files, Folder};
use super::worker::Worker;
use crate::queue::{self, Hold};

/// The roster is written at first often, and then at this interval.
const ROSTER_INTERVAL: Duration = Duration::from_secs(30);
/// The shortest and the longest pause between tries to store a result on a full disk.
const FIRST_RETRY: Duration = Duration::from_millis(100);
const LAST_RETRY: Duration = Duration::from_secs(60);

/// Makes this process the supervisor of the job that its standard input describes.
///
/// It forks, so the process must still have only one thread.
pub fn supervise() {
    let Ok(signals) = Signals::block() else { return };
    let mut bytes = Vec::new();
    let order = io::stdin().read_to_end(&mut bytes).ok().and_then(|_| decode(&bytes).ok());
    let Some(Order { folder, launch, turn }) = order else { return };
    drop(bytes);
    let files = Folder(pycompat::codec::to_path(&folder)).files(launch.id.clone());
    let _ = turn.map(|turn| queue::TURN.set(turn));
    let hold = match Hold::take() {
        Ok(hold) => hold,
        Err(why) => return send_receipt(&Err(why)),
    };
    match detach().and_then(|own| Job::record(files, &launch, own)) {
        Ok(job) => {
            send_receipt(&Ok(job.status.clone()));
            job.run(launch, hold, &signals);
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
    // Linux before 3.4 and older emulators lack this. The job's mark then finds its orphans.
    let _ = process::set_child_subreaper(Some(process::getpid()));
    let _ = rustix::thread::set_name(c"understudy-job");
    let own = Process::read(processes::own_pid()).map(|process| process.id);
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
        let process = wire::jobs::Process { pid: own.pid, start_tick: own.start_tick };
        let boot_id = machine::boot_id().into();
        let status = Status {
            name: launch.name.clone(),
            has_secret_name: launch.has_secret_name,
            task: launch.task.clone(),
            no_log: launch.invocation.no_log,
            started: Some(machine::now()),
            limit: launch.limit.map(|limit| limit.as_secs()),
            supervisor: Some(Supervisor { process, boot_id, deadline }),
            ..Status::default()
        };
        let record = Record::running(status, &files.id);
        let lock = files.take_lock()?;
        Roster::write(&lock, own);
        files.write(&record).inspect_err(|_| files.remove_lock())?;
        Ok(Self { files, lock, status: record.status, own })
    }

    fn run(self, launch: Launch, hold: Option<Hold>, signals: &Signals) {
        let Launch { invocation, stand_in, limit, .. } = launch;
        let record = match Worker::start(&self.files, invocation, stand_in, hold, signals) {
            Ok(worker) => self.watch(worker, limit, signals),
            Err(error) => self.lost(format!("its worker could not be started: {error}")),
        };
        self.store(&record, signals);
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
        stop(worker, &self.files, signals);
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
                // The worker's hold has gone with it.
                let _hold = Hold::take();
                processes::stop(|| members(&self.files));
                self.lost(why)
            }
        }
    }

    fn lost(&self, why: String) -> Record {
        Record::lost(self.status.clone(), why)
    }

    fn store(&self, record: &Record, signals: &Signals) {
        // After a `cleanup`, nobody is going to read it and so have it erased.
        if self.status.no_log && !self.files.record().exists() {
            self.files.remove_logs();
            return self.files.remove_lock();
        }
        match self.files.write(record) {
            Ok(()) => self.files.remove_lock(),
            Err(error) if paths::is_missing(&error) => {}
            Err(error) if record.status.state == State::Finished => {
                let _ = self.hold(record, &error, signals);
            }
            Err(_) => _ = self.files.overwrite(record).inspect(|()| self.files.remove_lock()),
        }
    }

    /// Keeps a result in memory, where it can be read, until the disk has room for it. What stands
    /// on disk meanwhile becomes true if this process ends.
    fn hold(&self, record: &Record, error: &io::Error, signals: &Signals) -> io::Result<()> {
        let held = memfd_create("record", MemfdFlags::CLOEXEC).map(File::from).ok();
        let held = held.filter(|held| held.write_all_at(&record.encode(), 0).is_ok());
        let how = if record.status.failed { "failed" } else { "succeeded" };
        let mut notice = self.lost(format!("it {how}, but its result was not stored: {error}"));
        notice.status.held_at = held.as_ref().map(File::as_raw_fd);
        // A result holds the output as well.
        self.files.remove_logs();
        self.files.overwrite(&notice)?;
        self.files.remove_lock();
        let started = Instant::now();
        while signals.wait(started.elapsed().clamp(FIRST_RETRY, LAST_RETRY)) == Wakeup::Other
            && self.files.record().exists()
            && self.files.write(record).is_err()
            && started.elapsed() < KEPT_FOR
        {}
        Ok(())
    }
}

/// The worker goes last, so that it can log what the others print as they end.
fn stop(mut worker: Worker, files: &Files, signals: &Signals) {
    let own = worker.pid().as_raw_pid();
    processes::stop(|| members(files).into_iter().filter(|it| it.pid != own).collect());
    worker.cancel();
    let started = Instant::now();
    while worker.reply().is_none() {
        let Some(left) = GRACE.checked_sub(started.elapsed()) else {
            let _ = process::kill_process(worker.pid(), Signal::KILL);
            break;
        };
        signals.wait(left);
    }
    processes::stop(|| members(files));
}
