//! Starting a supervisor, and hearing from it that the job is on record.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use machine::paths;
use native::process::wait_readable;
use serde::{Deserialize, Serialize};
use wire::invocation::Invocation;
use wire::jobs::{Answer, Job, Launch, Status};
use wire::module::Stop;
use wire::protocol::encoding::{decode, encode};
use wire::queue::Turn;

use super::observe::{look, summary};
use super::record::local_supervisor;
use super::roster::{MARK, stop_job};
use super::store::{Files, Folder};
use crate::queue;

/// How long a launch may take, on the slowest of disks.
const PATIENCE: Duration = Duration::from_secs(120);

/// What a supervisor reads from its standard input.
#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub folder: String,
    pub launch: Launch,
    pub turn: Option<Turn>,
}

/// What it writes to its standard output, before the job starts.
pub(super) type Receipt = Result<Status, String>;

pub(super) fn launch(folder: &Folder, launch: Launch) -> io::Result<Answer> {
    if let Some(reason) = foreseen_refusal(&launch.invocation) {
        return Ok(Answer::Declined(reason));
    }
    folder.create()?;
    let _turn = launch.name.as_ref().map(|_| folder.take_turn()).transpose()?;
    if let Some(name) = &launch.name
        && let Some(job) = running_namesake(folder, name)?
    {
        if job.status.no_log {
            folder.files(job.id.clone()).count_waiters(1)?;
        }
        return Ok(Answer::Job(job.into()));
    }
    let files = folder.files(launch.id.clone());
    let order = Order { folder: paths::text(&folder.0), launch, turn: queue::TURN.get().cloned() };
    let status = start_supervisor(&files, &order)?;
    Ok(Answer::Job(summary(&files, status).into()))
}

/// Once a launch has returned, it is too late for the controller to send the task elsewhere.
fn foreseen_refusal(invocation: &Invocation) -> Option<String> {
    let Invocation { module, arguments, environment, .. } = invocation;
    let expand = |path: &str| paths::expand_path(path, environment);
    match (native::find(module)?.spec)().check(module, arguments.clone(), &expand).verdict {
        Err(Stop::Declined { reason }) => Some(reason),
        _ => None,
    }
}

/// Machines that share a home each have their own job of a name.
fn running_namesake(folder: &Folder, name: &str) -> io::Result<Option<Job>> {
    Ok(folder.ids(".lock")?.into_iter().find_map(|id| {
        let files = folder.files(id);
        let is_namesake = |status: &Status| {
            let is_local = local_supervisor(status).is_some();
            status.is_running() && is_local && status.name.as_deref() == Some(name)
        };
        let status = look(&files).ok().map(|record| record.status).filter(is_namesake)?;
        Some(summary(&files, status))
    }))
}

fn start_supervisor(files: &Files, order: &Order) -> io::Result<Status> {
    let order = encode(order).map_err(io::Error::other)?;
    let mut starter = Command::new(native::own_program::path())
        .arg0("understudy-job")
        .arg("supervise")
        .env(MARK, files.id.as_str())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    // If it has died, the missing receipt says so.
    let _ = starter.stdin.take().map(|mut input| input.write_all(&order));
    let receipt = starter.stdout.take().and_then(read_receipt);
    if receipt.is_none() {
        // A launch that is reported as failed must not start its job later.
        stop_job(files);
    }
    let _ = starter.wait();
    receipt.unwrap_or_else(|| Err("its supervisor did not answer".into())).map_err(io::Error::other)
}

fn read_receipt(mut output: std::process::ChildStdout) -> Option<Receipt> {
    let mut bytes = Vec::new();
    wait_readable(&output, PATIENCE).then(|| output.read_to_end(&mut bytes))?.ok()?;
    decode(&bytes).ok()
}
