//! What several parts of the engine must read alike from a task.

use std::time::Duration;

use dsl::model::{Keyword, Task};
use dsl::template::{Renderer, deadline};

/// The task's `timeout`, for its renders. One that cannot be worked out yet gives way to the
/// default here, and fails the task when it comes to run.
pub fn time_limit(task: &Task, renderer: &Renderer, default: f64) -> Option<Duration> {
    let read = || task.keywords().number(Keyword::Timeout, renderer);
    let written = deadline::during(seconds(default.trunc()), read);
    seconds(written.unwrap_or_default().unwrap_or(default).trunc())
}

/// `None` unless it is positive. It is capped so that adding it to the time cannot overflow.
pub fn seconds(number: f64) -> Option<Duration> {
    const A_CENTURY: f64 = 100.0 * 365.0 * 24.0 * 3600.0;
    (number > 0.0).then(|| Duration::from_secs_f64(number.min(A_CENTURY)))
}

/// A name or a topic, alone and after each name of the handler's role.
pub fn spellings(handler: &Task, name: &str) -> Vec<String> {
    let roles = handler.scope.role.iter().flat_map(|role| [&role.name, &role.full_name]);
    roles.map(|role| format!("{role} : {name}")).chain([name.into()]).collect()
}
