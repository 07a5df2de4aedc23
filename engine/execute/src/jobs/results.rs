//! The results that playbooks see of a job.

use serde_json::{Value as Json, json};
use wire::jobs::{Job, State};
use wire::module::Object;

pub(crate) const JOB_ID: &str = "ansible_job_id";
pub(super) const JOB_STATE: &str = "job_state";

/// `attached` says that a running job of the same name was found, and none was started.
pub(super) fn launched(job: &Job, attached: bool) -> Object {
    let mut result = object(json!({ "failed": false, "changed": !attached }));
    result.extend(job_keys(job));
    result.extend(attached.then(|| ("attached".into(), true.into())));
    result
}

/// What `async_status` gives.
pub(crate) fn status(job: Job) -> Object {
    let (keys, Job { status, output, result: of_module, .. }) = (job_keys(&job), job);
    let mut result = empty();
    let child_pid = of_module.get("child_pid").cloned().unwrap_or(json!(status.supervisor_pid()));
    match status.state {
        _ if status.erased => result.extend(object(json!({
            "failed": true,
            "msg": "The job has no_log, so its result was erased when another run had read it.",
        }))),
        State::Finished => result.extend(of_module),
        State::Running => result.extend(object(json!({
            "stdout_so_far": output.stdout,
            "stderr_so_far": output.stderr,
        }))),
        State::TimedOut | State::Killed | State::Lost => result.extend(object(json!({
            "failed": true,
            "msg": status.reason,
            "stdout": output.stdout.trim_end_matches(['\r', '\n']),
            "stderr": output.stderr.trim_end_matches(['\r', '\n']),
        }))),
    }
    if status.state == State::TimedOut {
        result.insert("child_pid".into(), child_pid);
        result.insert("timedout".into(), json!({ "period": status.limit, "frame": "async" }));
    }
    if let Some(reason) = status.reason.filter(|_| status.declined) {
        let message = format!(
            "The job changed nothing, because {reason}. Ansible's own module can stand in, \
             with ansible-core on the controller and Python on the host."
        );
        result.insert("msg".into(), message.into());
    }
    result.extend(output.truncated.then(|| ("output_truncated".into(), true.into())));
    result.entry("changed").or_insert(false.into());
    // These come last, since a module may return keys of the same names.
    result.extend(keys);
    result
}

/// What a task with `poll` gives.
pub(super) fn polled(job: Job) -> Object {
    let exceeded = job.status.limit.filter(|_| job.status.state == State::TimedOut);
    let mut result = status(job);
    if let Some(limit) = exceeded {
        result.insert("async_result".into(), result.clone().into());
        result.insert("msg".into(), overrun(limit).into());
    }
    result
}

pub(crate) fn overrun(seconds: u64) -> String {
    format!("async task did not complete within the requested time - {seconds}s")
}

pub(crate) fn not_found(id: &str, path: &str) -> Object {
    let mut result = empty();
    result.extend(object(json!({
        JOB_ID: id,
        "results_file": path,
        "started": true,
        "finished": true,
        "timed_out": false,
        "changed": false,
        "failed": true,
        "msg": "could not find job",
    })));
    result
}

pub(crate) fn erased(id: &str, path: &str) -> Object {
    let mut result = empty();
    result.extend(object(json!({
        JOB_ID: id,
        "erased": path,
        "started": false,
        "finished": false,
        "timed_out": false,
        "changed": false,
    })));
    result
}

fn job_keys(job: &Job) -> Object {
    object(json!({
        "started": true,
        "finished": !job.status.is_running(),
        JOB_ID: job.id,
        "results_file": job.path,
        JOB_STATE: job.status.state,
        "timed_out": job.status.state == State::TimedOut,
    }))
}

fn empty() -> Object {
    object(json!({ "stdout": "", "stderr": "" }))
}

fn object(value: Json) -> Object {
    match value {
        Json::Object(object) => object,
        _ => Object::new(),
    }
}
