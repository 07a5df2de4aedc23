//! Background jobs, and the tasks that wait for them.

use dsl::diagnostic::Diagnostic;
use dsl::model::{Keyword, Task};
use engine_core::Property;
use execute::actions;

use super::findings::{Rule, narrowed};
use super::templates::reads;
use super::{Findings, Survey};

/// What `until` does when the task does not say.
const RETRIES: f64 = 3.0;
const DELAY_SECONDS: f64 = 5.0;

/// The value of a keyword, if it is written out as a number.
pub fn number(task: &Task, keyword: Keyword) -> Option<f64> {
    let value = &task.keywords().all(keyword).next_back()?.value;
    value.as_float().or_else(|| value.as_str()?.trim().parse().ok())
}

fn launches(task: &Task) -> bool {
    task.keywords().has(Keyword::Async)
        && number(task, Keyword::Async) != Some(0.0)
        && number(task, Keyword::Poll) == Some(0.0)
}

/// Each task that launches a job and does not wait, with the later tasks that read its result.
/// Both are given by their place in `tasks`.
pub fn launches_and_readers(tasks: &[&Task]) -> Vec<(usize, Vec<usize>)> {
    let readers = |launch: usize| {
        let (mut readers, name) = (Vec::new(), &tasks[launch].register);
        for (index, task) in tasks.iter().enumerate().skip(launch + 1) {
            readers.extend(name.names().iter().any(|name| reads(task, name)).then_some(index));
            if task.register == *name && !is_join(task) {
                break;
            }
        }
        (launch, readers)
    };
    (0..tasks.len()).filter(|index| launches(tasks[*index])).map(readers).collect()
}

pub fn is_join(task: &Task) -> bool {
    actions::has(&task.action_name, Property::WatchesJob)
}

pub fn check(surveys: &[Survey], findings: &mut Findings) {
    let tasks: Vec<&Task> = surveys.iter().flat_map(Survey::tasks).collect();
    for (launch, readers) in launches_and_readers(&tasks) {
        let launch = tasks[launch];
        if readers.is_empty() {
            let problem = Diagnostic::new("Nothing joins this job, so nobody learns if it fails.")
                .at(&narrowed(&launch.span, "poll"))
                .with_help("register the task, and wait for its job with async_status and until");
            findings.warning(Rule::Job, problem);
        }
        for reader in readers {
            short_wait(launch, tasks[reader])
                .into_iter()
                .for_each(|it| findings.warning(Rule::Job, it));
        }
    }
}

fn short_wait(launch: &Task, join: &Task) -> Option<Diagnostic> {
    let or = |keyword, default| match join.keywords().has(keyword) {
        true => number(join, keyword),
        false => Some(default),
    };
    let limit = number(launch, Keyword::Async)?;
    let (retries, delay) = (or(Keyword::Retries, RETRIES)?, or(Keyword::Delay, DELAY_SECONDS)?);
    let is_short = is_join(join) && join.keywords().has(Keyword::Until) && retries * delay < limit;
    is_short.then(|| {
        let wait = format!("{} s ({retries} retries, {delay} s apart)", retries * delay);
        Diagnostic::new(format!(
            "This wait gives up after {wait}, but the job may run for {limit} s."
        ))
        .at(&narrowed(&join.span, "until"))
        .with_help(format!("the job is launched at {}", launch.span))
    })
}
