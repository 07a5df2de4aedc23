//! Replays a recorded sample of the projects that `tests/generated/language` makes.

use std::path::Path;
use std::process::Command;

use crate::support::Running;

fn main_py(words: &[&str]) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/generated/language");
    let mut command = Command::new("python3");
    command.args(["-B", "main.py"]).args(words).current_dir(&folder);
    Running::start(command, &folder).finish().succeeds();
}

#[test]
fn generated_projects_take_the_course_that_they_took_under_ansible() {
    main_py(&["replay", env!("CARGO_BIN_EXE_understudy"), "sample.jsonl"]);
}

#[test]
fn why_agrees_with_what_their_tasks_see() {
    main_py(&["why", env!("CARGO_BIN_EXE_understudy"), "60", "80", "--names", "v0", "v1", "v2"]);
}
