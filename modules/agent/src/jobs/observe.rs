//! Finding out how a job stands. Whoever finds it unsupervised stops it and records that.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use machine::paths;
use machine::processes::ProcessId;
use native::process::{ExitNotice, wait_readable};
use rustix::process::Signal;
use wire::jobs::{Answer, Job, Printed, State, Status};
use wire::module::Object;
use wire::output::{OUTPUT_LIMIT, Stream};

use super::ansible;
use super::record::{Flaw, Record, local_supervisor, overdue_by};
use super::roster::stop_job;
use super::store::Files;

/// A supervisor that takes this long to act on a deadline or a kill is frozen.
const SUPERVISOR_PATIENCE: Duration = Duration::from_secs(15);
/// How often a waiter looks when no notice can wake it.
const GLANCE: Duration = Duration::from_millis(50);
/// How often it looks, and sees a cancellation, when one can.
const REST: Duration = Duration::from_millis(500);
/// How much of each stream the status of a running job shows.
const TAIL: u64 = 64 << 10;
/// How much of each stream one request for output reads.
const PIECE: u64 = 1 << 20;
const STREAMS: [Stream; 2] = [Stream::Stdout, Stream::Stderr];

pub(super) fn look(files: &Files) -> io::Result<Record> {
    let status = match files.read()? {
        Ok(record) if !record.status.is_running() => return Ok(record),
        Ok(record) if is_supervised(files, &record.status) => {
            if overdue_by(&record.status).is_none_or(|late| late < SUPERVISOR_PATIENCE) {
                return Ok(record);
            }
            return take_over(files, Record::timed_out(record.status));
        }
        Ok(record) => record.status,
        Err(Flaw::Foreign(file)) if files.open_lock().is_err() => return Ok(ansible::record(file)),
        Err(flaw) => return unusable(files, flaw),
    };
    let why = match local_supervisor(&status) {
        Some(_) => "its supervisor died",
        None => "the host has restarted since it began",
    };
    take_over(files, Record::lost(status, why))
}

fn is_supervised(files: &Files, status: &Status) -> bool {
    // The second test serves if somebody has removed the lock file.
    files.is_locked() || local_supervisor(status).is_some_and(ProcessId::is_alive)
}

/// Stops the job and records `verdict`, unless its supervisor has recorded an end in the meantime.
fn take_over(files: &Files, verdict: Record) -> io::Result<Record> {
    let ended = || files.read().map(|read| read.ok().filter(|it| !it.status.is_running()));
    // This look comes first, because a job that has finished keeps its daemons.
    if let Some(record) = ended()? {
        return Ok(record);
    }
    if let Some(supervisor) = local_supervisor(&verdict.status) {
        supervisor.signal(Signal::KILL);
        stop_job(files);
    }
    if let Some(record) = ended()? {
        return Ok(record);
    }
    // If it cannot be written, the next to look finds the job lost.
    if files.write(&verdict).or_else(|_| files.overwrite(&verdict)).is_ok() {
        files.remove_lock();
    }
    Ok(verdict)
}

/// The file stays as it is, for whoever wants to know what happened to it.
fn unusable(files: &Files, flaw: Flaw) -> io::Result<Record> {
    if let Flaw::OtherFormat(_) = flaw {
        // The job may be in good health, so it is neither stopped nor called lost.
        return Err(io::Error::new(io::ErrorKind::Unsupported, flaw.to_string()));
    }
    if files.open_lock().is_ok() {
        stop_job(files);
        // Without its lock file, it would pass for a job of Ansible's.
        if !matches!(flaw, Flaw::Foreign(_)) {
            files.remove_lock();
        }
    }
    let mut record = Record::lost(Status::default(), flaw);
    (record.status.ended, record.status.ended_in_boot) = (None, None);
    Ok(record)
}

pub(super) fn wait(
    files: &Files,
    patience: Duration,
    cancelled: &AtomicBool,
) -> io::Result<Record> {
    let started = Instant::now();
    let mut record = look(files)?;
    let supervisor = local_supervisor(&record.status).and_then(ProcessId::as_pid);
    let mut notice = supervisor.and_then(|pid| ExitNotice::of_process(pid).ok());
    while record.status.is_running()
        && !cancelled.load(Ordering::Relaxed)
        && let Some(left) = patience.checked_sub(started.elapsed())
    {
        match &notice {
            Some(exit) if wait_readable(exit, left.min(REST)) => notice = None,
            Some(_) => {}
            None => std::thread::sleep(left.min(GLANCE)),
        }
        record = look(files)?;
    }
    Ok(record)
}

pub(super) fn kill(files: &Files) -> io::Result<Record> {
    let record = look(files)?;
    if !record.status.is_running() {
        return Ok(record);
    }
    let Some(supervisor) = local_supervisor(&record.status) else {
        return Err(io::Error::other(match record.status.supervisor {
            Some(_) => "the job runs on another machine that shares this folder",
            None => "Ansible launched the job, and has noted no process that could be stopped",
        }));
    };
    supervisor.signal(Signal::TERM);
    supervisor.signal(Signal::CONT);
    match wait(files, SUPERVISOR_PATIENCE, &AtomicBool::new(false))? {
        record if record.status.is_running() => take_over(files, Record::killed(record.status)),
        record => Ok(record),
    }
}

pub(super) fn output(
    files: &Files,
    [stdout, stderr]: [u64; 2],
    patience: Duration,
    cancelled: &AtomicBool,
) -> io::Result<Answer> {
    let started = Instant::now();
    loop {
        // In this order, no output after a job that has ended means that there is no more.
        let status = look(files)?.status;
        let read = |stream, offset| match status.no_log {
            true => Vec::new(),
            false => files.read_log(stream, offset, PIECE),
        };
        let (stdout, stderr) = (read(Stream::Stdout, stdout), read(Stream::Stderr, stderr));
        let may_wait = started.elapsed() < patience && !cancelled.load(Ordering::Relaxed);
        if !(stdout.is_empty() && stderr.is_empty() && status.is_running() && may_wait) {
            let job = Box::new(summary(files, status));
            return Ok(Answer::Output { stdout: stdout.into(), stderr: stderr.into(), job });
        }
        std::thread::sleep(GLANCE);
    }
}

/// Leaves out the files of Ansible, of other users and of later versions.
pub(super) fn own_job(files: &Files) -> Option<Job> {
    let status = match files.read().ok()? {
        Ok(Record { status, .. }) if !status.is_running() => status,
        Ok(_) | Err(Flaw::Damaged(_)) => look(files).ok()?.status,
        Err(Flaw::Foreign(_) | Flaw::OtherFormat(_)) => return None,
    };
    Some(summary(files, status))
}

pub(super) fn summary(files: &Files, status: Status) -> Job {
    let (id, path) = (files.id.clone(), paths::text(&files.record()));
    Job { id, path, status, result: Object::new(), output: Printed::default() }
}

pub(super) fn report(files: &Files, Record { status, result }: Record) -> Job {
    let job = summary(files, status);
    match job.status.state {
        State::Finished => Job { result, ..job },
        // The task that asks may lack `no_log`, and Ansible would show it nothing yet.
        State::Running if job.status.no_log => job,
        State::Running => Job { output: printed(files, TAIL), ..job },
        _ => Job { result, output: printed(files, OUTPUT_LIMIT as u64), ..job },
    }
}

fn printed(files: &Files, most: u64) -> Printed {
    let mut truncated = false;
    let [stdout, stderr] = STREAMS.map(|stream| {
        let size = files.log_size(stream);
        truncated |= size >= most;
        pycompat::codec::from_vec(files.read_log(stream, size.saturating_sub(most), most))
    });
    Printed { stdout, stderr, truncated }
}
